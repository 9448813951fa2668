package journal

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay/belay/internal/task"
)

// Inherit makes a reserved task a fork: it gets the events of another up to a
// moment, and its blobs, and then the given facts.
func (o *Owner) Inherit(ctx context.Context, forked task.Forked, more ...task.Fact) error {
	j := o.j
	if err := j.Blobs(forked.From).ShareFiles(ctx, j.Blobs(o.ID)); err != nil {
		return err
	}
	_, err := j.append(ctx, batch{id: o.ID, durable: true, epoch: o.Epoch, before: func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO tasks (id) VALUES ($1)`, o.ID)
		if err == nil {
			_, err = tx.ExecContext(ctx, `
				INSERT INTO events SELECT (SELECT key FROM tasks WHERE id = $1), seq, time, type, data
				FROM events JOIN tasks ON task = key WHERE id = $2 AND seq <= $3`, o.ID, forked.From, forked.To)
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO blobs SELECT $1, digest, data FROM blobs WHERE task = $2`, o.ID, forked.From)
		}
		return err
	}}, append([]task.Fact{forked}, more...))
	if err != nil {
		return err
	}
	state, err := j.Load(ctx, o.ID)
	if err == nil {
		*o.State = *state
	}
	return err
}

// Litter lists folders that a crash left before their task came to be.
func (j *Journal) Litter(ctx context.Context) (dirs []string, err error) {
	entries, readErr := os.ReadDir(filepath.Join(j.dir, "tasks"))
	ids, _, err := j.list(ctx, `SELECT id, NULL FROM tasks ORDER BY id`)
	if err = errors.Join(readErr, err); err != nil {
		return nil, err
	}
	for _, e := range entries {
		if _, known := slices.BinarySearch(ids, e.Name()); known {
			continue
		}
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > time.Hour && !j.Owned(e.Name()) {
			dirs = append(dirs, j.Dir(e.Name()))
		}
	}
	return dirs, nil
}
