package belay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/timetable"
)

// This file is a server's end of schedules.

// DueRun names a run that is yet to be started.
type DueRun struct {
	// Schedule is an id.
	Schedule string
	Number   int64
}

// KeepTime hands each run that comes due to accept, until that fails or the context ends.
// remind, if set, is a timer as in a Schedule, and spares the database a question each second.
func (c *Local) KeepTime(ctx context.Context, remind func(ctx context.Context, name string, at time.Time) error, accept func(DueRun) error) error {
	var news <-chan struct{}
	if remind != nil {
		watch := c.journal.WatchTurns(journal.Timetable)
		defer watch.Close()
		news = watch.C
	}
	for {
		due, err := c.dueRuns(ctx, time.Now())
		for _, run := range due {
			err = errors.Join(err, accept(run))
		}
		if err != nil {
			return err
		}
		pause := time.Second // a longer one would sleep on through a suspended machine's night
		if remind != nil && c.setTimer(ctx, remind) {
			pause = 2 * time.Minute // news is only a hint
		}
		select {
		case <-news:
		case <-time.After(pause):
		case <-ctx.Done():
			return nil
		}
	}
}

// setTimer reports whether nothing is to be done until it rings. A schedule that waits for its last run to end has no time.
func (c *Local) setTimer(ctx context.Context, remind func(ctx context.Context, name string, at time.Time) error) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	next, err := c.timetable().Next(ctx)
	return err == nil && (next.IsZero() || time.Now().Before(next) && remind(ctx, journal.Timetable, next) == nil)
}

// dueRuns gives each schedule whose time has come one run, however many of its times have passed,
// unless its last is not over. It returns all runs that are yet to be started, earlier ones too.
func (c *Local) dueRuns(ctx context.Context, now time.Time) (runs []DueRun, err error) {
	entries, err := c.timetable().Due(ctx, now)
	for _, e := range entries {
		err = errors.Join(err, c.comeDue(ctx, e, now))
	}
	unstarted, listErr := c.timetable().Unstarted(ctx)
	for _, r := range unstarted {
		runs = append(runs, DueRun{r.Schedule, r.Number})
	}
	return runs, errors.Join(err, listErr)
}

func (c *Local) comeDue(ctx context.Context, e timetable.Entry, now time.Time) error {
	s, err := c.withRuns(ctx, e, 1)
	if err != nil || !s.Free() {
		return err
	}
	clock, err := timetable.ParseClock(e.Cron, e.Zone)
	if err != nil {
		return fmt.Errorf("the schedule %s: %w", e.Name, err)
	}
	return c.timetable().Begin(ctx, timetable.Run{Schedule: e.ID, Number: s.Last().Number + 1, Due: e.Next}, clock.Next(now))
}

// StartedRun records the task of a run, or why it has none. Only the first record counts.
func (c *Local) StartedRun(ctx context.Context, r DueRun, task, failure string) error {
	return c.timetable().Started(ctx, timetable.Run{Schedule: r.Schedule, Number: r.Number, Task: task, Error: failure})
}

// ScheduledFile returns the content of one of a schedule's Files.
func (c *Local) ScheduledFile(ctx context.Context, s Scheduled, name string) ([]byte, error) {
	return c.timetable().File(ctx, s.ID, name)
}

// RunTerms are those of each run, but for the uploads.
func (s Scheduled) RunTerms() (Terms, error) {
	var w wireTerms
	err := json.Unmarshal(s.Terms, &w)
	w.MaxTime, _ = time.ParseDuration(w.Time) // "" is none
	w.CPUTime, _ = time.ParseDuration(w.Compute)
	return w.Terms, err
}
