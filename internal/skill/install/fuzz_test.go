package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/skill"
)

func FuzzUnpack(f *testing.F) {
	zipped, _ := Pack("a", skill.Files{inMemory("SKILL.md", []byte("text"), false), inMemory("scripts/run", nil, true)})
	var tarred bytes.Buffer
	w := tar.NewWriter(&tarred)
	_ = errors.Join(w.WriteHeader(&tar.Header{Name: "./a/SKILL.md", Mode: 0o644}), w.Close())
	f.Add(zipped, false)
	f.Add(tarred.Bytes(), true)
	f.Fuzz(func(t *testing.T, data []byte, compress bool) {
		if compress {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			_, _ = w.Write(data)
			_ = w.Close()
			data = packed.Bytes()
		}
		files, _ := unpack(data)
		seen := map[string]bool{}
		for _, file := range files {
			name := strings.ToLower(file.Path)
			if !filepath.IsLocal(name) || path.Clean(name) != name || slices.Contains(strings.Split(name, "/"), ".git") || seen[name] {
				t.Fatalf("it has %q", file.Path)
			}
			seen[name] = true
		}
	})
}

func FuzzSource(f *testing.F) {
	for _, text := range []string{"owner/repo@skill#v1", "https://github.com/o/r/tree/main/a", "git@example.org:o/r.git/a", "gitlab.com/o/r/-/blob/main/a/SKILL.md", "example.org/a.zip"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parseRemote(text)
		if err == nil && (!s.remote() || strings.HasPrefix(s.place, "-") || strings.HasPrefix(s.ref, "-") || s.dir != "" && !filepath.IsLocal(s.dir)) {
			t.Fatalf("git would misread %+v", s)
		}
	})
}
