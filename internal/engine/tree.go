package engine

import (
	"cmp"
	"context"
	"iter"

	"github.com/belay/belay/internal/task"
)

// lineage yields the session and then its ancestors, each while its lock is
// held. A session may take the locks of those above it, but never one below.
func (s *Session) lineage() iter.Seq[*Session] {
	return func(yield func(*Session) bool) {
		for a, more := s.parent, yield(s); a != nil && more; a = a.parent {
			a.mu.Lock()
			more = yield(a)
			a.mu.Unlock()
		}
	}
}

// atRoot lends use the root of the tree, which has its budget and a person's answers.
func (s *Session) atRoot(use func(root *Session) error) error {
	root := s
	for root.parent != nil {
		root = root.parent
	}
	if root != s {
		root.mu.Lock()
		defer root.mu.Unlock()
	}
	return use(root)
}

// pay passes what a child has used up to the root.
func (s *Session) pay(ctx context.Context) error {
	parent := s.parent
	if parent == nil || parent.elsewhere {
		return nil
	}
	parent.mu.Lock()
	defer parent.mu.Unlock()
	return parent.charge(ctx, s.ID, s.State)
}

func (s *Session) charge(ctx context.Context, id string, child *task.State) error {
	due, owed := s.State.Unpaid(id, child)
	if !owed {
		return nil
	} else if err := s.Append(ctx, due); err != nil {
		return err
	}
	return s.pay(ctx)
}

// overdrawn says whether a child has to wait, as the budget of a task above it is used up.
func (s *Session) overdrawn(ctx context.Context) (task.Stopped, bool) {
	for above := range s.lineage() {
		if above.forsaken(ctx) {
			return task.Stopped{Status: task.Paused, Reason: "it waits for its parent"}, true
		} else if stop, ok := above.State.Affordable(); !ok && above != s {
			return stop, true
		}
	}
	return task.Stopped{}, false
}

// suspend stops a child for a reason that lies with the whole tree. It goes on when that does.
func (s *Session) suspend(ctx context.Context, stop task.Stopped) error {
	s.suspended = true
	return s.stop(context.WithoutCancel(ctx), stop)
}

// awaitChildren is for a task whose children are suspended. A root, or one whose
// own budget is used up, has the reason in its journal, and Next will stop it.
func (s *Session) awaitChildren(ctx context.Context) error {
	if s.draining() && !s.State.Halting() {
		return s.Append(ctx, drained)
	} else if _, affordable := s.State.Affordable(); s.parent != nil && affordable && ctx.Err() == nil {
		return s.suspend(ctx, task.Stopped{Status: task.Paused, Reason: "it waits for a subagent"})
	}
	return nil
}

// CancelChildren gives up the subagents that a task has stopped waiting for, with theirs.
func (e *Engine) CancelChildren(ctx context.Context, parent task.Summary) error {
	for _, c := range parent.Children {
		if c.Status != "" && c.Status != task.Cancelled {
			continue
		}
		child, err := e.Journal.Summary(ctx, c.ID)
		if err == nil && child.State != task.Done && child.State != task.Cancelled {
			err = e.Journal.Send(ctx, c.ID, task.Halted{Status: task.Cancelled})
		}
		if err := cmp.Or(err, e.CancelChildren(ctx, child)); err != nil {
			return err
		}
	}
	return nil
}
