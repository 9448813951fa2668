package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

func changeFacts(changed task.Changed) []task.Fact {
	if changed.Empty() {
		return nil
	}
	return []task.Fact{changed}
}

// refresh readies the task's guest to look at the user's files afresh.
func (s *Session) refresh() error {
	b := s.box
	if err := b.filled(); err != nil {
		return err
	}
	if b.Live() {
		now, err := s.ws.Now()
		if err != nil {
			return err
		}
		b.seen = workspace.Sightings{now, b.seen[0]}
	}
	return b.Withhold()
}

// snapshot returns what has changed in the project, and the facts that say so
// of it and of the outputs. It is not given up halfway, which would lose changes.
func (s *Session) snapshot(ctx context.Context, thorough bool) (changed task.Changed, facts []task.Fact, err error) {
	ctx = context.WithoutCancel(ctx)
	defer s.ws.Blobs().Hold()()
	if b := s.box; b != nil {
		g := b.Guest()
		if thorough {
			g = g.Thorough()
		}
		if err = b.filled(); err == nil {
			err = b.Collect(ctx)
		}
		if err == nil {
			changed, err = s.ws.Scan(ctx, g, s.State, b.seen)
		}
		if err != nil {
			return changed, nil, err
		}
		changed = s.claim(changed)
	}
	facts = changeFacts(changed)
	outputs, err := s.ws.Outputs(ctx)
	if !slices.Equal(outputs, s.State.Outputs) {
		facts = append(facts, task.Produced{Outputs: outputs})
	}
	return changed, facts, err
}

// takeSnapshot journals what has changed so far, in the middle of a call.
func (s *Session) takeSnapshot(ctx context.Context) error {
	_, facts, err := s.snapshot(ctx, false)
	if err == nil {
		err = s.Append(ctx, facts...)
	}
	if err != nil && s.box != nil {
		_ = s.box.Guest().Close() // it would not report those changes again, so they have to be salvaged
	}
	return err
}

// takeStock journals what has changed outside any call.
func (s *Session) takeStock(ctx context.Context) error {
	_, facts, err := s.snapshot(ctx, true)
	if errors.Is(err, guest.ErrLost) {
		s.closeBox() // the last snapshot stands
		_, facts, err = s.snapshot(ctx, true)
	}
	if err != nil {
		return err
	}
	return s.Append(ctx, facts...)
}
