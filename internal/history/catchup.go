package history

import (
	"context"
	"database/sql"
	"slices"

	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// batch is how many tasks are committed together, and so how much work an interruption loses.
const batch = 500

// catchUp reads the tasks that have changed. Those that some process owns wait until it lets go.
func (x Index) catchUp(ctx context.Context, db *sql.DB) error {
	if err := x.markStale(ctx, db); err != nil {
		return err
	}
	stale, err := store.Query(ctx, db, store.Alone[string], `SELECT task FROM stale ORDER BY turn`)
	for ids := range slices.Chunk(slices.DeleteFunc(stale, x.Journal.Owned), batch) {
		if err != nil {
			break
		}
		err = transact(ctx, db, func(tx *sql.Tx) error {
			for _, id := range ids {
				if err := x.read(ctx, tx, id); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return err
}

func (x Index) markStale(ctx context.Context, db *sql.DB) error {
	var at journal.Position
	if err := db.QueryRowContext(ctx, `SELECT * FROM position`).Scan(&at.Row, &at.Task, &at.Seq); err != nil {
		return err
	}
	heads, all, err := x.Journal.Heads(ctx, at)
	if err != nil || len(heads) == 0 && !all {
		return err
	}
	return transact(ctx, db, func(tx *sql.Tx) (err error) {
		exec := func(statement string, args ...any) {
			if err == nil {
				_, err = tx.ExecContext(ctx, statement, args...)
			}
		}
		if at = (journal.Position{}); all { // those that the journal no longer has will be found out
			exec(`INSERT OR IGNORE INTO stale (task) SELECT task FROM docs`)
		}
		for _, at = range heads {
			exec(`DELETE FROM stale WHERE task = ?1;
				INSERT INTO stale (task) SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM docs WHERE task = ?1 AND seq = ?2)`, at.Task, at.Seq)
		}
		exec(`UPDATE position SET row = ?, task = ?, seq = ?`, at.Row, at.Task, at.Seq)
		return err
	})
}

// read indexes a task anew. One that cannot be read stays stale, and holds up no other.
func (x Index) read(ctx context.Context, tx *sql.Tx, id string) error {
	events, unread := x.Journal.Read(ctx, id, 0)
	if _, err := tx.ExecContext(ctx, unindex+`; DELETE FROM stale WHERE task = ?1 AND ?2`, id, unread == nil); err != nil || len(events) == 0 {
		return err
	}
	created, _ := events[0].Fact.(task.Created)
	if created.Root != "" {
		return nil // what a subagent has found is in its parent's journal
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO docs (task, seq) VALUES (?1, ?2); INSERT INTO words (rowid, tokens) VALUES (last_insert_rowid(), ?3)`,
		id, len(events), document(created.Charter, Passages(events)))
	return err
}
