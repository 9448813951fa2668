package timetable

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/store/storetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) Table {
	db, err := storetest.Site(t, dir).Open(t.Context(), filepath.Join(dir, "journal.db"), store.Migrations)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return Table{db}
}

func TestOfSeveralProcessesOneBeginsEachRun(t *testing.T) {
	ctx, dir, now := t.Context(), t.TempDir(), time.Unix(4e9, 0)
	table, other := open(t, dir), open(t, dir)
	check(t, table.Put(ctx, "job", Plan{}, nil, now, false))
	for number := int64(1); number <= Kept+2; number++ {
		due, err := table.Due(ctx, now)
		if check(t, err); len(due) != 1 {
			t.Fatalf("due are %v", due)
		}
		now = now.Add(time.Minute)
		run := Run{Schedule: due[0].ID, Number: number, Due: due[0].Next}
		var racing sync.WaitGroup
		racing.Go(func() { err = other.Begin(ctx, run, now) })
		first := table.Begin(ctx, run, now)
		racing.Wait()
		late := Run{Schedule: run.Schedule, Number: number + 1, Due: run.Due} // it has seen the new run, and the old time
		check(t, errors.Join(err, first, other.Begin(ctx, late, now)))
		if list, err := table.Unstarted(ctx); len(list) != 1 || list[0] != run {
			t.Fatalf("for %v, there are %v: %v", run, list, err)
		}
		for _, run.Task = range []string{"first", "second"} {
			check(t, table.Started(ctx, run))
		}
	}
	e, err := table.Get(ctx, "JOB")
	check(t, err)
	if runs, err := table.Runs(ctx, e.ID, 1000); len(runs) != Kept || runs[0].Number != Kept+2 || runs[0].Task != "first" {
		t.Errorf("there are %d runs, from %v: %v", len(runs), runs[:min(1, len(runs))], err)
	}
}

func TestAScheduleIsReplacedPausedAndRemoved(t *testing.T) {
	ctx, table, now := t.Context(), open(t, t.TempDir()), time.Unix(4e9, 0)
	check(t, table.Put(ctx, "job", Plan{}, map[string][]byte{"old": {1}}, now, false))
	e, err := table.Get(ctx, "job")
	check(t, errors.Join(err, table.Pause(ctx, e.ID), table.Put(ctx, "job", Plan{Dir: "/a/b"}, map[string][]byte{"empty": nil}, now, true)))
	check(t, table.Begin(ctx, Run{Schedule: e.ID, Number: 1, Due: e.Next}, now))
	due, _ := table.Due(ctx, now)
	runs, _ := table.Unstarted(ctx)
	_, gone := table.File(ctx, e.ID, "old")
	_, err = table.File(ctx, e.ID, "empty")
	if uses, _ := table.Uses(ctx, "/a"); len(due)+len(runs) > 0 || gone == nil || err != nil || !uses {
		t.Errorf("paused and replaced: due %v, runs %v, files %v and %v, uses its folder %v", due, runs, gone, err, uses)
	}
	check(t, errors.Join(table.Resume(ctx, e.ID, now), table.Resume(ctx, e.ID, now.Add(time.Hour))))
	if due, err := table.Due(ctx, now); len(due) != 1 {
		t.Errorf("resumed, due are %v: %v", due, err)
	}
	for n := 1; n < Most; n++ {
		check(t, table.Put(ctx, fmt.Sprint(n), Plan{}, nil, now, false))
	}
	if err := table.Put(ctx, "more", Plan{}, nil, now, false); !errors.As(err, new(Refused)) {
		t.Errorf("one too many: %v", err)
	}
	check(t, table.Remove(ctx, e.ID))
	if _, err := table.Get(ctx, "job"); !errors.Is(err, ErrNotFound) {
		t.Errorf("removed: %v", err)
	}
}
