// Package visit keeps a process's dealings with sandboxes that it need not own.
package visit

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/belay/belay/internal/guest"
)

// Visits has connections to guests, and previews, by task. It is safe for concurrent use.
type Visits struct {
	mu       sync.Mutex
	guests   map[string]*Guest // as a dial may cost an exec in a container
	previews map[string]*Preview
}

// New returns one with none.
func New() *Visits {
	return &Visits{guests: map[string]*Guest{}, previews: map[string]*Preview{}}
}

// Guest is a connection to one, with the servers that have been started through it.
type Guest struct {
	*guest.Client
	starts sync.Map // by port, each a *start
}

// start is shared, so that all who ask learn why it failed.
type start struct {
	done chan struct{}
	err  error
}

// Guest returns a connection to a task's guest, or nil if it has none.
func (v *Visits) Guest(id string, dial func() (*guest.Client, error)) *Guest {
	v.mu.Lock()
	g := v.guests[id]
	v.mu.Unlock()
	if g != nil && !g.Closed() {
		return g
	}
	client, err := dial()
	if err != nil {
		return nil
	}
	g = &Guest{Client: client}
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

// StartOnce runs serve, unless that has been done for the port, and waits for its result. Giving up stops nothing.
func (g *Guest) StartOnce(ctx context.Context, port int, serve func() error) error {
	entry, begun := g.starts.LoadOrStore(port, &start{done: make(chan struct{})})
	s := entry.(*start)
	if !begun {
		go func() {
			defer close(s.done)
			s.err = serve()
		}()
	}
	select {
	case <-s.done:
		return s.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Preview is a sandbox that is awake only to be looked at.
type Preview struct {
	Ready, Over chan struct{}
	// Err is valid once Over is closed.
	Err  error
	idle *time.Timer
	end  func()
}

// Preview returns a task's, and begins it with run if need be. That is ended once it has been idle for so long.
func (v *Visits) Preview(id string, idle time.Duration, run func(ctx context.Context, ready func()) error) *Preview {
	v.mu.Lock()
	defer v.mu.Unlock()
	if p := v.previews[id]; p != nil {
		p.idle.Reset(idle)
		return p
	}
	ctx, end := context.WithCancel(context.Background())
	p := &Preview{idle: time.AfterFunc(idle, end), end: end, Ready: make(chan struct{}), Over: make(chan struct{})}
	v.previews[id] = p
	go func() {
		defer close(p.Over)
		p.Err = run(ctx, func() { close(p.Ready) })
		v.mu.Lock()
		defer v.mu.Unlock()
		p.idle.Stop()
		delete(v.previews, id)
	}()
	return p
}

// KeepAwake begins the idle time of a task's preview anew, if it has one.
func (v *Visits) KeepAwake(id string, idle time.Duration) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if p := v.previews[id]; p != nil {
		p.idle.Reset(idle)
	}
}

// Close ends them all.
func (v *Visits) Close() {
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
		<-p.Over
	}
}
