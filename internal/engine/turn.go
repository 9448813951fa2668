package engine

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"

	"github.com/belay/belay/internal/prompt"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

// beginTurn moves the task onto the user's latest files, and starts its sandbox.
func (s *Session) beginTurn(ctx context.Context) error {
	if err := s.forgetSandbox(ctx); err != nil {
		return err
	} else if s.parent != nil { // it stays on the files that it was given, as it will be merged with those
		return s.openBox(ctx)
	}
	if err := s.Append(ctx, changeFacts(s.ws.Unprotected(s.State))...); err != nil {
		return err
	}
	changed, conflicts, err := s.ws.Rebase(ctx, s.State)
	if err != nil {
		return err
	}
	facts := changeFacts(changed)
	if merged := pathsOf(changed.Set); merged != nil {
		facts = append(facts, task.Noted{Text: prompt.Merged(merged), Aside: true})
	}
	if goal := prompt.Goal(s.State.Goal); !s.State.Heard(goal) { // a rewind took it away
		facts = append(facts, task.Noted{Text: goal, Aside: true})
	}
	if s.State.Relocated && !s.State.Heard(prompt.Moved(s.setting())) {
		facts = append(facts, task.Noted{Text: prompt.Moved(s.setting()), Aside: true})
	}
	if len(conflicts) > 0 {
		if err := s.engine.Depot.Edit(ctx, s.engine.belongings(s.ID), func() error { return nil }); err != nil { // for what was set aside
			return err
		}
		var paths []task.Path
		for _, c := range conflicts {
			paths = append(paths, c.Path)
		}
		facts = append(facts, task.Noted{Text: prompt.SetAside(paths, path.Join(s.setting().Uploads, workspace.SetAside))},
			task.Warned{Text: fmt.Sprintf("Your edits conflicted with the task's in %q. Yours were kept, and the model was asked to redo its own, which are in %s.",
				paths[:min(len(paths), 20)], filepath.Join(s.spec().Uploads, workspace.SetAside))})
	}
	if err := s.Append(ctx, facts...); err != nil {
		return err
	}
	return s.openBox(ctx)
}

// forgetSandbox must come before any change to the snapshot that the last
// sandbox knows nothing of, lest that be taken over after another crash.
func (s *Session) forgetSandbox(ctx context.Context) error {
	if !s.State.Asleep() {
		return nil
	}
	return s.Append(ctx, task.Woke{})
}

// openBox starts the task's sandbox on its snapshot as that is.
func (s *Session) openBox(ctx context.Context) (err error) {
	changes := s.ws.Deliverables(s.State)
	if err := errors.Join(s.forgetSandbox(ctx), s.Append(ctx, changeFacts(workspace.Replace(s.State, changes))...)); err != nil {
		return err
	}
	if err := s.inheritSandbox(); err != nil {
		return err
	}
	spec := s.spec()
	fill, err := s.taskFill(ctx, &spec, changes)
	if err != nil {
		return err
	}
	now, err := s.ws.Now()
	if err != nil {
		return err
	}
	if s.box, err = s.start(ctx, spec, s.engine.Settings.Lease, fill); err == nil {
		s.box.seen, s.outdated = workspace.Sightings{now}, false
	}
	return err
}
