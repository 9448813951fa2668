package config

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// The variables of a GitHub App, and of a webhook.
const (
	GitHubAppID         = "GITHUB_APP_ID"
	GitHubAppKey        = "GITHUB_APP_PRIVATE_KEY"
	GitHubWebhookSecret = "GITHUB_WEBHOOK_SECRET"
)

// GitHubTokens are the variables that may hold a token, in the order in which they count. The first two are for an Enterprise Server alone.
var GitHubTokens = []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"}

// GitHubSecrets are all the variables that hold a secret of GitHub's.
func GitHubSecrets() []string {
	return append([]string{GitHubAppKey, GitHubWebhookSecret}, GitHubTokens...)
}

// Hub says which GitHub is meant, and what a server does about its webhooks. No project has a say in it.
type Hub struct {
	// URL is that of a GitHub Enterprise, in place of github.com.
	URL string `yaml:"url,omitempty"`
	// AppID names the App to act as.
	AppID Verbatim `yaml:"app_id,omitempty"`
	// Repositories are those whose webhooks start tasks, as `OWNER/NAME` or `OWNER/*`.
	Repositories List `yaml:"repositories,omitempty"`
	// User is the server's user whose tasks those are, if not its owner.
	User string `yaml:"user,omitempty"`
	// Mention is the name to call Belay by, if not `belay`.
	Mention string `yaml:"mention,omitempty"`
	// Label is the label that calls it, if not `belay`.
	Label string `yaml:"label,omitempty"`
	// MaxFixes is how often in a row failed checks may continue a task with no word from a person, by default 3.
	MaxFixes *int `yaml:"max_fixes,omitempty"`
}

func (h Hub) withEnv(getenv func(string) string) Hub {
	if h.URL = strings.TrimSpace(cmp.Or(getenv("GH_HOST"), getenv("GITHUB_SERVER_URL"), h.URL)); h.URL != "" && !strings.Contains(h.URL, "://") {
		h.URL = "https://" + h.URL
	}
	h.AppID = Verbatim(strings.TrimSpace(cmp.Or(getenv(GitHubAppID), string(h.AppID))))
	return h
}

// CheckURL refuses one that would show a token to the network.
func (h Hub) CheckURL() error {
	if h.URL == "" {
		return nil
	}
	return checkProvider("github.url, or GH_HOST,", h.URL)
}

func (h Hub) check() (err error) {
	for _, pattern := range h.Repositories {
		// Anyone can install a public App, so the owner is never left open.
		owner, name, _ := strings.Cut(pattern, "/")
		if _, bad := path.Match(pattern, ""); bad != nil || owner == "" || name == "" || strings.ContainsAny(owner, `*?[\:`) || strings.Contains(name, "/") {
			err = errors.Join(err, fmt.Errorf("github.repositories: write %q as OWNER/NAME or OWNER/*", pattern))
		}
	}
	if h.MaxFixes != nil && *h.MaxFixes < 0 {
		err = errors.Join(err, errors.New("github.max_fixes cannot be negative"))
	}
	return err
}

// Serves reports whether a repository is among those listed.
func (h Hub) Serves(repository string) bool {
	return slices.ContainsFunc(h.Repositories, func(pattern string) bool {
		ok, _ := path.Match(strings.ToLower(pattern), strings.ToLower(repository))
		return ok
	})
}
