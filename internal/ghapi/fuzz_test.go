package ghapi

import (
	"net/url"
	"path"
	"testing"
)

func FuzzARepositoryNeedsNoEscaping(f *testing.F) {
	for _, text := range []string{"acme/site.git/", "acme/..", "acme/a?b", "git@github.com:acme/site.git", "https://github.com/acme/a%2Fb"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, read := range []func(string) (Repo, bool){ParseRepo, Site{Web: "https://github.com"}.Repo} {
			repo, ok := read(text)
			if owner, name := repo.Split(); ok && path.Join(url.PathEscape(owner), url.PathEscape(name)) != string(repo) {
				t.Fatalf("got %q", repo)
			}
		}
	})
}
