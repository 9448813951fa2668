// Package socket opens Unix sockets in folders whose paths may be too long for one.
package socket

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

// maxPath is the longest that every system takes.
const maxPath = 103

// Shorten returns a path to a socket in dir that is short enough, and good until forget is called.
func Shorten(dir, name string) (short string, forget func(), err error) {
	if whole := filepath.Join(dir, name); len(whole) <= maxPath {
		return whole, func() {}, nil
	} else if runtime.GOOS == "linux" {
		f, err := os.Open(dir)
		if err != nil {
			return "", nil, err
		}
		return fmt.Sprintf("/proc/%d/fd/%d/%s", os.Getpid(), f.Fd(), name), func() { _ = f.Close() }, nil
	}
	temp, err := os.MkdirTemp("", "belay-")
	if err != nil {
		return "", nil, err
	}
	link, forget := filepath.Join(temp, "box"), func() { _ = os.RemoveAll(temp) }
	if err := os.Symlink(dir, link); err != nil {
		forget()
		return "", nil, fmt.Errorf("reach a socket with a long path (a shorter BELAY_HOME avoids this): %w", err)
	}
	return filepath.Join(link, name), forget, nil
}

// Dial connects to a socket.
func Dial(dir, name string) (net.Conn, error) {
	short, forget, err := Shorten(dir, name)
	if err != nil {
		return nil, err
	}
	defer forget()
	return net.Dial("unix", short)
}

// Listen opens a socket for Dial, in place of any other. Its file stays when it is closed.
func Listen(dir, name string) (net.Listener, error) {
	short, forget, err := Shorten(dir, name)
	if err != nil {
		return nil, err
	}
	defer forget()
	_ = os.Remove(short)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: short})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	return listener, nil
}
