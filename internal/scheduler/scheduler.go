// Package scheduler decides when tasks run. It goes on with each task that is
// due, whichever process has made it so, and gives each a goroutine.
package scheduler

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// retry is how long a task is left alone after it could not be handed over, or not even its stop could be journaled.
const retry = 5 * time.Second

// rounds is how often a leader looks at all tasks, since news from other machines is only a hint.
const rounds = 2 * time.Minute

// Scheduler runs the tasks of one journal. The first four fields are required.
type Scheduler struct {
	Journal *journal.Journal
	// Advance runs a task until it stops, if it is still due once it is owned.
	Advance func(ctx context.Context, id string) error
	// Limit returns how many tasks may run at a time, or 0 for any number.
	Limit func() int
	Log   *slog.Logger
	// Leads is set if there are other schedulers, of which one at a time starts tasks. Those that run elsewhere then count too.
	Leads func() bool
	// Window is set if Advance only hands a task over. It is how many may be in that at a time.
	Window int
	// Remind, if set, has the journal tell of a task at a time. Without it, one that rests goes on at once, and waits as it runs.
	Remind func(ctx context.Context, id string, at time.Time) error

	leading bool
	// due is when the next survey is, if one is: soon after a read has failed, and now and then in case news was lost.
	due     time.Time
	away    map[string]bool // run by other processes
	running map[string]bool
	queue   []waiter // the longest waiting first
}

type waiter struct {
	id    string
	since time.Time
}

// Run schedules tasks until the context ends, and then waits for them to pause.
func (s *Scheduler) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	news, ended := s.Journal.WatchTurns(""), make(chan string)
	defer news.Close()
	s.running = map[string]bool{}
	for tick := time.Tick(time.Second); ctx.Err() == nil; {
		if leads := s.Leads == nil || s.Leads(); leads != s.leading || !s.due.IsZero() && time.Now().After(s.due) {
			s.leading = leads
			s.survey(ctx)
		}
		for len(s.queue) > 0 && s.hasRoom() {
			id := s.queue[0].id
			s.queue, s.running[id] = s.queue[1:], true
			tasks.Go(func() {
				s.advance(ctx, id)
				select {
				case ended <- id:
				case <-ctx.Done():
				}
			})
		}
		select {
		case <-news.C:
			ids, all := news.News()
			if all {
				s.survey(ctx)
			}
			for _, id := range ids {
				s.look(ctx, id)
			}
		case id := <-ended:
			delete(s.running, id)
			s.look(ctx, id)
		case <-tick: // the limit may have risen
		case <-ctx.Done():
		}
	}
}

func (s *Scheduler) hasRoom() bool {
	if s.Window > 0 && len(s.running) >= s.Window {
		return false
	}
	limit := s.Limit()
	return limit == 0 || len(s.running)+len(s.away) < limit
}

func (s *Scheduler) advance(ctx context.Context, id string) {
	err := s.Advance(ctx, id)
	if err == nil || ctx.Err() != nil || errors.Is(err, journal.ErrOwned) || errors.Is(err, journal.ErrDeposed) || errors.Is(err, journal.ErrNotFound) {
		return
	}
	s.Log.Error("cannot run a task", "task", id, "error", err)
	select {
	case <-time.After(retry):
	case <-ctx.Done():
	}
}

func (s *Scheduler) remind(ctx context.Context, id string, at time.Time) {
	ctx, cancel := context.WithTimeout(ctx, rounds) // the next of which makes up for a failure
	defer cancel()
	if err := s.Remind(ctx, id, at); err != nil && ctx.Err() == nil {
		s.Log.Error("cannot set a task's timer", "task", id, "error", err)
	}
}

// survey looks at all tasks that may be due.
func (s *Scheduler) survey(ctx context.Context) {
	if s.queue, s.away, s.due = nil, map[string]bool{}, (time.Time{}); !s.leading {
		return
	} else if s.Leads != nil {
		s.due = time.Now().Add(rounds)
	}
	ids, err := s.Journal.Unsettled(ctx)
	if err != nil && ctx.Err() == nil {
		s.due = time.Now().Add(retry)
		s.Log.Error("cannot list the tasks", "error", err)
	}
	for _, id := range ids {
		s.look(ctx, id)
	}
}

// look puts a task into the queue, or takes it out. The journal tells when one that is spoken for is no longer.
func (s *Scheduler) look(ctx context.Context, id string) {
	if s.running[id] || !s.leading {
		return
	}
	i := slices.IndexFunc(s.queue, func(w waiter) bool { return w.id == id })
	var t task.Summary
	if s.Leads != nil || !s.Journal.SpokenFor(id) {
		var err error
		if t, err = s.Journal.Summary(ctx, id); errors.Is(err, store.ErrUnavailable) { // or else it is damaged, and cannot be run
			s.due = time.Now().Add(retry)
		}
	}
	if delete(s.away, id); s.Leads != nil && t.State == task.Running && t.Parent == "" {
		s.away[id] = true
	}
	if s.Remind != nil && time.Now().Before(t.Wakes) {
		t.Queued = false
		go s.remind(ctx, id, t.Wakes)
	}
	// Asked again, as dibs are called just before the input that makes a task due.
	switch due := t.Queued && !s.Journal.SpokenFor(id); {
	case due && i < 0:
		i, _ = slices.BinarySearchFunc(s.queue, t.Updated, func(w waiter, at time.Time) int { return cmp.Or(w.since.Compare(at), -1) })
		s.queue = slices.Insert(s.queue, i, waiter{id, t.Updated})
	case !due && i >= 0:
		s.queue = slices.Delete(s.queue, i, i+1)
	}
}
