package depot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/tree"
)

// row is a stored file, or with no mode a folder.
type row struct {
	path            []byte
	version, object string
	mode            uint32
	modified, size  int64
	data            []byte
}

// pull goes on until the copy is one whole version, since nothing keeps an edit on another machine from coming between.
func (c localCopy) pull(ctx context.Context) error {
	for {
		version, err := c.stored(ctx, c.db)
		switch {
		case err != nil || version == c.version() && !c.dirty():
			return err
		case version == "" && c.version() == "": // what is here will be its first version
			return os.RemoveAll(c.note("dirty"))
		case version == "" && c.Only == nil: // it was dropped
			return errors.Join(tree.RemoveAll(c.Dir), c.save(index{}, ""))
		}
		if err := c.soil(); err != nil {
			return err
		}
		known, err := c.fetch(ctx)
		if now, nowErr := c.stored(ctx, c.db); nowErr != nil || now == version && err != nil {
			return errors.Join(err, nowErr)
		} else if now == version {
			return c.save(known, version)
		}
	}
}

func (c localCopy) fetch(ctx context.Context) (index, error) {
	root, err := c.open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	have, err := c.survey(root, c.load())
	if err != nil {
		return nil, err
	}
	rows, err := store.Query(ctx, c.db, func(r *row) []any { return []any{&r.path, &r.version, &r.mode, &r.modified, &r.object} },
		`SELECT path, version, mode, modified, object FROM files WHERE folder = $1 ORDER BY path`, c.name)
	if err != nil {
		return nil, err
	}
	want := make(map[string]row, len(rows))
	for _, r := range rows {
		want[string(r.path)] = r
	}
	for name, e := range have {
		if r, kept := want[name]; !kept || (r.mode == 0) != (e.Mode == 0) {
			if err := root.RemoveAll(name); err != nil && !tree.Absent(err) {
				return nil, err
			}
			delete(have, name)
		}
	}
	var missing []row
	for _, r := range rows {
		if have[string(r.path)].Version != r.version {
			missing = append(missing, r)
		}
	}
	for batch := range batches(missing) {
		if err := c.fill(ctx, batch); err != nil {
			return nil, err
		}
		for _, r := range batch {
			if have[string(r.path)], err = c.write(ctx, root, r); err != nil {
				return nil, fmt.Errorf("fetch %s of %s: %w", r.path, c.name, err)
			}
		}
	}
	return have, nil
}

// fill reads the data of some rows.
func (c localCopy) fill(ctx context.Context, batch []row) error {
	args, at := []any{c.name}, map[string]*row{}
	for i, r := range batch {
		args, at[string(r.path)] = append(args, r.path), &batch[i]
	}
	got, err := store.Query(ctx, c.db, func(r *row) []any { return []any{&r.path, &r.data} },
		`SELECT path, data FROM files WHERE folder = $1 AND path IN `+places(2, len(batch)), args...)
	for _, r := range got {
		at[string(r.path)].data = r.data
	}
	return err
}

func (c localCopy) write(ctx context.Context, root *os.Root, r row) (e entry, err error) {
	name, e := string(r.path), entry{Version: r.version, Mode: r.mode}
	if r.mode == 0 {
		return e, root.MkdirAll(name, 0o755)
	}
	if c.Sealed {
		if r.data, err = c.seal.Open(nil, nil, r.data, []byte(c.name+"/"+name)); err != nil {
			return e, errors.New("it was sealed with another key; give every process the same BELAY_SEALING_KEY")
		}
	}
	content := io.NopCloser(bytes.NewReader(r.data))
	if e.Digest = r.object; r.object == "" {
		e.Digest, err = blob.Digest(bytes.NewReader(r.data))
	} else if content, _, err = c.bucket.Open(ctx, filepath.Join(c.note("objects"), r.object)); errors.Is(err, fs.ErrNotExist) {
		err = errors.New("the bucket has lost it")
	}
	if err != nil {
		return e, err
	}
	if err := errors.Join(tree.Put(root, name, r.mode, blob.Checked(content, e.Digest), false), content.Close()); err != nil || !tree.Regular(r.mode) {
		return e, err
	}
	return e, root.Chtimes(name, time.Time{}, time.Unix(0, r.modified))
}
