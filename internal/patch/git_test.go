package patch_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/belay/belay/internal/patch"
)

const (
	plain      = 0o100644
	executable = 0o100755
	symlink    = 0o120000
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// git runs in dir without the user's settings, and looks for no repository above it.
func git(t *testing.T, dir string, stdin []byte, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir, cmd.Stdin = dir, bytes.NewReader(stdin)
	cmd.Env = []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("git %v: %w\n%s", args, err, out)
	}
	return out, err
}

func concat(least, most int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), least, most), func(s []string) string { return strings.Join(s, "") })
}

var (
	oddName = concat(1, 4, "a", "b", " ", " b", `"`, `\`, "\t", "\n", "\r", "好", "\xff", "\x7f", "\u202e", "'", "-", "x/y")
	text    = concat(0, 30, "a\n", "b\n", "c\n", "\n", "a\r\n", "\r", "x", " ", "\xc4\xe3\n", "好\n",
		"-- a\n", "++ b\n", "@@ -1 +1 @@\n", "\\ No newline at end of file\n", "diff --git a/a b/a\n")
	content = rapid.OneOf(text, text, rapid.Just(""), rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 300),
		func(b []byte) string { return "\x00" + string(b) }))
)

// versions draws a change to one file. Either version may be nil.
var versions = rapid.Custom(func(t *rapid.T) (v [2]*patch.File) {
	name, data := oddName.Draw(t, "name"), ""
	for i := range v {
		switch rapid.IntRange(0, 3).Draw(t, "change") {
		case 0:
			at := rapid.IntRange(0, len(data)).Draw(t, "at")
			data = data[:at] + content.Draw(t, "inserted") + data[at:]
		case 1:
			data = content.Draw(t, "data")
		case 2:
			name = oddName.Draw(t, "name")
		}
		switch mode := rapid.SampledFrom([]uint32{plain, executable, plain, symlink, 0}).Draw(t, "mode"); mode {
		case plain, executable:
			v[i] = &patch.File{Path: name, Mode: mode, Data: []byte(data)}
		case symlink:
			v[i] = &patch.File{Path: name, Mode: mode, Data: []byte(oddName.Draw(t, "target"))}
		}
	}
	return v
})

func TestGitAppliesAndReverses(t *testing.T) {
	var p bytes.Buffer
	trees := [2]map[string]patch.File{{}, {}}
	for seed := range 600 {
		v := versions.Example(seed)
		for i, f := range v {
			if f != nil {
				// A prefix keeps the files apart; some are at the top, where git reads names differently.
				f.Path = fmt.Sprint(seed, []string{"_", "/"}[seed%2], f.Path)
				if trees[i][f.Path] = *f; seed%5 == i && f.Mode != symlink {
					v[i] = &patch.File{Path: f.Path, Mode: f.Mode, Size: int64(len(f.Data)), Open: func() (io.ReadCloser, error) {
						return io.NopCloser(bytes.NewReader(f.Data)), nil
					}}
				}
			}
		}
		must(t, patch.Write(&p, v[0], v[1]))
	}
	for _, where := range []string{"outside a repository", "inside a repository"} {
		t.Run(where, func(t *testing.T) {
			dir := t.TempDir()
			if strings.HasPrefix(where, "inside") {
				_, err := git(t, dir, nil, "init", "-q")
				must(t, err)
			}
			for _, f := range trees[0] {
				must(t, create(dir, f))
			}
			for i, args := range [][]string{{"apply"}, {"apply", "-R"}} {
				_, err := git(t, dir, p.Bytes(), append(args, "--whitespace=nowarn")...)
				must(t, err)
				if diff := cmp.Diff(trees[1-i], survey(t, dir), cmpopts.EquateEmpty()); diff != "" {
					t.Fatalf("after git %v (-want +got):\n%s", args, diff)
				}
			}
		})
	}
}

func create(dir string, f patch.File) error {
	path := filepath.Join(dir, f.Path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if f.Mode == symlink {
		return os.Symlink(string(f.Data), path)
	}
	return os.WriteFile(path, f.Data, fs.FileMode(f.Mode).Perm())
}

func survey(t *testing.T, dir string) map[string]patch.File {
	files := map[string]patch.File{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() || strings.Contains(path, "/.git/") {
			return err
		}
		f := patch.File{Path: path[len(dir)+1:], Mode: plain}
		if target, notLink := os.Readlink(path); notLink == nil {
			f.Mode, f.Data = symlink, []byte(target)
		} else if f.Data, err = os.ReadFile(path); info.Mode()&0o100 != 0 {
			f.Mode = executable
		}
		files[f.Path] = f
		return err
	}))
	return files
}

func TestGitAppliesLargeChanges(t *testing.T) {
	for name, v := range largeChanges(5000) {
		dir := t.TempDir()
		before, after := patch.File{Path: "f", Mode: plain, Data: v[0]}, patch.File{Path: "f", Mode: plain, Data: v[1]}
		var p bytes.Buffer
		must(t, errors.Join(create(dir, before), patch.Write(&p, &before, &after)))
		_, err := git(t, dir, p.Bytes(), "apply")
		must(t, err)
		if !bytes.Equal(survey(t, dir)["f"].Data, after.Data) {
			t.Errorf("%s: the patch gives other content", name)
		}
	}
}

// TestMergeAgreesWithGit merges edits of text in which, as in code, some lines repeat.
func TestMergeAgreesWithGit(t *testing.T) {
	dir := t.TempDir()
	var both, onlyGit, onlyUs int
	for seed := range 300 {
		v := threeVersions("}\n", "\n").Example(seed)
		for i, data := range v {
			must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), data, 0o666))
		}
		want, conflict := git(t, dir, nil, "merge-file", "-p", "1", "0", "2")
		switch got, ok := patch.Merge(v[0], v[1], v[2]); {
		case ok && conflict == nil:
			if both++; !bytes.Equal(got, want) {
				t.Errorf("Merge(%q) = %q, but git gives %q", v, got, want)
			}
		case ok:
			onlyUs++
		case conflict == nil:
			onlyGit++
		}
	}
	t.Logf("both merge %d, only git %d, only Merge %d", both, onlyGit, onlyUs)
	if both < 100 || onlyGit > both/10 || onlyUs > both/50 {
		t.Error("Merge and git differ too often on what is a conflict")
	}
}
