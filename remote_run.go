package belay

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/belay/belay/internal/remote"
	"github.com/belay/belay/internal/scheduler"
	"github.com/belay/belay/internal/tree"
)

// How long a client keeps trying a server that it has lost.
const (
	whileFollowing = 5 * time.Minute
	whileAsking    = 10 * time.Second
)

// wireTerms are Terms as the API takes them.
type wireTerms struct {
	Terms
	Time    string `json:"max_time,omitempty"`
	Compute string `json:"cpu_time,omitempty"`
	Batch   string `json:"uploads,omitempty"`
}

func wired(t Terms) (body wireTerms) {
	if body.Terms = t; t.MaxTime != 0 {
		body.Time = t.MaxTime.String()
	}
	if t.CPUTime != 0 {
		body.Compute = t.CPUTime.String()
	}
	return body
}

// wire sends the uploads of some terms, and gives their full paths the copy's root.
func (r *Remote) wire(ctx context.Context, t Terms, s sent, w Watcher) (body wireTerms, err error) {
	if sum := t.MaxCost + t.CPUs; math.IsNaN(sum) || math.IsInf(sum, 0) { // JSON cannot say those
		return body, invalid(errNegative)
	}
	for _, list := range []*[]string{&t.Protect, &t.Carry} {
		*list = slices.Clone(*list)
		for i, name := range *list {
			if s.root != "" && tree.Within(name, s.root) {
				(*list)[i] = s.copied + filepath.ToSlash(name[len(s.root):])
			}
		}
	}
	if len(t.Env)+len(t.Forward) > 0 {
		w.warn("--env and --forward name the server's variables and ports, and not this machine's")
	}
	body = wired(t)
	if body.Batch, err = r.link.Upload(ctx, t.Uploads); !errors.Is(err, ErrUnreached) {
		err = invalid(err)
	}
	return body, err
}

// wireRequest is a Request as the API takes it, in any of its forms.
type wireRequest struct {
	Dir        string   `json:"dir,omitempty"`
	Repository string   `json:"repository,omitempty"`
	Prompt     string   `json:"prompt,omitempty"`
	Agent      string   `json:"agent,omitempty"`
	Attempts   *int     `json:"attempts,omitempty"`
	Script     string   `json:"script,omitempty"`
	Args       []string `json:"args,omitempty"`
	wireTerms
}

// prepare sends all that a new task needs.
func (r *Remote) prepare(ctx context.Context, req Request, w Watcher) (body wireRequest, err error) {
	if err := checkText("prompt", req.Prompt); err != nil {
		return body, err
	} else if req.Space != "" {
		return body, invalid(errors.New("a space is a folder of this machine, which a server cannot use"))
	} else if req.Repository != "" { // the server clones it, and nothing of this machine's is sent
		body = wireRequest{Dir: req.Dir, Repository: req.Repository, Prompt: req.Prompt, Agent: req.Agent}
		body.wireTerms, err = r.wire(ctx, req.Terms, sent{}, w)
		return body, err
	}
	s, err := r.send(ctx, req.Dir, remote.Whole)
	if err == nil && !remote.Sends(ctx, s.root, s.rel) {
		err = invalid(fmt.Errorf("%s is ignored by git, and so is not sent to the server; change to another folder of the project", s.rel))
	}
	if body = (wireRequest{Dir: s.dir(), Prompt: req.Prompt, Agent: req.Agent}); err == nil {
		body.wireTerms, err = r.wire(ctx, req.Terms, s, w)
	}
	return body, err
}

// Start makes a task, and leaves it to the server. Of the watcher, only Warning is called.
func (r *Remote) Start(ctx context.Context, req Request, w Watcher) (t Task, err error) {
	body, err := r.prepare(ctx, req, w)
	if err != nil {
		return t, err
	}
	// Not given up at Ctrl-C, lest there be a task that nobody knows of.
	ctx, key := context.WithoutCancel(ctx), cmp.Or(req.Key, rand.Text())
	err = remote.Persist(ctx, whileAsking, func(error) {}, func() (_ bool, err error) {
		t, err = remote.Call[Task](ctx, r.link.Conn, "POST /tasks", body, "Idempotency-Key", key)
		return false, err
	})
	return r.localized(ctx, t, err)
}

