package contained

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/guest/limit"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/first"
	"github.com/belay/belay/internal/tree"
)

const (
	// patience is how long the guest and its first bridge wait for each other.
	patience = time.Minute

	transcriptName = "files/.transcript"
	bootName       = "files/.boot"
)

func init() {
	if len(os.Args) != 2 || os.Args[0] != Program {
		return
	}
	run := func() error { return Bridge(path.Join(Sockets, os.Args[1])) }
	if os.Args[1] == Serve {
		run = serve
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// AwaitSocket connects to one that is about to be opened.
func AwaitSocket(name string) (*net.UnixConn, error) {
	for began := time.Now(); ; time.Sleep(time.Millisecond) {
		conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: name})
		if !tree.Absent(err) && !errors.Is(err, unix.ECONNREFUSED) || time.Since(began) > patience {
			return conn, err
		}
	}
}

// Bridge joins its standard input and output to a socket, until either ends.
func Bridge(socket string) error {
	conn, err := AwaitSocket(socket)
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(conn, os.Stdin)
		_ = conn.Close()
	}()
	_, _ = io.Copy(os.Stdout, conn)
	return nil
}

func serve() error {
	listen := func(name string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: path.Join(Sockets, name)})
	}
	door, errDoor := listen(First)
	listener, errListener := listen(Again)
	calls, errCalls := sandbox.Listen("/")
	store, err := os.OpenRoot(Store)
	if err := cmp.Or(errDoor, errListener, errCalls, err, leaveRoot()); err != nil {
		return err
	}
	_ = door.SetDeadline(time.Now().Add(patience))
	conn, err := door.Accept()
	if err != nil {
		return err
	}
	server, err := Greet(conn, calls, store, nil)
	if err != nil {
		return err
	}
	hungUp := server.ServeConn(conn)
	go func() { _ = server.Serve(listener) }()
	server.Outlast(hungUp)
	return nil // and the kernel ends all that is left
}

// leaveRoot hands the volumes to the user and becomes that, with no capability.
func leaveRoot() error {
	volumes, _ := os.ReadDir(guest.Volumes)
	dirs := []string{Files, "/tmp", "/var/tmp"}
	for _, v := range volumes {
		dirs = append(dirs, path.Join(guest.Volumes, v.Name()))
	}
	for _, dir := range append(dirs, Store+"/shown") {
		if err := os.Chown(dir, User, User); err != nil {
			return err
		}
	}
	_ = syscall.Setgroups(nil) // a rootless engine may forbid it
	if err := cmp.Or(syscall.Setresgid(User, User, User), syscall.Setresuid(User, User, User), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)); err != nil {
		return fmt.Errorf("become user %d: %w", User, err)
	}
	for _, dir := range dirs { // whatever the last guest's commands made of them
		if err := os.Chmod(dir, 0o755); err != nil {
			return err
		}
	}
	return nil
}

func bootOf(store *os.Root) []byte {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strconv.AppendBool(boot, tree.Plain(store, TemplateMark))
}

// Remains says what the last guest has left in a store.
func Remains(store *os.Root) Greeting {
	then, _ := tree.ReadFile(store, bootName, 1<<10)
	transcript, _ := tree.ReadFile(store, transcriptName, 1<<20)
	return Greeting{transcript, len(then) > 0 && bytes.Equal(then, bootOf(store))}
}

// Greet asks the host what to serve, and makes a guest of this process. confine, if set,
// is called on the thread that commands are forked from.
func Greet(conn io.ReadWriter, calls net.Listener, store *os.Root, confine func() error) (*guest.Server, error) {
	if err := Say(conn, Remains(store)); err != nil {
		return nil, err
	}
	config, err := Hear[guest.Config](conn)
	if err != nil {
		return nil, err
	}
	_ = tree.PutText(store, bootName, string(bootOf(store))) // without it, recovery goes by the snapshot
	server, err := enter(config, calls, store, confine)
	if err != nil {
		_ = Say(conn, err.Error())
		_, _ = io.Copy(io.Discard, conn) // or the bridge could die before it has passed that on
		return nil, err
	}
	return server, Say(conn, "")
}

func enter(config guest.Config, calls net.Listener, store *os.Root, confine func() error) (*guest.Server, error) {
	var err error
	for _, dir := range []string{config.Project, config.Home, Files + "/outputs"} {
		err = errors.Join(err, tree.Reclaim(store, "files/"+path.Base(dir)))
	}
	_ = store.RemoveAll("files/uploads")
	_ = store.RemoveAll(transcriptName)
	err = errors.Join(err, store.Symlink(Shown+"/uploads", "files/uploads"))
	project, errProject := os.OpenRoot(config.Project)
	home, errHome := os.OpenRoot(config.Home)
	transcript, errTranscript := store.Create(transcriptName)
	if err := errors.Join(err, errProject, errHome, errTranscript); err != nil {
		return nil, err
	}
	config.Env = slices.Concat(os.Environ(), config.Env) // the image's come first
	for _, name := range []string{"/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"} {
		if _, err := os.Stat(name); err == nil {
			config.Limits.Events = name
		}
	}
	reserveThreads()
	thread := limit.NewThread(config.Limits)
	if confine != nil {
		if err := thread.Do(confine); err != nil {
			return nil, err
		}
	}
	spawner := first.NewSpawner(thread)
	spawner.TakeOffice()
	return guest.NewServer(config, guest.Platform{
		Changes: project, Home: home, Store: store, Transcript: transcript, Start: spawner.Start, Wait: spawner.Wait,
		Calls: calls, CallsAt: sandbox.Socket,
		Thread: thread, Site: limit.Site{Folders: []string{Files, "/tmp", "/var/tmp"}, Shm: "/dev/shm", Alone: true},
	})
}

// reserveThreads has the runtime make threads now, which it then keeps. It would
// die for want of one while a command holds all that the container may have.
func reserveThreads() {
	const count = 16
	var all sync.WaitGroup
	all.Add(count)
	for range count {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			all.Done()
			all.Wait()
		}()
	}
	all.Wait()
}
