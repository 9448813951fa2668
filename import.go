package belay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/archive"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/tree"
)

// Arrivals says what an import has done.
type Arrivals struct {
	Imported []string `json:"imported"`
	// Present lists the tasks that were here already, and were left as they are.
	Present []string `json:"present"`
}

// Import adds the tasks of an archive, each whole or not at all, so it can be run again. None goes
// on until it is resumed. If dir is not "", tasks that worked in a folder of the user's work in its project now.
//
// A task brings its terms and its approvals along, so import only what you trust.
func (c *Local) Import(ctx context.Context, from io.Reader, dir string) (a Arrivals, err error) {
	if a = (Arrivals{Imported: []string{}, Present: []string{}}); dir != "" {
		if dir, _, err = project.Locate(dir); err != nil {
			return a, invalid(fmt.Errorf("the tasks' project cannot be there: %w", err))
		}
	}
	unpacked, err := os.MkdirTemp(c.engine.Home.Data, "import-")
	if err != nil {
		return a, engine.Explain(err)
	}
	defer func() { _ = tree.RemoveAll(unpacked) }()
	err = archive.Read(from, unpacked, func(id string) error {
		family, state, err := archive.Tree(unpacked, id)
		if err != nil {
			return fmt.Errorf("%w: task %s: %w", archive.ErrUnfit, id, err)
		}
		// Even for a task that is here, since the next may need its project.
		place, err := c.importProject(ctx, unpacked)
		if err != nil {
			return err
		}
		for i, r := range family {
			if ours, err := c.journal.ReadSome(ctx, r.ID, 0, 1); err != nil {
				return err
			} else if ours != nil && (i > 0 || !ours[0].Time.Equal(r.Events[0].Time)) {
				return invalid(fmt.Errorf("task %s cannot be imported, as another here has the id %s; export that one and remove it first", id, r.ID))
			} else if ours != nil {
				a.Present = append(a.Present, id)
				return nil
			}
		}
		if err = c.engine.Import(ctx, unpacked, family, cmp.Or(Path(place), Path(dir), state.Project)); err == nil {
			a.Imported = append(a.Imported, id)
		}
		return err
	})
	if errors.Is(err, archive.ErrUnfit) {
		return a, invalid(err)
	}
	return a, engine.Explain(err)
}

// importProject puts a project of Belay's own in place, unless it is there, and returns its path, or "".
func (c *Local) importProject(ctx context.Context, unpacked string) (string, error) {
	rel, err := os.ReadFile(filepath.Join(unpacked, projectPlace))
	if tree.Absent(err) {
		return "", nil
	}
	place := filepath.Join(filepath.Dir(c.OwnFolders()), string(rel))
	if c.kept(place) == "" {
		return "", fmt.Errorf("%w: %q is no place for a project", archive.ErrUnfit, rel)
	}
	dir := filepath.Join(c.engine.Home.Data, c.kept(place))
	return place, c.engine.EditProject(ctx, place, func() error {
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			return nil
		} else if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o755), os.RemoveAll(dir)); err != nil {
			return err
		} else if err := os.Rename(filepath.Join(unpacked, "project"), dir); !tree.Absent(err) {
			return err
		}
		return os.MkdirAll(place, 0o755)
	})
}
