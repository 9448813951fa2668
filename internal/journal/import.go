package journal

import (
	"context"
	"database/sql"

	"github.com/belay/belay/internal/task"
)

// Record is all the events of one task.
type Record struct {
	ID     string
	Events []task.Event
}

// Import adds a task with its subagents, whole or not at all. The first record is the root's.
// Each gets the fact at its end, and blobs stores the small ones in the same transaction.
func (j *Journal) Import(ctx context.Context, tree []Record, last task.Imported, blobs func(*sql.Tx) error) error {
	root := tree[0].ID
	_, err := j.append(ctx, batch{id: root, durable: true, before: func(tx *sql.Tx) error {
		for i, r := range tree {
			above, events := "", r.Events
			if end := events[len(events)-1]; i > 0 {
				above, events = root, append(events, task.Event{Seq: end.Seq + 1, Time: end.Time, Fact: last})
			}
			var key int64
			if err := tx.QueryRowContext(ctx, `INSERT INTO tasks (id, root) VALUES ($1, nullif($2, '')) RETURNING key`, r.ID, above).Scan(&key); err != nil {
				return err
			}
			for _, e := range events {
				data, err := task.Encode(e.Fact)
				if err == nil {
					_, err = tx.ExecContext(ctx, `INSERT INTO events VALUES ($1, $2, $3, $4, $5)`, key, e.Seq, e.Time.UnixMicro(), e.Fact.Type(), data)
				}
				if err != nil {
					return err
				}
			}
		}
		return blobs(tx)
	}}, []task.Fact{last})
	return err
}
