package desk

import (
	"context"
	"database/sql"

	"github.com/belay/belay/internal/store"
)

// Tx changes a surface's tables, the ledger and what is followed, all together.
type Tx struct {
	*sql.Tx
	wake []string // the bells to ring once it has committed
}

// Tx runs a function in a transaction, which is on the disk when it returns.
func (d *Desk) Tx(ctx context.Context, do func(*Tx) error) error { return d.transact(ctx, true, do) }

func (d *Desk) transact(ctx context.Context, durable bool, do func(*Tx) error) error {
	var tx Tx
	// What has happened has to be recorded all the more when the caller is giving up.
	err := store.Transact(context.WithoutCancel(ctx), d.DB, durable, func(inner *sql.Tx) error {
		tx.Tx = inner
		return do(&tx)
	})
	for _, name := range tx.wake {
		d.bell(name).ring()
	}
	return store.Explain(err)
}

// Effects are what a handler leaves to be committed with its outcome. If it is to be tried again, they are dropped.
type Effects struct{ steps []func(*Tx) error }

// Then adds a change to the surface's own tables.
func (e *Effects) Then(step func(*Tx) error) { e.steps = append(e.steps, step) }

// Post adds an outgoing entry.
func (e *Effects) Post(entry Entry) { e.Then(func(tx *Tx) error { return tx.Post(entry) }) }

// Follow begins to follow a task.
func (e *Effects) Follow(f Following) { e.Then(func(tx *Tx) error { return tx.Follow(f) }) }

func (e *Effects) commit(tx *Tx) error {
	for _, step := range e.steps {
		if err := step(tx); err != nil {
			return err
		}
	}
	return nil
}
