package clone

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// ErrMoved says that a push was refused, as the branch is no longer where it was.
var ErrMoved = errors.New("someone else has pushed meanwhile")

// Bench is a bare repository in which commits are made for a source. It borrows
// a project's objects, and none of its settings, hooks or files.
type Bench struct{ *link }

// Bench makes one in an empty folder. history is the project's git directory, and head its commit.
func (s Source) Bench(ctx context.Context, dir, history, head string) (*Bench, error) {
	l, err := s.link(ctx, dir)
	if err != nil {
		return nil, err
	}
	if _, err = l.git(nil, "init", "--quiet", "--bare", "--template="); err == nil {
		l.env = append(l.env, "GIT_DIR="+dir)
		err = os.WriteFile(filepath.Join(dir, "objects", "info", "alternates"), []byte(filepath.ToSlash(filepath.Join(history, "objects"))+"\n"), 0o600)
	}
	if shallow, _ := os.ReadFile(filepath.Join(history, "shallow")); err == nil && len(shallow) > 0 {
		err = os.WriteFile(filepath.Join(dir, "shallow"), shallow, 0o600)
	}
	if err == nil && head != "" { // so that a fetch brings only what is new
		err = os.WriteFile(filepath.Join(dir, "refs", "heads", "project"), []byte(head+"\n"), 0o600)
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return &Bench{l}, nil
}

// Close leaves the folder to the caller.
func (b *Bench) Close() { b.close() }

// Branches returns the commits of the source's default branch, which it names, and of those asked for that exist.
func (b *Bench) Branches(names ...string) (tips map[string]string, usual string, err error) {
	args := []string{"ls-remote", "--symref", "--", b.remote, "HEAD"}
	for _, name := range names {
		args = append(args, "refs/heads/"+name)
	}
	out, err := b.line(args...)
	tips = map[string]string{}
	for line := range strings.Lines(out) {
		what, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if target, ok := strings.CutPrefix(what, "ref: refs/heads/"); ok && ref == "HEAD" {
			usual = target
		} else if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
			tips[name] = what
		} else if ref == "HEAD" && usual != "" {
			tips[usual] = what
		}
	}
	return tips, usual, err
}

// Fetch gets a branch of the source, unless its commit is here.
func (b *Bench) Fetch(branch, commit string) error {
	if _, err := b.git(nil, "cat-file", "-e", commit+"^{tree}"); err == nil {
		return nil
	}
	_, err := b.git(nil, b.fetch("refs/heads/"+branch)...)
	return err
}

// Precedes reports whether a commit is another, or in its history.
func (b *Bench) Precedes(commit, other string) bool {
	_, err := b.git(nil, "merge-base", "--is-ancestor", commit, other)
	return err == nil
}

// Push moves a branch of the source forward to a commit. It never forces.
func (b *Bench) Push(commit, branch string) error {
	_, err := b.git(nil, "push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", b.remote, commit+":refs/heads/"+branch)
	return err
}

// ValidBranch reports whether git takes a name for a branch's.
func ValidBranch(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return len(name) <= 200 && name != "HEAD" && name != "@" && name[0] != '-' && !strings.HasPrefix(name, "refs/") && !strings.HasSuffix(name, ".") &&
		!strings.Contains(name, "..") && !strings.Contains(name, "@{") && !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || strings.ContainsRune("~^:?*[\\\x7f", r) })
}
