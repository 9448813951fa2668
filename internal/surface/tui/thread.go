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

// thread is the task on the screen: a fold of its events, whoever wrote them. It has no id before the first message.
type thread struct {
	id     string
	events []belay.Event
	state  *task.State
	cached belay.Task
	story  story
	feed   feed
	window int       // of its model, in tokens
	began  time.Time // this turn did
	// children has what each subagent is doing.
	children map[string]string

	// served is set if the task is a server's. expected is the last event that it is known to have.
	served   bool
	expected int64
	// loading is set until the task's events have come. Messages wait in early meanwhile.
	loading bool
	early   []func()
	// driving is set while this process advances the task, and ours once it has.
	driving, ours bool
	// again is set if the task has had input that the run under way may stop too soon to see.
	again bool
	// interrupted is set from esc until the next input.
	interrupted bool
	// abandon ends the run under way.
	abandon func()
	// eventful is set if the turn has had anything to conclude.
	eventful bool
	// sending counts the messages on their way, and queue has the drafts that wait for the turn's end.
	sending int
	queue   []string
}

func (u *ui) newThread() *thread {
	return &thread{
		served: u.remote, state: &task.State{}, story: story{page: &u.page, plain: u.Story()},
		feed: feed{poke: make(chan struct{}, 1)}, children: map[string]string{},
	}
}

// switchTo leaves a task that this process advances to run on.
func (u *ui) switchTo(t *thread) {
	old := u.thread
	if old.story.flush(); old.driving && !old.served {
		u.behind = append(u.behind, old)
		u.page.note(paint.Dim, "Task "+old.id+" goes on while Belay is open. /tasks leads back to it.")
	}
	u.restore(old.queue...)
	old.feed.stop()
	u.thread, u.page.folded = t, nil
	u.ask(nil)
}

func (t *thread) summary() belay.Task {
	if t.cached.Seq != t.state.Seq {
		t.cached = t.state.Summary(t.id)
	}
	return t.cached
}

func (t *thread) running() bool {
	return t.driving || t.loading || t.sending > 0 || t.state.Seq < t.expected || t.state.Status == belay.Running || t.served && t.state.Due
}

// take folds an event in, and tells of it.
func (u *ui) take(t *thread, id string, n news) {
	t.id, t.events = id, append(t.events, n.Event)
	if _, rewound := n.Fact.(belay.Rewound); rewound {
		t.state = task.Replay(t.events)
	} else {
		t.state.Fold(n.Event)
	}
	defer t.release()
	if t != u.thread {
		return
	}
	t.story.tell(id, n)
	switch n.Fact.(type) {
	case belay.Created, belay.Resumed:
		t.began = n.Time
	case belay.Replied, belay.Said, belay.Halted, belay.Failed, belay.Orphaned:
		t.eventful = true
	case belay.Receipt: // or it is that of an apply
		t.eventful = t.eventful || t.state.Status == belay.Running
	case belay.Stopped:
		t.eventful = t.eventful || t.state.Status != belay.Done
	}
	u.syncPrompt()
}

// release sends what has waited for the task to be there.
func (t *thread) release() {
	early := t.early
	t.loading, t.early = false, nil
	for _, do := range early {
		do()
	}
}

// start makes the task. If that fails, the user gets their draft back.
func (u *ui) start(t *thread, req belay.Request, draft string) {
	t.loading, t.began = true, time.Now()
	uploads := u.Request.Uploads
	u.Request.Uploads = nil // they are the first task's
	run := u.Client.Run
	if server, ok := u.Client.(*belay.Remote); ok { // its tasks go on when the user leaves
		run = server.Start
	}
	u.drive(t, func(ctx context.Context, w belay.Watcher) (belay.Task, error) { return run(ctx, req, w) }, func() {
		u.Request.Uploads = uploads
		u.restore(draft)
	})
}

// resume has the task go on, unless it does already.
func (u *ui) resume(t *thread, terms belay.Terms) {
	if t.again = t.driving; t.driving {
		t.interrupted = false
		return
	}
	id, resume := t.id, u.Client.Resume
	if server, ok := u.Client.(*belay.Remote); ok {
		resume = server.Restart
	}
	u.drive(t, func(ctx context.Context, w belay.Watcher) (belay.Task, error) { return resume(ctx, id, terms, w) }, nil)
}

func (u *ui) drive(t *thread, advance func(context.Context, belay.Watcher) (belay.Task, error), unmade func()) {
	ctx, abandon := context.WithCancel(u.ctx)
	t.driving, t.ours, t.interrupted, t.abandon = true, true, false, abandon
	poke := t.feed.poke
	u.occupy(t, func(_ context.Context, r *reader) {
		var beside sync.WaitGroup
		beside.Go(func() { r.overhear(ctx, poke) })
		stopped, err := advance(ctx, r.watcher())
		abandon()
		beside.Wait()
		if r.id = cmp.Or(r.id, stopped.ID); err == nil && !t.served {
			err = r.read(u.ctx)
		}
		u.post(func() {
			t.driving, t.ours = false, err == nil && !t.interrupted
			if t.id, t.expected = cmp.Or(t.id, stopped.ID), stopped.Seq; t.id == "" {
				unmade()
			}
			if !errors.Is(err, context.Canceled) {
				u.failed(err)
			}
			t.release()
			u.stopped(t, stopped)
		})
	})
}

// stopped follows a run of this process's.
func (u *ui) stopped(t *thread, stopped belay.Task) {
	again := t.again && t.ours && t.state.Status == belay.Paused
	switch t.again = false; {
	case t.id == "":
	case again:
		u.resume(t, belay.Terms{})
	case t != u.thread && !t.served:
		u.page.note(paint.Dim, "Task "+t.id+" is "+words.Verdict(stopped)+": "+words.Brief(stopped.Prompt, 40))
	default:
		u.watch(t)
	}
}

// rested follows each look at a task that this process does not advance.
func (u *ui) rested(t *thread, now belay.Task) {
	switch {
	case t != u.thread || t.running() || now.Seq != t.state.Seq:
	case t.ours && t.state.Due: // it was answered elsewhere, or as it stopped
		u.resume(t, belay.Terms{})
	case t.state.Status == belay.NeedsInput, u.busy != "": // the turn is not over
	case t.eventful:
		t.eventful = false
		u.page.conclusion(now)
		u.ring()
		if t.state.Status != belay.Done {
			u.restore(t.queue...)
			t.queue = nil
		} else if len(now.Changes) > 0 && t.ours && now.Mode != belay.Plan && (u.applyTurns || u.Applies(now)) {
			u.apply(belay.ApplyOptions{})
		}
		u.watch(t)
	case len(t.queue) > 0 && t.state.Status == belay.Done && u.prompt == nil:
		draft := t.queue[0]
		t.queue = t.queue[1:]
		u.submit(draft)
	}
}

// interrupt pauses the task, whoever advances it.
func (u *ui) interrupt() {
	t, id := u.thread, u.thread.id
	if t.again, t.ours, t.interrupted = false, false, true; id == "" && t.driving {
		t.abandon()
		t.early = append(t.early, u.interrupt) // in case that it is made all the same
	} else if id != "" {
		pause := func(ctx context.Context) (belay.Task, error) { return u.Client.Pause(ctx, id) }
		call(u, pause, orFail(u, func(belay.Task) { u.watch(t) }))
	}
}
