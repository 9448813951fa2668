package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"modernc.org/sqlite"
)

// ErrUnavailable says that a database server or an object store has gone away, so that it is not known what it did of the last request.
var ErrUnavailable = errors.New("the storage is not available")

// Persist calls do again if the connection broke under it. The next one waits for the database to be back.
func Persist(do func(again bool) error) (err error) {
	const tries = 30 // more than a pool has broken connections
	for try, began := 0, time.Now(); try < tries && time.Since(began) < time.Minute; try++ {
		if err = do(try > 0); !errors.Is(err, ErrUnavailable) {
			break
		}
	}
	return err
}

// Transact runs fn in a transaction, while no other runs in that database. Every commit survives
// the death of the process; a durable one, and all before it, survive a power cut too.
func Transact(ctx context.Context, db *sql.DB, durable bool, fn func(*sql.Tx) error) error {
	return transact(ctx, db, durable, true, fn)
}

// TransactApart is a durable Transact that locks what it needs by itself, so that a server can run others beside it.
func TransactApart(ctx context.Context, db *sql.DB, fn func(*sql.Tx) error) error {
	return transact(ctx, db, true, false, fn)
}

func transact(ctx context.Context, db *sql.DB, durable, alone bool, fn func(*sql.Tx) error) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	_, local := db.Driver().(*sqlite.Driver)
	if durable && local {
		if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = full"); err != nil {
			return err
		}
		defer func() { _, _ = conn.ExecContext(ctx, "PRAGMA synchronous = normal") }()
	}
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if alone && !local {
		if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext(current_setting('search_path')))`); err != nil {
			return err
		}
	}
	if err := fn(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Querier is a database or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Query returns a value for each row, whose columns go where fields says.
func Query[T any](ctx context.Context, db Querier, fields func(*T) []any, statement string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, Explain(err)
	}
	defer func() { _ = rows.Close() }()
	list := []T{}
	for rows.Next() {
		var item T
		if err := rows.Scan(fields(&item)...); err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, Explain(rows.Err())
}
