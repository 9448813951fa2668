// Package store opens Belay's SQL database and keeps its schema current.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// JournalFile is the name of a home's database.
const JournalFile = "journal.db"

// Migrations are those of a journal.
//
//go:embed migrations
var Migrations embed.FS

// Open implements Site. Any number of processes may have a database open at once.
func (Local) Open(ctx context.Context, file string, migrations fs.FS) (*sql.DB, error) {
	// SQLite does not wait for its turn while a new database changes to WAL.
	lock, err := lockOpening(ctx, file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()

	db, err := Connect(file)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, db, migrations); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", file, Explain(err)), db.Close())
	}
	return db, nil
}

// Connect opens a database that has a schema of its own.
func Connect(file string) (*sql.DB, error) {
	params := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(30000)", "synchronous(normal)", "foreign_keys(on)", "secure_delete(on)"},
	}
	path := "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: params.Encode()}).String())
	if err != nil {
		return nil, err
	}
	// One connection, so that a pragma holds for the statements that follow.
	db.SetMaxOpenConns(1)
	return db, nil
}

func migrate(ctx context.Context, db *sql.DB, migrations fs.FS) error {
	var mode string
	err := db.QueryRowContext(ctx, "PRAGMA journal_mode").Scan(&mode)
	if err == nil && mode != "wal" { // only for a new one, as this waits for every writer
		// It has one page and nothing to roll back to, so one sync does for six.
		_, err = db.ExecContext(ctx, `PRAGMA journal_mode = memory; PRAGMA synchronous = off; PRAGMA auto_vacuum = incremental;
			PRAGMA synchronous = normal; PRAGMA journal_mode = wal`)
	}
	if err != nil {
		return err
	}
	return upgrade(ctx, db, goose.DefaultTablename, migrations)
}

// Extend implements Site.
func (Local) Extend(ctx context.Context, db *sql.DB, file, name string, migrations fs.FS) error {
	lock, err := lockOpening(ctx, file)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := upgrade(ctx, db, name+"_version", migrations); err != nil {
		return fmt.Errorf("open %s for %s: %w", file, name, Explain(err))
	}
	return nil
}

func lockOpening(ctx context.Context, file string) (*flock.Flock, error) {
	lock := flock.New(file + "-open")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, fmt.Errorf("open %s: %w", file, err)
	}
	return lock, nil
}

func upgrade(ctx context.Context, db *sql.DB, versions string, migrations fs.FS) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithDisableGlobalRegistry(true), goose.WithTableName(versions))
	if err != nil {
		return err
	}
	have, want, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case have > want:
		return fmt.Errorf("it has format %d, and this Belay knows formats up to %d; upgrade Belay", have, want)
	case have < want:
		_, err = provider.Up(ctx)
	}
	return err
}

// Explain turns a database error that a user can do something about into one
// that says so. A full disk becomes syscall.ENOSPC, like any other.
func Explain(err error) error {
	e, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	switch code := e.Code(); {
	case code == sqlite3.SQLITE_FULL, code == sqlite3.SQLITE_IOERR_SHMSIZE:
		return syscall.ENOSPC
	case Damaged(err):
		return fmt.Errorf("the database is damaged (%w); restore it from a backup, or move it away to start afresh", err)
	}
	return err
}

// Damaged reports whether an error says that a database's file is.
func Damaged(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && (e.Code()&0xff == sqlite3.SQLITE_CORRUPT || e.Code() == sqlite3.SQLITE_NOTADB)
}
