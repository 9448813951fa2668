package server

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/belay/belay/internal/surface/account"
)

// sharedPass is a pass or a ticket as one replica leaves it for the others.
type sharedPass struct {
	User, With, Task, Workbench, Origin string
	Port                                int
	Path                                string
}

func (of sight) shared() sharedPass {
	return sharedPass{User: of.home.User, With: of.with, Task: of.task, Workbench: of.workbench, Origin: of.origin, Port: of.port}
}

// passKey has the owner's token in it, so that a new one voids the passes of the old.
func (s *Server) passKey(secret string, once bool) string {
	return fmt.Sprint("pass ", once, " ", s.auth.token, " ", secret)
}

// issuePass returns the secret of a sight's pass. All replicas come to the same, lest a page's address change with each request.
func (s *Server) issuePass(ctx context.Context, of sight) (string, error) {
	if !s.clustered() {
		return s.passes.issue(of, rand.Text()).secret, nil
	}
	mac := hmac.New(sha256.New, []byte(s.auth.token))
	_, _ = fmt.Fprintf(mac, "%#v", of.shared())
	p := s.passes.issue(of, fmt.Sprintf("%.16x", mac.Sum(nil)))
	return p.secret, s.sharePass(ctx, p)
}

// sharePass renews the record of a pass that is in use, now and then.
func (s *Server) sharePass(ctx context.Context, p *pass) error {
	if time.Since(time.Unix(p.shared.Load(), 0)) < passLife/12 {
		return nil
	}
	err := s.team.Leave(ctx, s.passKey(p.secret, false), p.sight.shared(), passLife)
	if err == nil {
		p.shared.Store(time.Now().Unix())
	}
	return err
}

// issueTicket returns a secret that works once.
func (s *Server) issueTicket(ctx context.Context, of sight, path string) (string, error) {
	if !s.clustered() {
		return s.passes.ticket(of, path), nil
	}
	secret, ticket := rand.Text(), of.shared()
	ticket.Path = path
	return secret, s.team.Leave(ctx, s.passKey(secret, true), ticket, ticketLife)
}

// usePass is passes.use for one that any replica has issued.
func (s *Server) usePass(ctx context.Context, secret, origin string, once bool) *pass {
	p := s.passes.use(secret, origin, once)
	if !s.clustered() {
		return p
	} else if p == nil {
		read, kept := s.team.Peek, sharedPass{}
		if once {
			read = s.team.Collect
		}
		if read(ctx, s.passKey(secret, once), &kept) != nil || kept.Origin != origin {
			return nil
		}
		of, ok := s.sightFrom(ctx, kept)
		if !ok {
			return nil
		} else if once {
			return &pass{sight: of, path: kept.Path}
		}
		p = s.passes.issue(of, secret)
	}
	_ = s.sharePass(ctx, p) // it is tried again at the next use
	return p
}

// sightFrom fails if what the pass was asked for with has been revoked.
func (s *Server) sightFrom(ctx context.Context, p sharedPass) (of sight, ok bool) {
	s.auth.leases.RLock()
	defer s.auth.leases.RUnlock()
	with := account.Credential{User: p.User}
	if p.With != "" {
		held, _ := s.team.Held(ctx, p.User)
		i := slices.IndexFunc(held, func(c account.Credential) bool { return c.ID == p.With })
		if i < 0 {
			return of, false
		}
		with = held[i]
	}
	c, err := s.callerOf(ctx, with)
	if err != nil {
		return of, false
	}
	return sight{until: s.auth.leases.of(with), home: c.Home, task: p.Task, with: p.With, workbench: p.Workbench, origin: p.Origin, port: p.Port}, true
}
