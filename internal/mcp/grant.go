package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/belay/belay/internal/filelock"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/secret"
)

// errand bounds one exchange with an authorization server.
const errand = 30 * time.Second

// A grant is what a login leaves. It belongs to a server's address and not
// its name, so no project can lead it elsewhere by taking the name.
type grant struct {
	Token        *oauth2.Token    `json:"token"`
	TokenURL     string           `json:"token_url"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	Resource     string           `json:"resource"`
	// Scopes are for the next login: those asked for before, and those that the server has missed since.
	Scopes    []string `json:"scopes,omitempty"`
	NoKeyring bool     `json:"no_keyring,omitempty"`
}

func (r *remote) grantName() string {
	return fmt.Sprintf("mcp_%.16x", sha256.Sum256([]byte(r.address.String())))
}

// grant returns the server's grant, or nil. It is read for each request, so a login or a logout counts at once.
func (r *remote) grant() (*grant, error) {
	if r.config.Logins == "" {
		return nil, nil
	}
	text, err := secret.Open(r.config.Logins).Value(r.grantName())
	if errors.Is(err, secret.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var g grant
	if json.Unmarshal([]byte(text), &g) != nil || g.Token == nil {
		return nil, r.needsLogin("its login is damaged")
	}
	r.conceal(&g)
	return &g, nil
}

func (r *remote) conceal(g *grant) {
	for _, value := range []string{g.Token.AccessToken, g.Token.RefreshToken, g.ClientSecret} {
		r.keep(r.credentials, value, "[token]")
	}
}

func (r *remote) save(g *grant) (where string, err error) {
	r.conceal(g)
	store := secret.Open(r.config.Logins)
	store.NoKeyring = g.NoKeyring || r.config.Shared.On()
	return store.Set(r.grantName(), string(compact(g)), []string{r.address.Host})
}

// exclusively keeps other processes off the grant: a refresh token that is used twice ends the login.
func (r *remote) exclusively(ctx context.Context, do func() error) error {
	release, err := filelock.Take(ctx, filepath.Join(r.config.Logins, r.grantName()+".lock"))
	if err != nil {
		return err
	}
	defer release()
	return r.config.Shared.Edit(ctx, do)
}

// renew returns a grant to replace one whose token has expired, or was refused.
func (r *remote) renew(ctx context.Context, old *grant) (g *grant, err error) {
	err = r.exclusively(ctx, func() error {
		switch g, err = r.grant(); {
		case err != nil:
			return err
		case g != nil && g.Token.AccessToken != old.Token.AccessToken:
			return nil
		case g == nil || g.Token.RefreshToken == "":
			return r.needsLogin("its login has expired")
		}
		// Once asked, the answer has to be kept, whatever becomes of the caller.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), errand)
		defer cancel()
		web := &http.Client{Transport: r.config.HTTP, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		// The library's own refresh cannot name the resource, which the specification demands.
		g.Token, err = (&clientcredentials.Config{
			ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
			EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Token.RefreshToken}, "resource": {g.Resource}},
		}).Token(context.WithValue(ctx, oauth2.HTTPClient, web))
		if e, ok := errors.AsType[*oauth2.RetrieveError](err); ok && slices.Contains([]string{"invalid_grant", "invalid_client", "unauthorized_client"}, e.ErrorCode) {
			return r.needsLogin("its login has ended")
		} else if err != nil {
			return fmt.Errorf("its login could not be renewed: %.300s", err.Error())
		}
		_, err = r.save(g)
		return err
	})
	return g, err
}

// A refusal is an error that shows that the server did not act.
type refusal struct{ error }

// send makes a request with the user's token, if they have logged in. It never asks them to.
func (r *remote) send(req *http.Request) (*http.Response, error) {
	ctx, own := req.Context(), req.Header.Get("Authorization") != ""
	var g *grant
	var err error
	if !own {
		g, err = r.grant()
	}
	renewed := g != nil && !g.Token.Valid() && g.Token.RefreshToken != ""
	if renewed {
		g, err = r.renew(ctx, g)
	}
	for ; err == nil; renewed = true {
		if g != nil {
			req.Header.Set("Authorization", "Bearer "+g.Token.AccessToken)
		}
		resp, errSend := r.config.HTTP.RoundTrip(req)
		if errSend != nil || resp.StatusCode != http.StatusUnauthorized && missingScopes(resp) == nil {
			return resp, errSend
		}
		_ = resp.Body.Close()
		switch {
		case own:
			err = errors.New("it refused the credentials in its settings")
		case g == nil:
			err = r.needsLogin("it wants a login, or other headers")
		case resp.StatusCode == http.StatusForbidden:
			err = r.want(ctx, missingScopes(resp))
		case renewed:
			err = r.needsLogin("it refuses its login")
		default:
			if g, err = r.renew(ctx, g); err == nil && req.GetBody != nil {
				req = req.Clone(ctx)
				req.Body, err = req.GetBody()
			}
		}
	}
	return nil, refusal{err}
}

func missingScopes(resp *http.Response) []string {
	challenges, _ := oauthex.ParseWWWAuthenticate(resp.Header.Values("WWW-Authenticate"))
	for _, c := range challenges {
		if resp.StatusCode == http.StatusForbidden && c.Params["error"] == "insufficient_scope" {
			return strings.Fields(c.Params["scope"])
		}
	}
	return nil
}

// want notes scopes for the next login, and returns the error that asks for it.
func (r *remote) want(ctx context.Context, scopes []string) error {
	return errors.Join(r.needsLogin("its login lacks the scope "+strings.Join(scopes, " ")), r.exclusively(ctx, func() error {
		g, err := r.grant()
		if g != nil {
			g.Scopes = union(g.Scopes, scopes)
			_, err = r.save(g)
		}
		return err
	}))
}

func (r *remote) needsLogin(why string) error {
	name := r.name
	if strings.Contains(name, " ") {
		name = guest.Quote(name)
	}
	return fmt.Errorf("%s; the user has to run `belay mcp login %s`", why, name)
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
