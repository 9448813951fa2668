package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/account"
)

// auth is what the server knows callers by.
type auth struct {
	url           *url.URL
	token, cookie string
	leases        leases
}

func (s *Server) openAuth(ctx context.Context, addr net.Addr) (err error) {
	host, port, _ := net.SplitHostPort(addr.String())
	if ip, err := netip.ParseAddr(host); err == nil && ip.IsUnspecified() {
		host = "localhost"
	}
	a := &s.auth
	a.url, err = url.Parse(strings.TrimSuffix(cmp.Or(s.opts.URL, "http://"+net.JoinHostPort(host, port)), "/"))
	if err != nil || a.url.Host == "" || a.url.Path != "" || a.url.Scheme != "http" && a.url.Scheme != "https" {
		return fmt.Errorf("%w: write the server's URL as in https://belay.example.org, with no path", belay.ErrInvalid)
	}
	if s.clustered() && s.opts.URL != "" { // replicas listen where they like
		port = a.url.Port()
	}
	a.cookie = "belay-" + port // browsers share cookies between a host's ports
	if a.url.Scheme == "https" {
		a.cookie = "__Host-" + a.cookie // which no subdomain can set
	}
	if a.token = s.opts.Token; a.token != "" {
		return nil
	}
	return s.owner.Client().Confide(ctx, tokenFile, func(file string) error {
		kept, err := os.ReadFile(file)
		if a.token = strings.TrimSpace(string(kept)); errors.Is(err, fs.ErrNotExist) || err == nil && a.token == "" {
			a.token = rand.Text()
			err = os.WriteFile(file, []byte(a.token+"\n"), 0o600)
		}
		return err
	})
}

// checkSite refuses a request that a page of another site may have made.
func (s *Server) checkSite(r *http.Request) error {
	name := (&url.URL{Host: r.Host}).Hostname()
	if _, err := netip.ParseAddr(name); err != nil && name != "localhost" && !strings.EqualFold(name, s.auth.url.Hostname()) {
		return refuse(http.StatusMisdirectedRequest, "host", "this server does not go by the name %q; start it with --url if it should", name)
	}
	if origin := r.Header.Get("Origin"); origin != "" && !s.isOurs(r, origin) {
		return refuse(http.StatusForbidden, "origin", "requests from pages of %s are refused", origin)
	}
	return nil
}

func (s *Server) isOurs(r *http.Request, origin string) bool {
	return origin == s.auth.url.String() || s.auth.url.Scheme == "http" && origin == "http://"+r.Host
}

// fromOurPage reports whether a browser says that the workbench, or the person themselves, made a request.
// SameSite is not enough, as a preview on another port is of the same site.
func (s *Server) fromOurPage(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site == "same-origin" || site == "none"
	}
	// Browsers leave that out of WebSockets, and over plain HTTP to another machine.
	from, err := url.Parse(cmp.Or(r.Header.Get("Origin"), r.Referer()))
	return err == nil && s.isOurs(r, from.Scheme+"://"+from.Host)
}

var errStranger = refuse(http.StatusUnauthorized, "unauthorized", "sign in, or send a valid token as Authorization: Bearer TOKEN")

// credential returns what a request comes with.
func (s *Server) credential(r *http.Request) (c account.Credential, err error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	bearer, secret := strings.EqualFold(scheme, "Bearer"), strings.TrimSpace(secret)
	switch cookies := r.CookiesNamed(s.auth.cookie); {
	case bearer && subtle.ConstantTimeCompare([]byte(secret), []byte(s.auth.token)) == 1:
		return account.Credential{User: Owner, Scopes: names(scopesOf[account.Owner])}, nil
	case bearer:
	case len(cookies) != 1: // a second would be one that a page on another port has planted
		return c, errStranger
	case !s.fromOurPage(r):
		return c, refuse(http.StatusForbidden, "origin", "a session counts only in the workbench's own pages; send a token as Authorization: Bearer TOKEN")
	default:
		secret = cookies[0].Value
	}
	c, err = s.team.Find(r.Context(), secret)
	if errors.Is(err, account.ErrNotFound) || err == nil && (c.Kind == account.Link || bearer == (c.Kind == account.Session)) {
		err = errStranger
	}
	return c, err
}

// setCookie sets one for some seconds or, if they are negative, deletes it.
func (s *Server) setCookie(w http.ResponseWriter, name, value string, seconds int, site http.SameSite) {
	http.SetCookie(w, &http.Cookie{Name: name, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: site, Secure: s.auth.url.Scheme == "https"})
}
