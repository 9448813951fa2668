package belay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"time"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/visit"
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
	const glance, handover = 25 * time.Millisecond, 5 * time.Second
	for began := time.Now(); time.Since(began) < handover; time.Sleep(glance) {
		if err := cmp.Or(ctx.Err(), c.wake(ctx, id, port)); !errors.Is(err, errChangingHands) {
			return err
		}
	}
	return busy(id)
}

// errChangingHands says that a stopped task's sandbox is on its way out, or not yet in.
var errChangingHands = errors.New("the sandbox is changing hands")

func (c *Local) wake(ctx context.Context, id string, port int) error {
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
		p := c.visits.Preview(t.ID, c.Previews().Idle, func(ctx context.Context, ready func()) error { return c.engine.Preview(ctx, t.ID, ready) })
		select {
		case <-p.Ready:
		case <-p.Over:
			if p.Err != nil && !errors.Is(p.Err, context.Canceled) {
				return p.Err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
		g = c.guest(ctx, t.ID)
	}
	if g == nil || !g.Owned() { // which it is once its files are in
		return errChangingHands
	}
	err = g.StartOnce(ctx, port, func() error { return c.engine.Serve(context.WithoutCancel(ctx), g.Client, t.Served[i]) })
	if errors.Is(err, guest.ErrLost) {
		return errChangingHands
	}
	return err
}

func (c *Local) guest(ctx context.Context, id string) *visit.Guest {
	return c.visits.Guest(id, func() (*guest.Client, error) { return c.engine.Dial(ctx, id) })
}

// KeepAwake says that a task's preview is in use, by the task's whole id.
func (c *Local) KeepAwake(id string) { c.visits.KeepAwake(id, c.Previews().Idle) }

// Visit is Shell for a terminal that may be left open. If it has to wake the
// sandbox, it ends with ErrWanted as soon as anything else needs the task.
func (c *Local) Visit(ctx context.Context, id string, t Terminal, console Console) (int, error) {
	id, err := c.journal.Find(ctx, id)
	if err != nil {
		return 0, err
	}
	return c.engine.Shell(ctx, id, t, console, true)
}
