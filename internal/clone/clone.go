// Package clone fetches a git repository and pushes to one, and runs nothing that is in it.
package clone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
)

// inert outranks a repository's own attributes, so that its files come as they are stored and no filter runs.
const inert = "* -filter -text -ident -working-tree-encoding\n"

// Source is a repository, and the way to it.
type Source struct {
	// Ref is a branch, a tag or a commit. Empty is the repository's default.
	URL, Ref string
	// Depth is how many commits to fetch.
	Depth int
	// Environ is git's, with the user's settings and credentials.
	Environ []string
	// Through, if set, takes the place of those, and fetches up to MaxBytes.
	Through  *http.Client
	MaxBytes int64
	// Token, if set, signs in over HTTP. It is in no file and on no command line.
	Token string
}

// Into makes dir a repository with the source's files, with no hooks, filters or submodules.
// If it is one already, its files give way.
func (s Source) Into(ctx context.Context, dir string) (commit string, err error) {
	l, err := s.link(ctx, dir)
	if err != nil {
		return "", err
	}
	defer l.close()
	info := filepath.Join(dir, ".git", "info")
	if err := errors.Join(os.MkdirAll(info, 0o755), os.WriteFile(filepath.Join(info, "attributes"), []byte(inert), 0o644)); err != nil {
		return "", err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template="},
		l.fetch(cmp.Or(s.Ref, "HEAD"), fmt.Sprint("--depth=", s.Depth)),
		{"checkout", "--quiet", "--force", "--no-recurse-submodules", "-B", "main", "FETCH_HEAD"},
	} {
		if _, err := l.git(nil, args...); err != nil {
			return "", err
		}
	}
	return l.line("rev-parse", "HEAD")
}
