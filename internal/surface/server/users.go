package server

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/account"
)

func (s *Server) userRoutes() {
	route(s, ScopeAdmin, "GET /admin/users", "listUsers", "Everybody but the owner", s.listUsers)
	route(s, ScopeAdmin, "POST /admin/users", "inviteUser", "Add someone who signs in by a link, with no identity provider", s.invite, status(http.StatusCreated))
	route(s, ScopeAdmin, "POST /admin/users/{user}/link", "inviteAgain", "A new link for someone who was invited", s.inviteAgain,
		explained("Only the owner may, as whoever has the link is that user."))
	route(s, ScopeAdmin, "PATCH /admin/users/{user}", "changeUser", "Disable a user, or let them in again", s.changeUser,
		explained("Disabling ends their sessions, tokens, streams and shares, and cancels their running tasks. It deletes no task."))
	route(s, ScopeAdmin, "GET /admin/groups", "getGroups", "The roles and quotas of groups", func(context.Context, *Caller, *none) (GroupList, error) {
		return GroupList{append(account.Groups{}, s.team.groups()...)}, nil
	})
	route(s, ScopeAdmin, "PUT /admin/groups", "setGroups", "Replace them", s.setGroups)
}

// User is one, as administrators see them.
type User struct {
	account.User
	Role  account.Role  `json:"role" enum:"admin,member,viewer"`
	Quota account.Quota `json:"quota"`
	Spent float64       `json:"spent_usd" doc:"In the quota's current period."`
}

func (s *Server) describeUser(ctx context.Context, u account.User) (User, error) {
	m := s.memberOf(u)
	spent, err := s.spent(ctx, m)
	return User{u, m.Role, m.Quota, spent}, err
}

// UserList has users, the oldest first.
type UserList struct {
	Users []User `json:"users" nullable:"false"`
}

func (s *Server) listUsers(ctx context.Context, _ *Caller, _ *none) (UserList, error) {
	all, err := s.team.Users(ctx)
	list := make([]User, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		list[i], err = s.describeUser(ctx, all[i])
	}
	return UserList{list}, err
}

// Invitee is someone to add.
type Invitee struct {
	Name   string   `json:"name" maxLength:"100" pattern:"\\S"`
	Groups []string `json:"groups,omitempty" maxItems:"100"`
}

// Invitation has a link that works once, within a week.
type Invitation struct {
	User User   `json:"user"`
	Link string `json:"link"`
}

func (s *Server) invite(ctx context.Context, _ *Caller, in *struct{ Body Invitee }) (Invitation, error) {
	u, err := s.team.Enrol(ctx, account.Person{Provider: account.Invited, Name: strings.TrimSpace(in.Body.Name), Groups: in.Body.Groups})
	if err != nil {
		return Invitation{}, err
	}
	note(ctx, u.ID, in.Body)
	return s.invitation(ctx, u)
}

func (s *Server) invitation(ctx context.Context, u account.User) (i Invitation, err error) {
	if i.User, err = s.describeUser(ctx, u); err == nil {
		i.Link, err = s.standingLink(ctx, u.ID, standing, invitedFor)
	}
	return i, err
}

// UserID is the parameter of a route about one user.
type UserID struct {
	ID string `path:"user" maxLength:"64"`
}

func (s *Server) inviteAgain(ctx context.Context, c *Caller, in *UserID) (Invitation, error) {
	if err := c.mustOwnMachine("make a link for someone else"); err != nil {
		return Invitation{}, err
	}
	u, err := s.team.User(ctx, in.ID)
	if err != nil {
		return Invitation{}, err
	} else if u.Provider != account.Invited || u.Disabled {
		return Invitation{}, invalid("%s is disabled, or signs in through an identity provider", u.Name)
	}
	return s.invitation(ctx, u)
}

// UserChange is what can be changed of a user.
type UserChange struct {
	Disabled bool `json:"disabled"`
}

func (s *Server) changeUser(ctx context.Context, c *Caller, in *struct {
	UserID
	Body UserChange
}) (User, error) {
	if in.ID == c.User || in.ID == Owner {
		return User{}, invalid("you can change neither your own account nor the owner's")
	}
	ctx = context.WithoutCancel(ctx)
	note(ctx, in.ID, in.Body)
	if err := s.team.SetDisabled(ctx, in.ID, in.Body.Disabled); err != nil {
		return User{}, err
	} else if in.Body.Disabled {
		if err := errors.Join(s.chat.UnpairAll(ctx, in.ID), s.evict(ctx, in.ID)); err != nil {
			return User{}, err
		}
	} else if _, err := (actor{s: s, user: in.ID}).admit(ctx, ScopeRead); err != nil && !errors.Is(err, errUnwelcome) { // that opens their home, where their schedules run
		return User{}, err
	}
	s.announceUser(in.ID)
	u, err := s.team.User(ctx, in.ID)
	if err != nil {
		return User{}, err
	}
	return s.describeUser(ctx, u)
}

// evict ends all that is under way for a user who is no longer welcome.
func (s *Server) evict(ctx context.Context, user string) error {
	err := errors.Join(s.team.RevokeAll(ctx, user), s.endLeases(ctx, user))
	defer s.announceUser(user)
	u, failed := s.team.User(ctx, user)
	var h *Home
	if failed == nil {
		h, failed = s.homeOf(ctx, u) // which another process may have open alone
	}
	if failed != nil {
		return errors.Join(err, failed)
	}
	tasks, _ := h.Client().Tasks(ctx) // one that cannot be read does not run
	for _, t := range tasks {
		if t.State == belay.Running || t.Queued {
			_, failed := h.Client().Cancel(ctx, t.ID)
			err = errors.Join(err, failed)
		}
	}
	return errors.Join(err, s.closeHome(user))
}

// GroupList has groups. The first that a user is in counts, and else the one named *. With neither, they are a member with no quota.
type GroupList struct {
	Groups account.Groups `json:"groups" nullable:"false" maxItems:"1000"`
}

func (s *Server) setGroups(ctx context.Context, c *Caller, in *struct{ Body GroupList }) (GroupList, error) {
	groups := in.Body.Groups
	for i, g := range groups {
		if groups[i].Name = strings.TrimSpace(g.Name); strings.HasPrefix(strings.ToLower(groups[i].Name), "github:") {
			groups[i].Name = strings.ToLower(groups[i].Name)
		}
		if slices.ContainsFunc(groups[:i], func(earlier account.Group) bool { return earlier.Name == groups[i].Name }) {
			return GroupList{}, invalid("the group %q is listed twice", g.Name)
		}
	}
	if c.User != Owner && groups.Of(c.member.User).Role != account.Admin {
		return GroupList{}, invalid("that would leave you no administrator; have another one do it")
	}
	return in.Body, s.team.replace(ctx, groupsDocument, groups)
}
