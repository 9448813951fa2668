package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/clone"
	"github.com/belay/belay/internal/ghapi"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
	"github.com/belay/belay/internal/workspace"
)

// branch is a task's, as it was just found.
type branch struct {
	*Session
	bench  *clone.Bench
	source clone.Source
	// tip is "" if there is no such branch yet. head is the project's commit.
	name, tip, base, baseTip, head string
}

// atBranch looks at the branch, and gives a push that a crash has cut off its receipt if it got there.
func (s *Session) atBranch(ctx context.Context, use func(*branch) error) (err error) {
	if s.ws.Repo == nil {
		return fmt.Errorf("%s is no longer a git repository", s.ws.Path)
	}
	push := s.State.Push
	b := &branch{Session: s, name: s.State.BranchName(s.ID), head: s.ws.Repo.Resolve(ctx, "HEAD")}
	if b.source, err = s.engine.Source(ctx, push.Repository, "", "write"); err != nil {
		return err
	}
	benches := filepath.Join(s.engine.Journal.Dir(s.ID), "push")
	defer func() { _ = tree.RemoveAll(benches) }() // or else with the task
	if err := os.MkdirAll(benches, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(benches, "") // a git that has outlived a crash may still be at work in another
	if err == nil {
		b.bench, err = b.source.Bench(ctx, dir, s.ws.Repo.Common(), b.head)
	}
	if err != nil {
		return err
	}
	defer b.bench.Close()
	tips, usual, err := b.bench.Branches(b.name, cmp.Or(push.Base, b.name))
	if err != nil {
		return err
	}
	if b.base = push.Base; tips[b.base] == "" || b.base == b.name {
		b.base = usual
	}
	b.tip, b.baseTip = tips[b.name], tips[b.base]
	if p := s.State.Pushing; p != nil && p.Branch == b.name && b.tip != "" {
		if err := b.bench.Fetch(b.name, b.tip); err != nil {
			return err
		} else if b.bench.Precedes(p.Commit, b.tip) {
			if err := s.Append(ctx, task.Pushed{}); err != nil {
				return err
			}
		}
	}
	return use(b)
}

// known is what the task knows of this branch.
func (b *branch) known() (task.Upstream, task.Snapshot) {
	if b.State.Upstream.Branch != b.name || b.tip == "" {
		return task.Upstream{}, nil
	}
	return b.State.Upstream, b.State.Sent
}

var errPulled = errors.New("the project has changed")

// pull brings the commits of others into a clone of the task's own. What has not
// been sent stays the task's, and meets them as it would a user's edits. If there were any, it returns errPulled.
func (b *branch) pull(ctx context.Context) error {
	known, sent := b.known()
	if b.State.Repository == "" || b.tip == "" || b.tip == cmp.Or(known.Commit, b.head) {
		return nil
	}
	b.closeBox()
	unsent, err := b.ws.Unsent(b.State, sent)
	if err != nil {
		return err
	}
	source := b.source
	source.Ref = "refs/heads/" + b.name
	var commit string
	err = b.engine.EditProject(ctx, string(b.State.Project), func() (err error) {
		commit, err = source.Into(ctx, b.ws.Path)
		return err
	})
	if err != nil {
		return err
	}
	return cmp.Or(b.AppendDurably(context.WithoutCancel(ctx), workspace.Replace(b.State, unsent), task.Pulled{Branch: b.name, Commit: commit}), errPulled)
}

// push adds one commit with what the branch lacks. It makes no branch for no changes.
func (b *branch) push(ctx context.Context) error {
	if err := b.pull(ctx); err != nil {
		return err
	}
	known, sent := b.known()
	changes, err := b.ws.Unsent(b.State, sent)
	if err != nil || len(changes) == 0 && b.tip == "" {
		return err
	}
	draft := clone.Draft{Changes: changes, Content: b.ws.Content(ctx).Load, Author: "Belay <belay@localhost>", Message: b.commitMessage(b.State.Prompt)}
	if known.Commit != "" {
		draft.Message = b.commitMessage(b.State.LastRequest())
	}
	if draft.Message = ghapi.Inert(draft.Message); b.engine.Tenancy == nil {
		draft.Author = cmp.Or(b.ws.Repo.Author(), draft.Author)
	}
	if draft.Parent, err = b.start(); err != nil {
		return err
	}
	intent := task.Pushing{Branch: b.name, Anew: b.tip == "", Changes: changes}
	intent.Commit, err = b.bench.Commit(draft)
	if _, conflict := errors.AsType[clone.Conflicts](err); conflict {
		return fmt.Errorf("%w; bring your folder in line with %s there, then `belay send %s \"go on\"`", err, map[bool]string{true: b.base, false: b.name}[b.tip == ""], b.ID)
	} else if err != nil || b.tip == "" && intent.Commit == draft.Parent {
		return err
	}
	if (draft.Parent == b.head && len(sent) == 0 || draft.Parent == known.Commit && b.State.SentOn == b.head) && b.asCommitted(ctx) {
		intent.On = b.head
	}
	if err := b.AppendDurably(ctx, intent); err != nil {
		return err
	} else if intent.Commit != b.tip {
		if err := b.bench.Push(intent.Commit, b.name); err != nil {
			return err
		}
	}
	b.tip = intent.Commit
	return b.Append(ctx, task.Pushed{})
}

// start is the commit to build on. It is always one that the other side has,
// so that no commit of the user's is pushed along.
func (b *branch) start() (string, error) {
	switch {
	case b.tip != "":
		return b.tip, b.bench.Fetch(b.name, b.tip)
	case b.State.Repository != "":
		return b.head, nil
	case b.baseTip == "":
		return "", errors.New("the repository has no branch to start from; push one first")
	}
	if err := b.bench.Fetch(b.base, b.baseTip); err != nil || b.head == "" || !b.bench.Precedes(b.head, b.baseTip) {
		return b.baseTip, err
	}
	return b.head, nil
}

// asCommitted reports whether the project's files are those of its commit, and were when the checks ran.
func (b *branch) asCommitted(ctx context.Context) bool {
	if r := b.State.Receipt; r != nil && len(b.State.Goal.Verify) > 0 {
		if now, err := b.ws.Fingerprint(); err != nil || now != r.Project {
			return false
		}
	}
	return b.ws.CheckFilters(b.State.Applies) == nil && b.ws.Repo.Clean(ctx)
}
