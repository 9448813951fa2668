package engine

import (
	"context"
	"slices"

	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
)

func requested(act task.Act, summary string, picture *task.Image) task.Requested {
	return task.Requested{Act: act, Digest: act.Digest(), Summary: summary, Picture: picture}
}

// withdrawSettled drops the requests that new rules, consents or the root's answers have settled.
func (s *Session) withdrawSettled(ctx context.Context) error {
	var facts []task.Fact
	for _, r := range s.State.Approvals {
		action := policy.ActionOf(r.Act.Rule)
		action.Risky = !slices.Contains(tool.Names(), action.Subject)
		answer, err := s.rule(ctx, action, *r.Act)
		if err != nil {
			return err
		} else if answer.Verdict != policy.Ask {
			facts = append(facts, task.Withdrawn{Request: r.ID})
		}
	}
	return s.Append(ctx, facts...)
}

// relayRequests puts a child's requests to the root, where a person sees them.
func (s *Session) relayRequests(ctx context.Context) error {
	if s.parent == nil {
		return nil
	}
	return s.atRoot(func(root *Session) error {
		if err := root.CatchUp(ctx); err != nil || root.elsewhere {
			return err
		}
		for _, r := range s.State.Approvals {
			if _, answered := root.State.Grant(*r.Act); answered || root.State.Awaiting(*r.Act) {
				continue
			} else if err := root.Append(ctx, requested(*r.Act, r.Summary, r.Picture)); err != nil {
				return err
			}
		}
		return nil
	})
}

// record appends what has come of the policy, durably if it is the intent of an
// effect that cannot be taken back. An act is requested only once.
func (s *Session) record(ctx context.Context, facts ...task.Fact) error {
	add, asked := s.Append, map[task.Act]bool{}
	facts = slices.DeleteFunc(facts, func(f task.Fact) (twice bool) {
		switch f := f.(type) {
		case task.Requested:
			twice, asked[f.Act] = asked[f.Act] || s.State.Awaiting(f.Act), true
		case task.Acting:
			if f.Outside {
				add = s.AppendDurably
			}
		case task.Permitted:
			if f.Outside {
				add = s.AppendDurably
			}
		}
		return twice
	})
	if err := add(ctx, facts...); err != nil || len(asked) == 0 {
		return err
	}
	return s.relayRequests(ctx)
}

// spend reports whether the answer that a permission rests on still holds. A
// child's goes into the root's journal too, so that once is once in the whole tree.
func (s *Session) spend(ctx context.Context, p task.Permitted) (holds bool, err error) {
	err = s.atRoot(func(root *Session) error {
		g, _ := root.State.Grant(p.Act)
		if holds = p.Request == "" || g.Request == p.Request; !holds || root == s || p.Request == "" && !p.Outside {
			return nil
		}
		return root.Append(ctx, p)
	})
	return holds, err
}
