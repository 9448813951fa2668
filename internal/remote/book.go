package remote

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
	"github.com/belay/belay/internal/workspace"
)

// book is this machine's own record of what a task has written here, with the
// old contents. Taking that back needs no word of the server's.
type book struct {
	entries
	id    string
	db    *sql.DB
	blobs *blob.Store
	ws    *workspace.Workspace
}

type entries struct {
	// Dir is the task's working folder.
	Dir     task.Path
	Applies []task.Applying
	// Pending has been begun, and the server may not know of it.
	Pending *pending
}

type pending struct {
	Key  string
	Plan task.Applying
	// Written is set once the plan has been carried out here.
	Written bool
}

// taskPath names something that is kept for a task. Its id is the server's word, and so no file name.
func (l *Link) taskPath(id string, elem ...string) string {
	if !tree.Deliverable(id) || filepath.Base(id) != id || tree.Unfit(id) != "" {
		id = digest(id)
	}
	return l.path(append([]string{"tasks", id}, elem...)...)
}

func (l *Link) openBook(ctx context.Context, id, root string) (_ *book, err error) {
	b, dir := &book{id: id}, l.taskPath(id, digest(root))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	} else if b.db, err = store.Connect(filepath.Join(dir, "applies.db")); err != nil {
		return nil, err
	}
	_, err = b.db.ExecContext(ctx, `PRAGMA journal_mode = wal;
		CREATE TABLE IF NOT EXISTS blobs (task TEXT, digest TEXT, data BLOB, PRIMARY KEY (task, digest));
		CREATE TABLE IF NOT EXISTS book (entries TEXT);
		INSERT INTO book SELECT '{}' WHERE NOT EXISTS (SELECT 1 FROM book)`)
	var data []byte
	if err == nil {
		err = b.db.QueryRowContext(ctx, `SELECT entries FROM book`).Scan(&data)
	}
	if err == nil {
		err = json.Unmarshal(data, &b.entries)
	}
	if b.blobs = blob.New(b.db, blob.Folder{}, id, filepath.Join(dir, "blobs")); err == nil {
		b.ws, err = workspace.Open(task.Path(root), b.Dir, dir, b.blobs)
	}
	if err != nil {
		return nil, errors.Join(err, b.db.Close())
	}
	return b, nil
}

func (b *book) close() { _ = errors.Join(b.ws.Close(), b.db.Close()) } // all that matters was saved

// save puts the entries on the disk, and the blobs before them.
func (b *book) save(ctx context.Context) error {
	data, err := json.Marshal(b.entries)
	if err == nil {
		_, err = b.db.ExecContext(ctx, `PRAGMA synchronous = full`)
	}
	if err == nil {
		_, err = b.db.ExecContext(ctx, `UPDATE book SET entries = ?`, data)
	}
	return err
}

// marker is a file that names a task while its book may have something pending, so that no other book need be opened.
func (l *Link) marker(root string) string { return l.path("unsettled", digest(root)) }

// settleAll is for whoever has the project's turn.
func (l *Link) settleAll(ctx context.Context, root string) error {
	id, err := os.ReadFile(l.marker(root))
	if err != nil {
		return nil //nolint:nilerr // there is none
	}
	b, err := l.openBook(ctx, string(id), root)
	if err != nil {
		return err
	}
	defer b.close()
	if err = l.settle(context.WithoutCancel(ctx), b, nil); err != nil && b.Pending == nil {
		l.Notice(fmt.Sprintf("An apply of task %s was cut short, and has been taken back.", id))
		return nil
	}
	return err
}
