package desk

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/belay/belay/internal/store"
)

// remembered is how long an entry that has ended is kept, and so how long its key counts once.
const remembered = 30 * 24 * time.Hour

// Entry is something that has come in, or has to go out.
type Entry struct {
	// Kind picks the handler. Of the entries with one Kind and Key, only the first counts.
	Kind, Key string
	// Lane names a thread or a destination. Its entries are handled one at a time and in order, whatever their kinds.
	Lane string
	// User, if set, is shown the entry while it waits, and if it is refused.
	User string
	// Body reaches the handler by way of JSON.
	Body any
}

// State is where an entry stands.
type State string

// An entry waits until it is done or refused.
const (
	Waiting State = "waiting"
	Done    State = "done"
	Refused State = "refused"
)

// Accept stores an input, and reports whether it is new. Only then may its sender be told that it has arrived.
func (d *Desk) Accept(ctx context.Context, e Entry) (fresh bool, err error) {
	err = d.Tx(ctx, func(tx *Tx) (err error) {
		fresh, err = tx.Accept(e)
		return err
	})
	return fresh, err
}

// Post stores the intent to send something.
func (d *Desk) Post(ctx context.Context, e Entry) error {
	return d.Tx(ctx, func(tx *Tx) error { return tx.Post(e) })
}

// Accept is [Desk.Accept] as part of a transaction.
func (tx *Tx) Accept(e Entry) (fresh bool, err error) { return tx.enter(inward, e) }

// Post is [Desk.Post] as part of a transaction.
func (tx *Tx) Post(e Entry) error {
	_, err := tx.enter(outward, e)
	return err
}

// A lane is stored behind its direction, so that a service which takes no messages holds up no input.
const (
	inward  = "<"
	outward = ">"
)

func (tx *Tx) enter(direction string, e Entry) (fresh bool, err error) {
	body, err := json.Marshal(e.Body)
	if err != nil {
		return false, err
	}
	result, err := tx.Exec(`
		INSERT INTO ledger (kind, key, lane, user_id, body, state, created, due) VALUES ($1, $2, $3, $4, $5, 'waiting', $6,
			CASE WHEN NOT EXISTS (SELECT 1 FROM ledger WHERE lane = $3 AND state = 'waiting') THEN CAST($6 AS BIGINT) END)
		ON CONFLICT (kind, key) DO NOTHING`, e.Kind, e.Key, direction+e.Lane, e.User, string(body), time.Now().UnixMilli())
	if err != nil {
		return false, err
	}
	tx.wake = append(tx.wake, e.Kind)
	n, err := result.RowsAffected()
	return n > 0, err
}

// Record is an entry without its body.
type Record struct {
	Kind    string    `json:"kind"`
	Lane    string    `json:"lane" doc:"Its thread or destination."`
	User    string    `json:"user"`
	State   State     `json:"state" enum:"waiting,done,refused"`
	Tries   int       `json:"tries"`
	Unsure  bool      `json:"unsure" doc:"A try was cut off, and may have had its effect."`
	Receipt string    `json:"receipt,omitempty"`
	Error   string    `json:"error,omitempty" doc:"Why the last try failed."`
	Created time.Time `json:"created"`
	Due     time.Time `json:"due,omitzero" doc:"When it is tried next, unless it waits for an earlier one."`
}

const recordQuery = `SELECT kind, substr(lane, 2), user_id, state, tries, unsure, receipt, error, created, due FROM ledger `

func (r *Record) fields() []any {
	return []any{&r.Kind, &r.Lane, &r.User, &r.State, &r.Tries, &r.Unsure, &r.Receipt, &r.Error, instant{&r.Created}, instant{&r.Due}}
}

type instant struct{ into *time.Time }

func (i instant) Scan(value any) error {
	if millis, ok := value.(int64); ok {
		*i.into = time.UnixMilli(millis).UTC()
	}
	return nil
}

// Lookup says how an entry stands, or fails with sql.ErrNoRows.
func (d *Desk) Lookup(ctx context.Context, kind, key string) (Record, error) {
	list, err := store.Query(ctx, d.DB, (*Record).fields, recordQuery+`WHERE kind = $1 AND key = $2`, kind, key)
	if err != nil {
		return Record{}, err
	} else if len(list) == 0 {
		return Record{}, sql.ErrNoRows
	}
	return list[0], nil
}

// Undone lists the entries that wait or were refused, the newest first: a user's or, if that is "", everybody's.
func (d *Desk) Undone(ctx context.Context, user string, limit int) ([]Record, error) {
	return store.Query(ctx, d.DB, (*Record).fields, recordQuery+`WHERE state <> 'done' AND $1 IN ('', user_id) ORDER BY seq DESC LIMIT $2`, user, limit)
}

// Depth counts the entries of one kind that are in one state.
type Depth struct {
	Kind   string
	State  State
	Count  int
	Oldest time.Time
}

// Depths counts those that wait or were refused.
func (d *Desk) Depths(ctx context.Context) ([]Depth, error) {
	return store.Query(ctx, d.DB, func(n *Depth) []any { return []any{&n.Kind, &n.State, &n.Count, instant{&n.Oldest}} },
		`SELECT kind, state, count(*), min(created) FROM ledger WHERE state <> 'done' GROUP BY state, kind`)
}

func (d *Desk) forget(ctx context.Context) error {
	for bell(nil).wait(ctx, time.Hour) {
		if _, err := d.DB.Exec(`DELETE FROM ledger WHERE ended < $1`, time.Now().Add(-remembered).UnixMilli()); err != nil {
			return err
		}
	}
	return nil
}
