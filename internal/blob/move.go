package blob

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
)

// Digests lists all the blobs.
func (s *Store) Digests(ctx context.Context) ([]string, error) {
	digests, err := s.bucket.List(ctx, s.dir)
	if err != nil {
		return nil, err
	}
	rows, err := s.db.QueryContext(ctx, `SELECT digest FROM blobs WHERE task = $1`, s.task)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var digest string
		if err := rows.Scan(&digest); err != nil {
			return nil, err
		}
		digests = append(digests, digest)
	}
	return digests, rows.Err()
}

// Adopt stores files that are named by their digests, for a task that is yet to
// be made. The large ones go in at once, and the others when rows is called.
func (s *Store) Adopt(ctx context.Context, dir string) (rows func(*sql.Tx) error, err error) {
	read := func(digest string, use func(io.Reader) error) error {
		f, err := os.OpenInRoot(dir, digest)
		if err != nil {
			return err
		}
		return errors.Join(use(Checked(f, digest)), f.Close())
	}
	var small []string
	entries, _ := os.ReadDir(dir) // a task may have none
	for _, e := range entries {
		if info, err := e.Info(); err == nil && info.Size() <= maxRow {
			small = append(small, e.Name())
		} else if err := read(e.Name(), func(r io.Reader) error { _, err := Spool(ctx, s.bucket, s.dir, r); return err }); err != nil {
			return nil, err
		}
	}
	return func(tx *sql.Tx) (err error) {
		for _, digest := range small {
			err = errors.Join(err, read(digest, func(r io.Reader) error {
				data, err := io.ReadAll(r)
				if err == nil {
					_, err = tx.ExecContext(ctx, insert, s.task, digest, data)
				}
				return err
			}))
		}
		return err
	}, nil
}
