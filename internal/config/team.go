package config

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/secure"
)

// Team is what only a server's owner decides about its other users.
type Team struct {
	// Folders lists the folders of this machine that users may work in.
	Folders List `yaml:"folders"`
	// Internal names the hosts at private addresses that they may reach.
	Internal List `yaml:"internal"`
	// OIDC lets people sign in with an OpenID Connect provider.
	OIDC *OIDC `yaml:"oidc"`
	// GitHub lets them sign in with GitHub.
	GitHub *GitHub `yaml:"github"`
}

// App is what an identity provider knows the server as.
type App struct {
	// ClientID is what the provider knows the server as.
	ClientID Verbatim `yaml:"client_id"`
	// SecretEnv names the variable that holds the client's secret.
	SecretEnv string `yaml:"client_secret_env"`
}

// Verbatim is text as it was written, even if it looks like a number.
type Verbatim string

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (v *Verbatim) UnmarshalYAML(node ast.Node) error {
	var words List
	err := words.UnmarshalYAML(node)
	*v = Verbatim(strings.Join(words, " "))
	return err
}

// OIDC is an OpenID Connect provider. It admits nobody but those whom Allow names.
type OIDC struct {
	App `yaml:",inline"`
	// Name is what the page for signing in calls the provider.
	Name string `yaml:"name"`
	// Issuer is its URL.
	Issuer string `yaml:"issuer"`
	// Scopes are asked for besides `openid`, `email` and `profile`.
	Scopes List `yaml:"scopes"`
	// GroupsClaim names the claim that has a person's groups.
	GroupsClaim string `yaml:"groups_claim"`
	// Allow says who is admitted.
	Allow struct {
		// Emails admits these addresses.
		Emails List `yaml:"emails"`
		// Domains admits all addresses at these.
		Domains List `yaml:"domains"`
		// Groups admits their members.
		Groups List `yaml:"groups"`
	} `yaml:"allow"`
}

// GitHub is github.com or, with a URL, an Enterprise Server. It admits nobody but those whom Allow names.
type GitHub struct {
	App `yaml:",inline"`
	// URL is that of an Enterprise Server, in place of github.com.
	URL string `yaml:"url"`
	// Allow says who is admitted.
	Allow struct {
		// Users admits these logins.
		Users List `yaml:"users"`
		// Organizations admits their members.
		Organizations List `yaml:"organizations"`
		// Teams admits the members of these, each written `ORGANIZATION/TEAM`.
		Teams List `yaml:"teams"`
	} `yaml:"allow"`
}

// TeamFile is where a home has its Team.
func (h Home) TeamFile() string { return filepath.Join(filepath.Dir(h.Config), "team.yaml") }

// LoadTeam reads a home's Team, which it need not have.
func LoadTeam(h Home) (t Team, err error) {
	f, err := openSettings(os.Open, h.TeamFile())
	if errors.Is(err, fs.ErrNotExist) {
		return t, nil
	} else if err == nil {
		_, err = decodeChecked(f, &t, func(t Team) error { return t.check(h) })
		err = errors.Join(err, f.Close())
	}
	if t.OIDC != nil {
		for i, domain := range t.OIDC.Allow.Domains {
			t.OIDC.Allow.Domains[i] = strings.TrimPrefix(domain, "@")
		}
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w", h.TeamFile(), err)
	}
	return t, nil
}

func (t Team) check(h Home) (err error) {
	for _, folder := range t.Folders {
		if _, bad := os.Stat(folder); bad != nil || !filepath.IsAbs(folder) {
			err = errors.Join(err, fmt.Errorf("%q is not the full path of a folder that exists", folder))
		} else if slices.ContainsFunc([]string{h.Data, h.TeamFile()}, func(own string) bool { return holds(folder, own) || holds(own, folder) }) {
			err = errors.Join(err, fmt.Errorf("the folder %s would show users Belay's own files; name one that is apart from them", folder))
		}
	}
	for _, entry := range t.Internal {
		err = errors.Join(err, policy.CheckInternal(entry))
	}
	if o := t.OIDC; o != nil {
		err = errors.Join(err, o.check("oidc"), checkProvider("oidc.issuer", o.Issuer))
	}
	if g := t.GitHub; g != nil {
		if err = errors.Join(err, g.check("github")); g.URL != "" {
			err = errors.Join(err, checkProvider("github.url", g.URL))
		}
	}
	return err
}

func holds(folder, name string) bool {
	folder, _ = filepath.EvalSymlinks(folder)
	name, _ = filepath.EvalSymlinks(name)
	rel, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(rel)
}

func (a App) check(section string) error {
	if a.ClientID == "" {
		return fmt.Errorf("%s.client_id is missing", section)
	}
	return nil
}

func checkProvider(key, address string) error {
	if u, err := url.Parse(address); err == nil && u.Host != "" && secure.URL(u) {
		return nil
	}
	return fmt.Errorf("%s has to be a URL that begins with https://", key)
}
