package belay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// MaxText is the size limit of a prompt or a message. Larger input is an upload.
const MaxText = 4 << 20

// Request describes a new task.
type Request struct {
	Prompt string
	// Dir is the working folder. It defaults to the process's. The project is
	// the git repository that it lies in, or else the folder itself.
	Dir string
	// Repository, in place of Dir, is cloned for the task: OWNER/NAME on GitHub or
	// a git URL, with #REF at its end for a branch, a tag or a commit.
	Repository string
	// Agent names the agent that takes the task on, if not the usual one.
	Agent string
	// Space is for a task that others watch. It names a data folder whose memory and skills the task has in
	// place of the user's, and of their past tasks it finds only those of that space. Only a Local takes one.
	Space string
	// Key is the caller's own name for the task, which Task.Key keeps. Run makes
	// one task of it: given the same request again, it goes on with that one.
	Key string
	Terms

	script []task.Call
	order  task.Order
}

// Watcher follows a task. Its functions are all optional, and are called one
// at a time. The task waits for them.
type Watcher struct {
	// Event is given each new event of the journal, once and in order.
	Event func(id string, e Event)
	// Delta previews the reply in progress. The Replied event replaces it.
	Delta func(Delta)
	// Warning is given what is wrong but stops nothing.
	Warning func(string)
	// Attended says that a person sees Requested events, and can Decide at once.
	// A connection that needs approval is then held for a minute, and not refused.
	Attended bool
}

func (w Watcher) warn(format string, args ...any) {
	if w.Warning != nil {
		w.Warning(fmt.Sprintf(format, args...))
	}
}

func (w Watcher) event(id string, e Event) {
	if w.Event != nil {
		w.Event(id, e)
	}
}

// Run makes a task and advances it until it stops. Ending the context pauses it.
// How it went is in the task's State: an error means that there is no task, or
// that its journal cannot be written.
func (c *Local) Run(ctx context.Context, req Request, w Watcher) (Task, error) {
	order := Order{Key: req.Key, Of: []any{req.Prompt, req.Dir + req.Repository, req.Agent, req.Terms}}
	t, found, err := c.Ordered(ctx, order)
	if err != nil {
		return Task{}, err
	} else if found {
		return c.Resume(ctx, t.ID, Terms{}, w)
	}
	req.order, _ = order.journaled() // Ordered has just done the same
	s, err := c.create(ctx, req, w, func(*task.Terms) error { return nil })
	if err != nil {
		return Task{}, err
	}
	return c.advance(ctx, s, w)
}

func (c *Local) create(ctx context.Context, req Request, w Watcher, adjust func(*task.Terms) error) (s *engine.Session, err error) {
	if err := checkText("prompt", req.Prompt); err != nil {
		return nil, err
	} else if req.Repository != "" && req.Dir != "" {
		return nil, invalid(errors.New("give a dir or a repository, and not both"))
	}
	if req.Repository != "" {
		if req.Dir, err = c.OwnFolder(ctx, req.Repository, false); err != nil {
			return nil, err
		}
		defer func() {
			if err != nil {
				_ = tree.RemoveAll(req.Dir) // the first error is the one to tell
			}
		}()
	}
	if err := c.share(ctx, req.Dir); err != nil {
		return nil, err
	}
	root, dir, err := project.Locate(cmp.Or(req.Dir, "."))
	if c.isOwn(req.Dir) { // whatever repository the data lie in
		root, dir = req.Dir, "."
	}
	if err != nil {
		return nil, invalid(err)
	}
	created := task.Charter{Prompt: req.Prompt, Project: Path(root), Dir: Path(dir), Repository: strings.TrimSpace(req.Repository), Space: Path(req.Space), Script: req.script, Order: req.order}
	e, usual, err := c.usualTerms(ctx, root, w)
	if err != nil {
		return nil, invalid(err)
	}
	if created.Terms, err = req.over(usual, created.Project, created.Dir); err != nil {
		return nil, invalid(err)
	}
	if req.script != nil {
		created.Model, created.Fallback, created.Goal.SignOff = task.NoModel, "", req.SignOff
	} else if created.Model == "" {
		created.Model, err = e.Models.Default(ctx)
	}
	if err == nil {
		err = errors.Join(adjust(&created.Terms), c.checkLive(created.Project, created.Mode), e.Vet(ctx, created.Terms, w.warn))
	}
	if err != nil {
		return nil, invalid(err)
	}
	s, err = e.Create(ctx, created, req.Agent, req.Uploads, w.event)
	if errors.Is(err, engine.ErrDiskFull) {
		return nil, err
	}
	return s, invalid(err)
}

