// Package history searches past tasks in full text. Its index is a cache of
// the journal, which catches up when it is asked and so costs a task nothing.
package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/belay/belay/internal/filelock"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/store"
)

// format changes with the schema, or with what rank.Terms makes of a text. An index of another is built anew.
const format = 1

const schema = `
	CREATE TABLE position (row INTEGER NOT NULL, task TEXT NOT NULL, seq INTEGER NOT NULL);
	INSERT INTO position VALUES (0, '', 0);
	-- Tasks that have changed, and are yet to be read.
	CREATE TABLE stale (turn INTEGER PRIMARY KEY, task TEXT NOT NULL UNIQUE);
	-- doc is the row in words. The task that was read last has the highest.
	CREATE TABLE docs (doc INTEGER PRIMARY KEY, task TEXT NOT NULL UNIQUE, seq INTEGER NOT NULL);
	CREATE VIRTUAL TABLE words USING fts5 (tokens, tokenize = ascii, detail = none, columnsize = 0);
	INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
	-- Every lookup seeks in every segment, and reads the whole page that it lands on.
	INSERT INTO words (words, rank) VALUES ('crisismerge', 3), ('pgsz', 480);`

// Index is the search index of a journal, in a file of its own.
type Index struct {
	File    string
	Journal *journal.Journal
	// Mask takes the secrets out of what is found.
	Mask func(string) string
}

// use opens the index for one process at a time. If that fails for a reason
// that a new index would not have, it starts over with one.
func (x Index) use(ctx context.Context, do func(*sql.DB) error) error {
	release, err := filelock.Take(ctx, x.File+"-lock")
	if err != nil {
		return err
	}
	defer release()
	err = x.open(ctx, do)
	if errors.Is(err, errFormat) || store.Damaged(err) {
		if err = x.discard(); err == nil {
			err = x.open(ctx, do)
		}
	}
	return store.Explain(err)
}

var errFormat = errors.New("the search index has another format")

func (x Index) discard() error {
	_ = os.Remove(x.File + "-journal")
	return os.Remove(x.File)
}

func (x Index) open(ctx context.Context, do func(*sql.DB) error) error {
	// With no write-ahead log, what is deleted has no second copy.
	db, err := store.Connect(x.File)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }() // all that matters was committed
	var have int
	if err := db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&have); err != nil {
		return err
	} else if have == 0 {
		if _, err := db.ExecContext(ctx, fmt.Sprintf(`BEGIN; %s PRAGMA user_version = %d; COMMIT`, schema, format)); err != nil {
			return errors.Join(errFormat, err)
		}
	} else if have != format {
		return errFormat
	}
	return do(db)
}

// Forget takes a task out. Call it with the task's lock held, so that no search
// puts it back. Should the task stay after all, the next search does.
func (x Index) Forget(ctx context.Context, id string) error {
	if _, err := os.Stat(x.File); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return x.use(ctx, func(db *sql.DB) error {
		err := transact(ctx, db, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, unindex+`; INSERT OR IGNORE INTO stale (task) VALUES (?1)`, id)
			return err
		})
		if err != nil && ctx.Err() == nil { // as on a full disk, where a task must be removable most of all
			return errors.Join(db.Close(), x.discard())
		}
		return err
	})
}

// Weed takes out the tasks that another machine has removed.
func (x Index) Weed(ctx context.Context) error {
	if _, err := os.Stat(x.File); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var ids []string
	err := x.use(ctx, func(db *sql.DB) (err error) {
		ids, err = store.Query(ctx, db, store.Alone[string], `SELECT task FROM docs`)
		return err
	})
	heads, _, unread := x.Journal.Heads(ctx, journal.Position{})
	if err != nil || unread != nil {
		return errors.Join(err, unread)
	}
	kept := make(map[string]bool, len(heads))
	for _, head := range heads {
		kept[head.Task] = true
	}
	for _, id := range ids {
		if !kept[id] {
			err = errors.Join(err, x.Forget(ctx, id))
		}
	}
	return err
}

const unindex = `DELETE FROM words WHERE rowid = (SELECT doc FROM docs WHERE task = ?1); DELETE FROM docs WHERE task = ?1`

func transact(ctx context.Context, db *sql.DB, do func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}
