package journal

import (
	"context"
	"fmt"
	"maps"
	"math"

	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// stretch is how many events a replay reads at a time.
const stretch = 1024

// Load folds all of a task's events.
func (j *Journal) Load(ctx context.Context, id string) (*task.State, error) {
	return j.replay(ctx, id, math.MaxInt64)
}

// replay folds a task's events up to one. It reads the next stretch while it folds the last.
func (j *Journal) replay(ctx context.Context, id string, last int64) (*task.State, error) {
	first, err := j.ReadSome(ctx, id, 0, min(last, stretch))
	switch {
	case err != nil:
		return nil, err
	case len(first) == 0:
		return nil, fmt.Errorf("%w: %s", ErrNotFound, id)
	case len(first) < stretch:
		return task.Replay(first), nil
	}
	last, moments, err := j.rewinds(ctx, id, last)
	if err != nil {
		return nil, err
	}
	stretches := make(chan []task.Event, 1)
	stretches <- first
	go func() {
		defer close(stretches)
		for after := int64(stretch); after < last && err == nil; after += stretch {
			var events []task.Event
			if events, err = j.ReadSome(ctx, id, after, min(last-after, stretch)); err == nil && len(events) == 0 {
				err = fmt.Errorf("%w: %s", ErrNotFound, id) // it was removed meanwhile
			}
			stretches <- events
		}
	}()
	state := task.ReplaySeq(func(yield func(task.Event) bool) {
		for events := range stretches {
			for _, e := range events {
				yield(e)
			}
		}
	}, moments)
	if err != nil {
		return nil, err
	}
	return state, nil
}

// rewinds returns a task's last event up to a limit, and the moments that the rewinds until then go to.
func (j *Journal) rewinds(ctx context.Context, id string, limit int64) (last int64, moments []int64, err error) {
	const among = ` FROM events WHERE task = (SELECT key FROM tasks WHERE id = $1) AND seq <= $2`
	ctx = context.WithoutCancel(ctx)
	if err := j.db.QueryRowContext(ctx, `SELECT coalesce(max(seq), 0)`+among, id, limit).Scan(&last); err != nil {
		return 0, nil, store.Explain(err)
	}
	types, facts, err := j.list(ctx, `SELECT type, data`+among+` AND type = $3`, id, last, task.Rewound{}.Type())
	for i, data := range facts {
		if fact, err := task.Decode(types[i], data); err == nil { // or else the replay says where the damage is
			moments = append(moments, fact.(task.Rewound).To)
		}
	}
	return last, moments, err
}

// Rewind appends the fact durably, and takes the state back with it.
func (o *Owner) Rewind(ctx context.Context, back task.Rewound) error {
	past, err := o.j.replay(ctx, o.ID, back.To)
	if err != nil {
		return err
	}
	defer o.State.Recall(past)()
	return o.AppendDurably(ctx, back)
}

// looked is the last long or large task that Look was asked for.
type looked struct {
	id string
	*task.State
}

// Look is Load for one who needs only the charter, the files and the outputs.
// Of the same long or large task as last time, it reads just what is new.
func (j *Journal) Look(ctx context.Context, id string) (*task.State, error) {
	var s *task.State
	// Taking it out keeps it from others. A task of the same id may have been removed, and another imported.
	if last := j.looked.Load(); last != nil && last.id == id && j.looked.CompareAndSwap(last, nil) {
		if same, _ := j.ReadSome(ctx, id, last.Seq-1, 1); same != nil && same[0].Time.Equal(last.Updated) {
			s = last.State
		}
	}
	s, err := j.catchUp(ctx, id, s)
	if err != nil {
		return nil, err
	}
	view := &task.State{Charter: s.Charter}
	if view.Files, view.Outputs = maps.Clone(s.Files), s.Outputs; s.Seq > stretch || len(s.Files) > stretch {
		j.looked.Store(&looked{id, s})
	}
	return view, nil
}
