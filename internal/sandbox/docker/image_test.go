//go:build docker && linux

package docker

import (
	"bytes"
	"debug/elf"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/version"
)

func TestImagesOfLongAgoAreRemoved(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	// A later process, whose Dockerfile is another.
	later := func() (b tested, images []string) {
		b = open(data)
		t.Cleanup(b.Close)
		b.dockerfile = "FROM belay-test\nENV BUILD=" + newName() + "\n"
		name, err := b.image(t.Context(), "")
		check(t, err)
		return b, []string{name, b.defaultImage()}
	}
	_, old := later()
	b, needed := later()
	present := func() (all []bool) {
		b.sweep()
		for _, name := range append(append(old, needed...), "belay-test") {
			_, err := b.api.inspect(t.Context(), name)
			all = append(all, !refused(err, http.StatusNotFound))
		}
		return all
	}
	young := present()
	b.stale = 0
	if got := fmt.Sprint(young, present()); got != "[true true true true true] [false false true true true]" {
		t.Errorf("present while young, and once old: %s", got)
	}
}

// The module proxy is a folder, whose one module is this working copy. Go's cache has the others.
func TestAnInstalledProgramBuildsItsGuest(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	publish := exec.Command("bash", "-ec", `cd ../../..; at=$0/`+version.Module+`/@v; mkdir -p "$at"; cp go.mod "$at/v0.1.0.mod"
		git init -q --bare "$0/git"; export GIT_DIR=$0/git GIT_WORK_TREE=.
		git add go.mod go.sum cmd/belay-guest internal
		git archive --prefix=`+version.Module+`@v0.1.0/ -o "$at/v0.1.0.zip" "$(git write-tree)"; go env GOMODCACHE`, dir)
	cache, err := publish.Output()
	check(t, err)
	b := New(Options{Data: dir, Environ: append(os.Environ(), "GOSUMDB=off", "GOFLAGS=-modcacherw", "GOMODCACHE="+filepath.Join(dir, "cache"),
		"GOPROXY=file://"+dir+",file://"+strings.TrimSpace(string(cache))+"/cache/download")})
	program, err := b.buildGuest(t.Context(), "v0.1.0", "arm64")
	check(t, err)
	f, err := elf.NewFile(bytes.NewReader(program))
	if check(t, err); f.Machine != elf.EM_AARCH64 || f.Section(".interp") != nil {
		t.Errorf("got a program for %s, with the loader %v", f.Machine, f.Section(".interp"))
	}
}
