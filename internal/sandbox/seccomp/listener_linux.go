package seccomp

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Listener is the descriptor on which calls wait for an answer. Without it they fail.
type Listener int

// Call is struct seccomp_notif.
type Call struct {
	id     uint64
	Pid, _ uint32
	Number int32
	_      uint32
	_      uint64
	Args   [6]uint64
}

// verdict is struct seccomp_notif_resp.
type verdict struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// gift is struct seccomp_notif_addfd.
type gift struct {
	id                          uint64
	flags, source, _, openFlags uint32
}

func (l Listener) ioctl(request uintptr, arg unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), request, uintptr(arg))
	return errno
}

// Calls yields each call, until the last user of the filter has ended.
func (l Listener) Calls(yield func(Call) bool) {
	for {
		var c Call
		if errno := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c)); errno == unix.EINTR || errno == unix.ENOENT && !l.deserted() {
			continue
		} else if errno != 0 || !yield(c) {
			return
		}
	}
}

func (l Listener) deserted() bool {
	fds := []unix.PollFd{{Fd: int32(l)}}
	_, _ = unix.Poll(fds, 0) // a failure leaves no event
	return fds[0].Revents&unix.POLLHUP != 0
}

// Allow lets a call go on as it was made.
func (l Listener) Allow(c Call) {
	_ = l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&verdict{id: c.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}))
}

// Refuse makes a call fail.
func (l Listener) Refuse(c Call, errno unix.Errno) {
	_ = l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&verdict{id: c.id, errno: -int32(errno)}))
}

// Give makes a call return a copy of a descriptor, with O_CLOEXEC or no flag. It takes Linux 5.14.
func (l Listener) Give(c Call, fd, flags int) {
	g := gift{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(fd), openFlags: uint32(flags)}
	// The kernel counts the call as answered at once, so a signal to this thread in between would have it return 0.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, before unix.Sigset_t
	for i := range all.Val {
		all.Val[i]--
	}
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before) // it cannot fail on these
	errno := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&g))
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
	if errno != 0 {
		l.Refuse(c, errno)
	}
}
