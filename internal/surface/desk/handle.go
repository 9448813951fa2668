package desk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/belay/belay/internal/store"
)

const (
	// abreast is how many lanes of one kind are served at a time. Kinds do not share them, so a service that hangs holds up no other.
	abreast = 8
	// patience is how long a try may take, and grace how long it may go on once the server stops.
	patience = 15 * time.Minute
	grace    = 3 * time.Second
)

// Attempt is one try at an entry.
type Attempt struct {
	Kind, Key, Lane, User string
	Created               time.Time
	// Tries counts this one too.
	Tries int
	// Unsure says that an earlier try may have had its effect. Ask the other side, or say that this may be a repeat.
	Unsure bool
	// Receipt is for the handler to set: the other side's name for what it has made.
	Receipt string
	Effects

	seq        int64
	lane, body string
}

// Handle says what is done with the entries of a kind. Those that have no handler wait.
// An error has the entry tried again, without end, unless it is a refusal.
func Handle[T any](d *Desk, kind string, do func(context.Context, *Attempt, T) error) {
	d.Go(kind, func(ctx context.Context) error {
		return d.dispatch(ctx, kind, func(ctx context.Context, a *Attempt) error {
			var body T
			if err := json.Unmarshal([]byte(a.body), &body); err != nil {
				return Refuse(err)
			}
			return do(ctx, a, body)
		})
	})
}

type dueEntry struct {
	seq int64
	due time.Time
}

func (d *Desk) dispatch(ctx context.Context, kind string, do func(context.Context, *Attempt) error) error {
	var tries sync.WaitGroup
	defer tries.Wait()
	busy, ended := map[int64]bool{}, make(chan int64, abreast)
	for wait := time.Duration(0); d.bell(kind).wait(ctx, wait); {
		for len(ended) > 0 {
			delete(busy, <-ended)
		}
		first, err := store.Query(context.WithoutCancel(ctx), d.DB, func(e *dueEntry) []any { return []any{&e.seq, instant{&e.due}} },
			`SELECT seq, due FROM ledger WHERE kind = $1 AND due IS NOT NULL ORDER BY due LIMIT $2`, kind, 2*abreast)
		if err != nil {
			return err
		}
		wait = glance
		for _, e := range first {
			if early := time.Until(e.due); early > 0 {
				wait = min(wait, early)
			} else if !busy[e.seq] && len(busy) < abreast {
				busy[e.seq] = true
				tries.Go(func() {
					d.try(ctx, e.seq, do)
					ended <- e.seq
					d.bell(kind).ring()
				})
			}
		}
	}
	return nil
}

func (d *Desk) try(ctx context.Context, seq int64, do func(context.Context, *Attempt) error) {
	a := &Attempt{seq: seq}
	err := d.Tx(ctx, a.begin)
	if err == nil {
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
		unsure, failure := a.Unsure, guarded(func() error { return do(limited, a) })
		a.Unsure = unsure || errors.As(failure, new(doubt)) || failure != nil && limited.Err() != nil
		if failure != nil {
			d.Log.Warn("an entry of the ledger failed", "kind", a.Kind, "lane", a.Lane, "tries", a.Tries, "final", IsRefusal(failure), "error", failure)
		}
		if err = guarded(func() error { return d.Tx(ctx, func(tx *Tx) error { return a.end(tx, failure) }) }); err != nil {
			a.Unsure, a.Effects = true, Effects{} // they may be what cannot be committed
			err = errors.Join(err, d.Tx(ctx, func(tx *Tx) error { return a.end(tx, err) }))
		}
	}
	if err != nil {
		d.Log.Error("the ledger cannot be written", "error", err)
		bell(nil).wait(ctx, glance)
	}
}

// begin records the intent. Until end says otherwise, nobody knows what has come of it.
func (a *Attempt) begin(tx *Tx) error {
	err := tx.QueryRow(`SELECT kind, key, lane, user_id, body, created, tries + 1, unsure FROM ledger WHERE seq = $1 AND due IS NOT NULL`, a.seq).
		Scan(&a.Kind, &a.Key, &a.lane, &a.User, &a.body, instant{&a.Created}, &a.Tries, &a.Unsure)
	if err == nil {
		a.Lane = a.lane[1:]
		_, err = tx.Exec(`UPDATE ledger SET tries = tries + 1, unsure = TRUE WHERE seq = $1`, a.seq)
	}
	return err
}

// end records the outcome and, if that is final, lets the lane go on.
func (a *Attempt) end(tx *Tx, failure error) error {
	var tries int
	if err := tx.QueryRow(`SELECT tries FROM ledger WHERE seq = $1`, a.seq).Scan(&tries); err != nil || tries != a.Tries {
		return err // another process has the lead by now, and its try is the one that counts
	}
	now, state, why := time.Now(), Done, ""
	if failure != nil {
		state, why = Refused, fmt.Sprintf("%.1000s", failure)
	}
	if failure != nil && !IsRefusal(failure) {
		_, err := tx.Exec(`UPDATE ledger SET unsure = $2, error = $3, due = $4 WHERE seq = $1`, a.seq, a.Unsure, why, now.Add(backOff(a.Tries, failure)).UnixMilli()+1)
		return err
	}
	_, err := tx.Exec(`
		UPDATE ledger SET unsure = $2, error = $3, state = $4, receipt = $5, ended = $6, due = NULL, body = CASE $4 WHEN 'done' THEN '' ELSE body END
		WHERE seq = $1`, a.seq, a.Unsure, why, string(state), a.Receipt, now.UnixMilli())
	if err != nil {
		return err
	}
	next, err := store.Query(context.Background(), tx, store.Alone[string],
		`UPDATE ledger SET due = $2 WHERE seq = (SELECT min(seq) FROM ledger WHERE lane = $1 AND state = 'waiting') RETURNING kind`, a.lane, now.UnixMilli())
	if tx.wake = append(tx.wake, next...); err != nil {
		return err
	}
	return a.commit(tx)
}
