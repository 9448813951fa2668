package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/belay/belay/internal/store"
)

// sqlite is the dialect of one machine, where no living process can lose a lock and writers take turns.
type sqlite struct {
	*Journal
	last, add *sql.Stmt
}

func openSQLite(ctx context.Context, j *Journal) (d sqlite, err error) {
	d.Journal = j
	if d.last, err = j.db.PrepareContext(ctx, `SELECT key, coalesce((SELECT max(seq) FROM events WHERE task = key), 0) FROM tasks WHERE id = ?`); err == nil {
		d.add, err = j.db.PrepareContext(ctx, `INSERT INTO events VALUES (?, ?, ?, ?, ?)`)
	}
	return d, err
}

func (j sqlite) insert(ctx context.Context, b batch) (seq int64, err error) {
	err = store.Transact(ctx, j.db, b.durable, func(tx *sql.Tx) (err error) {
		var key int64
		if b.before != nil {
			err = b.before(tx)
		}
		if err == nil {
			err = tx.StmtContext(ctx, j.last).QueryRowContext(ctx, b.id).Scan(&key, &seq)
		}
		if err == nil {
			err = b.blobs.Insert(ctx, tx)
		}
		for i, add := 0, tx.StmtContext(ctx, j.add); i < len(b.data) && err == nil; i++ {
			seq++
			_, err = add.ExecContext(ctx, key, seq, b.micros, b.types[i], b.data[i])
		}
		return err
	})
	return seq, err
}

func (sqlite) fence(context.Context, string, int64) (int64, error) { return 0, nil }

func (j sqlite) check(ctx context.Context) error {
	var verdict string
	if err := j.db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
		return store.Explain(err)
	}
	return fmt.Errorf("the database in %s is damaged: %s", j.dir, verdict)
}

func (j sqlite) shrink(ctx context.Context) error {
	_, err := j.db.ExecContext(ctx, `PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(truncate)`)
	return err
}

func (j sqlite) heads(ctx context.Context, after Position) (heads []Position, all bool, err error) {
	// The position's own event is read in the same statement, so that it cannot go in between.
	const query = `
		SELECT last, id, seq, first = ?1 AND EXISTS (SELECT 1 FROM events WHERE rowid = ?1 AND task = key AND id = ?2 AND seq = ?3)
		FROM (SELECT task, min(rowid) first, max(rowid) last, max(seq) seq FROM events NOT INDEXED WHERE rowid >= ?1 GROUP BY task)
		CROSS JOIN tasks ON task = key ORDER BY last`
	rows, err := j.db.QueryContext(ctx, query, after.Row, after.Task, after.Seq)
	if err != nil {
		return nil, false, store.Explain(err)
	}
	defer func() { _ = rows.Close() }()
	known := false
	for rows.Next() {
		var (
			head  Position
			found bool
		)
		if err := rows.Scan(&head.Row, &head.Task, &head.Seq, &found); err != nil {
			return nil, false, err
		}
		if known = known || found; head != after {
			heads = append(heads, head)
		}
	}
	if err := errors.Join(rows.Err(), rows.Close()); err != nil || known || after == (Position{}) {
		return heads, !known, store.Explain(err)
	}
	return j.heads(ctx, Position{})
}

// lookout is the one poll that all watches share. While no other process writes
// or owns a watched task, a round is one pragma, which reads shared memory.
func (j sqlite) lookout(ctx context.Context) {
	var (
		version, removed int64 = -1, -1
		at               Position
	)
	for tick := time.Tick(glance); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		j.noticeReleases()
		var now, gone int64
		if j.db.QueryRow(`PRAGMA data_version`).Scan(&now) != nil || now == version {
			continue // a fault of the database shows wherever it is used
		}
		if j.db.QueryRow(`SELECT coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'tasks'), 0) - count(*) FROM tasks`).Scan(&gone) != nil {
			continue
		}
		if version = now; gone != removed { // as in the first round, which does not know what it has missed
			at, removed = Position{}, gone
			_ = j.db.QueryRow(`SELECT events.rowid, id, seq FROM events JOIN tasks ON task = key ORDER BY events.rowid DESC LIMIT 1`).Scan(&at.Row, &at.Task, &at.Seq)
			j.bell.ring("", true)
			continue
		}
		heads, _, _ := j.Heads(context.WithoutCancel(ctx), at)
		for _, at = range heads {
			j.bell.ring(at.Task, true)
		}
	}
}

// noticeReleases looks at the locks of other processes, since one that dies writes nothing.
func (j sqlite) noticeReleases() {
	j.bell.mu.Lock()
	foreign := maps.Clone(j.bell.foreign)
	j.bell.mu.Unlock()
	for file, id := range foreign {
		if !j.site.Locked(file) {
			j.bell.mu.Lock()
			delete(j.bell.foreign, file)
			j.bell.mu.Unlock()
			j.bell.ring(id, true)
		}
	}
}
