package belay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/task"
)

var (
	// ErrNotServing says that nothing listens on a port of a task's sandbox.
	ErrNotServing = engine.ErrNotServing
	// ErrElsewhere says that a sandbox cannot be reached from this machine of a cluster.
	ErrElsewhere = engine.ErrElsewhere
	// ErrWanted says that a terminal has given way.
	ErrWanted = journal.ErrWanted
)

// Port is a TCP port of a task's sandbox.
type Port struct {
	Port int `json:"port"`
	// Command is what opened it, unless a person did in a terminal.
	Command string `json:"command"`
	// Listening is false for one that was open when the task stopped. Wake opens it again.
	Listening bool `json:"listening"`
}

// visits are this process's dealings with sandboxes that it need not own.
type visits struct {
	mu       sync.Mutex
	guests   map[string]*visited // by task, as a dial may cost an exec in a container
	previews map[string]*preview
}

// visited is a guest, with what Wake has started in it.
type visited struct {
	*guest.Client
	starts sync.Map // by port, each a *start
}

// start is shared, so that all who ask learn why it failed.
type start struct {
	done chan struct{}
	err  error
}

// preview is a sandbox that is awake only to be looked at.
type preview struct {
	idle        *time.Timer
	end         func()
	ready, over chan struct{}
	err         error // valid once over is closed
}

// Previews returns the settings of previews.
func (c *Local) Previews() config.Previews { return c.engine.Settings.Previews }

// Ports lists the ports of a task's sandbox in order, and reports whether that is awake.
func (c *Local) Ports(ctx context.Context, id string) (ports []Port, awake bool, err error) {
	t, err := c.Task(ctx, id)
	if err != nil {
		return nil, false, err
	}
	byNumber := map[int]Port{}
	for _, s := range t.Served {
		if t.State != Running { // or else it is for the model to start them
			byNumber[s.Port] = Port{Port: s.Port, Command: s.Command}
		}
	}
	if g := c.guest(ctx, t.ID); g != nil {
		listeners, err := g.Listeners(ctx)
		awake = err == nil
		for _, l := range listeners {
			byNumber[l.Port] = Port{l.Port, c.engine.Redactor()(l.Command), true}
		}
	}
	return slices.SortedFunc(maps.Values(byNumber), func(a, b Port) int { return a.Port - b.Port }), awake, nil
}

// Dial connects to a port that a command of a task listens on, by the task's whole id.
func (c *Local) Dial(ctx context.Context, id string, port int) (net.Conn, error) {
	g := c.guest(ctx, id)
	if g == nil {
		return nil, fmt.Errorf("%w: the task's sandbox is asleep", ErrNotServing)
	}
	conn, err := g.Dial(ctx, port)
	if err != nil {
		return nil, fmt.Errorf("%w: its server has ended; start it in the task's terminal", ErrNotServing)
	}
	return conn, nil
}

// Wake has a stopped task listen on a port again, with the command that did before, and returns
// once it does, or with ErrBusy while the task is at work. Giving up on that stops nothing.
// The sandbox gives way to whatever needs the task,
// and sleeps again when neither Wake nor KeepAwake has been called for a while.
func (c *Local) Wake(ctx context.Context, id string, port int) error {
	t, err := c.Task(ctx, id)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(t.Served, func(s task.Service) bool { return s.Port == port })
	if err := c.engine.Reachable(ctx, t.ID, journal.Terminal, journal.Preview); err != nil {
		return err
	} else if t.State == Running || t.Queued {
		return busy(t.ID)
	} else if i < 0 {
		return fmt.Errorf("%w: start a server on port %d in the task's terminal, or ask the task to start one in the background", ErrNotServing, port)
	}
	g := c.guest(ctx, t.ID)
	if g == nil && !c.journal.Lingering(t.ID, journal.Terminal) {
		p := c.preview(t.ID)
		select {
		case <-p.ready:
		case <-p.over:
			if p.err != nil && !errors.Is(p.err, context.Canceled) {
				return p.err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
		g = c.guest(ctx, t.ID)
	}
	if g == nil || !g.Owned() { // which it is once its files are in
		return busy(t.ID)
	}
	entry, begun := g.starts.LoadOrStore(port, &start{done: make(chan struct{})})
	s := entry.(*start)
	if !begun {
		go func() {
			defer close(s.done)
			if s.err = c.engine.Serve(context.WithoutCancel(ctx), g.Client, t.Served[i]); errors.Is(s.err, guest.ErrLost) {
				s.err = busy(t.ID)
			}
		}()
	}
	select {
	case <-s.done:
		return s.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// KeepAwake says that a task's preview is in use, by the task's whole id.
func (c *Local) KeepAwake(id string) {
	c.visits.mu.Lock()
	defer c.visits.mu.Unlock()
	if p := c.visits.previews[id]; p != nil {
		p.idle.Reset(c.Previews().Idle)
	}
}

// Visit is Shell for a terminal that may be left open. If it has to wake the
// sandbox, it ends with ErrWanted as soon as anything else needs the task.
func (c *Local) Visit(ctx context.Context, id string, t Terminal, console Console) (int, error) {
	id, err := c.journal.Find(ctx, id)
	if err != nil {
		return 0, err
	}
	return c.engine.Shell(ctx, id, t, console, true)
}

// preview returns a task's preview, and begins it if need be.
func (c *Local) preview(id string) *preview {
	v := c.visits
	v.mu.Lock()
	defer v.mu.Unlock()
	if p := v.previews[id]; p != nil {
		p.idle.Reset(c.Previews().Idle)
		return p
	}
	ctx, end := context.WithCancel(context.Background())
	p := &preview{idle: time.AfterFunc(c.Previews().Idle, end), end: end, ready: make(chan struct{}), over: make(chan struct{})}
	v.previews[id] = p
	go func() {
		defer close(p.over)
		p.err = c.engine.Preview(ctx, id, func() { close(p.ready) })
		v.mu.Lock()
		defer v.mu.Unlock()
		p.idle.Stop()
		delete(v.previews, id)
	}()
	return p
}

// guest returns a connection to a task's guest, or nil if it has none.
func (c *Local) guest(ctx context.Context, id string) *visited {
	v := c.visits
	v.mu.Lock()
	g := v.guests[id]
	v.mu.Unlock()
	if g != nil && !g.Closed() {
		return g
	}
	client, err := c.engine.Dial(ctx, id)
	if err != nil {
		return nil
	}
	g = &visited{Client: client}
	v.mu.Lock()
	defer v.mu.Unlock()
	if other := v.guests[id]; other != nil && !other.Closed() {
		_ = g.Close()
		return other
	}
	v.guests[id] = g
	go func() {
		<-g.Done()
		v.mu.Lock()
		defer v.mu.Unlock()
		if v.guests[id] == g {
			delete(v.guests, id)
		}
	}()
	return g
}

func newVisits() *visits {
	return &visits{guests: map[string]*visited{}, previews: map[string]*preview{}}
}

func (v *visits) close() {
	v.mu.Lock()
	guests, previews := maps.Clone(v.guests), maps.Clone(v.previews)
	v.mu.Unlock()
	for _, g := range guests {
		_ = g.Close()
	}
	for _, p := range previews {
		p.end()
	}
	for _, p := range previews {
		<-p.over
	}
}
