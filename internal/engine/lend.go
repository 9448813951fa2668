package engine

import (
	"context"
	"errors"
	"time"

	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/task"
)

// A child can be lent to another worker. There it has stand-ins for its ancestors, which
// follow their journals. Whatever only one process may do for a tree stays with the real
// ones: they pay for the child, and take it back when it needs a person's answer.

// takeUp is how long a lent child waits for a worker. Then its parent runs it, so that parents cannot use up all slots in waiting.
const takeUp = time.Second

// lend offers a new child to other workers, if this one is busy with another and the child needs nothing of the parent's sandbox.
func (s *Session) lend(ctx context.Context, c *Session) (lent bool) {
	if s.family.lend == nil || s.family.atHome.Load() == 0 || len(s.State.Ignored) > 0 || c.Append(ctx, task.Queued{}) != nil {
		return false
	}
	c.Close()
	s.waiting(func() {
		ctx, cancel := context.WithTimeout(ctx, takeUp)
		defer cancel()
		_ = s.family.lend(ctx, c.ID) // or it is run here
	})
	return true
}

// Lend lets a tree's children go to other workers, which wake has take one up.
func (s *Session) Lend(wake func(ctx context.Context, id string) error) { s.family.lend = wake }

// reclaim owns a child, once no other worker has it or is likely to.
func (s *Session) reclaim(ctx context.Context, id string, lent bool) (c *Session, err error) {
	for until := time.Now().Add(takeUp); ; lent, err = false, nil {
		if s.Epoch != 0 {
			err = s.accompany(ctx, id, func(child *task.State) bool { return lent && child.Due && time.Now().Before(until) })
		}
		if err == nil {
			s.waiting(func() { c, err = s.engine.own(ctx, id, s) })
		}
		if s.Epoch == 0 || !errors.Is(err, journal.ErrOwned) {
			return c, err
		}
	}
}

// accompany pays for a child while another process owns it or it is expected to, and pauses it if the context ends.
func (s *Session) accompany(ctx context.Context, id string, expected func(*task.State) bool) error {
	j, ended, stop := s.engine.Journal, ctx.Done(), context.WithoutCancel(ctx)
	news := j.Watch(id)
	defer news.Close()
	child, err := j.Visit(stop, id)
	for err == nil {
		var owned bool
		s.waiting(func() { owned, err = j.Owned(id), child.CatchUp(stop) })
		if err = errors.Join(err, s.charge(stop, id, child.State)); err != nil || !owned && (ctx.Err() != nil || !expected(child.State)) {
			break
		}
		s.waiting(func() {
			select {
			case <-news.C:
			case <-time.After(takeUp / 2):
			case <-ended:
				ended, err = nil, j.Send(stop, id, task.Halted{Status: task.Paused})
			}
		})
	}
	return err
}

// Borrow advances a child that its parent has lent, until it stops. drain is as in a Session.
func (e *Engine) Borrow(ctx context.Context, id, parent string, drain <-chan struct{}) error {
	above, err := e.standIn(ctx, parent)
	if err != nil {
		return err
	}
	s, err := above.engine.own(ctx, id, above)
	if err != nil {
		return err
	}
	defer s.Close()
	if s.Drain = drain; !s.State.Due {
		return nil
	} else if err := s.Append(ctx, task.Resumed{IfDue: true}); err != nil || s.State.Status != task.Running {
		return err
	}
	if err = s.Advance(ctx); err == nil && s.State.Status == task.Done {
		above.dismiss(ctx, child{s.ID, s.State})
	}
	return err
}

// standIn returns a session, with its lock free, for a task that another process owns.
func (e *Engine) standIn(ctx context.Context, id string) (*Session, error) {
	visitor, err := e.Journal.Visit(ctx, id)
	if err != nil {
		return nil, err
	}
	var parent *Session
	if visitor.State.Parent == "" {
		e, err = e.trusting(ctx, string(visitor.State.Project))
	} else if parent, err = e.standIn(ctx, visitor.State.Parent); err == nil {
		e = parent.engine
	}
	if err != nil {
		return nil, err
	}
	s := e.session(visitor, parent)
	defer s.mu.Unlock()
	s.elsewhere = true
	return s, nil
}

func (e *Engine) trusting(ctx context.Context, project string) (*Engine, error) {
	if err := e.PullProject(ctx, project); err != nil {
		return nil, err
	} else if trust, _ := e.Trust(ctx, project); trust.Trusted {
		return e.For(trust), nil
	}
	return e, nil
}

// forsaken brings a stand-in up to date, and reports whether nobody waits for its children any more.
func (s *Session) forsaken(ctx context.Context) bool {
	return s.elsewhere && (s.CatchUp(ctx) != nil || s.State.Status != task.Running || !s.engine.Journal.Owned(s.ID))
}
