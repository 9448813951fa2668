package depot

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/tree"
)

// Stored describes a folder that the depot has.
type Stored struct {
	Dir  string
	Size int64
	// Modified is when the newest of its files was.
	Modified time.Time
}

// Under lists the folders that lie anywhere in one, which is not the data folder itself.
func (d *Depot) Under(ctx context.Context, dir string) (list []Stored, err error) {
	if d == nil {
		return nil, nil
	}
	type row struct {
		name           string
		size, modified int64
	}
	rows, err := store.Query(ctx, d.db, func(r *row) []any { return []any{&r.name, &r.size, &r.modified} }, `
		SELECT name, CAST(sum(size) AS BIGINT), max(modified) FROM folders JOIN files ON folder = name
		WHERE substr(name, 1, length($1)) = $1 GROUP BY name`, d.copyOf(Folder{Dir: dir}).name+"/")
	for _, r := range rows {
		list = append(list, Stored{filepath.Join(d.data, filepath.FromSlash(r.name)), r.size, time.Unix(0, r.modified)})
	}
	return list, err
}

// Sweep deletes this machine's copies of the whole folders that another has had the depot forget.
func (d *Depot) Sweep(ctx context.Context) error {
	if d == nil {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(d.data, "depot"))
	versions, err := d.versions(ctx, "")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, _ := os.ReadFile(filepath.Join(d.data, "depot", entry.Name(), "name"))
		if c := d.copyOf(Folder{Dir: filepath.Join(d.data, string(name))}); len(name) > 0 && versions[c.name] == "" {
			err = errors.Join(err, c.alone(ctx, func() error { return c.dropIfForgotten(ctx) }))
		}
	}
	return err
}

func (c localCopy) dropIfForgotten(ctx context.Context) error {
	if version, err := c.stored(ctx, c.db); err != nil || version != "" || c.version() == "" {
		return err
	}
	return errors.Join(tree.RemoveAll(c.Dir), os.RemoveAll(c.notes))
}
