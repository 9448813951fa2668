package account

import (
	"context"
	"time"

	"github.com/belay/belay/internal/store"
)

// Leave keeps a value for a while, for any process that knows its key. It replaces one that has that key.
func (r *Records) Leave(ctx context.Context, key string, value any, life time.Duration) error {
	if _, err := r.db.ExecContext(ctx, `DELETE FROM parcels WHERE expires <= unixepoch()`); err != nil {
		return err
	}
	_, err := r.db.ExecContext(ctx, `INSERT INTO parcels VALUES ($1, $2, unixepoch() + $3) ON CONFLICT (digest) DO UPDATE SET json = $2, expires = excluded.expires`,
		digest(key), store.AsJSON(value), int64(life/time.Second))
	return err
}

// Peek reads what was left under a key, or fails with ErrNotFound.
func (r *Records) Peek(ctx context.Context, key string, into any) error {
	return r.unwrap(ctx, `SELECT json FROM parcels WHERE digest = $1 AND expires > unixepoch()`, key, into)
}

// Collect is Peek for one caller only.
func (r *Records) Collect(ctx context.Context, key string, into any) error {
	return r.unwrap(ctx, `DELETE FROM parcels WHERE digest = $1 AND expires > unixepoch() RETURNING json`, key, into)
}

func (r *Records) unwrap(ctx context.Context, statement, key string, into any) error {
	_, err := only(query(ctx, r, func(*struct{}) []any { return []any{store.JSON(into)} }, statement, digest(key)))
	return err
}
