package native

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"github.com/belay/belay/internal/sandbox/seccomp"
	"github.com/belay/belay/internal/tree"
)

// An overlay in a user namespace cannot rename a folder of its lower layer, so
// `git mv` and os.rename would fail with EXDEV. The guest hears of each rename
// first, and rebuilds such a folder in the upper layer. Then the call goes on as
// it was made, so the guest decides nothing about what a command may do.

// amd64Rename is rename(2), which newer architectures lack.
const amd64Rename = 82

// renameCalls lists this architecture's calls that rename.
func renameCalls() []uint32 {
	if runtime.GOARCH == "amd64" {
		return []uint32{amd64Rename, 264, unix.SYS_RENAMEAT2}
	}
	return []uint32{38, unix.SYS_RENAMEAT2}
}

func assistRenames(listener seccomp.Listener, project string) {
	for call := range listener.Calls {
		if dir, ok := renamedFolder(call); ok && dir != project && tree.Within(dir, project) {
			lift(dir)
		}
		listener.Allow(call)
	}
}

// renamedFolder returns the real path of what a call renames, if that is a folder.
func renamedFolder(n seccomp.Call) (string, bool) {
	from, address := int32(n.Args[0]), n.Args[1]
	if runtime.GOARCH == "amd64" && n.Number == amd64Rename {
		from, address = unix.AT_FDCWD, n.Args[0]
	}
	buf := make([]byte, unix.PathMax)
	local := unix.Iovec{Base: &buf[0]}
	local.SetLen(len(buf))
	// A read that runs into an unmapped page still yields the pages before it.
	_, _ = unix.ProcessVMReadv(int(n.Pid), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(buf)}}, 0)
	raw, _, _ := bytes.Cut(buf, []byte{0})
	name := strings.TrimRight(string(raw), "/")
	switch {
	case name == "":
		return "", false
	case name[0] == '/':
	case from == unix.AT_FDCWD:
		name = fmt.Sprintf("/proc/%d/cwd/%s", n.Pid, name)
	default:
		name = fmt.Sprintf("/proc/%d/fd/%d/%s", n.Pid, from, name)
	}
	if info, err := os.Lstat(name); err != nil || !info.IsDir() {
		return "", false
	}
	name, err := filepath.EvalSymlinks(name)
	return name, err == nil
}

// lift makes a folder one that can be renamed. If it fails, the command gets its EXDEV.
func lift(dir string) {
	temp := filepath.Join(filepath.Dir(dir), ".belay-"+rand.Text())
	err := unix.Rename(dir, temp)
	if errors.Is(err, unix.EXDEV) {
		if err = linkTree(dir, temp); err != nil {
			_ = os.RemoveAll(temp)
			return
		}
		err = os.RemoveAll(dir)
	}
	if err == nil {
		_ = unix.Rename(temp, dir)
	}
}

func linkTree(from, to string) error {
	if mounts, err := mountinfo.GetMounts(mountinfo.PrefixFilter(from)); err != nil || len(mounts) > 0 {
		return unix.EXDEV // the old tree could be only half removed
	}
	return filepath.Walk(from, func(name string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		twin := to + name[len(from):]
		if !info.IsDir() {
			return os.Link(name, twin)
		}
		return errors.Join(os.Mkdir(twin, 0o700), os.Chmod(twin, info.Mode().Perm()))
	})
}
