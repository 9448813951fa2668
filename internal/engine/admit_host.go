package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/task"
)

const (
	// hold is how long a connection waits for a person who is watching.
	hold = time.Minute
	// maxApprovals is how many requests may wait at once.
	maxApprovals = 16
)

// visits is what the current command has asked of the network. An answer holds
// for all its connections, and is journaled once.
type visits struct {
	admitted map[string]bool
	refused  map[string]string // why, by rule
	untold   []string          // refusals that the model has not heard of
}

// newCommand ends what was allowed just once.
func (v *visits) newCommand() { v.admitted, v.refused = map[string]bool{}, map[string]string{} }

// admitHost is asked by the proxy before each connection, on a goroutine of its own.
func (s *Session) admitHost(ctx context.Context, action policy.Action) (named bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	act, deadline := task.Act{Rule: action.Rule()}, time.Now().Add(hold)
	news := s.engine.Journal.Watch(cmp.Or(s.State.Root, s.ID))
	defer news.Close()
	for !s.visits.admitted[act.Rule] {
		if err := s.atRoot(func(root *Session) error { return root.CatchUp(ctx) }); err != nil {
			return false, err
		}
		answer, err := s.rule(ctx, action, act)
		switch waiting := s.State.Awaiting(act); {
		case err != nil:
		case answer.Verdict == policy.Allow:
			permit, holds := task.Permitted{Act: act, By: answer.by, Request: answer.request, Outside: true}, false
			if holds, err = s.spend(ctx, permit); holds && err == nil {
				err = s.record(ctx, permit)
				s.visits.admitted[act.Rule] = err == nil
			}
		case answer.Verdict == policy.Deny:
			err = s.forbid(ctx, act, "denied by "+answer.by)
		case !waiting && len(s.State.Approvals) >= maxApprovals:
			err = errors.New("too many hosts are waiting for the user's approval")
		case !waiting:
			err = s.record(ctx, requested(act, answer.reason("Connect to "+action.Subject), nil))
		case !s.Attended() || time.Now().After(deadline) || ctx.Err() != nil:
			err = s.forbid(ctx, act, "it needs the user's approval, and they have been asked")
		default:
			err = s.relayRequests(ctx) // again, if another child has used up a yes for once
			s.waiting(func() {
				select {
				case <-news.C:
				case <-time.After(time.Second / 4): // the person may leave, or allow the host for another task
				case <-ctx.Done():
				}
			})
		}
		if err != nil {
			return false, err
		}
	}
	return s.policy().Names(action), nil
}

// forbid journals a refusal, and returns it as an error.
func (s *Session) forbid(ctx context.Context, act task.Act, why string) error {
	refusal := fmt.Errorf("%s was refused: %s", strings.TrimPrefix(act.Rule, "host:"), why)
	if s.visits.refused[act.Rule] == why {
		return refusal
	}
	s.visits.refused[act.Rule], s.visits.untold = why, append(s.visits.untold, refusal.Error())
	return errors.Join(refusal, s.Append(ctx, task.Forbidden{Act: act, Why: why}))
}
