package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/account"
	"github.com/belay/belay/internal/surface/signin"
)

const (
	day = 24 * time.Hour
	// How long links wait for their one use.
	printedFor, invitedFor, handedFor = day, 7 * day, 10 * time.Minute
	// A provider's session is the shorter, as a person's groups are read only when they sign in.
	linkSession, providerSession = 30 * day, 7 * day
	// attemptFor is how long a person may take at their provider, and providerPatience how long that may take to answer.
	attemptFor, providerPatience = 15 * time.Minute, 30 * time.Second
)

func (s *Server) authRoutes() {
	s.handle(public, "GET /auth/link", s.door(s.followLink))
	s.handle(public, "GET /auth/{provider}", s.door(s.beginSignIn))
	s.handle(public, "GET /auth/{provider}/callback", s.door(s.finishSignIn))
	route(s, ScopeRead, "GET /me", "getMe", "Who the caller is", s.identify)
	route(s, public, "GET /sign-in", "listWaysToSignIn", "The ways to sign in, besides a link", s.ways)
	route(s, ScopeRead, "POST /sign-in/link", "makeSignInLink", "A link that signs a browser in as the caller, once", func(ctx context.Context, c *Caller, _ *none) (SignInLink, error) {
		link, err := s.issueLink(ctx, c.grant(account.Link, "", c.Scopes, handedFor))
		return SignInLink{link}, err
	})
	route(s, ScopeRead, "POST /sign-out", "signOut", "End the session, or revoke the token, that the request comes with", func(ctx context.Context, c *Caller, _ *none) (none, error) {
		if c.with.ID == "" {
			return none{}, invalid("the owner's own token cannot be revoked; start the server with another BELAY_TOKEN")
		} else if c.with.Kind == account.Session {
			s.setCookie(exchangeOf(ctx).w, s.auth.cookie, "", -1, http.SameSiteStrictMode)
		}
		return none{}, s.revoke(ctx, c, c.with.Kind, c.with.ID)
	})
	s.tokenRoutes()
	s.shareRoutes()
	s.userRoutes()
	s.policyRoutes()
	s.auditRoutes()
}

// Identity is who the caller is.
type Identity struct {
	User       string        `json:"user"`
	Name       string        `json:"name"`
	Email      string        `json:"email,omitempty"`
	Role       account.Role  `json:"role" enum:"owner,admin,member,viewer,guest"`
	Scopes     []Scope       `json:"scopes" nullable:"false" enum:"read,write,manage,admin"`
	Folders    []string      `json:"folders,omitempty" doc:"Those of the server that they may work in. The owner may use any."`
	OwnFolders belay.Path    `json:"own_folders,omitempty" doc:"Where the server makes a project for a task that was given no folder. Such a project is deleted with its task."`
	Quota      account.Quota `json:"quota"`
	Spent      float64       `json:"spent_usd" doc:"In the quota's current period."`
	DiskUsed   int64         `json:"disk_used" doc:"It is measured only where there is a quota."`
	Task       string        `json:"task,omitempty" doc:"The one that a guest may see."`
}

func (s *Server) identify(ctx context.Context, c *Caller, _ *none) (me Identity, err error) {
	if c.with.Kind == account.Share {
		return Identity{Role: account.Guest, Scopes: c.Scopes, Task: c.with.Name}, nil
	}
	m := c.member
	me = Identity{User: c.User, Name: m.Name, Email: m.Email, Role: m.Role, Scopes: c.Scopes, Quota: m.Quota}
	me.OwnFolders = belay.Path(c.Client.OwnFolders())
	if c.User != Owner {
		me.Folders = c.Folders
	}
	if m.Quota.Disk > 0 {
		me.DiskUsed = s.diskUsed(ctx, m)
	}
	me.Spent, err = s.spent(ctx, m)
	return me, err
}

// Way is one to sign in.
type Way struct {
	ID   string `json:"id" enum:"oidc,github"`
	Name string `json:"name"`
	URL  string `json:"url" doc:"Where to send the browser. It takes ?next=/PATH. A failure leads to /sign-in?error=link, state, provider, unverified, not_allowed or disabled."`
}

// Ways has them all.
type Ways struct {
	Ways []Way `json:"ways" nullable:"false"`
}

func (s *Server) ways(context.Context, *Caller, *none) (Ways, error) {
	ways := []Way{}
	for _, id := range slices.Sorted(maps.Keys(s.team.providers)) {
		ways = append(ways, Way{id, s.team.providers[id].Name(), s.auth.url.String() + "/auth/" + id})
	}
	return Ways{ways}, nil
}

// SignInLink works once. It takes &next=/PATH.
type SignInLink struct {
	Link string `json:"link"`
}

func (s *Server) issueLink(ctx context.Context, c account.Credential) (string, error) {
	_, secret, err := s.team.Issue(ctx, c)
	return s.auth.url.String() + "/auth/link?token=" + secret, err
}

// standing names the link that the server gives a user.
const standing = "standing"

// standingLink makes one, in place of the last of its name.
func (s *Server) standingLink(ctx context.Context, user, name string, life time.Duration) (string, error) {
	if err := s.team.RevokeNamed(ctx, user, account.Link, name); err != nil {
		return "", err
	}
	return s.issueLink(ctx, account.Credential{Kind: account.Link, User: user, Name: name, Scopes: names(scopesOf[account.Owner]), Expires: time.Now().Add(life)})
}

// turnedAway is a failed sign-in, by the code that the page explains it by.
type turnedAway string

func (t turnedAway) Error() string { return string(t) }

