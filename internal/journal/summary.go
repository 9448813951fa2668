package journal

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/belay/belay/internal/task"
)

// reading is a reader's fold of a running task, which need only catch up the next time.
type reading struct {
	sync.Mutex
	state *task.State
}

// summarize returns the summary of a task that has none in the database, as JSON.
func (j *Journal) summarize(ctx context.Context, id string) ([]byte, error) {
	entry, _ := j.readings.LoadOrStore(id, &reading{})
	r := entry.(*reading)
	r.Lock()
	defer r.Unlock()
	owned := j.Owned(id) // asked first too, lest an orderly stop look like a crash
	s, err := j.catchUp(ctx, id, r.state)
	if r.state = nil; err == nil && s.Status == task.Running && (owned || j.Owned(id)) {
		r.state = s
		return json.Marshal(s.Summary(id))
	}
	if j.readings.Delete(id); err != nil {
		return nil, err
	} else if s.Status != task.Running {
		return j.remember(id, s)
	}
	s.Fold(task.Event{Seq: s.Seq, Time: s.Updated, Fact: task.Orphaned{}})
	return json.Marshal(s.Summary(id))
}

func (j *Journal) catchUp(ctx context.Context, id string, s *task.State) (*task.State, error) {
	if s == nil {
		return j.Load(ctx, id)
	}
	events, err := j.Read(ctx, id, s.Seq)
	if slices.ContainsFunc(events, func(e task.Event) bool { _, back := e.Fact.(task.Rewound); return back }) {
		return j.Load(ctx, id)
	}
	for _, e := range events {
		s.Fold(e)
	}
	return s, err
}

// remember stores a stopped task's summary. That is only a cache: without it a reader folds the events itself.
func (j *Journal) remember(id string, s *task.State) ([]byte, error) {
	data, err := json.Marshal(s.Summary(id))
	if err == nil {
		_, _ = j.db.Exec(`INSERT INTO summaries SELECT key, $1, $2 FROM tasks WHERE id = $3 ON CONFLICT (task) DO UPDATE SET seq = $1, data = $2`, s.Seq, data, id)
	}
	return data, err
}
