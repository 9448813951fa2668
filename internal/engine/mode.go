package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
)

// planForbids reports whether plan mode rules an action out. Commands may run, as what they change is undone.
func (s *Session) planForbids(a policy.Action) bool {
	if s.State.Mode != task.Plan || a.Kind != policy.Tool {
		return false
	}
	outside := a.Risky && strings.Contains(a.Subject, "/") && !strings.HasPrefix(a.Subject, tool.Setup)
	return outside || slices.Contains([]string{"write", "edit"}, a.Subject)
}

// claim makes what a scan found the task's own work or, in plan mode, leaves it out.
func (s *Session) claim(changed task.Changed) task.Changed {
	if s.State.Tentative && len(changed.Set)+len(changed.Drop) > 0 {
		s.strayed, changed.Set, changed.Drop = append(pathsOf(changed.Set), changed.Drop...), nil, nil
	}
	return s.State.Own(changed)
}

// applyLive delivers what the task has changed since the last try. If that is refused, the changes wait.
func (s *Session) applyLive(ctx context.Context) error {
	_, running := s.State.CutOff()
	if s.State.Mode != task.Live || s.parent != nil || running || s.State.Crashed || s.offered == s.State.LastChange {
		return nil
	}
	ctx, s.offered = context.WithoutCancel(ctx), s.State.LastChange
	done, err := s.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer done()
	_, err = s.apply(ctx, ApplyOptions{NoVerify: true}, func(ctx context.Context, plan task.Applying) error {
		if plan.Live = true; s.State.Merges(plan.Steps) {
			s.closeBox() // the next one has the user's edits
		}
		return s.deliver(ctx, plan)
	})
	if err == nil || s.State.Applying != nil {
		return err
	}
	return s.Append(ctx, s.warnings([]string{"The changes are not applied as they come, and wait for you: " + err.Error()})...)
}

// unapplyLive takes back the live applies after a moment, as far as the user's edits allow.
func (s *Session) unapplyLive(ctx context.Context, since task.Moment) error {
	for s.State.LiveSince(since) {
		if d, err := s.unapplyOne(ctx); len(d.Conflicts) > 0 {
			return nil // the rewind names it among the effects that remain
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Unapply takes the last apply back out, or the live ones of the last turn, keeping what the user has done since.
func (s *Session) Unapply(ctx context.Context) (d Delivery, err error) {
	n := s.State.Undoable()
	if n == 0 {
		return d, ErrNotApplied
	} else if err := s.Collect(ctx); err != nil {
		return d, Explain(err)
	}
	if s.State.Mode == task.Live { // or the next step would deliver it all again
		if err := s.Append(ctx, task.Tuned{Manner: task.Manner{Mode: task.Normal}}); err != nil {
			return d, Explain(err)
		}
	}
	all := s.State.Summary(s.ID).Applied
	for undone := range n {
		if d, err = s.unapplyOne(ctx); err != nil && undone > 0 {
			return d, errors.Join(errPartlyUndone, err)
		} else if err != nil || n == 1 {
			return d, err
		}
	}
	for i, c := range all {
		all[i] = task.FileChange{Path: c.Path, Kind: map[string]string{"added": "deleted", "deleted": "added", "modified": "modified"}[c.Kind]}
	}
	return Delivery{Changes: all}, nil
}

var errPartlyUndone = errors.New("the later steps were taken back, but not this one")
