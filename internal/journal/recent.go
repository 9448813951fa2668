package journal

import "context"

// Position is a place among the events of all tasks. Its zero value is the start.
type Position struct {
	// Row is the database's own mark. SQLite uses it again once its event is deleted, which Task and Seq then show.
	Row  int64
	Task string
	Seq  int64
}

// Heads returns the last event of each task that has any after a position, the
// latest last, in time that follows their number. If the position is no longer
// known, it returns those of all tasks, and sets all. It may return one again.
func (j *Journal) Heads(ctx context.Context, after Position) (heads []Position, all bool, err error) {
	return j.dialect.heads(ctx, after)
}
