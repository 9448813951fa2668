// Package journal stores the events of tasks, and says who owns each task.
package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// ErrNotFound says that no task has the given id.
var ErrNotFound = errors.New("no such task")

// Journal is the record of all tasks in one data folder. Many processes may share it.
type Journal struct {
	// Bucket has the large blobs. It may be set before the journal is used.
	Bucket blob.Bucket

	site      store.Site
	db        *sql.DB
	dialect   dialect
	dir, file string
	read      func(ctx context.Context, args ...any) (*sql.Rows, error)
	bell      bell
	readings  sync.Map // by id
	looked    atomic.Pointer[looked]
	untold    sync.Map // the ids that are about to be announced
}

// Open opens the journal in dir, and creates it if need be.
func Open(ctx context.Context, dir string) (*Journal, error) { return OpenAt(ctx, store.Local{}, dir) }

// OpenAt is Open for any site. In a cluster, dir holds only what this machine can do without.
func OpenAt(ctx context.Context, site store.Site, dir string) (_ *Journal, err error) {
	if err := os.MkdirAll(filepath.Join(dir, "tasks"), 0o700); err != nil {
		return nil, err
	}
	j := &Journal{
		Bucket: blob.Folder{}, site: site, dir: dir, file: filepath.Join(dir, store.JournalFile),
		bell: bell{watches: map[string]map[*Watch]bool{}, held: map[string]bool{}, foreign: map[string]string{}},
	}
	if j.db, err = site.Open(ctx, j.file, store.Migrations); err != nil {
		return nil, err
	}
	const reading = `SELECT seq, time, type, data FROM events WHERE task = (SELECT key FROM tasks WHERE id = $1) AND seq > $2 ORDER BY seq LIMIT $3`
	if site.Bus() != nil {
		j.dialect = postgres{j}
		j.read = func(ctx context.Context, args ...any) (*sql.Rows, error) {
			return j.db.QueryContext(ctx, reading, args...)
		}
		return j, nil
	}
	read, err := j.db.PrepareContext(ctx, reading)
	if err == nil {
		j.read = read.QueryContext
		j.dialect, err = openSQLite(ctx, j)
	}
	if err != nil {
		return nil, errors.Join(store.Explain(err), j.db.Close())
	}
	return j, nil
}

// Close releases the database, and with it what has been prepared.
func (j *Journal) Close() error { return j.db.Close() }

// Check looks for damage in the database.
func (j *Journal) Check(ctx context.Context) error { return j.dialect.check(ctx) }

// Dir is the folder for a task's files.
func (j *Journal) Dir(id string) string { return filepath.Join(j.dir, "tasks", id) }

// Blobs is the store for a task's large payloads.
func (j *Journal) Blobs(id string) *blob.Store {
	return blob.New(j.db, j.Bucket, id, filepath.Join(j.Dir(id), "blobs"))
}

// Send appends input to a task, whoever owns it. It is on the disk when Send returns.
func (j *Journal) Send(ctx context.Context, id string, in task.Input) error {
	_, err := j.append(ctx, batch{id: id, durable: true}, []task.Fact{in})
	return err
}

// append commits facts together. Once begun it is not cancelled, since what
// happened has to be recorded all the more when the caller is giving up.
func (j *Journal) append(ctx context.Context, b batch, facts []task.Fact) ([]task.Event, error) {
	ctx, b.micros = context.WithoutCancel(ctx), time.Now().UnixMicro()
	if created, ok := facts[0].(task.Created); ok {
		b.before = func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, `INSERT INTO tasks (id, root) VALUES ($1, nullif($2, ''))`, b.id, created.Root)
			if order := created.Order; order.Key != "" && err == nil {
				_, err = tx.ExecContext(ctx, `INSERT INTO orders VALUES ($1, $2, $3)`, order.Key, order.Digest, b.id)
			}
			return err
		}
	}
	if err := b.encode(facts); err != nil {
		return nil, err
	}
	last, err := j.dialect.insert(ctx, b)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("%w: %s", ErrNotFound, b.id)
	} else if err != nil {
		return nil, fmt.Errorf("write the journal: %w", store.Explain(err))
	}
	events := make([]task.Event, len(facts))
	for i, f := range facts {
		events[i] = task.Event{Seq: last - int64(len(facts)-1-i), Time: time.UnixMicro(b.micros).UTC(), Fact: f}
	}
	j.announce(b.id, slices.ContainsFunc(facts, isInput))
	return events, nil
}

// announce tells the watches of every process of a change to a task.
// Other machines hear of an owner's steps together, and of a turn at once.
func (j *Journal) announce(id string, turn bool) {
	bus := j.site.Bus()
	if j.bell.ring(id, turn); bus == nil {
		return
	} else if turn {
		bus.Publish(j.file, turnMark+id)
	} else if _, coming := j.untold.LoadOrStore(id, true); !coming {
		time.AfterFunc(2*glance, func() {
			j.untold.Delete(id)
			bus.Publish(j.file, id)
		})
	}
}

func isInput(f task.Fact) bool {
	_, input := f.(task.Input)
	return input
}

// Read returns a task's events after the given sequence number.
func (j *Journal) Read(ctx context.Context, id string, after int64) ([]task.Event, error) {
	return j.ReadSome(ctx, id, after, math.MaxInt64)
}

// ReadSome is Read for up to limit events.
func (j *Journal) ReadSome(ctx context.Context, id string, after, limit int64) (events []task.Event, err error) {
	err = store.Persist(func(bool) (err error) {
		events, err = j.readSome(ctx, id, after, limit)
		return err
	})
	return events, err
}

func (j *Journal) readSome(ctx context.Context, id string, after, limit int64) ([]task.Event, error) {
	rows, err := j.read(context.WithoutCancel(ctx), id, after, limit)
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
