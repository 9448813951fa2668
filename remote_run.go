package belay

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/remote"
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
		return body, invalid(engine.ErrNegative)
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
