package journal

import (
	"context"
	"database/sql"
	"errors"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/task"
)

// dialect is what the journal has to say differently to each kind of database.
type dialect interface {
	// insert appends to a task, and returns the last sequence number. It fails with sql.ErrNoRows if there is no such task.
	insert(ctx context.Context, b batch) (int64, error)
	// fence shuts out the owners before an epoch, and returns that of the last one.
	fence(ctx context.Context, id string, epoch int64) (before int64, err error)
	heads(ctx context.Context, after Position) (heads []Position, all bool, err error)
	// lookout rings the watches for what other processes do, until the context ends.
	lookout(ctx context.Context)
	// check looks for damage, and shrink gives the room of what was deleted back.
	check(ctx context.Context) error
	shrink(ctx context.Context) error
}

// batch is facts that are committed together.
type batch struct {
	id      string
	durable bool
	// epoch is that of the owner who appends, or 0 for input.
	epoch  int64
	micros int64
	types  []string
	data   [][]byte
	blobs  blob.Rows
	// before, if set, comes first in the same transaction.
	before func(*sql.Tx) error
}

func (b *batch) encode(facts []task.Fact) error {
	for _, f := range facts {
		data, err := task.Encode(f)
		if err != nil {
			return err
		}
		b.types, b.data = append(b.types, f.Type()), append(b.data, data)
	}
	return nil
}

// ErrDeposed says that another process has taken the task over, since this one was not heard from.
var ErrDeposed = errors.New("another process has taken the task over")
