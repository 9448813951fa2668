package belay

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/task"
)

// Steps that are no numbers.
const (
	// Latest is the last step that has ended, or the one that the task was rewound to.
	Latest = -1
	// BeforeRewind is where the last rewind started from, so going there undoes it.
	BeforeRewind = -2
)

func (c *Local) moment(ctx context.Context, id string, step int) (string, *task.State, task.Moment, error) {
	id, state, err := c.load(ctx, id)
	if err == nil {
		err = engine.Independent(id, state)
	}
	if err != nil {
		return "", nil, task.Moment{}, err
	}
	at, err := momentOf(id, state, step)
	return id, state, at, err
}

func momentOf(id string, state *task.State, step int) (at task.Moment, err error) {
	switch step {
	case Latest:
		at = state.Latest()
	case BeforeRewind:
		var rewound bool
		if at, rewound = state.BeforeRewind(); !rewound {
			err = fmt.Errorf("task %s has not been rewound", id)
		}
	default:
		at, err = state.After(step)
	}
	return at, invalid(err)
}

// Rewind puts a task's files and conversation back as they were after a step,
// of which 0 is the start. A running task goes on from there. Steps keep their
// numbers, so a rewind can go forward again too.
func (c *Local) Rewind(ctx context.Context, id string, step int) (Rewound, error) {
	done, err := owning(ctx, c, id, func(s *engine.Session) (done Rewound, _ error) {
		to, err := momentOf(s.ID, s.State, step)
		if err != nil {
			return done, err
		}
		s.Observe = func(e Event) {
			if back, ok := e.Fact.(Rewound); ok {
				done = back
			}
		}
		err = s.Rewind(ctx, to)
		return done, engine.Explain(err)
	})
	if errors.Is(err, ErrBusy) {
		return c.askToRewind(ctx, id, step)
	}
	return done, err
}

// askToRewind has a task's owner do it.
func (c *Local) askToRewind(ctx context.Context, id string, step int) (Rewound, error) {
	id, state, to, err := c.moment(ctx, id, step)
	if err != nil {
		return Rewound{}, err
	}
	news := c.journal.Watch(id)
	defer news.Close()
	own := func(do func(*engine.Session) error) error {
		_, err := owning(ctx, c, id, func(s *engine.Session) (any, error) { return nil, engine.Explain(do(s)) })
		return err
	}
	if state.Status != Running || !c.journal.Owned(id) {
		err = own(func(s *engine.Session) error { return s.Rewind(ctx, to) })
	} else {
		err = engine.Explain(c.journal.Send(ctx, id, task.Rewinding{Moment: to}))
	}
	for err == nil {
		var events []Event
		events, err = c.journal.Read(ctx, id, state.Seq)
		overtaken := false
		for _, e := range events {
			if done, ok := e.Fact.(Rewound); ok && done.Moment == to {
				return done, nil
			} else if ok {
				overtaken = true
			}
		}
		if overtaken {
			return Rewound{}, fmt.Errorf("task %s was rewound to another step at the same time; look at it with `belay log %[1]s`", id)
		}
		if err == nil && c.journal.Owned(id) {
			err = news.Wait(ctx)
		} else if err == nil {
			err = own(func(*engine.Session) error { return nil }) // it stopped first; any owner carries the rewind out
		}
	}
	return Rewound{}, err
}

// Fork makes a new task with another's files and conversation as they were
// after a step. It has a budget of its own, and waits for Resume.
func (c *Local) Fork(ctx context.Context, id string, step int) (Task, error) {
	id, state, at, err := c.moment(ctx, id, step)
	if err != nil {
		return Task{}, err
	}
	s, err := c.engine.Fork(ctx, id, state, at)
	if err != nil {
		return Task{}, err
	}
	defer s.Close()
	return c.located(s.State.Summary(s.ID)), nil
}

// MaxAttempts is how many tries Attempt may make.
const MaxAttempts = 32

// Attempt is Run with n tries side by side, which share the limits on tokens and
// cost. It keeps the first that verifies, and removes the others. If none does,
// all stay and the last is returned. The watcher hears of every try.
func (c *Local) Attempt(ctx context.Context, req Request, n int, w Watcher) (Task, error) {
	if n < 1 || n > MaxAttempts {
		return Task{}, invalid(fmt.Errorf("there can be from 1 to %d attempts", MaxAttempts))
	} else if req.Mode == Live {
		return Task{}, invalid(errors.New("attempts cannot all be applied as they go; use --apply for the one that is kept"))
	}
	race, finish := context.WithCancel(ctx)
	defer finish()
	var (
		turn   sync.Mutex
		winner string
	)
	shared := Watcher{Warning: w.Warning, Event: func(id string, e Event) {
		turn.Lock()
		defer turn.Unlock()
		if stopped, ok := e.Fact.(Stopped); ok && stopped.Status == Done && winner == "" {
			winner = id
			finish()
		}
		w.event(id, e)
	}}
	sessions, terms, err := c.spread(ctx, req, n, shared)
	if err != nil {
		return Task{}, err
	}
	var group errgroup.Group
	tasks := make([]Task, n)
	for i, s := range sessions {
		group.Go(func() (err error) {
			tasks[i], err = c.advance(race, s, shared)
			return err
		})
	}
	if err := group.Wait(); winner == "" {
		for _, t := range tasks[:n-1] {
			w.warn("attempt %s is %s, and was kept too", t.ID, t.State)
		}
		return tasks[n-1], err
	}
	return c.keep(context.WithoutCancel(ctx), winner, tasks, terms)
}

// keep leaves one attempt, with the whole budget and all that was spent of it.
func (c *Local) keep(ctx context.Context, winner string, tasks []Task, terms task.Terms) (Task, error) {
	var (
		spent task.Spent
		err   error
	)
	for _, t := range tasks {
		if t.ID != winner {
			_, removeErr := c.Remove(ctx, t.ID, true)
			spent.Usage, err = spent.Usage.Plus(t.Usage), errors.Join(err, removeErr)
		}
	}
	err = errors.Join(err, c.journal.Send(ctx, winner, spent), c.journal.Send(ctx, winner, Amended{Terms: terms}))
	t, readErr := c.Task(ctx, winner)
	return t, errors.Join(err, readErr)
}

// spread makes a task and its forks, and returns the terms from before they shared the budget.
func (c *Local) spread(ctx context.Context, req Request, n int, w Watcher) (sessions []*engine.Session, whole task.Terms, err error) {
	first, err := c.create(ctx, req, w, func(terms *task.Terms) error {
		if !terms.Goal.Checked() || terms.Goal.SignOff {
			return errors.New("attempts need a check to choose between them; give one with --verify or --review, and no --sign-off")
		} else if terms.Push.Wanted() {
			return errors.New("each attempt would push; make them first, and then push the one that is kept with `belay resume last --pr`")
		}
		whole = *terms
		budget := &terms.Goal.Budget
		budget.Tokens, budget.Cost = (budget.Tokens+int64(n)-1)/int64(n), budget.Cost/float64(n)
		return nil
	})
	if err != nil {
		return nil, whole, err
	}
	whole.Goal.Verify, whole.Goal.Review = first.State.Goal.Verify, first.State.Goal.Review // as redacted
	sessions = []*engine.Session{first}
	for len(sessions) < n {
		fork, err := c.engine.Fork(ctx, first.ID, first.State, task.Moment{To: first.State.Seq})
		if err != nil {
			for _, s := range sessions {
				s.Close()
			}
			return nil, whole, err
		}
		fork.Observe = func(e Event) { w.event(fork.ID, e) }
		sessions = append(sessions, fork)
	}
	return sessions, whole, nil
}
