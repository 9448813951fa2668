package server

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/belay/belay"
)

// Home is all that one user has on the server. Its tasks run while it is open.
type Home struct {
	*belay.Scheduler
	User string

	// leave ends the desk's following of its tasks.
	leave func()

	staged  staging
	streams atomic.Int32
	plans   parked[belay.SkillPlan]
	logins  parked[Stored]
}

// home returns a user's home, and opens it if need be. limit, unless it is nil,
// returns how many of their tasks may run at a time, or 0 for any number.
func (s *Server) home(ctx context.Context, user string, opts belay.Options, limit func() int) (*Home, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h := s.homes[user]; h != nil {
		return h, nil
	} else if s.homes == nil {
		return nil, errStopping
	}
	log := s.log.With("user", user)
	opts.Notice = func(text string) { log.Info(text) }
	opts.Started = func(sandbox string) { s.meters.starts.Add(sandbox, 1) }
	observe := func(t belay.Task) func(belay.Event) { return s.observeRun(user, t) }
	c, err := belay.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	s.homes[user] = &Home{
		plans: parked[belay.SkillPlan]{server: s, name: "plans of " + user}, logins: parked[Stored]{server: s, name: "logins of " + user},
		User: user, leave: s.desk.Attend(user, c), Scheduler: c.Schedule(s.schedule(user, belay.Schedule{Limit: limit, Observe: observe, Log: log})),
	}
	s.announceUser(user)
	return s.homes[user], nil
}

// closeHome pauses a user's tasks until their home is opened again.
func (s *Server) closeHome(user string) error {
	s.mu.Lock()
	h := s.homes[user]
	delete(s.homes, user)
	s.mu.Unlock()
	if h == nil {
		return nil
	}
	h.leave()
	h.Close()
	return h.Client().Close()
}

func (s *Server) closeHomes() (err error) {
	s.mu.Lock()
	homes := s.homes
	s.homes = nil
	s.mu.Unlock()
	var pausing sync.WaitGroup
	for _, h := range homes {
		pausing.Go(h.Close)
	}
	pausing.Wait()
	for _, h := range homes {
		err = errors.Join(err, h.Client().Close())
	}
	return err
}
