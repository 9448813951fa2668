// Package journal stores the events of tasks, and says who owns each task.
package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// ErrNotFound says that no task has the given id.
var ErrNotFound = errors.New("no such task")

// Journal is the record of all tasks in one data folder. Many processes may share it.
type Journal struct {
	db                 *sql.DB
	dir                string
	last, insert, read *sql.Stmt
	bell               bell
	readings           sync.Map // by id
}

// Open opens the journal in dir, and creates it if need be.
func Open(ctx context.Context, dir string) (*Journal, error) {
	if err := os.MkdirAll(filepath.Join(dir, "tasks"), 0o700); err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, filepath.Join(dir, "journal.db"))
	if err != nil {
		return nil, err
	}
	j := &Journal{db: db, dir: dir, bell: bell{watches: map[string]map[*Watch]bool{}, held: map[string]bool{}, foreign: map[string]string{}}}
	prepare := func(query string) *sql.Stmt {
		stmt, prepareErr := db.PrepareContext(ctx, query)
		err = errors.Join(err, prepareErr)
		return stmt
	}
	j.last = prepare(`SELECT key, coalesce((SELECT max(seq) FROM events WHERE task = key), 0) FROM tasks WHERE id = ?`)
	j.insert = prepare(`INSERT INTO events VALUES (?, ?, ?, ?, ?)`)
	j.read = prepare(`SELECT seq, time, type, data FROM events JOIN tasks ON task = key WHERE id = ? AND seq > ? ORDER BY seq LIMIT ?`)
	if err != nil {
		return nil, errors.Join(store.Explain(err), db.Close())
	}
	return j, nil
}

// Close releases the database.
func (j *Journal) Close() error {
	return errors.Join(j.last.Close(), j.insert.Close(), j.read.Close(), j.db.Close())
}

// Check looks for damage in the database.
func (j *Journal) Check(ctx context.Context) error {
	var verdict string
	if err := j.db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
		return store.Explain(err)
	}
	return fmt.Errorf("the database in %s is damaged: %s", j.dir, verdict)
}

// Dir is the folder for a task's files.
func (j *Journal) Dir(id string) string { return filepath.Join(j.dir, "tasks", id) }

// Blobs is the store for a task's large payloads.
func (j *Journal) Blobs(id string) *blob.Store {
	return blob.New(j.db, id, filepath.Join(j.Dir(id), "blobs"))
}

// Send appends input to a task, whoever owns it. It is on the disk when Send returns.
func (j *Journal) Send(ctx context.Context, id string, in task.Input) error {
	_, err := j.append(ctx, id, true, []task.Fact{in})
	return err
}

// append commits facts together. Once begun it is not cancelled, since what
// happened has to be recorded all the more when the caller is giving up.
func (j *Journal) append(ctx context.Context, id string, durable bool, facts []task.Fact) (events []task.Event, err error) {
	ctx = context.WithoutCancel(ctx)
	err = j.transact(ctx, durable, func(tx *sql.Tx) error {
		if created, ok := facts[0].(task.Created); ok {
			if _, err := tx.ExecContext(ctx, `INSERT INTO tasks (id, root) VALUES (?, nullif(?, ''))`, id, created.Root); err != nil {
				return err
			}
			if order := created.Order; order.Key != "" {
				if _, err := tx.ExecContext(ctx, `INSERT INTO orders VALUES (?, ?, ?)`, order.Key, order.Digest, id); err != nil {
					return err
				}
			}
		}
		events, err = j.insertFacts(ctx, tx, id, facts)
		return err
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	if err != nil {
		return nil, fmt.Errorf("write the journal: %w", store.Explain(err))
	}
	j.bell.ring(id, slices.ContainsFunc(facts, interrupts))
	return events, nil
}

func interrupts(f task.Fact) bool {
	return f.Type() == task.Halted{}.Type() || f.Type() == task.Rewinding{}.Type()
}

func (j *Journal) insertFacts(ctx context.Context, tx *sql.Tx, id string, facts []task.Fact) ([]task.Event, error) {
	var key, seq int64
	if err := tx.StmtContext(ctx, j.last).QueryRowContext(ctx, id).Scan(&key, &seq); err != nil {
		return nil, err
	}
	insert, now := tx.StmtContext(ctx, j.insert), time.UnixMicro(time.Now().UnixMicro()).UTC()
	events := make([]task.Event, len(facts))
	for i, f := range facts {
		seq++
		events[i] = task.Event{Seq: seq, Time: now, Fact: f}
		data, err := task.Encode(f)
		if err != nil {
			return nil, err
		}
		if _, err := insert.ExecContext(ctx, key, seq, now.UnixMicro(), f.Type(), data); err != nil {
			return nil, err
		}
	}
	return events, nil
}

func (j *Journal) transact(ctx context.Context, durable bool, fn func(*sql.Tx) error) error {
	return store.Transact(ctx, j.db, durable, fn)
}

// Read returns a task's events after the given sequence number.
func (j *Journal) Read(ctx context.Context, id string, after int64) ([]task.Event, error) {
	return j.ReadSome(ctx, id, after, -1)
}

// ReadSome is Read for up to limit events.
func (j *Journal) ReadSome(ctx context.Context, id string, after, limit int64) ([]task.Event, error) {
	rows, err := j.read.QueryContext(context.WithoutCancel(ctx), id, after, limit)
	if err != nil {
		return nil, fmt.Errorf("read the journal: %w", store.Explain(err))
	}
	defer func() { _ = rows.Close() }()
	var events []task.Event
	for rows.Next() {
		var (
			e      task.Event
			micros int64
			name   string
			data   sql.RawBytes
		)
		if err = rows.Scan(&e.Seq, &micros, &name, &data); err == nil {
			e.Fact, err = task.Decode(name, data)
		}
		if after++; err == nil && e.Seq != after {
			err = errors.New("it is missing")
		}
		if err != nil {
			return nil, fmt.Errorf("the journal of task %s is damaged at event %d: %w", id, after, err)
		}
		e.Time = time.UnixMicro(micros).UTC()
		events = append(events, e)
	}
	if err := rows.Err(); err != nil {
		return nil, fmt.Errorf("read the journal: %w", store.Explain(err))
	}
	return events, nil
}

// Load folds all of a task's events.
func (j *Journal) Load(ctx context.Context, id string) (*task.State, error) {
	events, err := j.Read(ctx, id, 0)
	if err != nil {
		return nil, err
	}
	if len(events) == 0 {
		return nil, fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	return task.Replay(events), nil
}
