// Package ghapi speaks the little of GitHub's REST API that Belay needs: tokens
// and Apps, paging, rate limits, pull requests, and text that sets nothing off.
package ghapi

import (
	"net/url"
	"strings"
)

// Site is github.com, or a GitHub Enterprise.
type Site struct{ Web, API string }

// SiteAt returns the site at an address, which is github.com if that is "".
func SiteAt(address string) Site {
	web := strings.TrimSuffix(strings.TrimRight(address, "/"), "/api/v3")
	host := strings.TrimPrefix(strings.ToLower(web), "https://")
	switch {
	case host == "" || host == "github.com" || host == "www.github.com" || host == "api.github.com":
		return Site{"https://github.com", "https://api.github.com"}
	case strings.HasSuffix(host, ".ghe.com"): // Enterprise Cloud with data residency
		return Site{web, "https://api." + host}
	}
	return Site{web, web + "/api/v3"}
}

// SelfHosted reports whether the site is an Enterprise Server.
func (s Site) SelfHosted() bool { return strings.HasSuffix(s.API, "/api/v3") }

// Repo is a repository's OWNER/NAME.
type Repo string

// ParseRepo reads OWNER/NAME. What it accepts needs no escaping in a URL.
func ParseRepo(text string) (Repo, bool) {
	owner, name, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(text, "/"), ".git"), "/")
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if owner == "" || strings.Trim(owner, plain) != "" || strings.Trim(name, ".") == "" || strings.Trim(name, plain+".") != "" {
		return "", false
	}
	return Repo(owner + "/" + name), true
}

// Split returns the two parts.
func (r Repo) Split() (owner, name string) {
	owner, name, _ = strings.Cut(string(r), "/")
	return owner, name
}

// URL is where git finds a repository.
func (s Site) URL(r Repo) string { return s.Web + "/" + string(r) + ".git" }

// Repo returns the repository that a git URL names, if that lies on the site.
func (s Site) Repo(address string) (Repo, bool) {
	if !strings.Contains(address, "://") { // git@HOST:OWNER/NAME
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	u, err := url.Parse(address)
	web, bad := url.Parse(s.Web)
	if err != nil || bad != nil {
		return "", false
	}
	if u.Scheme == web.Scheme && strings.EqualFold(u.Host, web.Host) || u.Scheme == "ssh" && strings.EqualFold(u.Hostname(), web.Hostname()) {
		return ParseRepo(strings.TrimPrefix(u.Path, "/"))
	}
	return "", false
}