// Run implements Client.
func (r *Remote) Run(ctx context.Context, req Request, w Watcher) (Task, error) {
	t, err := r.Start(ctx, req, w)
	if err != nil {
		return t, err
	}
	return r.attend(ctx, t.ID, 0, w)
}

// RunSkill implements Client.
func (r *Remote) RunSkill(ctx context.Context, dir, name, script string, args []string, terms Terms, w Watcher) (Task, error) {
	body, err := r.prepare(ctx, Request{Prompt: script, Dir: dir, Terms: terms}, w)
	if err != nil {
		return Task{}, err
	}
	body.Prompt, body.Script, body.Args = "", filepath.ToSlash(script), args
	t, err := call[Task](context.WithoutCancel(ctx), r, body, "POST /scripts/%s", name)
	if err != nil {
		return t, err
	}
	return r.attend(ctx, t.ID, 0, w)
}

// Attempt implements Client. The tries are paused if the connection breaks.
func (r *Remote) Attempt(ctx context.Context, req Request, n int, w Watcher) (t Task, err error) {
	body, err := r.prepare(ctx, req, w)
	if body.Attempts = &n; err != nil {
		return t, err
	}
	err = r.link.Stream(ctx, "POST /attempts", body, func(name string, data []byte) (err error) {
		var news struct {
			Task  string
			Event Event
		}
		switch name {
		case "event":
			if err = json.Unmarshal(data, &news); err == nil {
				w.event(news.Task, news.Event)
			}
		case "warning":
			var text string
			err = json.Unmarshal(data, &text)
			w.warn("%s", text)
		case "task":
			err = json.Unmarshal(data, &t)
		}
		return err
	})
	if err == nil && t.ID == "" {
		err = fmt.Errorf("%w: it has stopped before the attempts did; see `belay ls`", ErrUnreached)
	}
	return r.localized(ctx, t, err)
}

// Restart is Resume, but leaves the task to the server and returns at once.
func (r *Remote) Restart(ctx context.Context, id string, terms Terms, w Watcher) (Task, error) {
	t, _, err := r.restart(ctx, id, terms, w)
	return r.localized(ctx, t, err)
}

// restart also returns the last event that the watcher need not be given.
func (r *Remote) restart(ctx context.Context, id string, terms Terms, w Watcher) (t Task, after int64, err error) {
	t, root, err := r.fresh(ctx, id)
	if err != nil {
		return t, 0, err
	}
	// After an answer the server goes on by itself, and may even have finished.
	if asked, ok := r.asked.LoadAndDelete(t.ID); ok && asked.(int64) < t.Seq && t.State != Paused && reflect.ValueOf(terms).IsZero() {
		return t, asked.(int64), nil
	}
	body, err := r.wire(ctx, terms, sent{root: root, copied: string(t.Project)}, w)
	if err != nil {
		return t, 0, err
	}
	// A task that has only just stopped is the server's for a moment longer.
	id, after = t.ID, t.Seq
	for until := time.Now().Add(time.Second); ; time.Sleep(50 * time.Millisecond) {
		t, err = call[Task](context.WithoutCancel(ctx), r, body, "POST /tasks/%s/resume", id)
		if !errors.Is(err, ErrBusy) || time.Now().After(until) {
			return t, after, err
		}
	}
}

// Resume implements Client. Ending the context pauses the task, whoever has started it.
func (r *Remote) Resume(ctx context.Context, id string, terms Terms, w Watcher) (Task, error) {
	t, after, err := r.restart(ctx, id, terms, w)
	if err != nil {
		return Task{}, err
	}
	return r.attend(ctx, t.ID, after, w)
}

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
