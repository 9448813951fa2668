//go:build cluster

package postgres_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/belay/belay/internal/cluster/postgres"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/store/storetest"
	"github.com/belay/belay/internal/task"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// machine is a process with a data folder of its own, in the cluster of a test.
type machine struct {
	*journal.Journal
	node string
}

func join(t *testing.T) machine {
	dir := t.TempDir()
	site := must(postgres.Open(t.Context(), postgres.Options{URL: storetest.URL(t, filepath.Dir(dir)), Data: dir}))
	t.Cleanup(func() { _ = site.Close() })
	return machine{must(journal.OpenAt(t.Context(), site, dir)), site.Node}
}

func admin(t *testing.T) *sql.DB {
	db := must(sql.Open("pgx", os.Getenv("BELAY_TEST_DATABASE_URL")))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func (m machine) create(t *testing.T) *journal.Owner {
	o := must(m.Reserve(t.Context()))
	must(0, o.Append(t.Context(), task.Created{}))
	return o
}

func TestAStalledOwnerCannotAppend(t *testing.T) {
	ctx, a, b := t.Context(), join(t), join(t)
	stalled := a.create(t)
	if _, err := b.Own(ctx, stalled.ID); !errors.Is(err, journal.ErrOwned) {
		t.Fatalf("a living owner was deposed: %v", err)
	}
	_, prefix, _ := strings.Cut(storetest.URL(t, filepath.Dir(t.TempDir())), "&schema=")
	var heir *journal.Owner
	for db := admin(t); heir == nil; { // a heartbeat may come between
		must(db.Exec(`UPDATE `+prefix+`.nodes SET expires = now(), lease = '0' WHERE id = $1`, a.node))
		heir, _ = b.Own(ctx, stalled.ID)
	}
	if err := stalled.Append(ctx, task.Noted{}); !errors.Is(err, journal.ErrDeposed) || !heir.Moved || heir.Epoch <= stalled.Epoch {
		t.Errorf("the old owner got %v, and the new one is %+v", err, heir)
	}
	if old, current := stalled.Holds(ctx), heir.Holds(ctx); !errors.Is(old, journal.ErrDeposed) || current != nil {
		t.Errorf("asked whether they hold the task, the old owner says %v, and the new one %v", old, current)
	}
	<-stalled.Lost()
	must(0, heir.Arrived())
	heir.Release()
	if _, err := a.Own(ctx, heir.ID); !errors.Is(err, journal.ErrOwned) {
		t.Errorf("a process got the task again while its old owner still uses the folder: %v", err)
	}
	if again := must(b.Own(ctx, heir.ID)); again.Moved {
		t.Error("a task that stayed counts as moved")
	}
	if stalled.Release(); !a.Owned(heir.ID) {
		t.Error("the old owner has released the new one's lock")
	}
}

func TestBrokenConnectionsLoseAndRepeatNothing(t *testing.T) {
	ctx, m, db := t.Context(), join(t), admin(t)
	var (
		writers errgroup.Group
		owners  []*journal.Owner
	)
	const notes = 300
	for range 4 {
		o := m.create(t)
		owners = append(owners, o)
		writers.Go(func() (err error) {
			for i := 0; i < notes && err == nil; i++ {
				err = errors.Join(o.Append(ctx, task.Noted{Text: fmt.Sprint(i)}), o.CatchUp(ctx))
			}
			return err
		})
	}
	done, cuts := make(chan error, 1), 0
	go func() { done <- writers.Wait() }()
	for ; len(done) == 0; cuts++ {
		must(db.Exec(`SELECT pg_terminate_backend(pid), pg_sleep(0.02) FROM pg_stat_activity WHERE application_name = $1 AND query LIKE '%WITH head%' LIMIT 1`, "belay "+m.node))
	}
	if err := <-done; err != nil || cuts == 0 {
		t.Fatalf("after %d cuts: %v", cuts, err)
	}
	for _, o := range owners {
		events := must(m.Read(ctx, o.ID, 1))
		for i, e := range events {
			if e.Fact.(task.Noted).Text != fmt.Sprint(i) || len(events) != notes {
				t.Fatalf("event %d of %d is %v", i, len(events), e.Fact)
			}
		}
	}
}

func TestAQueryThatBreaksOffIsRepeated(t *testing.T) {
	db := join(t).DB()
	must(db.Exec(`CREATE SEQUENCE tries`))
	rows, err := store.Query(t.Context(), db, func(n *int) []any { return []any{n, new(string)} }, `
		SELECT n, CASE WHEN n < 900 THEN repeat('.', 100) WHEN nextval('tries') = 1 THEN pg_terminate_backend(pg_backend_pid())::text ELSE '' END
		FROM generate_series(1, 1000) AS n`)
	if err != nil || len(rows) != 1000 || rows[999] != 1000 {
		t.Errorf("got %d rows, and %v", len(rows), err)
	}
}

func TestAnOpenTransactionHidesNoHead(t *testing.T) {
	ctx, m := t.Context(), join(t)
	slow, quick := m.create(t), m.create(t)
	tx := must(m.DB().Begin())
	must(tx.Exec(`UPDATE heads SET seq = 2, moved = pg_current_xact_id()::text::bigint FROM tasks WHERE task = key AND id = $1`, slow.ID))
	must(0, quick.Append(ctx, task.Noted{}))
	heads, _, err := m.Heads(ctx, journal.Position{})
	must(0, errors.Join(err, tx.Commit()))
	heads, _, err = m.Heads(ctx, heads[len(heads)-1])
	if err != nil || len(heads) == 0 || heads[0].Task != slow.ID || heads[0].Seq != 2 {
		t.Errorf("got %v, %v", heads, err)
	}
}

func TestAWrongURLNamesNoPassword(t *testing.T) {
	for _, url := range []string{"postgres://me:hunter2@[", "postgres://me:hunter2@/db?host=" + t.TempDir(), "postgres:///db?password=hunter2&schema=A;"} {
		_, err := postgres.Open(t.Context(), postgres.Options{URL: url})
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "BELAY_DATABASE_URL") {
			t.Errorf("%s: %v", url, err)
		}
	}
}
