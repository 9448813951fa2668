package belay

import (
	"context"
	"errors"
	"time"

	"github.com/belay/belay/internal/journal"
)

// Fleet has tasks run by whichever of many workers has room. It knows a task by two ids alone.
type Fleet interface {
	// Wake has some worker advance a task, and another if that fails or dies. It may be repeated.
	Wake(ctx context.Context, home, id string) error
	// Remind has some worker ring at a time, for a task or whatever else a home has of that name. It may be repeated.
	Remind(ctx context.Context, home, name string, at time.Time) error
	// Work makes this process a worker for some tasks at a time. It takes no more once the context ends, and returns when those have stopped.
	Work(ctx context.Context, slots int, advance, ring func(home, name string) error) error
}

// window is how many of a home's tasks may wait for a worker. The others
// wait behind those of all other homes, so that nobody's thousand starve another's one.
const window = 4

// wake returns once a worker has taken the task up or, lest the fleet has lost it, after a while.
func (s *Scheduler) wake(ctx context.Context, id string) error {
	j := s.Client().journal
	news := j.Watch(id)
	defer news.Close()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	before, err := j.Summary(ctx, id)
	if err == nil {
		err = s.schedule.Wake(ctx, id)
	}
	for t := before; err == nil && t.Queued && t.Steps == before.Steps && t.Wakes.Equal(before.Wakes) && news.Wait(ctx) == nil; {
		t, err = j.Summary(ctx, id)
	}
	return err
}

// Advance runs a task here until it stops, if it is due. It is what a Fleet's worker
// calls, and fails with ErrBusy if the task still has to be seen to by someone.
func (s *Scheduler) Advance(id string) error {
	if !s.enter() {
		return ErrBusy
	}
	defer s.running.Done()
	c := s.Client()
	t, err := c.journal.Summary(s.life, id)
	if err == nil && t.Parent == "" {
		err = s.advance(s.life, id)
	} else if err == nil && t.State == Paused { // if this comes to nothing, its parent runs it
		if err := c.engine.Borrow(s.life, id, t.Parent, s.schedule.Drain); err != nil && !errors.Is(err, ErrBusy) {
			s.schedule.Log.Warn("a subagent goes back to its parent", "task", id, "error", err)
		}
	}
	if errors.Is(err, ErrBusy) { // one that runs is woken again if it loses its owner
		if t, _ := s.Client().journal.Summary(s.life, id); t.State == Running {
			return nil
		}
	}
	if errors.Is(err, journal.ErrDeposed) {
		s.schedule.Log.Warn("another worker has taken a task over", "task", id)
		return nil
	} else if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// Ring has whoever leads look at what a Fleet was to remind of.
func (s *Scheduler) Ring(name string) { s.Client().journal.Nudge(name) }

// enter has Close wait for the caller, unless it has begun.
func (s *Scheduler) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return false
	}
	s.running.Add(1)
	return true
}
