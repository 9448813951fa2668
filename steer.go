package belay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/task"
)

// Message is what a person says to a task.
type Message struct {
	Text string
	// Files are given to the task as uploads. If there are at most eight, it is shown the images among them.
	Files []string
	// Key, if set, makes a repeat of the message count for nothing.
	Key string
}

// Say steers a running task, answers its question, or gives a finished one
// more to do. The task's owner acts on it; if it has none, Resume does.
func (c *Local) Say(ctx context.Context, id string, m Message) (Task, error) {
	return c.input(ctx, id, func(t Task) (task.Input, error) {
		if got, err := c.Got(ctx, t.ID, m.Key); got || err != nil {
			return nil, err
		} else if t.Parent != "" && (t.State == Done || t.State == Blocked || t.State == Cancelled) {
			return nil, fmt.Errorf("task %s has ended, and cannot go on as %w; send that to task %s", t.ID, ErrSubagent, t.Parent)
		} else if err := checkText("message", m.Text); err != nil {
			return nil, err
		}
		return Said{Text: c.engine.Redactor()(m.Text), Key: m.Key}, c.upload(ctx, t.ID, m.Files)
	})
}

// Send is Say for text alone.
func (c *Local) Send(ctx context.Context, id, text string) (Task, error) {
	return c.Say(ctx, id, Message{Text: text})
}

// SendFiles is Say for text with files.
func (c *Local) SendFiles(ctx context.Context, id, text string, files []string) (Task, error) {
	return c.Say(ctx, id, Message{Text: text, Files: files})
}

// Got reports whether a task has had the message of a key.
func (c *Local) Got(ctx context.Context, id, key string) (bool, error) {
	if key == "" {
		return false, nil
	}
	_, state, err := c.load(ctx, id)
	return err == nil && state.Got(key), err
}

func (c *Local) upload(ctx context.Context, id string, files []string) error {
	if len(files) == 0 {
		return nil
	}
	state, err := c.journal.Load(ctx, id)
	if err == nil {
		err = engine.Independent(id, state)
	}
	if err == nil {
		err = c.engine.Upload(ctx, id, state, files)
	}
	return err
}

type (
	// Mode says what becomes of a task's changes.
	Mode = task.Mode
	// Effort is how hard a model is asked to think: one of Efforts.
	Effort = task.Effort
)

const (
	// Normal keeps the changes until they are applied.
	Normal = task.Normal
	// Plan allows none, and runs no checks. The task's answer is what it would do.
	Plan = task.Plan
	// Live applies them after each step.
	Live = task.Live
)

// Efforts lists the levels, after the one that leaves it to the provider.
var Efforts = []Effort{task.UsualEffort, "low", "medium", "high", "max"}

// Tuning changes how a task works. What is left at its zero value stays as it is.
type Tuning struct {
	Mode   Mode   `json:"mode,omitempty" enum:"normal,plan,live"`
	Effort Effort `json:"effort,omitempty" enum:"default,low,medium,high,max"`
	Model  string `json:"model,omitempty"`
	// Compact has the conversation summarised before the model's next reply, and
	// Focus says what to keep. A task that is done does that when it is resumed.
	Compact bool   `json:"compact,omitempty"`
	Focus   string `json:"focus,omitempty"`
}

// Tune changes how a task works from its next step on, whoever advances it.
func (c *Local) Tune(ctx context.Context, id string, to Tuning) (Task, error) {
	return c.input(ctx, id, func(t Task) (task.Input, error) {
		tuned := Tuned{Manner: task.Manner{Mode: to.Mode, Effort: to.Effort}, Model: to.Model, Compact: to.Compact, Focus: c.engine.Redactor()(to.Focus)}
		err := cmp.Or(checkManner(tuned.Manner), c.checkLive(t.Project, to.Mode))
		switch {
		case t.Parent != "":
			return nil, fmt.Errorf("task %s works as its parent does, as %w; change task %s", t.ID, ErrSubagent, t.Parent)
		case t.Model == task.NoModel:
			err = errors.New("that task only runs a script")
		case err == nil && to.Model != "":
			terms := task.Terms{Model: to.Model, Sandbox: t.Sandbox, Goal: task.Goal{Budget: t.Goal.Budget}}
			err = c.engine.Vet(ctx, terms, Watcher{}.warn)
		}
		return tuned, invalid(err)
	})
}

func checkManner(m task.Manner) error {
	if !slices.Contains([]Mode{"", Normal, Plan, Live}, m.Mode) {
		return fmt.Errorf("there is no mode %q; use normal, plan or live", m.Mode)
	} else if m.Effort != "" && !slices.Contains(Efforts, m.Effort) {
		return fmt.Errorf("there is no effort %q; use low, medium, high, max or default", m.Effort)
	}
	return nil
}

func (c *Local) checkLive(project Path, mode Mode) error {
	if mode == Live && c.copies().Holds(string(project)) {
		return errors.New("a server cannot apply as it goes to a folder that was sent from another machine; use --apply")
	}
	return nil
}
