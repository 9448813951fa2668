package timetable

import (
	"context"
	"database/sql"
	"time"

	"github.com/belay/belay/internal/store"
)

// Kept is how many of a schedule's runs are listed.
const Kept = 50

// Run is one time that a schedule has come due. With neither a Task nor an Error, it is yet to be started.
type Run struct {
	Schedule string    `json:"-"` // the id
	Number   int64     `json:"number"`
	Due      time.Time `json:"due"`
	ByHand   bool      `json:"by_hand,omitempty"`
	Task     string    `json:"task,omitempty"`
	Error    string    `json:"error,omitempty" doc:"Why no task was made."`
}

// Unstarted reports whether the run is yet to be started.
func (r Run) Unstarted() bool { return r.Task == "" && r.Error == "" }

func (t Table) runs(ctx context.Context, where string, args ...any) ([]Run, error) {
	return store.Query(context.WithoutCancel(ctx), t.DB, func(r *Run) []any {
		return []any{&r.Schedule, &r.Number, store.Seconds(&r.Due), &r.ByHand, &r.Task, &r.Error}
	},
		`SELECT schedule, number, due, by_hand, task, error FROM schedule_runs `+where, args...)
}

// Runs returns a schedule's last runs, the newest first.
func (t Table) Runs(ctx context.Context, id string, limit int) ([]Run, error) {
	return t.runs(ctx, `WHERE schedule = $1 ORDER BY number DESC LIMIT $2`, id, limit)
}

// Unstarted returns the runs of all schedules that are yet to be started.
func (t Table) Unstarted(ctx context.Context) ([]Run, error) {
	return t.runs(ctx, `WHERE task = '' AND error = ''`)
}

// Begin adds a run and, unless it is by hand, moves its schedule on from the run's time to the next.
// It does neither if another process was first, or if the schedule has changed since it was read.
func (t Table) Begin(ctx context.Context, r Run, next time.Time) error {
	return t.change(ctx, func(tx *sql.Tx) error {
		result, err := tx.Exec(`
			INSERT INTO schedule_runs (schedule, number, due, by_hand)
			SELECT id, CAST($2 AS BIGINT), CAST($3 AS BIGINT), CAST($4 AS BOOLEAN) FROM schedules WHERE id = $1 AND ($4 OR next = $3)
			ON CONFLICT DO NOTHING`, r.Schedule, r.Number, r.Due.Unix(), r.ByHand)
		if err != nil {
			return err
		}
		if added, _ := result.RowsAffected(); added == 0 {
			return nil
		} else if !r.ByHand {
			_, err = tx.Exec(`UPDATE schedules SET next = $2 WHERE id = $1`, r.Schedule, next.Unix())
		}
		if err == nil {
			_, err = tx.Exec(`DELETE FROM schedule_runs WHERE schedule = $1 AND number <= $2`, r.Schedule, r.Number-Kept)
		}
		return err
	})
}

// Started records a run's task or error, unless it has one.
func (t Table) Started(ctx context.Context, r Run) error {
	return t.exec(ctx, `UPDATE schedule_runs SET task = $3, error = $4 WHERE schedule = $1 AND number = $2 AND task = '' AND error = ''`, r.Schedule, r.Number, r.Task, r.Error)
}
