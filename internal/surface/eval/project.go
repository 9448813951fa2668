package eval

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// unpack copies one of the task's folders, which may be absent.
func (t *Task) unpack(part, to string) error {
	if err := errors.Join(os.RemoveAll(to), os.MkdirAll(to, 0o755)); err != nil || !has(t.folder, part) {
		return err
	}
	from, err := fs.Sub(t.folder, part)
	if err != nil {
		return err
	}
	return os.CopyFS(to, from)
}

// lay makes the task's project and its hidden folder in dir, unless an earlier run has.
// No trial changes either, so all share them.
func (t *Task) lay(ctx context.Context, dir string) error {
	project, draft := filepath.Join(dir, projectDir), filepath.Join(dir, "draft")
	if _, err := os.Stat(project); err == nil {
		return nil
	}
	if err := errors.Join(t.unpack(hiddenDir, filepath.Join(dir, hiddenDir)), t.unpack(filesDir, draft)); err != nil {
		return err
	}
	// As a repository it is a project by itself, even if it lies in another.
	if !has(t.folder, filesDir+"/.git") {
		if err := t.commit(ctx, draft); err != nil {
			return err
		}
	}
	return os.Rename(draft, project)
}

const projectDir = "project"

// commit gives a folder the task's history, or else one commit.
func (t *Task) commit(ctx context.Context, dir string) error {
	g := &git{ctx: ctx, dir: dir}
	g.run(nil, "init", "--quiet", "--template=", "--initial-branch=main")
	g.run(nil, "config", "core.excludesFile", os.DevNull) // what the user ignores must not decide what is graded
	history, err := t.folder.Open(historyFile)
	if errors.Is(err, fs.ErrNotExist) {
		g.run(nil, "add", "--all")
		g.run(nil, "commit", "--quiet", "--allow-empty", "--message=Start")
		return g.err
	} else if err != nil {
		return err
	}
	defer func() { _ = history.Close() }()
	g.run(history, "fast-import", "--quiet")
	branch := g.run(nil, "for-each-ref", "--count=1", "--format=%(refname)", "refs/heads/main", "refs/heads/master")
	if g.err == nil && len(branch) == 0 {
		return fmt.Errorf("%s has no branch main or master", historyFile)
	}
	g.run(nil, "symbolic-ref", "HEAD", string(bytes.TrimSpace(branch)))
	g.run(nil, "read-tree", "HEAD")
	missing := g.run(nil, "ls-files", "--deleted", "-z")
	g.run(bytes.NewReader(missing), "checkout-index", "--index", "-z", "--stdin")
	return g.err
}

// git runs commands up to the first that fails. It has none of the user's settings,
// so it runs no hook or filter, and makes the same commit on any machine.
type git struct {
	ctx context.Context
	dir string
	err error
}

func (g *git) run(stdin io.Reader, args ...string) []byte {
	if g.err != nil {
		return nil
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(g.ctx, "git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = g.dir, stdin, &stderr
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		cmd.Env = append(cmd.Env, role+"_NAME=Belay", role+"_EMAIL=belay@localhost", role+"_DATE=2024-01-01T00:00:00Z")
	}
	out, err := cmd.Output()
	if err != nil {
		said, _, _ := strings.Cut(stderr.String(), "\n")
		g.err = fmt.Errorf("git %s: %w: %s", args[0], err, said)
	}
	return out
}
