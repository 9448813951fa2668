package pod

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/contained"
	"github.com/belay/belay/internal/tree"
)

// run is one life of the pod's first process: it rests, serves at most one guest, and makes way for the next.
type run struct {
	id      string
	args    []string
	environ []string
	store   *os.Root
	calls   net.Listener
	confine func() error

	mu      sync.Mutex // held for good by whoever ends the run
	epoch   int64
	started bool
	server  *guest.Server
	links   map[string]*Link
}

// serve takes how long to rest, the Network and, from the run before, the epoch.
func serve(args []string) error {
	if os.Getpid() != 1 {
		return errors.New("the guest has to be the first process of its container")
	}
	rest, errRest := time.ParseDuration(args[0])
	keeper, store, hosts, err := meetKeeper()
	if err := errors.Join(errRest, err, unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)); err != nil {
		return err
	}
	r := &run{id: rand.Text(), args: args[:2], environ: os.Environ(), store: store, confine: confinement(Network(args[1])), links: map[string]*Link{}}
	if len(args) > 2 {
		r.epoch, _ = strconv.ParseInt(args[2], 10, 64) // it is what makeWay wrote
	}
	if r.calls, err = r.tidy(); err != nil {
		return err
	}
	time.AfterFunc(rest, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if !r.started {
			_, _ = keeper.Write([]byte{0})
			os.Exit(0)
		}
	})
	go func() {
		_, _ = io.Copy(io.Discard, keeper) // without a keeper, nobody could reach the guest any more
		r.end()
	}()
	for {
		conn, err := hosts.Accept()
		if err != nil {
			return err
		}
		go r.answer(conn)
	}
}

// tidy undoes what the last guest's commands have done to the place.
func (r *run) tidy() (calls net.Listener, err error) {
	for _, folder := range Folders() {
		err = errors.Join(err, r.store.Chmod(folder, 0o755))
	}
	for _, dir := range []string{"/dev/shm", path.Dir(sandbox.Socket)} {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			_ = tree.RemoveAll(path.Join(dir, e.Name()))
		}
	}
	calls, errCalls := sandbox.Listen("/")
	return calls, errors.Join(err, errCalls)
}

func (r *run) answer(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	hello, err := contained.Hear[Hello](conn)
	if err != nil {
		return
	}
	r.mu.Lock()
	link, answer := r.heed(hello, conn)
	r.mu.Unlock()
	if contained.Say(conn, answer) == nil && link != nil {
		<-link.Carry(conn)
	}
}

func (r *run) heed(h Hello, conn net.Conn) (*Link, Answer) {
	maps.DeleteFunc(r.links, func(_ string, l *Link) bool { return l.Closed() })
	answer := Answer{Run: r.id}
	if h.Epoch != 0 && h.Epoch < r.epoch {
		return nil, Answer{Refusal: ErrDeposed}
	}
	r.epoch = max(r.epoch, h.Epoch)
	switch link := r.links[h.Link]; {
	case link != nil: // also a Start or a Dial whose answer was lost
		return link, answer
	case h.Verb == Remains:
		answer.Remains = contained.Remains(r.store)
		return nil, answer
	case h.Verb == Stop && r.started && cmp.Or(h.Run, r.id) == r.id:
		r.makeWay(func() { _ = contained.Say(conn, answer) })
	case h.Verb == Stop:
		answer.Busy = r.started
		return nil, answer
	case h.Verb == Start && r.started:
		r.makeWay(func() { _ = contained.Say(conn, Answer{Refusal: ErrAgain}) })
	case h.Verb == Start:
		r.started, r.links[h.Link] = true, NewLink()
		go r.live(r.links[h.Link])
		return r.links[h.Link], answer
	case h.Verb == Dial && r.server != nil:
		r.links[h.Link] = NewLink()
		r.server.ServeConn(r.links[h.Link])
		return r.links[h.Link], answer
	}
	return nil, Answer{Refusal: ErrIdle}
}

// live is the guest, from its greeting to its end.
func (r *run) live(first *Link) {
	defer r.end()
	for _, entry := range r.environ { // the kubelet's, of a service that commands cannot reach
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "KUBERNETES_") {
			_ = os.Unsetenv(name)
		}
	}
	server, err := contained.Greet(first, r.calls, r.store, r.confine)
	if err != nil {
		return
	}
	r.mu.Lock()
	r.server = server
	r.mu.Unlock()
	server.Outlast(server.ServeConn(first))
}

func (r *run) end() {
	r.mu.Lock()
	r.makeWay(func() {})
}

// makeWay ends all commands, has its last word, and starts the next run. The kubelet
// would restart the container too, but later each time. The lock is held.
func (r *run) makeWay(lastWord func()) {
	for _, l := range r.links {
		_ = l.Close()
	}
	if r.server != nil {
		r.server.Close() // only now, or the host would be told of a result
	}
	for _, l := range r.links {
		l.Settle()
	}
	for unix.Kill(-1, unix.SIGKILL) == nil { // until even the dead are gone
		for pid := 1; pid > 0; {
			pid, _ = unix.Wait4(-1, nil, unix.WALL|unix.WNOHANG, nil)
		}
		time.Sleep(time.Millisecond)
	}
	lastWord()
	err := unix.Exec(Program, []string{Program, Serve, r.args[0], r.args[1], strconv.FormatInt(r.epoch, 10)}, r.environ)
	panic(err)
}
