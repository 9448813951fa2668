package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/belay/belay/internal/task"
)

// Own takes a task over, and finishes what has been left half done.
func (e *Engine) Own(ctx context.Context, id string) (*Session, error) { return e.own(ctx, id, nil) }

func (e *Engine) own(ctx context.Context, id string, parent *Session) (*Session, error) {
	owner, err := e.Journal.Own(ctx, id)
	if err != nil {
		return nil, Explain(err)
	}
	s := e.session(owner, parent)
	if parent == nil {
		err = Independent(id, s.State)
	}
	if err == nil {
		err = s.open(ctx)
	}
	if err != nil {
		s.Close()
		return nil, Explain(err)
	}
	return s, nil
}

// ErrSubagent marks what can be done only to the root of a tree.
var ErrSubagent = errors.New("it is a subagent")

// Independent refuses a task that is another's child.
func Independent(id string, state *task.State) error {
	if state.Root == "" {
		return nil
	}
	return fmt.Errorf("that cannot be done to task %s, as %w; do it to task %s", id, ErrSubagent, state.Root)
}

func (s *Session) open(ctx context.Context) error {
	err := s.openWorkspace(ctx)
	if err != nil {
		return err
	}
	// Settings that cannot be read are not those that the user trusted.
	if trust, _ := s.engine.Trust(ctx, s.ws.Path); trust.Trusted && s.parent == nil {
		s.engine = s.engine.For(trust)
		s.redact = s.engine.Redactor()
	}
	if err = s.arrive(ctx); err == nil && s.State.Applying != nil {
		err = s.rollBack(ctx)
	}
	if err == nil && s.State.OutputsStale {
		err = s.restoreOutputs(ctx)
	}
	if err == nil && s.State.Rewind != nil {
		err = s.Rewind(ctx, *s.State.Rewind)
	}
	return err
}

// Close stops the sandbox and lets go of the task.
func (s *Session) Close() {
	s.leaveStages(s.State.Status)
	s.closeBox()
	if s.ws != nil {
		_ = s.ws.Close()
	}
	s.Release()
	s.mu.Unlock()
}
