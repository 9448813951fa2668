package belay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// ErrUnapplied says that removing a task would lose work.
var ErrUnapplied = errors.New("it has changes that are not applied, or outputs")

// Remove deletes a task and all that it stored, and returns its id. What it
// applied stays in the user's files. Without force, it keeps a task that has
// unapplied changes or outputs.
func (c *Local) Remove(ctx context.Context, id string, force bool) (string, error) {
	id, err := c.journal.Find(ctx, id)
	if err != nil {
		return "", err
	}
	// Owning it takes an unfinished apply back. One that cannot be owned, as it
	// is damaged or its project is gone, must be removable all the same.
	state, err := owning(ctx, c, id, func(s *engine.Session) (*task.State, error) { return s.State, nil })
	if errors.Is(err, ErrBusy) || errors.Is(err, ErrSubagent) {
		return id, err
	} else if err != nil {
		state, err = c.journal.Load(ctx, id)
	}
	own := err == nil && c.isOwn(string(state.Project)) // what was applied there goes with it
	copied := err == nil && c.copies().Holds(string(state.Project))
	if !force && err != nil {
		return id, fmt.Errorf("%w; --force removes it all the same", err)
	} else if !force && (state.Unapplied() || state.Crashed || own && len(state.Applies) > 0) {
		return id, fmt.Errorf("task %s was kept: %w", id, ErrUnapplied)
	}
	err = c.journal.Delete(ctx, id, func() error { return errors.Join(c.engine.Discard(ctx, id), c.engine.Forget(ctx, id)) })
	if errors.Is(err, ErrBusy) {
		err = busy(id)
	} else if err == nil && (own || copied) {
		err = c.DropFolder(ctx, string(state.Project))
	}
	return id, engine.Explain(err)
}

// Prune removes the tasks that were done or cancelled longer ago than the
// retention setting, unless they have unapplied changes or outputs. It returns
// their ids. It is cheap to call often, as it does nothing twice within an hour.
func (c *Local) Prune(ctx context.Context) (removed []string, err error) {
	retention, stamp := c.engine.Settings.Retention, filepath.Join(c.engine.Home.Data, "pruned")
	if info, err := os.Stat(stamp); retention == 0 || err == nil && time.Since(info.ModTime()) < min(retention, time.Hour) {
		return nil, nil
	}
	tasks, _ := c.journal.Summaries(ctx) // one that cannot be read is not known to be safe to remove
	for _, t := range tasks {
		if t.State != Done && t.State != Cancelled || t.Unapplied || time.Since(t.Updated) < retention {
			continue
		}
		if _, err := c.Remove(ctx, t.ID, false); err == nil {
			removed = append(removed, t.ID)
		}
	}
	litter, err := c.journal.Litter(ctx)
	for _, dir := range litter {
		err = errors.Join(err, tree.RemoveAll(dir))
	}
	return removed, errors.Join(err, os.WriteFile(stamp, []byte("\n"), 0o600))
}
