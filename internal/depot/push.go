package depot

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/tree"
)

// The most that a file may have to be a row: usually, and in a sealed folder.
const (
	maxRow    = 256 << 10
	maxSealed = 64 << 20
)

func batches(rows []row) iter.Seq[[]row] { return slices.Chunk(rows, 100) }

// places is a list of n parameters, from a number on.
func places(from, n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprint("$", from+i)
	}
	return "(" + strings.Join(list, ", ") + ")"
}

// push stores what differs from the last pull.
func (c localCopy) push(ctx context.Context) error {
	root, err := c.open()
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	known, was, version := c.load(), c.version(), rand.Text()
	now, err := c.survey(root, known)
	if err != nil {
		return err
	}
	var gone, changed []row
	for name := range known {
		if now[name].Version == "" {
			gone = append(gone, row{path: []byte(name)})
		}
	}
	for name, e := range now {
		if e.Version == "" {
			r, err := c.describe(ctx, root, name, e)
			if err != nil {
				return err
			}
			e.Version, r.version = version, version
			now[name], changed = e, append(changed, r)
		}
	}
	if len(gone)+len(changed) == 0 && was != "" {
		return c.save(now, was)
	}
	var unused []string
	err = store.Persist(func(bool) error {
		return store.TransactApart(ctx, c.db, func(tx *sql.Tx) (err error) {
			unused, err = c.commit(ctx, tx, root, was, version, gone, changed)
			return err
		})
	})
	if err != nil {
		return err
	}
	if bus := c.site.Bus(); bus != nil {
		bus.Publish(c.notes, version)
	}
	for _, object := range unused {
		_ = c.bucket.Delete(ctx, filepath.Join(c.note("objects"), object)) // or it goes with its folder
	}
	return c.save(now, version)
}

// describe makes a file's row but for its data, and puts a large one into the bucket.
func (c localCopy) describe(ctx context.Context, root *os.Root, name string, e entry) (r row, err error) {
	info, err := root.Lstat(name)
	if err != nil {
		return r, err
	}
	r = row{path: []byte(name), mode: e.Mode, modified: info.ModTime().UnixNano(), data: []byte{}}
	if e.Mode != 0 {
		r.size = info.Size()
	}
	if c.Sealed && info.Size() > maxSealed {
		return r, fmt.Errorf("%s has more than %d MiB", name, maxSealed>>20)
	} else if c.Sealed || !tree.Regular(e.Mode) || info.Size() <= maxRow {
		return r, nil
	}
	f, err := root.Open(name)
	if err != nil {
		return r, err
	}
	r.object, err = blob.Spool(ctx, c.bucket, c.note("objects"), f)
	return r, errors.Join(err, f.Close())
}

// commit returns the objects that no file has any more.
func (c localCopy) commit(ctx context.Context, tx *sql.Tx, root *os.Root, was, version string, gone, changed []row) (unused []string, err error) {
	var current string
	if err := tx.QueryRowContext(ctx, `
		INSERT INTO folders VALUES ($1, '') ON CONFLICT (name) DO UPDATE SET version = folders.version RETURNING version`, c.name).Scan(&current); err != nil {
		return nil, err
	} else if current == version { // an earlier try got through
		return nil, nil
	} else if current != was {
		return nil, ErrOvertaken
	}
	text := store.Alone[string]
	for batch := range batches(gone) {
		args := []any{c.name}
		for _, r := range batch {
			args = append(args, r.path)
		}
		objects, err := store.Query(ctx, tx, text, `DELETE FROM files WHERE folder = $1 AND path IN `+places(2, len(batch))+` RETURNING object`, args...)
		if unused = append(unused, objects...); err != nil {
			return nil, err
		}
	}
	for batch := range batches(changed) {
		var (
			args   []any
			values []string
		)
		for _, r := range batch {
			if r.data, err = c.read(root, r); err != nil {
				return nil, err
			}
			values = append(values, places(len(args)+1, 8))
			args = append(args, c.name, r.path, r.version, r.mode, r.modified, r.data, r.object, r.size)
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO files VALUES `+strings.Join(values, ", "), args...); err != nil {
			return nil, err
		}
	}
	used, err := store.Query(ctx, tx, text, `SELECT object FROM files WHERE folder = $1 AND object <> ''`, c.name)
	if err == nil {
		_, err = tx.ExecContext(ctx, `UPDATE folders SET version = $2 WHERE name = $1`, c.name, version)
	}
	return slices.DeleteFunc(unused, func(object string) bool { return object == "" || slices.Contains(used, object) }), err
}

// read returns the data of a row.
func (c localCopy) read(root *os.Root, r row) ([]byte, error) {
	if r.mode == 0 || r.object != "" {
		return r.data, nil
	}
	f, err := tree.Open(root, string(r.path), r.mode)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(f)
	if c.Sealed {
		data = c.seal.Seal(nil, nil, data, []byte(c.name+"/"+string(r.path)))
	}
	return data, errors.Join(err, f.Close())
}
