//go:build unix

package copies_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/copies"
	"github.com/belay/belay/internal/guest"
)

const key = "0123456789abcdef"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// differences are those that a sender makes of links and then files, whatever their names.
func differences(t *testing.T, c copies.Copy, part copies.Part, links map[string]string, files map[string][]byte) *bytes.Buffer {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	check(t, err)
	defer func() { _ = root.Close() }()
	for name, target := range links {
		check(t, root.Symlink(target, name))
	}
	var survey, out bytes.Buffer
	check(t, c.Survey(part, &survey))
	check(t, guest.Original{Root: root, Instead: files}.Answer(t.Context(), &survey, &out, nil))
	return &out
}

func newCopy(t *testing.T) (copies.Store, copies.Copy) {
	store := copies.Store(t.TempDir())
	c, err := store.At(key, "project")
	check(t, err)
	return store, c
}

func TestAFileThatWasJustSavedIsSentOnce(t *testing.T) {
	_, at := newCopy(t)
	root, err := os.OpenRoot(t.TempDir())
	check(t, err)
	defer func() { _ = root.Close() }()
	check(t, root.WriteFile("new", []byte("just saved"), 0o644))
	for _, want := range []bool{true, false} {
		var survey, out bytes.Buffer
		check(t, at.Survey(copies.Files, &survey))
		check(t, guest.Original{Root: root}.Answer(t.Context(), &survey, &out, nil))
		if sent := strings.Contains(out.String(), "just saved"); sent != want {
			t.Errorf("sent: %v, want %v", sent, want)
		}
		check(t, at.Take(t.Context(), copies.Files, &out, 1<<20))
	}
}

func TestWhatIsRefused(t *testing.T) {
	for _, c := range []struct {
		part       copies.Part
		name, text string
		links      map[string]string
	}{
		{part: copies.Files, name: "../beside"},
		{part: copies.Files, name: "/rooted"},
		{part: copies.Files, name: ".GIT/config"},
		{part: copies.Files, name: "sub/.git", text: "gitdir: .."},
		{part: copies.Files, name: "way/config", links: map[string]string{"way": ".git"}},
		{part: copies.Files, name: strings.Repeat("d/", 2000) + "f"},
		{part: copies.Files, name: "large", text: strings.Repeat("x", 1<<20)},
		{part: copies.History, name: "hooks/pre-commit"},
		{part: copies.History, name: "commondir", text: ".."},
		{part: copies.History, name: "objects/info/alternates", text: ".."},
		{part: copies.History, name: "HEAD", text: "ref: refs/../../../.size"},
		{part: copies.History, name: "config", text: "[unclosed"},
		{part: copies.History, name: "index", links: map[string]string{"objects": ".."}},
	} {
		_, at := newCopy(t)
		check(t, os.MkdirAll(filepath.Join(at.Path, ".git"), 0o755))
		err := at.Take(t.Context(), c.part, differences(t, at, c.part, c.links, map[string][]byte{c.name: []byte(c.text + "\n")}), 1<<20)
		if !errors.Is(err, copies.ErrRefused) {
			t.Errorf("%.40s: got %v", c.name, err)
		}
		check(t, filepath.Walk(filepath.Dir(at.Path), func(name string, info os.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() && info.Name()[0] != '.' {
				t.Errorf("%.40s: %s was written", c.name, name)
			}
			return err
		}))
	}
	store, at := newCopy(t)
	if err := at.Take(t.Context(), copies.Files, strings.NewReader("no differences"), 1<<20); !errors.Is(err, copies.ErrRefused) {
		t.Errorf("got %v", err)
	}
	for _, names := range [][2]string{{"..", "a"}, {key, ".."}, {key, ".size"}, {key, "a/b"}, {key, ""}} {
		if _, err := store.At(names[0], names[1]); err == nil {
			t.Errorf("%q names a copy", names)
		}
	}
}

func TestOnlyHarmlessSettingsAreKept(t *testing.T) {
	_, at := newCopy(t)
	const sent = "[user]\nname = Ada\n[core]\nfsmonitor = bad\nexcludesFile = bad\nworktree = bad\n[include]\npath = bad\n" +
		"[remote \"o\"]\npromisor = bad\n[extensions]\npartialClone = bad\nrefStorage = files://bad\n[filter \"f\"]\nclean = bad\n"
	check(t, at.Take(t.Context(), copies.History, differences(t, at, copies.History, nil, map[string][]byte{"config": []byte(sent)}), 1<<20))
	kept, err := os.ReadFile(filepath.Join(at.Path, ".git/config"))
	if check(t, err); !bytes.Contains(kept, []byte("Ada")) || bytes.Contains(kept, []byte("bad")) {
		t.Errorf("got:\n%s", kept)
	}
}

func TestCopiesShareOneLimit(t *testing.T) {
	store, first := newCopy(t)
	second, err := store.At(strings.Repeat("f", copies.KeySize), "other")
	check(t, err)
	take := func(c copies.Copy, fill string) error {
		return c.Take(t.Context(), copies.Files, differences(t, c, copies.Files, nil, map[string][]byte{"f": bytes.Repeat([]byte(fill), 600<<10)}), 1<<20)
	}
	check(t, take(first, "a"))
	check(t, take(first, "b")) // in place of the other
	if err := take(second, "a"); !errors.Is(err, copies.ErrRefused) {
		t.Errorf("got %v", err)
	}
	check(t, store.Drop(t.Context(), first.Path))
	check(t, take(second, "a"))
}
