package server

import (
	"context"
	"errors"
	"math"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/account"
)

// crew is this process's part among those that share a database. One of them leads, and only
// that starts tasks: so it alone has to count them for a limit to hold on all workers.
type crew struct {
	leads atomic.Bool
	// draining is closed when a worker's tasks are to stop after their steps.
	draining chan struct{}
	running  sync.WaitGroup
	mu       sync.Mutex // so that no task begins once they are waited for
}

// enter counts a task in, unless the worker is draining.
func (c *crew) enter() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	select {
	case <-c.draining:
		return false
	default:
		c.running.Add(1)
		return true
	}
}

func (c *crew) drain() {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.draining)
}

// schedule completes a home's.
func (s *Server) schedule(user string, schedule belay.Schedule) belay.Schedule {
	if s.clustered() {
		schedule.Leads, schedule.Drain = s.crew.leads.Load, s.crew.draining
	}
	if fleet := s.opts.Belay.Fleet; fleet != nil {
		schedule.Wake = func(ctx context.Context, id string) error { return fleet.Wake(ctx, user, id) }
		schedule.Remind = func(ctx context.Context, name string, at time.Time) error { return fleet.Remind(ctx, user, name, at) }
	}
	return schedule
}

// lead takes the lead whenever it is free, until the context ends.
func (s *Server) lead(ctx context.Context) {
	site := s.opts.Belay.Site
	if site.Bus() == nil {
		return
	}
	for ctx.Err() == nil {
		lock, err := store.Await(ctx, site, filepath.Join(s.team.dir, "lead"), time.Second/2)
		if err != nil {
			continue // the site has waited for the database
		}
		s.log.Info("this process now starts the tasks")
		for s.crew.leads.Store(true); s.crew.leads.Load(); {
			if err := s.openHomes(ctx); err != nil && ctx.Err() == nil {
				s.log.Error("cannot list the users", "error", err)
			}
			select {
			case <-time.After(time.Minute):
			case <-lock.Lost():
				s.crew.leads.Store(false)
			case <-ctx.Done():
				s.crew.leads.Store(false)
			}
		}
		_ = lock.Close()
	}
}

// Worker says how a server works for a fleet. It then answers only for its health and its metrics.
type Worker struct {
	// Slots is how many tasks it runs at a time.
	Slots int
	// Grace is how long their steps get to end when it is stopped.
	Grace time.Duration
	// Abandon ends the process at once. Another worker takes the steps over that are still under way.
	Abandon func()
}

// work runs tasks until the context ends, and they have stopped.
func (s *Server) work(ctx context.Context) error {
	w := s.opts.Worker
	working, stop := context.WithCancel(ctx)
	abandon := time.AfterFunc(math.MaxInt64, w.Abandon)
	defer abandon.Stop()
	var draining sync.WaitGroup
	draining.Go(func() {
		<-working.Done()
		s.crew.drain()
		s.log.Info("tasks stop after their steps")
		abandon.Reset(w.Grace)
	})
	err := s.opts.Belay.Fleet.Work(ctx, w.Slots, s.advance, s.ring)
	stop()
	draining.Wait()
	s.crew.running.Wait()
	return err
}

func (s *Server) advance(user, id string) error {
	if !s.crew.enter() {
		return belay.ErrBusy
	}
	defer s.crew.running.Done()
	err := s.forFleet(user, func(home *Home) error { return home.Advance(id) })
	if err != nil && s.stopping.Err() == nil && !errors.Is(err, belay.ErrBusy) {
		s.log.Error("cannot run a task", "user", user, "task", id, "error", err)
	}
	return err
}

func (s *Server) ring(user, name string) error {
	return s.forFleet(user, func(home *Home) error { home.Ring(name); return nil })
}

// forFleet does nothing for a user who is gone or disabled.
func (s *Server) forFleet(user string, do func(*Home) error) error {
	m, err := s.member(s.stopping, user)
	if errors.Is(err, account.ErrNotFound) || err == nil && !m.welcome {
		return nil
	} else if err != nil {
		return err
	}
	home, err := s.homeOf(s.stopping, m.User)
	if err != nil {
		return err
	}
	return do(home)
}

// answers reports whether a request is for this process.
func (s *Server) answers(r *http.Request) bool {
	return s.opts.Worker == nil || r.URL.Path == "/healthz" || r.URL.Path == "/readyz" || r.URL.Path == "/metrics"
}
