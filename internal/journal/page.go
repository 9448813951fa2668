package journal

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"

	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// Query picks tasks. Its zero value picks all but the subagents.
type Query struct {
	// Before is a cursor that Page has returned, and Limit the most tasks to look at.
	Before int64
	Limit  int
}

// Page is Summaries for some of the tasks. It returns the cursor of the rest, or 0 if there are none.
func (j *Journal) Page(ctx context.Context, q Query) (list []task.Summary, next int64, err error) {
	const among = `WHERE root IS NULL AND key < $1 `
	before := cmp.Or(q.Before, math.MaxInt64)
	err = j.db.QueryRowContext(ctx, `SELECT key + 1 FROM tasks `+among+`ORDER BY key DESC LIMIT 1 OFFSET $2`, before, q.Limit).Scan(&next)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, 0, store.Explain(err)
	}
	list, err = j.summaries(ctx, summaryQuery+among+`AND key >= $2 ORDER BY key DESC`, before, next)
	return list, next, err
}

// StepStart returns the event that begins the step which another lies in, or 1
// if it precedes all steps, and how many steps begin from there up to a third.
func (j *Journal) StepStart(ctx context.Context, id string, within, upTo int64) (seq int64, steps int, err error) {
	err = j.db.QueryRowContext(ctx, `
		SELECT first, (SELECT count(*) FROM events WHERE task = key AND seq BETWEEN first AND $4 AND type = $2)
		FROM (SELECT key, coalesce((SELECT max(seq) FROM events WHERE task = key AND seq <= $3 AND type = $2), 1) AS first FROM tasks WHERE id = $1) AS step`,
		id, task.Replied{}.Type(), within, upTo).Scan(&seq, &steps)
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	return seq, steps, store.Explain(err)
}

// Ordered returns the task that a request with the given key has made, or "", and that request's digest.
func (j *Journal) Ordered(ctx context.Context, key string) (id, digest string, err error) {
	ids, digests, err := j.list(ctx, `SELECT id, digest FROM orders JOIN tasks ON task = id WHERE orders.key = $1`, key)
	if len(ids) == 0 {
		return "", "", err
	}
	return ids[0], string(digests[0]), err
}

// Unsettled returns the tasks, but for the subagents, that may be running or queued.
func (j *Journal) Unsettled(ctx context.Context) ([]string, error) {
	ids, _, err := j.list(ctx, `SELECT id, NULL FROM (`+summaryQuery+`WHERE root IS NULL) AS roots WHERE data IS NULL OR instr(data, $1) > 0`, []byte(`"queued":true`))
	return ids, err
}
