package journal

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/belay/belay/internal/store"
)

// postgres is the dialect of a cluster. Every commit is durable there, since
// the database can go down without taking the sandboxes back with it.
type postgres struct{ *Journal }

func (postgres) shrink(context.Context) error      { return nil }
func (j postgres) check(ctx context.Context) error { return j.db.PingContext(ctx) }

const appending = `
	WITH head AS (
		UPDATE heads SET seq = seq + cardinality($4::text[]), moved = pg_current_xact_id()::text::bigint
		WHERE task = (SELECT key FROM tasks WHERE id = $1) AND $2::bigint IN (0, epoch) RETURNING task, seq
	), added AS (
		INSERT INTO events SELECT task, seq - cardinality($4) + n, $3, type, data
		FROM head, unnest($4, $5::bytea[]) WITH ORDINALITY AS fact (type, data, n)
	)`

const storing = `, stored AS (INSERT INTO blobs SELECT $6, digest, data FROM head, unnest($7::text[], $8::bytea[]) AS blob (digest, data) ON CONFLICT DO NOTHING)`

// insert is one statement, unless something goes with it or the answer to an earlier try was lost.
func (j postgres) insert(ctx context.Context, b batch) (seq int64, err error) {
	const answer = ` SELECT seq FROM head`
	statement, args := appending+answer, []any{b.id, b.epoch, b.micros, b.types, b.data}
	if b.blobs.Data != nil {
		statement, args = appending+storing+answer, append(args, b.blobs.Task, b.blobs.Digests, b.blobs.Data)
	}
	err = store.Persist(func(again bool) error {
		if !again && b.before == nil {
			return j.db.QueryRowContext(ctx, statement, args...).Scan(&seq)
		}
		return store.TransactApart(ctx, j.db, func(tx *sql.Tx) (err error) {
			if again {
				if seq, err = j.arrived(ctx, tx, b); seq > 0 || err != nil {
					return err
				}
			}
			if b.before != nil {
				if err = b.before(tx); err == nil {
					_, err = tx.ExecContext(ctx, `
						INSERT INTO heads (task, seq, epoch) SELECT key, coalesce((SELECT max(seq) FROM events WHERE task = key), 0), $2 FROM tasks WHERE $1 IN (id, root)`, b.id, b.epoch)
				}
			}
			if err == nil {
				err = tx.QueryRowContext(ctx, statement, args...).Scan(&seq)
			}
			return err
		})
	})
	if errors.Is(err, sql.ErrNoRows) && b.epoch != 0 {
		err = ErrDeposed // or the task has been removed by its new owner
	}
	return seq, err
}

// arrived returns the last sequence number of a batch that was committed after all, or 0.
func (postgres) arrived(ctx context.Context, tx *sql.Tx, b batch) (seq int64, err error) {
	// The earlier try holds the head for as long as it may still commit.
	if _, err = tx.ExecContext(ctx, `SELECT FROM heads JOIN tasks ON task = key WHERE id = $1 FOR UPDATE OF heads`, b.id); err == nil {
		err = tx.QueryRowContext(ctx, `SELECT coalesce(max(seq), 0) FROM events JOIN tasks ON task = key WHERE id = $1 AND time = $2 AND data = $3`,
			b.id, b.micros, b.data[len(b.data)-1]).Scan(&seq)
	}
	return seq, err
}

func (j postgres) fence(ctx context.Context, id string, epoch int64) (before int64, err error) {
	err = j.db.QueryRowContext(ctx, `SELECT epoch FROM heads JOIN tasks ON task = key WHERE id = $1`, id).Scan(&before)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	err = store.Persist(func(bool) error {
		return j.db.QueryRowContext(ctx, `UPDATE heads SET epoch = $2 FROM tasks WHERE task = key AND id = $1 AND epoch <= $2 RETURNING epoch`, id, epoch).Scan(&epoch)
	})
	if errors.Is(err, sql.ErrNoRows) { // one who drew a later epoch has been there meanwhile
		err = ErrOwned
	}
	return before, err
}

// heads goes by transactions, which do not commit in the order of their numbers.
// So a position is the oldest that was still open, and what came after is read again.
func (j postgres) heads(ctx context.Context, after Position) ([]Position, bool, error) {
	heads, err := store.Query(ctx, j.db, func(p *Position) []any { return []any{&p.Row, &p.Task, &p.Seq} }, `
		SELECT least(moved + 1, pg_snapshot_xmin(pg_current_snapshot())::text::bigint), id, seq
		FROM heads JOIN tasks ON task = key WHERE moved >= $1 ORDER BY moved`, after.Row)
	return heads, after == Position{}, err
}

// turnMark begins a message on the bus that is for WatchTurns too.
const turnMark = "!"

func (j postgres) lookout(ctx context.Context) {
	defer j.site.Bus().Subscribe(j.file, func(message string) {
		id, turn := strings.CutPrefix(message, turnMark)
		j.bell.ring(id, turn || id == "")
	})()
	j.bell.ring("", true) // for what came before the subscription
	<-ctx.Done()
}
