package rig

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/belay/belay/internal/tree"
)

// Private is an empty folder under MainApart, at the same path on every machine.
const Private = "/srv"

// MainApart is Main for tests that need fixed paths and ports. They run as the same
// user, with a Private folder and a network of their own, which has only a loopback.
func MainApart(m *testing.M) {
	const stage = "BELAY_TEST_APART"
	switch dir := os.Getenv(stage); dir {
	case "inside":
		Program = os.Getenv(stage + "_PROGRAM")
		m.Run()
	case "":
		remove := build()
		dir, err := os.MkdirTemp("", "belay-private-")
		if err != nil {
			panic(err)
		}
		cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
		cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), stage+"="+dir, stage+"_PROGRAM="+Program), os.Stdout, os.Stderr
		cmd.SysProcAttr = apart()
		err = errors.Join(cmd.Run(), tree.RemoveAll(dir))
		if remove(); err != nil {
			log.Fatal(err)
		}
	default:
		runtime.LockOSThread() // capabilities are a thread's
		err := errors.Join(unix.Mount(dir, Private, "", unix.MS_BIND, ""), raiseLoopback(),
			unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0), os.Setenv(stage, "inside"))
		if err == nil {
			err = unix.Exec("/proc/self/exe", os.Args, os.Environ())
		}
		panic(err)
	}
}

func apart() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNS | unix.CLONE_NEWNET}
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 {
		attr.Cloneflags, attr.AmbientCaps = unix.CLONE_NEWUSER, []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN}
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
	}
	return attr
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	lo, _ := unix.NewIfreq("lo") // the name is short enough
	lo.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, lo)
}
