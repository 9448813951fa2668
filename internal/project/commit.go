package project

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// Content opens a version of a file.
type Content func(task.File) (r io.ReadCloser, size int64, err error)

// Load returns a whole version, which is empty if absent.
func (c Content) Load(f task.File) ([]byte, error) {
	if !f.Exists() {
		return nil, nil
	}
	r, size, err := c(f)
	if err != nil {
		return nil, err
	}
	return readAll(r, size)
}

func readAll(r io.ReadCloser, size int64) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead)) // growing would double the memory
	_, err := data.ReadFrom(r)
	return data.Bytes(), errors.Join(err, r.Close())
}

// Commit writes a commit of the steps on top of HEAD, and moves no ref. With a
// branch named, it is for that new branch, and otherwise for the current one.
//
// It must come before the steps are written: the user's filters run here, and
// afterwards they could be the task's.
func (r *Repo) Commit(ctx context.Context, steps []task.Change, content Content, branch, message string) (*task.Commit, error) {
	commit := &task.Commit{Parent: r.Resolve(ctx, "HEAD"), Branch: branch != ""}
	var err error
	if commit.Ref, err = r.targetRef(ctx, branch); err != nil {
		return nil, err
	}
	if err := r.checkOwn(steps); err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp("", "belay-index-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	entries, err := r.indexEntries(ctx, steps, content, commit.Parent)
	if err != nil {
		return nil, err
	}

	start, parents := []string{"read-tree", "--empty"}, []string{}
	if commit.Parent != "" {
		start[1], parents = commit.Parent, []string{"-p", commit.Parent}
	}
	var root string
	for _, c := range []command{
		{args: start},
		{args: []string{"update-index", "-z", "--index-info"}, stdin: strings.NewReader(entries)},
		{args: []string{"write-tree"}},
	} {
		c.index = filepath.Join(temp, "index")
		if root, err = r.line(ctx, c); err != nil {
			return nil, err
		}
	}
	commit.ID, err = r.line(ctx, command{args: append([]string{"commit-tree", root}, parents...), stdin: strings.NewReader(message)})
	return commit, err
}

func (r *Repo) line(ctx context.Context, c command) (string, error) {
	out, err := r.run(ctx, c)
	return strings.TrimSpace(out), err
}

func (r *Repo) ask(ctx context.Context, args ...string) string {
	out, _ := r.line(ctx, command{args: args}) // for these, failure is the answer no
	return out
}

// Resolve returns the commit that a ref points at, or "".
func (r *Repo) Resolve(ctx context.Context, ref string) string {
	return r.ask(ctx, "rev-parse", "--quiet", "--verify", ref)
}

// head returns the ref that a commit would move: a branch's, or HEAD itself.
func (r *Repo) head(ctx context.Context) string {
	return cmp.Or(r.ask(ctx, "symbolic-ref", "--quiet", "HEAD"), "HEAD")
}

// Clean reports whether the work tree is just what HEAD has.
func (r *Repo) Clean(ctx context.Context) bool {
	out, err := r.line(ctx, command{args: []string{"status", "--porcelain"}})
	return err == nil && out == ""
}

// Retractable reports whether a commit can be taken off its ref unnoticed: it is
// still the tip, was not pushed, and is checked out just as it was when made.
func (r *Repo) Retractable(ctx context.Context, c task.Commit) bool {
	if r.Resolve(ctx, c.Ref) != c.ID || r.ask(ctx, "for-each-ref", "--count=1", "--contains", c.ID, "refs/remotes") != "" {
		return false
	} else if c.Branch {
		return r.ask(ctx, "for-each-ref", "--format=%(worktreepath)", c.Ref) == ""
	}
	return r.head(ctx) == c.Ref
}

func (r *Repo) targetRef(ctx context.Context, branch string) (string, error) {
	if branch == "" {
		if exists(r.dir, "MERGE_HEAD") || exists(r.dir, "CHERRY_PICK_HEAD") {
			return "", errors.New("a merge is under way in the repository; finish it first, or apply without --commit")
		}
		return r.head(ctx), nil
	}
	ref := "refs/heads/" + branch
	if _, err := r.run(ctx, command{args: []string{"check-ref-format", ref}}); err != nil || branch[0] == '-' || branch == "HEAD" {
		return "", fmt.Errorf("%q is no valid name for a branch", branch)
	}
	if r.Resolve(ctx, ref) != "" || r.head(ctx) == ref {
		return "", fmt.Errorf("the branch %s exists already; choose another name", branch)
	}
	return ref, nil
}

// Move points a commit's ref at it or, with back set, at where it was before.
// On the current branch the index follows for the commit's paths, and no others.
func (r *Repo) Move(ctx context.Context, c task.Commit, back bool) error {
	from, to := c.Parent, c.ID
	if c.Branch {
		from = ""
	}
	if back {
		from, to = to, from
	}
	update := []string{"update-ref", "-m", "belay apply", c.Ref, to, from}
	if to == "" {
		update = []string{"update-ref", "-d", c.Ref, from}
	}
	if !c.Branch && r.head(ctx) != c.Ref {
		return errors.New("you have checked out something else meanwhile; try again")
	}
	if _, err := r.run(ctx, command{args: update}); err != nil || c.Branch {
		return err
	}
	return r.moveIndex(ctx, c.ID, back)
}

// checkOwn refuses files of submodules and nested repositories, as committing
// one would put a plain folder in its repository's place.
func (r *Repo) checkOwn(steps []task.Change) error {
	checked := map[string]bool{}
	for _, step := range steps {
		for dir := range tree.Parents(string(step.Path)) {
			if !checked[dir] && exists(r.workTree, dir, ".git") {
				return fmt.Errorf("%s cannot be committed here, as %s is a repository of its own; apply without --commit or --branch", step.Path, dir)
			}
			checked[dir] = true
		}
	}
	return nil
}
