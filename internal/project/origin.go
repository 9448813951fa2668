package project

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

func (r *Repo) setting(key string) string {
	for _, s := range slices.Backward(r.config()) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}

// Origin returns the URL of the current branch's remote, or else of origin,
// without any login, and the name that the branch has or would have there.
func (r *Repo) Origin(ctx context.Context) (url, branch string) {
	branch, onBranch := strings.CutPrefix(r.head(ctx), "refs/heads/")
	if !onBranch {
		branch = ""
	}
	if url = r.setting("remote." + r.setting("branch."+branch+".remote") + ".url"); url != "" {
		branch = strings.TrimPrefix(r.setting("branch."+branch+".merge"), "refs/heads/")
	}
	if url = cmp.Or(url, r.setting("remote.origin.url")); strings.HasPrefix(url, "http") {
		url = withoutCredentials(url)
	}
	return url, branch
}

// Author is who the user is to git, or "".
func (r *Repo) Author() string {
	name, email := r.setting("user.name"), r.setting("user.email")
	if name == "" || email == "" || strings.ContainsAny(name+email, "<>\n") {
		return ""
	}
	return name + " <" + email + ">"
}

// Common is the folder that holds the repository's objects.
func (r *Repo) Common() string { return r.common }