// usualTerms are those of the settings, the project's included. It returns
// them with the engine that has those settings.
func (c *Local) usualTerms(ctx context.Context, root string, w Watcher) (*engine.Engine, task.Terms, error) {
	trust, err := c.engine.Trust(ctx, root)
	if err != nil {
		return nil, task.Terms{}, err
	}
	if !trust.Trusted && len(trust.NeedsTrust) > 0 {
		standing := map[bool]string{false: "is not trusted", true: "has changed since you trusted it"}[trust.Changed]
		w.warn("%s %s (see `belay trust`), so this is ignored: %s", strings.Join(trust.Files, " with "), standing, strings.Join(trust.NeedsTrust, ", "))
	}
	e := c.engine.For(trust)
	s := e.Settings
	usual := termsOf(s.Goal)
	usual.Carry, usual.Model, usual.Fallback, usual.Sandbox = s.Carry, s.Model, s.Fallback, s.Sandbox
	usual.Forward, usual.Env, usual.Image = s.Access.Forward, s.Access.Env, s.Image
	terms, err := usual.over(task.Terms{}, Path(root), ".")
	terms.ProjectOnly = trust.Only()
	terms.Goal.Budget.Priced = false // a standing limit must not rule out every model without a price
	return e, terms, err
}

func checkText(what, text string) error {
	if strings.TrimSpace(text) == "" {
		return invalid(fmt.Errorf("the %s is empty", what))
	} else if len(text) > MaxText {
		return invalid(fmt.Errorf("the %s has more than %d MiB; give the bulk of it as a file, with --upload", what, MaxText>>20))
	}
	return nil
}

func (c *Local) advance(ctx context.Context, s *engine.Session, w Watcher) (Task, error) {
	defer s.Close()
	s.Stream, s.Attended = w.Delta, func() bool { return w.Attended }
	err := s.Advance(ctx)
	if w.Attended && s.State.Status == NeedsInput {
		c.dibs.Store(s.ID, func() {})
	}
	return c.located(s.State.Summary(s.ID)), err
}

// Resume goes on with a task, under changed terms if any are given, until it
// stops. If another process is advancing it, Resume only follows, and ending
// the context leaves it running. A cancelled task stays so until it is sent a message.
func (c *Local) Resume(ctx context.Context, id string, terms Terms, w Watcher) (Task, error) {
	id, err := c.journal.Find(ctx, id)
	if err != nil {
		return Task{}, err
	}
	s, err := c.engine.Own(ctx, id)
	if c.dropDibs(id); errors.Is(err, ErrBusy) {
		return c.accompany(ctx, id, terms, w)
	} else if err != nil {
		return Task{}, err
	}
	s.Observe = func(e Event) { w.event(id, e) }
	if s.State.Status != Cancelled {
		err = c.amend(ctx, s, terms, w)
	}
	if err != nil || s.State.Status == Cancelled {
		defer s.Close()
		return c.located(s.State.Summary(id)), err
	}
	return c.advance(ctx, s, w)
}

func (c *Local) amend(ctx context.Context, s *engine.Session, terms Terms, w Watcher) error {
	amended, err := terms.over(s.State.Terms, s.State.Project, s.State.Dir)
	if err == nil {
		err = cmp.Or(c.checkLive(s.State.Project, amended.Mode), s.Engine().Vet(ctx, amended, w.warn))
	}
	if err != nil {
		return invalid(err)
	}
	return s.Amend(ctx, amended, terms.Uploads)
}

// accompany follows a task that another process owns, and takes over if that dies.
func (c *Local) accompany(ctx context.Context, id string, terms Terms, w Watcher) (Task, error) {
	state, err := c.journal.Load(ctx, id)
	if err != nil {
		return Task{}, err
	}
	amended, err := terms.over(state.Terms, state.Project, state.Dir)
	if err != nil {
		return Task{}, invalid(err)
	}
	if state.Status != Running || !amended.Equal(state.Terms) || len(terms.Uploads) > 0 {
		return Task{}, busy(id)
	}
	w.warn("another process is running this task, so this one only follows it")
	stopped := false
	_, err = c.Follow(ctx, id, state.Seq, Watcher{Event: func(id string, e Event) {
		w.event(id, e)
		_, stop := e.Fact.(Stopped)
		stopped = stopped || stop
	}})
	if err != nil && ctx.Err() == nil {
		return Task{}, err
	}
	if !stopped && ctx.Err() == nil {
		return c.Resume(ctx, id, Terms{}, w)
	}
	return c.Task(context.WithoutCancel(ctx), id)
}

func busy(id string) error {
	return fmt.Errorf("%w; wait for that, close its `belay shell`, or stop it with `belay pause %s`", ErrBusy, id)
}
