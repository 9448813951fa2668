package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/surface/account"
	"github.com/belay/belay/internal/surface/signin"
)

// team is all that the server has for its users. It lies in the folder "team" of the owner's data.
type team struct {
	*account.Records
	dir       string
	settings  config.Team
	providers map[string]signin.Provider
	// shared is a home that runs nothing, and has the keys and skills that all may use.
	shared *belay.Local

	rules atomic.Pointer[rules]
	reads atomic.Int64 // counts the readings of the rules that were begun
	disks sync.Map     // of *gauge, by user
}

// openTeam comes before any home is opened, since their tasks begin to spend at once.
func (s *Server) openTeam(ctx context.Context) error {
	t := &s.team
	home, err := s.opts.Belay.Locate()
	if err != nil {
		return err
	}
	t.dir = filepath.Join(home.Data, "team")
	if err := os.MkdirAll(t.dir, 0o700); err != nil {
		return fmt.Errorf("%w: %w; set BELAY_HOME to a folder that you may write to", belay.ErrInvalid, err)
	} else if t.settings, err = config.LoadTeam(home); err != nil {
		return fmt.Errorf("%w: %w", belay.ErrInvalid, err)
	} else if t.Records, err = account.Open(ctx, s.opts.Belay.Site, filepath.Join(t.dir, "accounts.db")); err != nil {
		return err
	}
	t.shared, err = belay.Open(ctx, belay.Options{Home: filepath.Join(t.dir, "shared"), Environ: s.opts.Belay.Environ, Site: s.opts.Belay.Site, Bucket: s.opts.Belay.Bucket, Depot: s.opts.Belay.Depot})
	s.opts.Belay.Meter = s.meter(Owner)
	return errors.Join(err, t.readRules(ctx))
}

// gather lets the users' tasks go on, and returns the owner's link.
func (s *Server) gather(ctx context.Context, addr net.Addr) (link string, err error) {
	if s.team.providers, err = signin.Providers(s.team.settings, s.auth.url.String(), os.Getenv); err != nil {
		return "", fmt.Errorf("%w: %w", belay.ErrInvalid, err)
	}
	if err := s.openHomes(ctx); err != nil || s.opts.Worker != nil {
		return "", err
	}
	name := standing
	if s.clustered() { // so that one replica's start does not void the link of another
		host, _ := os.Hostname()
		name = fmt.Sprint(standing, " ", host, " ", addr)
	}
	return s.standingLink(ctx, Owner, name, printedFor)
}

func (s *Server) openHomes(ctx context.Context) error {
	users, err := s.team.Users(ctx)
	for _, u := range users {
		if !s.memberOf(u).welcome {
			continue
		} else if _, err := s.homeOf(ctx, u); err != nil { // which must not keep the others out
			s.log.Error("a home cannot be opened", "user", u.ID, "error", err)
		}
	}
	return err
}

func (t *team) close() (err error) {
	if t.shared != nil {
		err = t.shared.Close()
	}
	if t.Records != nil {
		err = errors.Join(err, t.Close())
	}
	return err
}

// member is a user, with what their group gives them.
type member struct {
	account.User
	Role  account.Role
	Quota account.Quota
	// welcome is set unless they are disabled, or off the allow list.
	welcome bool
}

func (s *Server) member(ctx context.Context, id string) (member, error) {
	if s.clustered() { // another process may have changed them
		if err := s.team.readRules(ctx); err != nil {
			return member{}, err
		}
	}
	if id == Owner {
		return member{User: account.User{ID: Owner, Person: account.Person{Name: Owner}}, Role: account.Owner, welcome: true}, nil
	}
	u, err := s.team.User(ctx, id)
	return s.memberOf(u), err
}

func (s *Server) memberOf(u account.User) member {
	group, provider := s.team.groups().Of(u), s.team.providers[u.Provider]
	allowed := u.Provider == account.Invited || provider != nil && provider.Admits(u.Person)
	return member{u, group.Role, group.Quota, allowed && !u.Disabled}
}

func (t *team) folderOf(user string) string { return filepath.Join(t.dir, "users", user) }

// homeOf opens a user's home, fenced in, if it is not open.
func (s *Server) homeOf(ctx context.Context, u account.User) (*Home, error) {
	if u.ID == Owner {
		return s.owner, nil
	}
	tenant := &belay.Tenant{
		ID: u.ID, Name: u.Name, Owner: s.owner.Client, Shared: s.team.shared, Ceiling: s.team.policy,
		Folders: s.team.settings.Folders, Internal: s.team.settings.Internal,
		Afford: func(ctx context.Context, priced bool) error { return s.afford(ctx, u.ID, priced) },
	}
	return s.home(context.WithoutCancel(ctx), u.ID, belay.Options{Home: s.team.folderOf(u.ID), Site: s.opts.Belay.Site, Bucket: s.opts.Belay.Bucket, Depot: s.opts.Belay.Depot, Sandboxes: s.opts.Belay.Sandboxes, Tenant: tenant, Meter: s.meter(u.ID)}, func() int {
		m, err := s.member(context.Background(), u.ID)
		if err != nil {
			return 1
		}
		return m.Quota.Running
	})
}
