package native

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/belay/belay/internal/sandbox/seccomp"
)

// rootCaps are what the sandbox's root keeps, so that tar, chown and package
// managers behave as root's do. They hold only for the folders that it owns.
var rootCaps = []int{
	unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID, unix.CAP_KILL,
	unix.CAP_SETFCAP, unix.CAP_NET_BIND_SERVICE,
}

// confine restricts what the children of this thread may do.
func confine(project string) error {
	for c := 0; ; c++ {
		if os.Geteuid() == 0 && slices.Contains(rootCaps, c) {
			continue
		}
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, uintptr(c), 0, 0, 0); errors.Is(err, unix.EINVAL) {
			break // past the last one
		} else if err != nil {
			return err
		}
	}
	// With no inheritable capabilities there are no ambient ones either.
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	sets[0].Inheritable, sets[1].Inheritable = 0, 0
	if err := errors.Join(unix.Capset(&header, &sets[0]), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)); err != nil {
		return err
	}
	renames, err := seccomp.Load(renameCalls()...)
	if err == nil {
		go assistRenames(renames, project)
	} else if errors.Is(err, unix.EBUSY) { // an outer sandbox is the one listener that there can be
		_, err = seccomp.Load()
	}
	return err
}
