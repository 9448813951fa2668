package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/belay/belay/internal/surface/account"
)

func (s *Server) tokenRoutes() {
	route(s, ScopeManage, "GET /tokens", "listTokens", "The caller's API tokens", func(ctx context.Context, c *Caller, _ *none) (l TokenList, err error) {
		l.Tokens, err = held(ctx, s, c, account.Token, "", tokenOf)
		return l, err
	})
	route(s, ScopeManage, "POST /tokens", "createToken", "Make an API token", s.createToken, status(http.StatusCreated),
		explained("What is made with a token ends when that does."))
	route(s, ScopeManage, "DELETE /tokens/{token}", "revokeToken", "Revoke an API token", func(ctx context.Context, c *Caller, in *struct {
		ID string `path:"token" maxLength:"64"`
	}) (none, error) {
		return none{}, s.revoke(ctx, c, account.Token, in.ID)
	})
}

// Token describes an API token.
type Token struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Scopes  []string  `json:"scopes" nullable:"false" enum:"read,write,manage,admin"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`
	Used    time.Time `json:"used,omitzero"`
	Secret  string    `json:"secret,omitempty" doc:"It is shown only when the token is made."`
}

func tokenOf(c account.Credential) Token {
	return Token{ID: c.ID, Name: c.Name, Scopes: c.Scopes, Created: c.Created, Expires: c.Expires, Used: c.Used}
}

// TokenList has tokens, the newest first.
type TokenList struct {
	Tokens []Token `json:"tokens" nullable:"false"`
}

// Lifetime is how long something lasts, unless it is revoked.
type Lifetime struct {
	Days int `json:"days,omitempty" minimum:"1" maximum:"366" doc:"Without it, 90."`
}

func (l Lifetime) duration() time.Duration { return time.Duration(cmp.Or(l.Days, 90)) * day }

// NewToken asks for one.
type NewToken struct {
	Name   string  `json:"name" minLength:"1" maxLength:"100"`
	Scopes []Scope `json:"scopes" nullable:"false" minItems:"1" uniqueItems:"true" enum:"read,write,manage,admin"`
	Lifetime
}

func (s *Server) createToken(ctx context.Context, c *Caller, in *struct{ Body NewToken }) (Token, error) {
	if i := slices.IndexFunc(in.Body.Scopes, func(scope Scope) bool { return !c.Can(scope) }); i >= 0 {
		return Token{}, refuse(http.StatusForbidden, "scope", "you cannot give a token the scope %q, which you do not have", in.Body.Scopes[i])
	}
	made, secret, err := s.team.Issue(ctx, c.grant(account.Token, in.Body.Name, in.Body.Scopes, in.Body.duration()))
	token := tokenOf(made)
	note(ctx, made.ID, in.Body)
	token.Secret = secret
	return token, err
}

// grant describes a credential that the caller makes. A stolen token must not be able to make its own successor.
func (c *Caller) grant(kind account.Kind, name string, scopes []Scope, life time.Duration) account.Credential {
	made := account.Credential{Kind: kind, User: c.User, Parent: c.with.Parent, Name: name, Scopes: names(scopes), Expires: time.Now().Add(life)}
	if c.with.Kind == account.Token {
		made.Parent = c.with.ID
	}
	return made
}

// held describes the caller's credentials of a kind, and of a name unless that is "".
func held[T any](ctx context.Context, s *Server, c *Caller, kind account.Kind, name string, describe func(account.Credential) T) ([]T, error) {
	all, err := s.team.Held(ctx, c.User)
	list := []T{}
	for _, one := range all {
		if one.Kind == kind && (name == "" || one.Name == name) {
			list = append(list, describe(one))
		}
	}
	return list, err
}

func (s *Server) revoke(ctx context.Context, c *Caller, kind account.Kind, id string) error {
	err := s.team.Revoke(context.WithoutCancel(ctx), c.User, kind, id)
	if errors.Is(err, account.ErrNotFound) {
		return refuse(http.StatusNotFound, "not_found", "you have no such %s", kind)
	}
	s.announceUser(c.User)
	return errors.Join(err, s.endLeases(ctx, c.User))
}
