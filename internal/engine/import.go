package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
	"github.com/belay/belay/internal/workspace"
)

// Import adds a task and its subagents, whose blobs and uploads lie in the folder unpacked. The
// events come last, so that a crash leaves only files, which the next try replaces.
func (e *Engine) Import(ctx context.Context, unpacked string, family []journal.Record, project task.Path) error {
	id := family[0].ID
	uploads := workspace.UploadsIn(e.Journal.Dir(id))
	err := e.Depot.Edit(ctx, e.belongings(id), func() error {
		from := filepath.Join(unpacked, "uploads")
		if err := errors.Join(os.MkdirAll(e.Journal.Dir(id), 0o700), os.MkdirAll(from, 0o755), tree.RemoveAll(uploads)); err != nil {
			return err
		}
		return os.Rename(from, uploads)
	})
	if err != nil {
		return err
	}
	blobs := e.Journal.Blobs(id)
	rows, err := blobs.Adopt(ctx, filepath.Join(unpacked, "blobs"))
	if err == nil {
		err = e.Journal.Import(ctx, family, task.Imported{Project: project}, rows)
	}
	if err != nil {
		return err
	}
	return workspace.Apart(e.Journal.Dir(id), blobs).RestoreOutputs(ctx, task.Replay(family[0].Events).Outputs)
}
