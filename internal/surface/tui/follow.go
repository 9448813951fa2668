package tui

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/paint"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// feed has one reader of a task at a time, so that events come once and in order.
type feed struct {
	cancel func()
	// free yields the reader once its last user has done with it.
	free chan *reader
	// poke has that user read now. watching is set while it is watch.
	poke     chan struct{}
	watching bool
}

func (f *feed) stop() {
	if f.cancel != nil {
		f.cancel()
	}
}

// reader posts a task's events to the UI's goroutine, apart from which it runs.
type reader struct {
	u *ui
	t *thread
	// mu is needed only during a run.
	mu    sync.Mutex
	id    string
	after int64
}

// occupy ends the context of whoever has the task's reader, and then gives that to use.
func (u *ui) occupy(t *thread, use func(context.Context, *reader)) {
	t.feed.stop()
	ctx, cancel := context.WithCancel(u.ctx)
	before, free := t.feed.free, make(chan *reader, 1)
	t.feed = feed{cancel: cancel, free: free, poke: t.feed.poke}
	u.working.Go(func() {
		defer cancel()
		r := &reader{u: u, t: t}
		if before != nil {
			r = <-before
		}
		use(ctx, r)
		free <- r
	})
}

func (r *reader) news(ctx context.Context, e belay.Event) news {
	n := news{Event: e}
	f, ok := e.Fact.(belay.Changed)
	if !ok || !f.Own {
		return n
	}
	const worthReading = 50 // files; the task waits for this
	edits := f.Edits()
	if len(edits) <= worthReading {
		n.diffs, _ = r.u.Client.Edits(ctx, r.id, e.Seq, false) // their names will do
	}
	if n.diffs == nil {
		for _, change := range task.Describe(edits) {
			n.diffs = append(n.diffs, belay.FileDiff{FileChange: change})
		}
	}
	return n
}

func (r *reader) pass(e belay.Event) {
	if e.Seq > r.after {
		id, n := r.id, r.news(r.u.ctx, e)
		r.after = e.Seq
		r.u.post(func() { r.u.take(r.t, id, n) })
	}
}

// read passes on the events that there are.
func (r *reader) read(ctx context.Context) error {
	for e, err := range r.u.Client.Events(ctx, r.id, r.after, false) {
		if err != nil {
			return err
		}
		r.pass(e)
	}
	return nil
}

func (r *reader) watcher() belay.Watcher {
	u, t := r.u, r.t
	return belay.Watcher{
		Attended: true,
		Event: func(id string, e belay.Event) {
			r.mu.Lock()
			defer r.mu.Unlock()
			if r.id = cmp.Or(r.id, id); id == r.id && (e.Seq <= r.after+1 || r.read(u.ctx) == nil) { // what came before the run is read first
				r.pass(e)
			}
		},
		Delta: func(d belay.Delta) {
			u.post(func() {
				if t == u.thread {
					t.story.delta(d)
				}
			})
		},
		Warning: func(text string) { u.post(func() { u.page.note(paint.Yellow, text) }) },
	}
}

// overhear reads what is said to a task during a run, of which its watcher hears only at the next step.
func (r *reader) overhear(ctx context.Context, poke <-chan struct{}) {
	for wait(ctx, poke); ctx.Err() == nil; wait(ctx, poke) {
		r.mu.Lock()
		if r.id != "" {
			_ = r.read(ctx) // the watcher gets it all the same
		}
		r.mu.Unlock()
	}
}

// look catches up with a task, and follows it until it has stopped. Known is how it last stood.
func (r *reader) look(ctx context.Context, known belay.Task) (now belay.Task, err error) {
	if err = r.read(ctx); err != nil || known.Seq == r.after && known.State != belay.Running {
		return known, err
	}
	return r.u.Client.Follow(ctx, r.id, r.after, r.watcher())
}

// glance is how often a task that has stopped is looked at, for what other surfaces do to it.
const glance = time.Second

// watch has the task looked at now, and followed from then on.
func (u *ui) watch(t *thread) {
	if t != u.thread || t.id == "" {
		return
	} else if t.driving || t.feed.watching {
		select {
		case t.feed.poke <- struct{}{}:
		default:
		}
		return
	}
	poke := t.feed.poke
	u.occupy(t, func(ctx context.Context, r *reader) {
		var known belay.Task
		for troubled := false; ctx.Err() == nil; {
			now, err := r.look(ctx, known)
			if err == nil {
				known = now
				u.post(func() { u.rested(t, now) })
			} else if ctx.Err() == nil && !troubled {
				u.post(func() { u.failed(err) })
			}
			troubled = err != nil
			wait(ctx, poke)
		}
	})
	t.feed.watching = true
}

func wait(ctx context.Context, poke <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-poke:
	case <-time.After(glance):
	}
}

// retold is how many steps of a task are shown when it is opened.
const retold = 30

// load reads a task's past. Events before from are not worth showing.
func (r *reader) load(ctx context.Context) (past []news, from int, err error) {
	var steps []int
	for e, err := range r.u.Client.Events(ctx, r.id, 0, false) {
		if err != nil {
			return nil, 0, err
		} else if _, ok := e.Fact.(belay.Replied); ok {
			steps = append(steps, len(past))
		}
		past, r.after = append(past, news{Event: e}), e.Seq
	}
	if len(past) == 0 {
		return nil, 0, errors.New("the task has no events")
	} else if len(steps) > retold {
		from = steps[len(steps)-retold]
	}
	for i := from; i < len(past); i++ {
		past[i] = r.news(ctx, past[i].Event)
	}
	return past, from, nil
}

// followChildren keeps up with what the first few subagents at work are doing.
func (u *ui) followChildren(t *thread) {
	for _, child := range atWork(t.summary()) {
		if _, followed := t.children[child.ID]; followed || len(t.children) >= shownChildren {
			continue
		}
		t.children[child.ID] = ""
		call(u, func(ctx context.Context) (none any, _ error) {
			for e, err := range u.Client.Events(ctx, child.ID, 0, true) {
				if f, ok := e.Fact.(belay.Replied); ok && len(f.Calls) > 0 {
					u.post(func() { t.children[child.ID] = f.Calls[0].Name + " " + words.Subject(f.Calls[0]) })
				} else if err != nil {
					break
				}
			}
			wait(ctx, nil) // one that has yet to start is tried again
			return none, nil
		}, func(any, error) { delete(t.children, child.ID) })
	}
}

func atWork(t belay.Task) (children []task.Child) {
	for _, child := range t.Children {
		if child.Status == "" {
			children = append(children, child)
		}
	}
	return children
}
