package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/task"
)

// HomeDir is the folder among the results that is the trials' BELAY_HOME.
const HomeDir = "home"

// maxErrors is how many trials of a model may end in an error in a row, before its others are left.
const maxErrors = 3

const nobodyThere = "Nobody is here to answer. Decide for yourself, and go on."

// Run is a set of trials, and the folder that keeps them. Its journal is the only
// record, so a run on the same folder goes on from wherever the last was stopped.
type Run struct {
	Dir      string
	Trials   []*Trial
	Parallel int
	// Fleeting has the trials' tasks removed at the end.
	Fleeting bool
	// Configure, if set, may change the trials' settings.
	Configure func(*belay.Settings)
	// Began is told how many trials an earlier run has judged, and Ended of each that this one ends.
	// They are called one at a time.
	Began func(judged int)
	Ended func(*Trial)

	client *belay.Local
	mu     sync.Mutex
	errors map[string]int // in a row, by model
}

// Admit finds the models, rules and limits that no trial could run with, before anything is spent.
func (r *Run) Admit(ctx context.Context, own *belay.Local) error {
	for _, t := range r.Trials {
		if t.Repeat > 1 {
			break
		} else if err := own.Admit(ctx, t.terms); err != nil {
			return err
		}
	}
	return nil
}

// Go runs the trials that have not been judged, with the models and the sandbox of the user's
// own home. Ending the context pauses them. Whatever it returns, each trial says how it stands.
func (r *Run) Go(ctx context.Context, own *belay.Local) (err error) {
	release, err := r.claim()
	if err != nil {
		return err
	}
	defer release()
	hidden, err := r.lay(ctx)
	if err != nil {
		return err
	}
	r.client, err = own.Apart(ctx, filepath.Join(r.Dir, HomeDir), hidden, r.Configure)
	if err != nil {
		return err
	}
	defer func() { _ = r.client.Close() }() // all that matters was committed
	left, err := r.recall(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	r.Began(len(r.Trials) - len(left))
	r.errors = map[string]int{}
	group, work := errgroup.WithContext(ctx)
	group.SetLimit(r.Parallel)
	for _, t := range left {
		group.Go(func() error { return r.try(work, t) })
	}
	err = group.Wait()
	for _, t := range left {
		if r.Fleeting && t.ID != "" {
			_, _ = r.client.Remove(context.WithoutCancel(ctx), t.ID, true) // the results stand either way
		}
	}
	return errors.Join(err, ctx.Err())
}

// claim makes the folder this run's own.
func (r *Run) claim() (release func(), err error) {
	if r.Dir, err = filepath.Abs(r.Dir); err != nil {
		return nil, err
	}
	home := filepath.Join(r.Dir, HomeDir)
	lock := flock.New(filepath.Join(home, "eval.lock"))
	if entries, _ := os.ReadDir(r.Dir); len(entries) > 0 {
		if _, err := os.Stat(lock.Path()); err != nil {
			return nil, Refusal{fmt.Errorf("%s has files that are no results of `belay eval`; name a new or an empty folder", r.Dir)}
		}
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, Refusal{fmt.Errorf("%w; name another folder with --out", err)}
	}
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, Refusal{fmt.Errorf("another `belay eval` is using %s", r.Dir)}
	}
	return func() { _ = lock.Close() }, os.WriteFile(filepath.Join(home, ".gitignore"), []byte("*\n"), 0o644)
}

// Refusal is an error that lies with what the user has given.
type Refusal struct{ Err error }

func (e Refusal) Error() string   { return e.Err.Error() }
func (e Refusal) Unwrap() []error { return []error{e.Err, belay.ErrInvalid} }

// folderOf is named with a dot, so that the test runners of a project around it pass it over.
func (r *Run) folderOf(t *Task) string { return filepath.Join(r.Dir, HomeDir, ".tasks", t.Digest) }

