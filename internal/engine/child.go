package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/belay/belay/internal/agent"
	"github.com/belay/belay/internal/prompt"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// errSuspended says that a child has stopped for a person, a budget or a pause, and can go on later.
var errSuspended = errors.New("a subagent is waiting")

// refusal says why a child cannot be had, in words for the model.
type refusal struct{ error }

// family is what the sessions of one tree share.
type family struct {
	mu sync.Mutex
	// slots bounds each level by itself, or parents that wait would leave none for their children.
	slots map[int]chan struct{}
	// size counts the children, once it is known.
	size  *int
	shelf *shelf
	// lend is nil unless there are other workers. atHome counts the children that run here.
	lend   func(ctx context.Context, id string) error
	atHome atomic.Int32

	readRoster sync.Once
	roster     agent.Roster
}

func (f *family) level(depth, parallel int) chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.slots[depth] == nil {
		f.slots[depth] = make(chan struct{}, parallel)
	}
	return f.slots[depth]
}

// admitChild counts one more child, unless the tree is full.
func (s *Session) admitChild(ctx context.Context) error {
	f, limits := s.family, s.engine.Settings.Subagents
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.size == nil {
		children, err := s.engine.Journal.Descendants(ctx, s.State.Store(s.ID))
		if err != nil {
			return err
		}
		f.size = new(len(children))
	}
	if *f.size >= limits.Total {
		return refusal{fmt.Errorf("the task has had %d subagents, which is its limit (subagents.total in the settings)", *f.size)}
	}
	*f.size++
	return nil
}

// child is one that has ended.
type child struct {
	id string
	*task.State
}

// runChild advances the child of a key until it ends, and makes it if there is none.
func (s *Session) runChild(ctx context.Context, key string, brief task.Brief, role agent.Definition) (_ child, err error) {
	slots := s.family.level(s.State.Depth, s.engine.Settings.Subagents.Parallel)
	s.waiting(func() {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			err = errSuspended
		}
	})
	if err != nil {
		return child{}, err
	}
	defer func() { <-slots }()

	var c *Session
	terms := s.childTerms(brief, role)
	if id := s.State.ChildFor(key); id == "" {
		if c, err = s.makeChild(ctx, key, brief, role, terms); err == nil && s.lend(ctx, c) {
			c, err = s.reclaim(ctx, c.ID, true)
		}
	} else {
		c, err = s.reclaim(ctx, id, false)
	}
	if err != nil {
		return child{}, err
	}
	s.family.atHome.Add(1)
	s.waiting(func() {
		defer s.family.atHome.Add(-1)
		defer c.Close()
		err = c.serveParent(ctx, terms)
	})
	return child{c.ID, c.State}, errors.Join(err, s.charge(ctx, c.ID, c.State))
}

// serveParent advances a child, unless it had ended before its parent could hear of it.
func (s *Session) serveParent(ctx context.Context, terms task.Terms) error {
	if status := s.State.Status; s.State.Answered() && status == task.Done || status == task.Blocked || status == task.Cancelled {
		return nil
	}
	if s.State.Reassigned() {
		terms.Model, terms.Window = s.State.Model, s.State.Window
	}
	if err := s.Amend(ctx, terms, nil); err != nil {
		return err
	} else if err := s.Advance(ctx); err != nil {
		return err
	}
	if status := s.State.Status; s.suspended || status == task.NeedsInput || status == task.Paused && (ctx.Err() != nil || s.draining()) {
		return cmp.Or(s.relayRequests(ctx), errSuspended)
	}
	return nil
}

// childTerms are the parent's, but for what says that the child is done.
func (s *Session) childTerms(brief task.Brief, role agent.Definition) task.Terms {
	terms, goal := s.State.Terms, s.State.Goal
	terms.Goal = task.Goal{Protect: goal.Protect, Carry: goal.Carry, Schema: brief.Schema, Budget: task.Budget{Steps: brief.MaxSteps, Priced: goal.Budget.Priced}}
	if terms.Push = (task.Push{}); terms.Mode == task.Live { // only the root delivers
		terms.Mode = ""
	}
	if brief.Verify != "" {
		terms.Goal.Verify = []string{brief.Verify}
	}
	if model := cmp.Or(brief.Model, role.Model); model != "" && model != terms.Model {
		terms.Model, terms.Window = model, 0
	}
	return terms
}

func (s *Session) makeChild(ctx context.Context, key string, brief task.Brief, role agent.Definition, terms task.Terms) (*Session, error) {
	if terms.Model != s.State.Model && terms.Model != task.Auto {
		if _, _, err := s.engine.Models.Open(terms.Model); err != nil {
			return nil, refusal{err}
		}
	}
	if err := s.checkCheckers(terms.Goal); err != nil {
		return nil, refusal{err}
	} else if err := s.admitChild(ctx); err != nil {
		return nil, err
	}
	charter := task.Charter{
		Prompt: brief.Task, Project: s.State.Project, Dir: s.State.Dir, Space: s.State.Space, Terms: terms, Ceiling: role.Tools,
		Lineage: task.Lineage{Parent: s.ID, Root: s.State.Store(s.ID), Depth: s.State.Depth + 1},
	}
	if brief.Tools != nil {
		charter.Ceiling = append([]string{}, skill.Tools(strings.Join(brief.Tools, " "))...)
	}
	inherited := task.Inherited{
		Changes: s.State.Files.Changes(), Ignored: s.State.Ignored.Sorted(), Outputs: s.State.Outputs,
		Links: sighted(s.State, brief.Task), Tainted: s.State.Tainted,
	}
	var (
		c   *Session
		err error
	)
	s.waiting(func() {
		c, err = s.engine.reserve(ctx, s, func(c *Session) error {
			c.State.Charter = charter
			if err := c.openWorkspace(ctx); err != nil {
				return err
			}
			facts := []task.Fact{task.Created{Charter: charter, Agent: c.cast(role)}, inherited}
			if goal := prompt.Goal(terms.Goal); goal != "" {
				facts = append(facts, task.Noted{Text: goal})
			}
			if err := c.Append(ctx, facts...); err != nil || !c.State.OutputsStale {
				return err
			}
			return c.restoreOutputs(ctx)
		})
	})
	if err == nil {
		if err = s.Append(ctx, task.Delegated{Key: key, Child: c.ID, Agent: role.Name, Task: task.Clip(brief.Task, 100)}); err != nil {
			c.Close()
		}
	}
	return c, err
}

// inheritSandbox gives a child's first sandbox the home and the ignored files of its parent's.
func (s *Session) inheritSandbox() error {
	ours := s.spec()
	backend, err := s.engine.Backend(s.State.Sandbox)
	if _, statErr := os.Stat(ours.Dir); s.parent == nil || s.parent.elsewhere || statErr == nil || err != nil {
		return err
	}
	s.parent.mu.Lock()
	theirs := s.parent.spec()
	s.parent.mu.Unlock()
	return backend.Clone(theirs, ours)
}

// dismiss gives back the disk of a child that has been joined, and gives up
// its own unfinished children. Its journal stays.
func (s *Session) dismiss(ctx context.Context, c child) {
	spec := s.engine.spec(c.id, c.State)
	// What cannot go now goes with the root.
	_ = s.engine.CancelChildren(ctx, c.Summary(c.id))
	if backend, err := s.engine.Backend(c.Sandbox); err == nil && cmp.Or(backend.Discard(ctx, spec), backend.Discard(ctx, forBrowser(spec))) == nil {
		_, _, _ = tree.RemoveAll(spec.Dir), tree.RemoveAll(spec.Outputs), tree.RemoveAll(forBrowser(spec).Dir)
	}
}
