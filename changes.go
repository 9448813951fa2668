package belay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/workspace"
)

// Diff writes a task's unapplied changes as a patch that git apply takes, with
// paths from the project's root.
func (c *Local) Diff(ctx context.Context, id string, w io.Writer) error {
	id, state, err := c.look(ctx, id)
	if err != nil {
		return err
	}
	return workspace.Diff(ctx, w, c.journal.Blobs(state.Store(id)), state.Files.Changes())
}

// FileDiffs is Diff for a page to show. If path is not "", it returns only that file's.
func (c *Local) FileDiffs(ctx context.Context, id string, path Path) ([]FileDiff, error) {
	id, state, err := c.look(ctx, id)
	if err != nil {
		return nil, err
	}
	return workspace.FileDiffs(ctx, c.journal.Blobs(state.Store(id)), state.Files.Changes(), path, false)
}

// Edits describes what the Changed event with a sequence number did to the task's
// files. With whole set, it has their texts too.
func (c *Local) Edits(ctx context.Context, id string, seq int64, whole bool) ([]FileDiff, error) {
	id, err := c.journal.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	first, err := c.journal.ReadSome(ctx, id, 0, 1)
	events, err2 := c.journal.ReadSome(ctx, id, seq-1, 1)
	if err := errors.Join(err, err2); err != nil {
		return nil, err
	}
	for _, e := range events {
		if changed, ok := e.Fact.(Changed); ok {
			return workspace.FileDiffs(ctx, c.journal.Blobs(cmp.Or(first[0].Fact.(Created).Root, id)), changed.Edits(), "", whole)
		}
	}
	return nil, invalid(fmt.Errorf("event %d of task %s is no change of files", seq, id))
}

// Apply merges a task's changes into the user's files as they are now. If it
// fails with Conflicts, ErrNeedsConsent or ErrCheckFailed, nothing was changed
// and the Delivery has the details.
func (c *Local) Apply(ctx context.Context, id string, opts ApplyOptions) (Delivery, error) {
	return owning(ctx, c, id, func(s *engine.Session) (Delivery, error) {
		if err := c.inPlace(s, "apply"); err != nil && !opts.DryRun {
			return Delivery{}, err
		}
		return s.Apply(ctx, opts)
	})
}

// Unapply takes a task's last apply back out, and keeps the user's edits since.
func (c *Local) Unapply(ctx context.Context, id string) (Delivery, error) {
	return owning(ctx, c, id, func(s *engine.Session) (Delivery, error) {
		if err := c.inPlace(s, "unapply"); err != nil {
			return Delivery{}, err
		}
		return s.Unapply(ctx)
	})
}

func owning[T any](ctx context.Context, c *Local, id string, do func(*engine.Session) (T, error)) (none T, err error) {
	id, err = c.journal.Find(ctx, id)
	if err != nil {
		return none, err
	}
	s, err := c.engine.Own(ctx, id)
	if errors.Is(err, ErrBusy) {
		return none, busy(id)
	} else if err != nil {
		return none, err
	}
	defer s.Close()
	return do(s)
}

// Shell runs a command in a task's sandbox, and returns its exit status. What
// it changes in the project becomes part of the task's changes.
func (c *Local) Shell(ctx context.Context, id string, t Terminal, console Console) (int, error) {
	id, err := c.journal.Find(ctx, id)
	if err != nil {
		return 0, err
	}
	return c.engine.Shell(ctx, id, t, console, false)
}
