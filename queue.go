package belay

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/task"
)

// ErrKeyReused says that an idempotency key belongs to another request.
var ErrKeyReused = errors.New("that idempotency key was used for another request; give each request a key of its own")

// Order makes a request safe to repeat. Its zero value does not.
type Order struct {
	// Key is the caller's name for the request, and Of what it asked for, as it said it.
	Key string
	Of  any
}

func (o Order) journaled() (task.Order, error) {
	if o.Key == "" {
		return task.Order{}, nil
	}
	data, err := json.Marshal(o.Of)
	return task.Order{Key: o.Key, Digest: fmt.Sprintf("%x", sha256.Sum256(data))}, err
}

// Ordered returns the task that an order has made, if there is one.
func (c *Local) Ordered(ctx context.Context, o Order) (t Task, found bool, err error) {
	order, err := o.journaled()
	if err != nil || o.Key == "" {
		return t, false, err
	}
	id, digest, err := c.journal.Ordered(ctx, o.Key)
	if err != nil || id == "" {
		return t, false, err
	} else if digest != order.Digest {
		return t, false, invalid(ErrKeyReused)
	}
	t, err = c.Task(ctx, id)
	return t, true, err
}

// Submit makes a task, and leaves it to a Scheduler. It fails if the order has
// made one already, which Ordered then returns.
func (c *Local) Submit(ctx context.Context, req Request, o Order) (_ Task, err error) {
	if req.order, err = o.journaled(); err != nil {
		return Task{}, err
	}
	var warnings []task.Fact
	s, err := c.create(ctx, req, collect(&warnings), func(*task.Terms) error { return nil })
	if err != nil {
		return Task{}, err
	}
	defer s.Close()
	return c.enqueue(ctx, s, warnings)
}

// Requeue is Resume, but leaves the task to a Scheduler and returns at once.
func (c *Local) Requeue(ctx context.Context, id string, terms Terms) (Task, error) {
	return owning(ctx, c, id, func(s *engine.Session) (Task, error) {
		var warnings []task.Fact
		if s.State.Status == Cancelled {
			return c.located(s.State.Summary(s.ID)), nil
		} else if err := c.amend(ctx, s, terms, collect(&warnings)); err != nil {
			return Task{}, err
		}
		return c.enqueue(ctx, s, warnings)
	})
}

// collect keeps warnings for the journal, since nobody may be watching.
func collect(facts *[]task.Fact) Watcher {
	return Watcher{Warning: func(text string) { *facts = append(*facts, Warned{Text: text}) }}
}

func (c *Local) enqueue(ctx context.Context, s *engine.Session, warnings []task.Fact) (Task, error) {
	err := s.AppendDurably(ctx, append(warnings, Queued{})...)
	return c.located(s.State.Summary(s.ID)), engine.Explain(err)
}

// callDibs keeps schedulers off a task that is about to get input, if it has
// stopped for the person who attends it here: this client resumes it next.
func (c *Local) callDibs(ctx context.Context, t Task) {
	if _, attended := c.dibs.Load(t.ID); !attended {
		return
	}
	c.dropDibs(t.ID)
	if release, err := c.journal.CallDibs(ctx, t.ID); err == nil { // or else Resume follows whoever was first
		c.dibs.Store(t.ID, release)
	}
}

func (c *Local) dropDibs(id string) {
	if release, ok := c.dibs.LoadAndDelete(id); ok {
		release.(func())()
	}
}
