// Package account keeps a server's records: its users, what they sign in with, what they have spent and what they have done.
package account

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"strings"

	"github.com/belay/belay/internal/store"
)

//go:embed migrations
var migrations embed.FS

// ErrNotFound says that there is no such record, or that it has expired.
var ErrNotFound = errors.New("there is no such record")

// Records are those of one server. They are safe for concurrent use.
type Records struct{ db *sql.DB }

// Open opens or creates the records of a file.
func Open(ctx context.Context, site store.Site, file string) (*Records, error) {
	db, err := site.Open(ctx, file, migrations)
	if err != nil {
		return nil, err
	}
	return &Records{db}, nil
}

// Close releases the file.
func (r *Records) Close() error { return r.db.Close() }

// Ping says whether the database answers.
func (r *Records) Ping(ctx context.Context) error {
	return r.db.QueryRowContext(ctx, "SELECT 1").Scan(new(int))
}

// Load reads what Save has kept under some names. Where there is nothing, it leaves into alone.
func (r *Records) Load(ctx context.Context, into map[string]any) error {
	rows, err := query(ctx, r, func(row *[2]string) []any { return []any{&row[0], &row[1]} }, "SELECT name, json FROM documents")
	for _, row := range rows {
		if value, wanted := into[row[0]]; wanted {
			err = errors.Join(err, json.Unmarshal([]byte(row[1]), value))
		}
	}
	return err
}

// Save keeps a value as JSON.
func (r *Records) Save(ctx context.Context, name string, value any) error {
	return r.durably(ctx, "INSERT INTO documents VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET json = $2", name, store.AsJSON(value))
}

// durably is for what takes a right away, which a power cut must not give back.
func (r *Records) durably(ctx context.Context, statement string, args ...any) error {
	return store.Explain(store.Transact(ctx, r.db, true, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, statement, args...)
		if err != nil {
			return err
		} else if n, _ := result.RowsAffected(); n == 0 {
			return ErrNotFound
		}
		return nil
	}))
}

func query[T any](ctx context.Context, r *Records, fields func(*T) []any, statement string, args ...any) ([]T, error) {
	return store.Query(ctx, r.db, fields, statement, args...)
}

func only[T any](list []T, err error) (item T, _ error) {
	if err != nil {
		return item, err
	} else if len(list) == 0 {
		return item, ErrNotFound
	}
	return list[0], nil
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }
