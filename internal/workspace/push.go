package workspace

import (
	"context"
	"maps"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
)

// Unsent lists the changes that lead from what a branch has been sent to the task's work as it is now.
func (w *Workspace) Unsent(state *task.State, sent task.Snapshot) ([]task.Change, error) {
	work, protected := state.AllChanges(), w.protected(state.Goal)
	maps.DeleteFunc(work, func(name task.Path, _ task.Change) bool { return protected.Match(string(name), false) })
	for name, before := range sent {
		c, held := work[name]
		if !held { // it has gone back to its base, unless the user has taken it over
			users, _, err := w.users(name, blob.Digest)
			if err != nil {
				return nil, err
			} else if users != before.Base {
				continue
			}
			c = task.Change{Path: name, New: users}
		}
		c.Base = before.New
		work[name] = c
	}
	return work.Changes(), nil
}

// Content loads the task's files.
func (w *Workspace) Content(ctx context.Context) project.Content { return content(ctx, w.blobs) }
