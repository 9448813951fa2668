package journal

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// glance is how soon a watcher notices what another process has done.
const glance = 25 * time.Millisecond

// Watch tells of changes to tasks: new events, an owner that has let go, a removal.
// It may tell of one that did not happen. Make it first, and then look at the task.
type Watch struct {
	// C has a value while there is news. Whoever makes news never waits for it.
	C <-chan struct{}

	bell  *bell
	id    string
	turns bool
	ring  chan struct{}
	news  map[string]bool
}

// bell rings the watches of one journal.
type bell struct {
	mu      sync.Mutex
	watches map[string]map[*Watch]bool // by task, and under "" those of all tasks
	held    map[string]bool            // the lock files that this journal holds
	foreign map[string]string          // those that others were seen to hold, and their tasks
	quit    func()                     // ends the lookout, which runs while there are watches
}

// Timetable stands for a home's schedules, where a watch takes a task's id. A watch of all tasks does not hear of it.
const Timetable = "timetable"

// Nudge rings the watches of a task in every process, though it has not changed.
func (j *Journal) Nudge(id string) { j.announce(id, true) }

// Watch watches a task or, if id is "", all of them.
func (j *Journal) Watch(id string) *Watch { return j.watch(id, false) }

// WatchTurns is Watch for input, and for owners that let go or are to. It may leave an owner's other events out.
func (j *Journal) WatchTurns(id string) *Watch { return j.watch(id, true) }

func (j *Journal) watch(id string, turns bool) *Watch {
	b, ring := &j.bell, make(chan struct{}, 1)
	w := &Watch{C: ring, bell: b, id: id, turns: turns, ring: ring, news: map[string]bool{}}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.watches) == 0 {
		var ctx context.Context
		ctx, b.quit = context.WithCancel(context.Background())
		go j.dialect.lookout(ctx)
	}
	if b.watches[id] == nil {
		b.watches[id] = map[*Watch]bool{}
	}
	b.watches[id][w] = true
	return w
}

// Wait returns when there is news, or with the context's error.
func (w *Watch) Wait(ctx context.Context) error {
	select {
	case <-w.C:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// News returns the tasks that have changed since the last call. If all is set, any may have.
func (w *Watch) News() (ids []string, all bool) {
	w.bell.mu.Lock()
	defer w.bell.mu.Unlock()
	defer clear(w.news)
	if w.news[""] {
		return nil, true
	}
	return slices.Collect(maps.Keys(w.news)), false
}

// Close ends the watch.
func (w *Watch) Close() {
	b := w.bell
	b.mu.Lock()
	defer b.mu.Unlock()
	if delete(b.watches[w.id], w); len(b.watches[w.id]) == 0 {
		delete(b.watches, w.id)
	}
	if len(b.watches) == 0 {
		b.quit()
	}
}

// ring tells of a change to a task or, if id is "", to any.
func (b *bell) ring(id string, turn bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	groups := []map[*Watch]bool{b.watches[id], b.watches[""]}
	switch id {
	case "":
		groups = slices.Collect(maps.Values(b.watches))
	case Timetable:
		groups = groups[:1]
	}
	for _, group := range groups {
		for w := range group {
			if w.turns && !turn {
				continue
			}
			w.news[id] = true
			select {
			case w.ring <- struct{}{}:
			default:
			}
		}
	}
}
