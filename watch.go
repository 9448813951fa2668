package belay

import (
	"context"

	"github.com/belay/belay/internal/journal"
)

// Watch watches a task, by its whole id, or all of them if that is "". It also
// hears of what other processes do.
func (c *Local) Watch(id string) *Watch { return c.journal.Watch(id) }

// Position is a place among the events of all tasks. Its zero value is the start.
type Position = journal.Position

// Heads returns the last event of each task that has any after a position, the latest last, in time that
// follows their number. If the position has been removed with its task, it returns those of all tasks.
func (c *Local) Heads(ctx context.Context, after Position) ([]Position, error) {
	heads, _, err := c.journal.Heads(ctx, after)
	return heads, err
}

// Has reports whether a task exists. That costs less than Task.
func (c *Local) Has(ctx context.Context, id string) bool {
	_, err := c.journal.Find(ctx, id)
	return err == nil
}

// Advancing reports whether some process owns a task, by its whole id. That costs less than Task.
func (c *Local) Advancing(id string) bool { return c.journal.Owned(id) }