// lay makes the tasks' projects, and returns the folders that would give an answer away.
func (r *Run) lay(ctx context.Context) (hidden []string, err error) {
	hidden = []string{r.Dir}
	laid := map[*Task]bool{}
	for _, trial := range r.Trials {
		t := trial.task
		if laid[t] {
			continue
		}
		if laid[t] = true; t.Dir != "" {
			dir, err := filepath.Abs(t.Dir)
			if err != nil {
				return nil, err
			}
			hidden = append(hidden, dir)
		}
		if err := t.lay(ctx, r.folderOf(t)); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, Refusal{fmt.Errorf("cannot make the project of %s: %w", t.Name, err)}
		}
	}
	return hidden, nil
}

// recall finds what earlier runs have done, and returns the trials that are left.
func (r *Run) recall(ctx context.Context) (left []*Trial, err error) {
	tasks, err := r.client.Tasks(ctx)
	if err != nil {
		return nil, err
	}
	byKey := map[string]belay.Task{}
	for _, t := range tasks {
		byKey[t.Key] = t
	}
	for _, t := range r.Trials {
		if was, found := byKey[t.key()]; found {
			if err := t.settle(ctx, r.client, was); err != nil {
				return nil, err
			}
		}
		if !t.Outcome.Judged() {
			left = append(left, t)
		}
	}
	return left, nil
}

func (r *Run) try(ctx context.Context, t *Trial) error {
	r.mu.Lock()
	givenUp := r.errors[t.Model] >= maxErrors
	r.mu.Unlock()
	if ctx.Err() != nil || givenUp {
		if givenUp && t.Outcome == Unfinished {
			t.Reason = fmt.Sprintf("not tried, as %d trials of the model in a row had ended in an error", maxErrors)
		}
		return nil
	}
	now, err := r.advance(ctx, t)
	if now.ID != "" {
		if err := t.settle(context.WithoutCancel(ctx), r.client, now); err != nil {
			return err
		}
	}
	switch {
	case t.Outcome != Unfinished:
		_ = r.client.Shed(context.WithoutCancel(ctx), t.ID) // or deleting the folder would leave volumes behind
	case ctx.Err() != nil:
		return nil
	case errors.Is(err, belay.ErrDiskFull):
		return err
	case err != nil:
		t.Outcome, t.Reason = Errored, err.Error()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.errors[t.Model]++; t.Outcome.Judged() {
		r.errors[t.Model] = 0
	}
	r.Ended(t)
	return nil
}

// advance takes the trial's task to its end, and has it graded.
func (r *Run) advance(ctx context.Context, t *Trial) (now belay.Task, err error) {
	c, dir := r.client, r.folderOf(t.task)
	if t.Outcome == Errored { // it begins anew, as the outage has used some of its time
		if _, err := c.Remove(ctx, t.ID, true); err != nil {
			return now, err
		}
		*t = *t.task.trial(t.Model, t.Repeat, t.terms)
	}
	if t.ID == "" {
		now, err = c.Run(ctx, belay.Request{Prompt: t.task.Prompt, Dir: filepath.Join(dir, projectDir), Key: t.key(), Terms: t.terms}, belay.Watcher{})
	} else {
		now, err = c.Task(ctx, t.ID)
	}
	for err == nil && ctx.Err() == nil {
		switch {
		case now.State == belay.NeedsInput && now.Pending[0].Kind == task.Question:
			now, err = c.Send(ctx, now.ID, nobodyThere)
		case now.State == belay.NeedsInput:
			now, err = c.Decide(ctx, now.ID, now.Pending[0].ID, belay.No)
		case now.State == belay.Paused || now.State == belay.Running:
			now, err = c.Resume(ctx, now.ID, belay.Terms{}, belay.Watcher{})
		case now.State == belay.Done && t.task.Hidden:
			var commands []string
			for _, command := range t.task.grade {
				commands = append(commands, findHidden+command)
			}
			return c.Grade(ctx, now.ID, commands, []string{filepath.Join(dir, hiddenDir)})
		default:
			return now, nil
		}
	}
	return now, err
}
