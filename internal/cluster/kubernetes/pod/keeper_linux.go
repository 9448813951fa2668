package pod

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path"

	"golang.org/x/sys/unix"

	"github.com/belay/belay/internal/sandbox/contained"
	"github.com/belay/belay/internal/tree"
)

const (
	// bridges connect to hostSocket, which no mount of the guest's shows.
	hostSocket = Store + "/socket"
	// doorSocket is where the guest finds the keeper. It is abstract, as not every runtime lets a volume carry a socket.
	doorSocket = "@belay-keeper"
)

// Main is the program.
func Main(args []string) error {
	if len(args) >= 3 && args[0] == Serve {
		return serve(args[1:])
	} else if len(args) == 1 {
		switch args[0] {
		case Install:
			return install()
		case Keep:
			return keep()
		case Bridge:
			return contained.Bridge(hostSocket)
		case Pack:
			return inStore(func(store *os.Root) error { return pack(store, os.Stdout) })
		case Unpack:
			return inStore(func(store *os.Root) error { return cmp.Or(unpack(store, os.Stdin), contained.Say(os.Stdout, "done")) })
		}
	}
	return errors.New("belay-pod is started by Belay, in a pod")
}

func inStore(do func(*os.Root) error) error {
	store, err := os.OpenRoot(Store)
	if err != nil {
		return err
	}
	return errors.Join(do(store), store.Close())
}

// install makes the store's folders, which would be root's if the kubelet did. It runs again when the node has restarted.
func install() error {
	err := os.MkdirAll(path.Join(Store, "shown", contained.SkillsName), 0o755)
	for _, folder := range Folders() {
		err = errors.Join(err, os.MkdirAll(path.Join(Store, folder), 0o755))
	}
	program, errRead := os.ReadFile(Source)
	locked := path.Dir(Will)
	return errors.Join(err, errRead, tree.RemoveAll(locked), os.RemoveAll(Program),
		os.WriteFile(Program, program, 0o555), os.Mkdir(locked, 0o700), os.WriteFile(Will, nil, 0), os.Chmod(locked, 0))
}

// keep serves one guest at a time. Each stays connected for as long as any of its commands lives, so none of those is ever served.
func keep() error {
	_ = os.Remove(hostSocket) // that of the container before
	hosts, errHosts := net.ListenUnix("unix", &net.UnixAddr{Name: hostSocket})
	door, errDoor := net.ListenUnix("unix", &net.UnixAddr{Name: doorSocket})
	store, err := unix.Open(Store, unix.O_DIRECTORY, 0)
	if err := errors.Join(errHosts, errDoor, err); err != nil {
		return err
	}
	socket, err := hosts.File()
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	for rights := unix.UnixRights(store, int(socket.Fd())); ; {
		guest, err := door.AcceptUnix()
		if err != nil {
			return err
		}
		_, _, _ = guest.WriteMsgUnix([]byte{0}, rights, nil) // if it is gone, so the read says
		if retired, _ := io.CopyN(io.Discard, guest, 1); retired > 0 {
			return nil
		}
		_ = guest.Close()
	}
}

// meetKeeper is the guest's side of keep. A byte written to keeper ends the pod.
func meetKeeper() (keeper net.Conn, store *os.Root, hosts net.Listener, err error) {
	conn, err := contained.AwaitSocket(doorSocket)
	if err != nil {
		return nil, nil, nil, err
	}
	control := make([]byte, unix.CmsgSpace(2*4))
	_, size, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	var fds []int
	if messages, _ := unix.ParseSocketControlMessage(control[:size]); len(messages) == 1 {
		fds, err = unix.ParseUnixRights(&messages[0])
	}
	if len(fds) != 2 {
		return nil, nil, nil, errors.Join(errors.New("the keeper has handed nothing over"), err)
	}
	socket := os.NewFile(uintptr(fds[1]), hostSocket)
	hosts, errHosts := net.FileListener(socket)
	store, err = os.OpenRoot(fmt.Sprint("/proc/self/fd/", fds[0]))
	return conn, store, hosts, errors.Join(err, errHosts, socket.Close(), unix.Close(fds[0]))
}
