package belay

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/belay/belay/internal/clone"
)

func TestOthersStayWithinTheirFolders(t *testing.T) {
	base, err := filepath.EvalSymlinks(t.TempDir())
	at := func(name string) string { return filepath.Join(base, name) }
	for _, dir := range []string{"lent/app", "lent-not", "repo/.git/objects", "repo/.git/refs", "repo/part"} {
		err = errors.Join(err, os.MkdirAll(at(dir), 0o755))
	}
	if err := errors.Join(err, os.WriteFile(at("repo/.git/HEAD"), []byte("ref: refs/heads/main\n"), 0o644), os.Symlink(at("lent-not"), at("lent/out"))); err != nil {
		t.Fatal(err)
	}
	within := []string{at("lent"), at("repo/part")}
	// A task in repo/part would see all of repo.
	for dir, want := range map[string]error{"lent/app": nil, "lent/absent": ErrInvalid, "lent-not": ErrOffLimits, "lent/out": ErrOffLimits, "absent": ErrOffLimits, "repo/part": ErrOffLimits} {
		if _, err := Confine(at(dir), within); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", dir, err, want)
		}
	}
	if l, err := Browse(at("lent"), within); err != nil || len(l.Folders) != 1 || l.Parent != "" {
		t.Errorf("got %+v, %v", l, err)
	}
	for _, dir := range []string{at("lent/out"), at("lent") + "/.."} {
		if _, err := Browse(dir, within); !errors.Is(err, ErrOffLimits) {
			t.Errorf("%s: got %v", dir, err)
		}
	}
	for _, url := range []string{"file:///repo", "git@example.org:repo", "ssh://example.org/repo", "http://example.org/repo"} {
		if clone.Check(url, "", true) == nil || clone.Check(url, "", false) != nil {
			t.Errorf("%s is for the owner alone", url)
		}
	}
}