// door adapts a step of signing in, which returns where the browser goes next.
func (s *Server) door(step func(http.ResponseWriter, *http.Request) (next string, err error)) func(http.ResponseWriter, *http.Request, *Caller) error {
	return func(w http.ResponseWriter, r *http.Request, _ *Caller) error {
		// Neither a chat's preview of a link may use it up, nor a page sign someone in unseen.
		if dest := r.Header.Get("Sec-Fetch-Dest"); r.Method != http.MethodGet || dest != "" && dest != "document" {
			return refuse(http.StatusForbidden, "origin", "open this address in a browser's window")
		}
		address, _, _ := net.SplitHostPort(r.RemoteAddr)
		if err := s.strangers.take(w, "door "+address, 5*strangerRate); err != nil {
			return err
		}
		next, err := step(w, r)
		if why, ok := errors.AsType[turnedAway](err); ok {
			s.log.Warn("a sign-in has failed", "route", r.Pattern, "error", err)
			next, err = "/sign-in?error="+string(why), nil
		}
		if err == nil {
			http.Redirect(w, r, next, http.StatusSeeOther)
		}
		return err
	}
}

// ownPath returns a path if it cannot lead to another site, and otherwise the first page's.
func ownPath(next string) string {
	if _, err := url.Parse(next); err != nil || len(next) > 1000 || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}

func (s *Server) followLink(w http.ResponseWriter, r *http.Request) (string, error) {
	next := ownPath(r.URL.Query().Get("next"))
	link, err := s.team.Redeem(r.Context(), r.URL.Query().Get("token"))
	if errors.Is(err, account.ErrNotFound) {
		return "", turnedAway("link")
	} else if err != nil {
		return "", err
	}
	return next, s.beginSession(w, r, account.Credential{User: link.User, Parent: link.Parent, Scopes: link.Scopes}, linkSession, "link")
}

func (s *Server) beginSession(w http.ResponseWriter, r *http.Request, c account.Credential, life time.Duration, way string) error {
	c.Kind, c.Expires = account.Session, time.Now().Add(life)
	c, secret, err := s.team.Issue(r.Context(), c)
	if err == nil {
		s.setCookie(w, s.auth.cookie, secret, int(time.Until(c.Expires).Seconds()), http.SameSiteStrictMode)
		s.audit(r.Context(), account.Entry{User: c.User, Action: "signIn", Subject: way, Detail: r.RemoteAddr})
	}
	return err
}

// provider returns the one that a request names, and the cookie that has an attempt at it.
func (s *Server) provider(r *http.Request) (signin.Provider, string, error) {
	id := r.PathValue("provider")
	if p := s.team.providers[id]; p != nil {
		return p, s.auth.cookie + "-" + id, nil
	}
	return nil, "", refuse(http.StatusNotFound, "not_found", "this server has no such way to sign in")
}

func (s *Server) beginSignIn(w http.ResponseWriter, r *http.Request) (string, error) {
	p, cookie, err := s.provider(r)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(r.Context(), providerPatience)
	defer cancel()
	a := signin.NewAttempt()
	page, err := p.Page(ctx, a)
	if err != nil {
		return "", errors.Join(turnedAway("provider"), err)
	}
	// The browser keeps it, so strangers cost the server no memory. Strict would withhold it on the way back.
	kept := url.Values{"state": {a.State}, "nonce": {a.Nonce}, "verifier": {a.Verifier}, "next": {ownPath(r.URL.Query().Get("next"))}}
	s.setCookie(w, cookie, kept.Encode(), int(attemptFor.Seconds()), http.SameSiteLaxMode)
	return page, nil
}

func (s *Server) finishSignIn(w http.ResponseWriter, r *http.Request) (string, error) {
	p, cookie, err := s.provider(r)
	if err != nil {
		return "", err
	}
	var kept url.Values
	if cookies := r.CookiesNamed(cookie); len(cookies) == 1 {
		kept, _ = url.ParseQuery(cookies[0].Value) // what is missing fails below
	}
	answer, a := r.URL.Query(), signin.Attempt{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	if a.State == "" || a.State != answer.Get("state") {
		return "", turnedAway("state")
	}
	if s.setCookie(w, cookie, "", -1, http.SameSiteLaxMode); answer.Get("code") == "" {
		return "", errors.Join(turnedAway("provider"), errors.New(answer.Get("error")))
	}
	ctx, cancel := context.WithTimeout(r.Context(), providerPatience)
	defer cancel()
	person, err := p.Identify(ctx, a, answer.Get("code"))
	var u account.User
	switch {
	case errors.Is(err, signin.ErrUnverified):
		err = turnedAway("unverified")
	case err != nil:
		return "", errors.Join(turnedAway("provider"), err)
	default:
		u, err = s.enrol(ctx, p, person)
	}
	if why, ok := errors.AsType[turnedAway](err); ok {
		s.audit(ctx, account.Entry{User: u.ID, Action: "refuseSignIn", Subject: person.Provider, Detail: string(why) + ": " + cmp.Or(person.Email, person.Name)})
	}
	if err != nil {
		return "", err
	}
	return ownPath(kept.Get("next")), s.beginSession(w, r, account.Credential{User: u.ID, Scopes: names(scopesOf[account.Owner])}, providerSession, person.Provider)
}

// enrol returns the account of a person who may sign in. One who no longer may loses their old sessions and tokens too.
func (s *Server) enrol(ctx context.Context, p signin.Provider, person account.Person) (account.User, error) {
	if _, err := s.team.Known(ctx, person); err != nil && !p.Admits(person) {
		return account.User{}, turnedAway("not_allowed")
	}
	u, err := s.team.Enrol(ctx, person)
	switch {
	case err != nil:
	case u.Disabled:
		err = turnedAway("disabled")
	case !p.Admits(person):
		err = errors.Join(turnedAway("not_allowed"), s.evict(ctx, u.ID))
	}
	return u, err
}
