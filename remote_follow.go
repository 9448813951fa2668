package belay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/belay/belay/internal/remote"
	"github.com/belay/belay/internal/scheduler"
)

// attend follows a task until it stops, and pauses it if the context ends first.
func (r *Remote) attend(ctx context.Context, id string, after int64, w Watcher) (Task, error) {
	f := follower{Remote: r, id: id, after: after, Watcher: w, each: func(e Event) error { w.event(id, e); return nil }}
	t, err := f.follow(ctx, true)
	if ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
		if _, err = r.Pause(ctx, id); err == nil {
			t, err = f.follow(ctx, false)
		}
	}
	if err != nil {
		return Task{ID: id, State: Running}, err
	} else if w.Attended && t.State == NeedsInput {
		r.asked.Store(id, t.Seq)
	}
	return r.localized(context.WithoutCancel(ctx), t, nil)
}

// Follow implements Client.
func (r *Remote) Follow(ctx context.Context, id string, after int64, w Watcher) (Task, error) {
	t, _, err := r.task(ctx, id)
	if id = t.ID; err == nil {
		f := follower{Remote: r, id: id, after: after, Watcher: w, each: func(e Event) error { w.event(id, e); return nil }}
		t, err = f.follow(ctx, true)
	}
	return r.localized(ctx, t, err)
}

var errEnough = errors.New("the reader has had enough")

// Events implements Client.
func (r *Remote) Events(ctx context.Context, id string, after int64, follow bool) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		t, _, err := r.task(ctx, id) // "last" may be another by the time that the stream is opened again
		f := follower{Remote: r, id: t.ID, after: min(after, t.Seq), Watcher: Watcher{Warning: r.link.Notice}, each: func(e Event) error {
			if e.Seq > after && !yield(e, nil) {
				return errEnough
			}
			return nil
		}}
		if err == nil {
			_, err = f.follow(ctx, follow)
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield(Event{}, err)
		}
	}
}

// follower reads a task's events, each once and in order, however often the stream breaks.
type follower struct {
	*Remote
	Watcher
	id    string
	after int64
	each  func(Event) error
	reply scheduler.Reader
}

// follow reads what there is or, with toEnd set, goes on until the task has stopped.
func (f *follower) follow(ctx context.Context, toEnd bool) (t Task, err error) {
	until, patience := "now", whileAsking
	if toEnd {
		until, patience = "stopped", whileFollowing
	}
	lost := func(err error) { f.warn("%v; trying again", err) }
	for more := true; more && err == nil; more = toEnd && (t.State == Running || t.Seq > f.after) { // a server that stops ends streams in good order
		err = remote.Persist(ctx, patience, lost, func() (bool, error) {
			before := f.after
			route := remote.Path("GET /tasks/%s/events?after=%s&until=%s&attended=%s", f.id, strconv.FormatInt(f.after, 10), until, strconv.FormatBool(f.Attended))
			err := f.link.Stream(ctx, route, nil, f.take)
			if err == nil {
				t, _, err = f.task(ctx, f.id)
			}
			return f.after > before, err
		})
	}
	return t, err
}

func (f *follower) take(name string, data []byte) error {
	var (
		e     Event
		draft Draft
	)
	switch name {
	case "":
		if err := json.Unmarshal(data, &e); err != nil {
			return fmt.Errorf("%w; the server may have a newer version of Belay than this", err)
		} else if e.Seq > f.after {
			f.after = e.Seq
			f.reply.Saw(e)
			return f.each(e)
		}
	case "delta":
		if json.Unmarshal(data, &draft) == nil && f.Delta != nil {
			f.Delta(f.reply.News(draft))
		}
	}
	return nil
}
