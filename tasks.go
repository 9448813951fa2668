package belay

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"

	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

// Task describes one task.
func (c *Local) Task(ctx context.Context, id string) (Task, error) {
	id, err := c.journal.Find(ctx, id)
	if err != nil {
		return Task{}, err
	}
	t, err := c.journal.Summary(ctx, id)
	return c.located(t), err
}

// Tasks describes all tasks, newest first. If some cannot be read, the error
// names them and the others are returned all the same.
func (c *Local) Tasks(ctx context.Context) ([]Task, error) {
	tasks, err := c.journal.Summaries(ctx)
	for i, t := range tasks {
		tasks[i] = c.located(t)
	}
	return tasks, err
}

func (c *Local) load(ctx context.Context, id string) (string, *task.State, error) {
	id, err := c.journal.Find(ctx, id)
	if err != nil {
		return "", nil, err
	}
	state, err := c.journal.Load(ctx, id)
	return id, state, err
}

// located gives a task's outputs their paths on this machine.
func (c *Local) located(t Task) Task {
	for i, name := range t.Outputs {
		t.Outputs[i] = Path(filepath.Join(workspace.OutputsIn(c.journal.Dir(t.ID)), string(name)))
	}
	return t
}

// batch is how many events a reader holds at a time.
const batch = 256

// Events yields a task's events after the given sequence number. With follow
// set, it goes on until the task has no owner.
func (c *Local) Events(ctx context.Context, id string, after int64, follow bool) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		id, err := c.journal.Find(ctx, id)
		if err != nil {
			yield(Event{}, err)
			return
		}
		news := c.journal.Watch(id)
		defer news.Close()
		for more := true; more && err == nil; {
			more = follow && c.journal.Owned(id) // asked first, so that the last read misses nothing
			var events []Event
			events, err = c.journal.ReadSome(ctx, id, after, batch)
			for _, e := range events {
				if after = e.Seq; !yield(e, nil) {
					return
				}
			}
			if len(events) == batch {
				more = true
			} else if more && err == nil {
				err = news.Wait(ctx)
			}
		}
		if err != nil {
			yield(Event{}, err)
		}
	}
}

// Follow gives a watcher the events after a sequence number until the task has
// stopped, and changes nothing. Only a server can show it the reply in progress.
func (c *Local) Follow(ctx context.Context, id string, after int64, w Watcher) (Task, error) {
	id, err := c.journal.Find(ctx, id)
	if err != nil {
		return Task{}, err
	}
	for e, err := range c.Events(ctx, id, after, true) {
		if err != nil {
			return Task{}, err
		}
		w.event(id, e)
	}
	return c.Task(ctx, id)
}

// Pause stops a running task, so that it can be resumed.
func (c *Local) Pause(ctx context.Context, id string) (Task, error) { return c.halt(ctx, id, Paused) }

// Cancel stops a task that is not done, for good. Its changes can still be applied.
func (c *Local) Cancel(ctx context.Context, id string) (Task, error) {
	// If this fails, the task is running or cannot be opened, and is cancelled all the same.
	if t, err := c.Task(ctx, id); err == nil && t.State != Running {
		_, _ = owning(ctx, c, t.ID, func(s *engine.Session) (any, error) { return nil, s.Collect(ctx) })
	}
	return c.halt(ctx, id, Cancelled)
}

func (c *Local) halt(ctx context.Context, id string, status Status) (Task, error) {
	t, err := c.input(ctx, id, func(t Task) (task.Input, error) {
		if t.Parent != "" && status == Paused {
			return nil, fmt.Errorf("task %s cannot be paused alone, as %w; pause task %s", t.ID, ErrSubagent, t.Parent)
		} else if t.State == Running || t.Queued || status == Cancelled && t.State != Done && t.State != Cancelled {
			return Halted{Status: status}, nil
		}
		return nil, nil // it has stopped already
	})
	if err != nil {
		return t, err
	}
	news := c.journal.Watch(t.ID)
	defer news.Close()
	for id = t.ID; err == nil; err = news.Wait(ctx) {
		owned := c.journal.Owned(id)
		if t, err = c.Task(ctx, id); err != nil || !owned || t.State != Running {
			break
		}
	}
	if err == nil && t.State == Cancelled {
		err = errors.Join(c.engine.CancelChildren(ctx, t), c.engine.Evict(ctx, t.ID)) // a crash may have left commands running
	}
	return t, err
}

// input appends what choose makes of the task, unless that is nil.
func (c *Local) input(ctx context.Context, id string, choose func(Task) (task.Input, error)) (Task, error) {
	t, err := c.Task(ctx, id)
	if err != nil {
		return t, err
	}
	in, err := choose(t)
	if err != nil || in == nil {
		return t, err
	}
	c.callDibs(ctx, t)
	if err := c.journal.Send(ctx, t.ID, in); err != nil {
		return t, engine.Explain(err)
	}
	return c.Task(ctx, t.ID)
}
