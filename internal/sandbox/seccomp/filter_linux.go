package seccomp

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// absent lists the system calls that commands are told do not exist. Namespaces
// do not confine them, or they are a common way to attack the kernel.
var absent = []uint32{
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_SYSLOG,
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_OPEN_BY_HANDLE_AT,
	unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER,
}

// Load puts the filter on this thread. The calls in heard, if there are any, wait for the Listener.
func Load(heard ...uint32) (Listener, error) {
	id, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return 0, fmt.Errorf("this sandbox runs on amd64 and arm64, not %s", runtime.GOARCH)
	}
	var program []unix.SockFilter
	load := func(offset uint32) { // of struct seccomp_data
		program = append(program, unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset})
	}
	answer := func(verdict uint32) { program = append(program, unix.SockFilter{Code: unix.BPF_RET, K: verdict}) }
	jump := func(test uint16, value uint32, yes, no uint8) {
		program = append(program, unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jt: yes, Jf: no})
	}
	when := func(test uint16, value, verdict uint32) {
		jump(test, value, 0, 1)
		answer(verdict)
	}
	const (
		number, arch, firstArgument = 0, 4, 16
		noSuchCall                  = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
		x32                         = 0x4000_0000
	)

	load(arch) // 32-bit programs number their calls differently
	jump(unix.BPF_JEQ, id, 1, 0)
	answer(unix.SECCOMP_RET_KILL_PROCESS)
	load(number)
	when(unix.BPF_JGE, x32, noSuchCall)
	for _, call := range absent {
		when(unix.BPF_JEQ, call, noSuchCall)
	}
	// SPEC_ALLOW, or older kernels slow every command down with Spectre mitigations.
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW)
	if len(heard) > 0 {
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER
		for _, call := range heard {
			when(unix.BPF_JEQ, call, unix.SECCOMP_RET_USER_NOTIF)
		}
	}
	jump(unix.BPF_JEQ, unix.SYS_SOCKET, 0, 3)
	load(firstArgument) // a vsock reaches the hypervisor from any network namespace
	when(unix.BPF_JEQ, unix.AF_VSOCK, unix.SECCOMP_RET_ERRNO|uint32(unix.EAFNOSUPPORT))
	answer(unix.SECCOMP_RET_ALLOW)

	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
	if errno != 0 {
		return 0, errno
	}
	return Listener(fd), nil
}
