package server

import (
	"context"
	"path/filepath"
	"sync"
)

// clustered reports whether other processes share the database.
func (s *Server) clustered() bool { return s.opts.Belay.Site.Bus() != nil }

func (s *Server) usersTopic() string { return filepath.Join(s.team.dir, "users") }

// announceUser tells the other processes that a user has come, or has lost a credential or their welcome.
func (s *Server) announceUser(user string) {
	if s.clustered() {
		s.opts.Belay.Site.Bus().Publish(s.usersTopic(), user)
	}
}

// heed ends here what other processes have revoked, and opens the homes that they have: whichever
// leads has to start every user's tasks and schedules. It returns when the context ends.
func (s *Server) heed(ctx context.Context) {
	if !s.clustered() {
		return
	}
	var named sync.Map
	heard := make(chan struct{}, 1)
	defer s.opts.Belay.Site.Bus().Subscribe(s.usersTopic(), func(user string) { named.Store(user, true); ring(heard) })()
	for named.Store("", true); ctx.Err() == nil; {
		for key := range named.Range {
			named.Delete(key)
			users := []string{key.(string)}
			if key == "" { // some news may have been missed
				users = s.everybody(ctx)
			}
			for _, user := range users {
				if err := s.review(ctx, user); err != nil && ctx.Err() == nil {
					s.log.Error("cannot catch up on a user", "user", user, "error", err)
				}
			}
		}
		select {
		case <-heard:
		case <-ctx.Done():
		}
	}
}

func (s *Server) review(ctx context.Context, user string) error {
	m, err := s.member(ctx, user)
	if err == nil {
		err = s.endLeases(ctx, user)
	}
	if err != nil {
		return err
	} else if !m.welcome {
		return s.closeHome(user)
	}
	_, err = s.homeOf(ctx, m.User)
	return err
}

func (s *Server) everybody(ctx context.Context) []string {
	users, err := s.team.Users(ctx)
	if err != nil && ctx.Err() == nil { // the end of an outage is heard, and brings this back
		s.log.Error("cannot list the users", "error", err)
	}
	ids := []string{Owner}
	for _, u := range users {
		ids = append(ids, u.ID)
	}
	return ids
}

func ring(bell chan<- struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}
