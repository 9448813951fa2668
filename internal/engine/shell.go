package engine

import (
	"context"
	"errors"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/sandbox"
)

// Shell runs a person's command in a task's sandbox, and returns its exit status.
// What it changes becomes part of the task's changes. If it has to wake the sandbox,
// and gives way, it ends with journal.ErrWanted as soon as the task is.
func (e *Engine) Shell(ctx context.Context, id string, t guest.Terminal, console guest.Console, givesWay bool) (int, error) {
	if err := e.Reachable(ctx, id, journal.Terminal); err != nil {
		return 0, err
	} else if !e.Journal.Lingering(id, journal.Preview) { // whose changes are not kept
		if g, err := e.Dial(ctx, id); err == nil { // its owner, or after a crash the next, takes the snapshots
			defer func() { _ = g.Close() }()
			return g.Terminal(ctx, t, console)
		}
	}
	s, err := e.Own(ctx, id)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	if givesWay {
		var leave func()
		if ctx, leave, err = s.Linger(ctx, journal.Terminal); err != nil {
			return 0, Explain(err)
		}
		defer leave()
	}
	if err := s.rouse(ctx); err != nil {
		return 0, err
	}
	var exit int
	s.waiting(func() { exit, err = s.box.Guest().Terminal(ctx, t, console) })
	if errors.Is(context.Cause(ctx), journal.ErrWanted) {
		err = journal.ErrWanted
	}
	return exit, errors.Join(err, Explain(s.takeStock(context.WithoutCancel(ctx))))
}

// rouse readies a stopped task's sandbox for a person.
func (s *Session) rouse(ctx context.Context) error {
	if err := s.Collect(ctx); err != nil {
		return Explain(err)
	}
	if err := s.openBox(ctx); err != nil {
		return Explain(err)
	}
	return Explain(s.refresh())
}

// Dial connects to a task's guest, whichever process has started it.
func (e *Engine) Dial(ctx context.Context, id string) (*guest.Client, error) {
	t, err := e.Journal.Summary(ctx, id)
	if err != nil {
		return nil, err
	}
	backend, err := e.Backend(t.Sandbox)
	if err != nil {
		return nil, err
	} else if !sandbox.Roams(backend) && e.Journal.Away(ctx, id) { // a guest here is one that a crash has left
		return nil, ErrElsewhere
	}
	return backend.Dial(sandbox.Spec{Dir: e.sandboxDir(id, t.Sandbox)})
}
