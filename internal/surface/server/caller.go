package server

import (
	"context"
	"net/http"
	"slices"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/account"
)

// Scope is a kind of thing that a caller may do. Each route needs one.
type Scope string

const (
	// ScopeRead looks at tasks, and at the names of what is set up.
	ScopeRead Scope = "read"
	// ScopeWrite starts, steers, applies and removes tasks.
	ScopeWrite Scope = "write"
	// ScopeManage changes the user's own models, secrets, skills, servers, memory and permissions.
	ScopeManage Scope = "manage"
	// ScopeAdmin is for what concerns the server and its other users.
	ScopeAdmin Scope = "admin"
	// public is the scope of a route that needs no sign-in. Its Caller is nil.
	public Scope = ""
)

// scopesOf has the most that each role may do, whatever a credential was given.
var scopesOf = map[account.Role][]Scope{
	account.Owner:  {ScopeRead, ScopeWrite, ScopeManage, ScopeAdmin},
	account.Admin:  {ScopeRead, ScopeWrite, ScopeManage, ScopeAdmin},
	account.Member: {ScopeRead, ScopeWrite, ScopeManage},
	account.Viewer: {ScopeRead},
}

func names(scopes []Scope) (list []string) {
	for _, scope := range scopes {
		list = append(list, string(scope))
	}
	return list
}

// Owner is the user who started the server.
const Owner = "owner"

// Caller is who makes a request.
type Caller struct {
	User   string
	Scopes []Scope
	Home   *Home
	// Client is the home's. It is filled in once the caller is admitted.
	Client *belay.Local
	// Folders are those of this machine that they may work in. The owner may use any.
	Folders []string
	// Until ends when what they have signed in with is revoked or expires, and their request with it.
	Until context.Context

	member member
	with   account.Credential
}

// Can reports whether the caller has a scope.
func (c *Caller) Can(scope Scope) bool { return c != nil && slices.Contains(c.Scopes, scope) }

// bucket names whose rate a request counts against. Guests must not use up their host's.
func (c *Caller) bucket() string {
	if c.with.Kind == account.Share {
		return "share " + c.with.ID
	}
	return c.User
}

// authenticate says who makes a request.
func (s *Server) authenticate(r *http.Request) (*Caller, error) {
	s.auth.leases.RLock()
	defer s.auth.leases.RUnlock()
	with, err := s.credential(r)
	if err != nil {
		return nil, err
	}
	c, err := s.callerOf(r.Context(), with)
	if err == nil {
		c.Until = s.auth.leases.of(with)
	}
	return c, err
}

// callerOf gives whoever has a credential what their account allows now. The leases are locked, so none is being revoked.
func (s *Server) callerOf(ctx context.Context, with account.Credential) (*Caller, error) {
	m, err := s.member(ctx, with.User)
	if err != nil {
		return nil, err
	} else if !m.welcome {
		return nil, errStranger
	}
	c := &Caller{User: m.ID, Folders: s.team.settings.Folders, member: m, with: with}
	c.Scopes = slices.DeleteFunc(slices.Clone(scopesOf[m.Role]), func(scope Scope) bool { return !slices.Contains(with.Scopes, string(scope)) })
	c.Home, err = s.homeOf(ctx, m.User)
	return c, err
}

// admit says who makes a request, if they may use a route of the given scope.
func (s *Server) admit(r *http.Request, scope Scope) (*Caller, error) {
	if scope == public {
		return nil, nil
	}
	c, err := s.authenticate(r)
	if err != nil {
		return nil, err
	} else if !c.Can(scope) {
		return nil, refuse(http.StatusForbidden, "scope", "this needs the scope %q, which you do not have", scope)
	}
	if c.Client, err = c.Home.Current(r.Context()); err != nil {
		return nil, err
	}
	tie(c.Until, r)
	if c.with.Kind == account.Share {
		err = c.withinShare(r)
	} else if slices.Contains(storing, r.Pattern) {
		err = s.checkDisk(r.Context(), c.member, r.ContentLength)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// project returns the folder to work in, if the caller may use all of its project.
func (c *Caller) project(dir string) (string, error) {
	if err := c.Client.Fetch(context.Background(), dir); err != nil {
		return "", err
	} else if c.User == Owner {
		return belay.Confine(dir, nil)
	}
	return belay.Confine(dir, append([]string{c.Client.Copies()}, c.Folders...))
}
