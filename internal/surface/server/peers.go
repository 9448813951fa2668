package server

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"
)

// clustered reports whether other processes share the database.
func (s *Server) clustered() bool { return s.opts.Belay.Site.Bus() != nil }

func (s *Server) usersTopic() string { return filepath.Join(s.team.dir, "users") }

// announceUser tells the other processes that a user has lost a credential, or their welcome.
func (s *Server) announceUser(user string) {
	if s.clustered() {
		s.opts.Belay.Site.Bus().Publish(s.usersTopic(), user)
	}
}

// heed ends here what other processes have revoked, until the context ends.
func (s *Server) heed(ctx context.Context) {
	if !s.clustered() {
		return
	}
	var named sync.Map
	heard := make(chan struct{}, 1)
	defer s.opts.Belay.Site.Bus().Subscribe(s.usersTopic(), func(user string) { named.Store(user, true); ring(heard) })()
	for {
		select {
		case <-heard:
		case <-ctx.Done():
			return
		}
		for key := range named.Range {
			named.Delete(key)
			users := []string{key.(string)}
			if key == "" { // some news may have been missed
				s.mu.Lock()
				users = slices.Collect(maps.Keys(s.homes))
				s.mu.Unlock()
			}
			for _, user := range users {
				if err := s.review(ctx, user); err != nil && ctx.Err() == nil {
					s.log.Error("cannot tell whether a user is still welcome", "user", user, "error", err)
				}
			}
		}
	}
}

func (s *Server) review(ctx context.Context, user string) error {
	m, err := s.member(ctx, user)
	if err == nil {
		err = s.endLeases(ctx, user)
	}
	if err != nil || m.welcome {
		return err
	}
	return s.closeHome(user)
}

func ring(bell chan<- struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}
