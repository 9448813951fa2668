package belay

import (
	"context"
	"errors"
	"fmt"

	"github.com/belay/belay/internal/learn"
)

// Lessons are what a model has made of a task.
type Lessons = learn.Lessons

// LearnOptions name another model than the task's own.
type LearnOptions struct {
	Model         string
	ContextWindow int
}

// Learn has a model study a task that is not running, and stores those of its
// proposals whose evidence is in the journal. They wait for Accept or Reject.
// What the model has used is set even with an error.
func (c *Local) Learn(ctx context.Context, id string, opts LearnOptions) (Lessons, error) {
	t, err := c.Task(ctx, id)
	switch {
	case err != nil:
		return Lessons{}, err
	case t.State == Running:
		return Lessons{}, invalid(fmt.Errorf("task %s is still running; wait for it, or stop it with `belay pause %[1]s`", t.ID))
	case t.Steps == 0:
		return Lessons{}, invalid(fmt.Errorf("task %s has taken no step, so there is nothing to learn from", t.ID))
	case opts.ContextWindow < 0:
		return Lessons{}, invalid(errors.New("a context window cannot be negative"))
	}
	events, err := c.journal.Read(ctx, t.ID, 0)
	if err != nil {
		return Lessons{}, err
	}
	study, err := c.engine.Study(ctx, t.ID, events, opts.Model, opts.ContextWindow)
	if err != nil {
		return Lessons{}, invalid(err)
	}
	lessons, err := study.Run(ctx)
	return lessons, blame(err)
}

func (c *Local) installLearned(ctx context.Context, p Proposal) error {
	if p.Skill.Scope == ForProject && c.copies().Holds(p.Project) { // the next differences would wipe it out
		return invalid(errors.New("that skill is for a folder on another machine; accept it in `belay memory review` there"))
	}
	in, err := c.installer(".", true)
	if err != nil {
		return err
	}
	var edited string
	if p.Skill.Scope == ForProject {
		edited = p.Project
	}
	return c.engine.EditProject(ctx, edited, func() error { return learn.Install(ctx, in, c.engine.Skills(p.Project), p) })
}
