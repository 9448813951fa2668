package engine

import (
	"context"
	"errors"

	"github.com/belay/belay/internal/prompt"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

// Rewind takes the task back. The sandbox follows when it next starts.
func (s *Session) Rewind(ctx context.Context, to task.Moment) error {
	ctx = context.WithoutCancel(ctx)
	// So that undoing this loses nothing.
	if err := s.Collect(ctx); err != nil {
		return err
	} else if err := s.takeStock(ctx); err != nil {
		return err
	}
	s.closeBox()
	if err := s.unapplyLive(ctx, to); err != nil {
		return err
	}
	if err := s.Owner.Rewind(ctx, task.Rewound{Moment: to, Effects: s.State.EffectsSince(to)}); err != nil {
		return err
	}
	if len(s.State.Children) > 0 { // a crash may have left their commands running
		if err := errors.Join(s.engine.CancelChildren(ctx, s.State.Summary(s.ID)), s.engine.Evict(ctx, s.ID)); err != nil {
			return err
		}
	}
	s.offered = 0 // the step's own changes went back with the later ones
	return errors.Join(s.restoreOutputs(ctx), s.applyLive(ctx))
}

func (s *Session) restoreOutputs(ctx context.Context) error {
	if err := s.ws.RestoreOutputs(ctx, s.State.Outputs); err != nil {
		return err
	}
	return s.Append(ctx, task.Produced{Outputs: s.State.Outputs})
}

// Fork makes a new task of another's past, and owns it. The other may be running.
func (e *Engine) Fork(ctx context.Context, from string, source *task.State, at task.Moment) (*Session, error) {
	backend, err := e.Backend(source.Sandbox)
	if err = errors.Join(err, Independent(from, source)); err != nil {
		return nil, err
	}
	return e.reserve(ctx, nil, func(s *Session) error {
		theirs, ours := e.spec(from, source), e.spec(s.ID, source)
		if err := e.Pull(ctx, from, source); err != nil {
			return err
		}
		uploads := func() error { return workspace.CopyPath(ours.Uploads, theirs.Uploads) }
		if err := errors.Join(backend.Clone(theirs, ours), e.Depot.Edit(ctx, e.belongings(s.ID), uploads)); err != nil {
			return err
		}
		// Ignored files and the terms are not rewound, so the fork has them as they are now.
		if err := s.Inherit(ctx, task.Forked{From: from, Moment: at, Grants: source.Grants}, task.Changed{Ignored: source.Ignored.Sorted()}); err != nil {
			return err
		}
		terms := source.Terms
		terms.Push = task.Push{}
		if terms.Mode == task.Live { // a fork is for trying something out
			terms.Mode = ""
		}
		if source.Reassigned() { // but a handoff's model is
			terms.Model, terms.Window = s.State.Model, s.State.Window
		}
		if err := s.Append(ctx, task.Amended{Terms: terms}); err != nil {
			return err
		}
		if err := s.open(ctx); err != nil || backend.Paths(theirs) == backend.Paths(ours) {
			return err
		}
		return s.Append(ctx, task.Noted{Text: prompt.Moved(s.setting()), Aside: true})
	})
}
