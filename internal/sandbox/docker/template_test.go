//go:build docker && linux

package docker

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/sandboxtest"
)

// layering takes every project for a large one.
func layering(t *testing.T) tested {
	b := open(t.TempDir())
	b.large = 0
	t.Cleanup(b.Close)
	return b
}

func TestConformanceOnATemplate(t *testing.T) {
	t.Parallel()
	sandboxtest.RunFiles(t, layering(t))
}

// nextTask gives the fixture a new sandbox on the same project, and returns the last one's spec.
func nextTask(f *sandboxtest.Fixture, name string) sandbox.Spec {
	f.Stop()
	last := f.Spec
	f.Spec.Dir = filepath.Join(f.Base, name)
	f.Start()
	return last
}

func (b tested) volumeCount(f *sandboxtest.Fixture) int {
	var list struct{ Volumes []any }
	f.Check(b.api.call(f.Context(), "GET /volumes?"+labelled(homeLabel+"="+b.records.home()), nil, &list))
	return len(list.Volumes)
}

func TestTheNextSandboxGetsOnlyWhatHasChanged(t *testing.T) {
	b := layering(t)
	f := sandboxtest.New(t, b)
	f.Spec.Mounts = []string{filepath.Join(f.Home, "sdk")}
	f.Host("mkdir sdk; echo sdk >sdk/a; cd project; mkdir dir; for n in {1..20} .env edited; do echo 1 >dir/$n; done; sleep 0.05")
	const identity = "stat -c %z dir/1"
	before := f.Sh(identity + "; test -e /mnt/belay/mounts/sdk/a -a -e dir/.env")
	f.Sh(`for n in file new ~/new /tmp/new ../new; do echo task >$n; done; rm dir/2; mv dir moved; mkdir dir; echo forged >../.workspace.ledger`)

	f.Host("echo 2 >project/dir/edited")
	f.Spec.Mounts, f.Spec.Kept = nil, []string{"dir"}
	f.Spec.Withheld = func() (map[string][]byte, error) { return map[string][]byte{"dir/.env": nil}, nil }
	nextTask(f, "second")
	f.Prints(identity+"; echo", before[:len(before)-1])
	f.Prints("ls -A /mnt/belay/mounts; ls; cat file dir/{2,edited,.env} ~/new /tmp/new ../new 2>&-; true", "dir\nfile\nthe user's\n1\n2")
}

func TestATemplateIsRenewedOnceThatPaysAndKeptWhileItIsUsed(t *testing.T) {
	b := layering(t)
	f := sandboxtest.New(t, b)
	f.Sh("mkdir cache; echo kept >cache/a")
	f.Host("cd project; touch {1..9}")
	first := nextTask(f, "second")
	second := nextTask(f, "third")
	if old := templateOf(first); old == "" || old != templateOf(second) || old == templateOf(f.Spec) {
		t.Errorf("the templates are %q, %q and %q", old, templateOf(second), templateOf(f.Spec))
	}
	third := f.Spec
	f.Stop()
	counts := ""
	count := func() {
		b.chores.Wait()
		b.sweep()
		counts += fmt.Sprint(b.volumeCount(f), " ")
	}
	count()
	f.Spec, f.Spec.Kept = first, []string{"cache"}
	f.Prints("cat file cache/a 9", "the user's\nkept")
	f.Stop()
	for _, spec := range []sandbox.Spec{first, second, third} {
		f.Check(b.Discard(t.Context(), spec))
		count()
	}
	b.stale = 0
	count()
	if want := "32 24 12 4 0 "; counts != want { // a sandbox has eight, and a template four
		t.Errorf("the counts of volumes were %s; want %s", counts, want)
	}
}

func TestALostTemplateIsNotTakenForDeletions(t *testing.T) {
	b := layering(t)
	f := sandboxtest.New(t, b)
	f.Start()
	lost := templateOf(f.Spec)
	remove := func() error { return b.api.remove(t.Context(), "/volumes/"+lost+"-files") }
	if remove() == nil {
		t.Error("the template could be removed from under a running sandbox")
	}
	f.Stop()
	f.Check(remove())
	nextTask(f, "second")
	f.Prints("cat file", "the user's")
	lost = templateOf(f.Spec)
	f.Stop()
	f.Check(remove())
	if _, intact := b.Remains(f.Spec, ""); intact {
		t.Error("the files pass for intact")
	}
	f.Prints("cat file", "the user's")
}

func TestAnEngineThatMountsNoOverlayGetsCopies(t *testing.T) {
	b, made := layering(t), 0
	b.overlayType, b.notice = "unknown", func(string) { made++ }
	f := sandboxtest.New(t, b)
	f.Prints("cat file", "the user's")
	nextTask(f, "second")
	f.Prints("cat file", "the user's")
	if made != 1 || templateOf(f.Spec) != "" {
		t.Errorf("%d templates were made, and the sandbox has %q", made, templateOf(f.Spec))
	}
}

func TestTheTemplateOfAProjectThatIsGoneIsRemoved(t *testing.T) {
	b := layering(t)
	f := sandboxtest.New(t, b)
	f.Start()
	f.Stop()
	f.Check(b.Discard(t.Context(), f.Spec))
	f.Check(os.RemoveAll(f.Spec.Project))
	b.chores.Wait()
	if b.sweep(); b.volumeCount(f) != 0 {
		t.Errorf("%d volumes are left", b.volumeCount(f))
	}
}
