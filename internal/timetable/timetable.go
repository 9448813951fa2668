// Package timetable keeps a home's schedules and their runs, and says when each is due. It starts nothing.
package timetable

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// Most is how many schedules a home may have.
const Most = 200

// Refused is the error of a change that cannot be made.
type Refused string

func (r Refused) Error() string { return string(r) }

// ErrNotFound says that no schedule has a name.
var ErrNotFound = errors.New("no such schedule")

// Plan says what is to be done, and when.
type Plan struct {
	Cron string `json:"cron"`
	Zone string `json:"zone"`
	// To names the chat channel that gets the results.
	To         string          `json:"to,omitempty"`
	Prompt     string          `json:"prompt"`
	Dir        task.Path       `json:"dir,omitempty"`
	Repository string          `json:"repository,omitempty"`
	Agent      string          `json:"agent,omitempty"`
	Terms      json.RawMessage `json:"terms" doc:"As a new task takes them."`
	Files      []string        `json:"files,omitempty"`
}

// Entry is a schedule as it is stored.
type Entry struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Plan
	Paused  bool      `json:"paused"`
	Next    time.Time `json:"next,omitzero" doc:"In the past, if it waits for a server or for the last run."`
	Created time.Time `json:"created"`
}

// Table is a home's.
type Table struct{ DB *sql.DB }

// row is an Entry on its way out of the database.
type row struct {
	Entry
	plan    []byte
	next    sql.NullInt64
	created int64
}

func (t Table) entries(ctx context.Context, where string, args ...any) ([]Entry, error) {
	rows, err := store.Query(context.WithoutCancel(ctx), t.DB, func(r *row) []any { return []any{&r.ID, &r.Name, &r.plan, &r.next, &r.created} },
		`SELECT id, name, plan, next, created FROM schedules `+where, args...)
	list := make([]Entry, len(rows))
	for i, r := range rows {
		if bad := json.Unmarshal(r.plan, &r.Plan); bad != nil {
			return nil, fmt.Errorf("the schedule %s is damaged: %w", r.Name, bad)
		}
		if r.Created, r.Paused = time.Unix(r.created, 0).UTC(), !r.next.Valid; !r.Paused {
			r.Next = time.Unix(r.next.Int64, 0).UTC()
		}
		list[i] = r.Entry
	}
	return list, err
}

// List returns all schedules, by name.
func (t Table) List(ctx context.Context) ([]Entry, error) { return t.entries(ctx, `ORDER BY name`) }

// Due returns those whose time has come.
func (t Table) Due(ctx context.Context, now time.Time) ([]Entry, error) {
	return t.entries(ctx, `WHERE next <= $1 ORDER BY next`, now.Unix())
}

// Next returns when the first of them is due, or the zero time.
func (t Table) Next(ctx context.Context) (time.Time, error) {
	first, err := t.entries(ctx, `WHERE next IS NOT NULL ORDER BY next LIMIT 1`)
	if len(first) == 0 {
		return time.Time{}, err
	}
	return first[0].Next, err
}

// Get returns one, by its name in any letter case or by its id.
func (t Table) Get(ctx context.Context, name string) (Entry, error) {
	list, err := t.entries(ctx, `WHERE name = $1 OR id = $2`, strings.ToLower(name), name)
	if err != nil {
		return Entry{}, err
	} else if len(list) == 0 {
		return Entry{}, fmt.Errorf("%w: %.80q; `belay schedule ls` lists them", ErrNotFound, name)
	}
	return list[0], nil
}

// Uses reports whether a schedule works in a folder, or below it.
func (t Table) Uses(ctx context.Context, dir string) (uses bool, err error) {
	err = t.DB.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM schedules WHERE substr(dir, 1, length($1)) = $1)`, dir).Scan(&uses)
	return uses, store.Explain(err)
}

func (t Table) change(ctx context.Context, do func(*sql.Tx) error) error {
	return store.Explain(store.Transact(context.WithoutCancel(ctx), t.DB, true, do))
}

// Put stores a schedule with the contents of its files. One that it replaces keeps its runs, and stays paused if it is.
func (t Table) Put(ctx context.Context, name string, p Plan, files map[string][]byte, next time.Time, replace bool) error {
	plan, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return t.change(ctx, func(tx *sql.Tx) error {
		var (
			id    string
			count int
		)
		err := tx.QueryRow(`SELECT coalesce((SELECT id FROM schedules WHERE name = $1), ''), count(*) FROM schedules`, name).Scan(&id, &count)
		switch {
		case err != nil:
		case id != "" && !replace:
			return Refused("there is a schedule named " + name + " already; choose another name, or replace it")
		case id != "":
			if _, err = tx.Exec(`DELETE FROM schedule_files WHERE schedule = $1`, id); err == nil {
				_, err = tx.Exec(`UPDATE schedules SET dir = $2, plan = $3, next = CASE WHEN next IS NOT NULL THEN CAST($4 AS BIGINT) END WHERE id = $1`, id, string(p.Dir), string(plan), next.Unix())
			}
		case count >= Most:
			return Refused(fmt.Sprintf("you have %d schedules, which is the most; remove one first", Most))
		default:
			id = rand.Text() // in capitals, so it is no name
			_, err = tx.Exec(`INSERT INTO schedules VALUES ($1, $2, $3, $4, $5, $6)`, id, name, string(p.Dir), string(plan), next.Unix(), time.Now().Unix())
		}
		for name, data := range files {
			if err == nil {
				_, err = tx.Exec(`INSERT INTO schedule_files VALUES ($1, $2, $3)`, id, name, append([]byte{}, data...))
			}
		}
		return err
	})
}

// File returns the content of one of a schedule's files.
func (t Table) File(ctx context.Context, id, name string) (data []byte, err error) {
	err = t.DB.QueryRowContext(ctx, `SELECT data FROM schedule_files WHERE schedule = $1 AND name = $2`, id, name).Scan(&data)
	return data, store.Explain(err)
}

func (t Table) exec(ctx context.Context, statement string, args ...any) error {
	return t.change(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(statement, args...)
		return err
	})
}

// Pause keeps a schedule from coming due.
func (t Table) Pause(ctx context.Context, id string) error {
	return t.exec(ctx, `UPDATE schedules SET next = NULL WHERE id = $1`, id)
}

// Resume gives a schedule its next time, if it is paused.
func (t Table) Resume(ctx context.Context, id string, next time.Time) error {
	return t.exec(ctx, `UPDATE schedules SET next = $2 WHERE id = $1 AND next IS NULL`, id, next.Unix())
}

// Remove deletes a schedule, with its files and the list of its runs.
func (t Table) Remove(ctx context.Context, id string) error {
	return t.exec(ctx, `DELETE FROM schedules WHERE id = $1`, id)
}
