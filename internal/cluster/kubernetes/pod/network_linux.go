package pod

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/belay/belay/internal/sandbox/seccomp"
)

// A NetworkPolicy is only a wish: the API server accepts one whether or not any plugin
// enforces it, and most plugins let a pod reach its node. Nor may a restricted pod make a
// network namespace. So the guest makes its commands' sockets for them, bound to the
// loopback device, which it takes a capability to undo.

// confinement returns what has to succeed, on their thread, before any command runs.
func confinement(network Network) func() error {
	api := net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	return func() error {
		devices, err := net.Interfaces()
		if err == nil && !slices.ContainsFunc(devices, func(d net.Interface) bool { return d.Flags&net.FlagLoopback == 0 && d.Flags&net.FlagUp != 0 }) {
			return nil // as under runsc --network=none
		} else if network == Policy {
			return checkPolicy(api)
		} else if err := fence(); err != nil {
			return fmt.Errorf("commands cannot be kept from the pod's network: %w. That takes Linux 5.14, and a runtime with seccomp listeners. "+
				"Give the runtime no network or, if the cluster enforces network policies, set BELAY_KUBERNETES_NETWORK=policy", err)
		}
		return nil
	}
}

// checkPolicy finds a cluster that enforces none, by the one address that every cluster has.
func checkPolicy(api string) error {
	conn, err := net.DialTimeout("tcp", api, time.Second)
	if err != nil {
		return nil //nolint:nilerr // as it should be
	}
	return errors.Join(fmt.Errorf("the pod reaches the API server at %s, so no network policy is enforced on it. "+
		"Mend that, or unset BELAY_KUBERNETES_NETWORK to have Belay keep commands from the network", api), conn.Close())
}

func fence() error {
	listener, err := seccomp.Load(unix.SYS_SOCKET)
	if err != nil {
		return err
	}
	go func() {
		for call := range listener.Calls {
			makeSocket(listener, call)
		}
	}()
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	if device, _ := unix.GetsockoptString(fd, unix.SOL_SOCKET, unix.SO_BINDTODEVICE); device != "lo" || unix.BindToDevice(fd, "") == nil {
		return errors.New("a socket does not stay bound to its device")
	}
	return nil
}

// makeSocket goes by registers alone, which the caller cannot change meanwhile.
func makeSocket(l seccomp.Listener, call seccomp.Call) {
	family, kind, protocol := int(int32(call.Args[0])), int(int32(call.Args[1])), int(int32(call.Args[2]))
	switch {
	case family == unix.AF_UNIX || family == unix.AF_NETLINK:
		l.Allow(call)
	case family != unix.AF_INET && family != unix.AF_INET6:
		l.Refuse(call, unix.EAFNOSUPPORT)
	case kind&^(unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK) != unix.SOCK_STREAM || protocol != 0 && protocol != unix.IPPROTO_TCP:
		l.Refuse(call, unix.EPROTONOSUPPORT) // a datagram can name another device than its socket's
	default:
		fd, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, protocol)
		if err == nil {
			defer func() { _ = unix.Close(fd) }()
			err = unix.BindToDevice(fd, "lo")
		}
		if errno, failed := errors.AsType[unix.Errno](err); failed {
			l.Refuse(call, errno)
		} else {
			l.Give(call, fd, kind&unix.SOCK_CLOEXEC)
		}
	}
}
