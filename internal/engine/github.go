package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/clone"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/ghapi"
	"github.com/belay/belay/internal/secret"
)

// Site is the GitHub that the settings name.
func (e *Engine) Site() ghapi.Site { return ghapi.SiteAt(e.Settings.GitHub.URL) }

// gitHubToken looks one up in the environment, and then among the user's secrets that are bound to the site.
func (e *Engine) gitHubToken(name string) string {
	if value := e.Getenv(name); value != "" {
		return strings.TrimSpace(value)
	}
	store, site := e.Secrets(), e.Site()
	secrets, _ := store.List() // one that cannot be read is reported as missing
	for _, address := range []string{site.Web, site.API} {
		u, err := url.Parse(address)
		if err != nil {
			continue
		}
		port, _ := strconv.Atoi(cmp.Or(u.Port(), "443"))
		if slices.ContainsFunc(secrets, func(s secret.Secret) bool { return s.Name == name && s.BoundTo(u.Hostname(), port) }) {
			value, _ := store.Value(name)
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// GitHub is the site, with the user's credentials if they have any.
func (e *Engine) GitHub() (c ghapi.Client, err error) {
	settings, names := e.Settings.GitHub, config.GitHubTokens
	if c.Site = e.Site(); !c.SelfHosted() {
		names = names[2:]
	}
	if t := e.Tenancy; t != nil {
		c.User, c.HTTP = t.Name, &http.Client{Transport: t.Outward}
	}
	if err := settings.CheckURL(); err != nil {
		return c, err
	} else if settings.AppID != "" {
		c.App, err = e.app()
		return c, err
	}
	for _, name := range names {
		if c.Token = e.gitHubToken(name); strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return c, fmt.Errorf("%s is no token, which is one word of plain letters, digits and signs; copy it again", name)
		} else if c.Token != "" {
			break
		}
	}
	return c, nil
}

func (e *Engine) app() (*ghapi.App, error) {
	text := strings.TrimSpace(e.Getenv(config.GitHubAppKey)) // and no secret, as tasks can use those
	if text == "" {
		return nil, fmt.Errorf("the GitHub App %s has no key; set %s", e.Settings.GitHub.AppID, config.GitHubAppKey)
	}
	data, err := os.ReadFile(text) // no tenant has an App, and so none names a file
	if err != nil {
		data = []byte(text)
	}
	key, err := ghapi.ParseKey(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.GitHubAppKey, err)
	}
	return &ghapi.App{ID: string(e.Settings.GitHub.AppID), Key: key}, nil
}

// gitHubFor is GitHub for one repository. The user who is given the webhooks'
// tasks has the owner's credentials for those repositories, and no others.
func (e *Engine) gitHubFor(repo ghapi.Repo) (ghapi.Client, error) {
	if t := e.Tenancy; t != nil && t.Lender != nil && t.Lender.Settings.GitHub.Serves(string(repo)) {
		return t.Lender.GitHub()
	}
	return e.GitHub()
}

// Limits on a repository that is fetched.
const (
	cloneDepth = 50
	cloneBytes = 2 << 30
)

// Locate reads OWNER/NAME or a git URL, with #REF at its end if not the default is meant.
// It refuses what the user may not name.
func (e *Engine) Locate(repository string) (address, ref string, err error) {
	address, ref, _ = strings.Cut(strings.TrimSpace(repository), "#")
	if repo, ok := ghapi.ParseRepo(address); ok {
		address = e.Site().URL(repo)
	}
	_, onSite := e.Site().Repo(address)
	return address, ref, clone.Check(address, ref, e.Tenancy != nil && !onSite)
}

// Source returns the way to a repository that Locate has found. On GitHub it has a token, to "read" or to "write" with.
func (e *Engine) Source(ctx context.Context, address, ref, level string) (clone.Source, error) {
	source := clone.Source{URL: address, Ref: ref, Depth: cloneDepth, Environ: e.Environ, MaxBytes: cloneBytes}
	if e.Tenancy != nil {
		source.Through = &http.Client{Transport: e.Tenancy.Outward}
	}
	repo, onSite := e.Site().Repo(address)
	if !onSite {
		return source, nil
	}
	c, err := e.gitHubFor(repo)
	if c.Known() || e.Tenancy != nil {
		source.URL = c.URL(repo)
	}
	if err != nil || !c.Known() {
		return source, err
	}
	access, err := c.On(ctx, repo, ghapi.Permissions{"contents": level})
	if source.Token = access.Token; level == "read" && errors.Is(err, ghapi.ErrNotInstalled) {
		err = nil // it may be public
	}
	return source, err
}
