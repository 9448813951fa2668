package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
)

const (
	// hold is how long a connection waits for a person who is watching.
	hold = time.Minute
	// maxApprovals is how many requests may wait at once.
	maxApprovals = 16
)

// ruling is the answer to an act.
type ruling struct {
	policy.Verdict
	// by says who gave it, and request which of their answers it is. With
	// neither, it is what holds where nobody has said anything.
	by, request string
}

func (s *Session) policy() policy.Policy {
	rules := s.engine.Settings.Access
	return policy.Policy{Allow: slices.Concat(rules.Allow, s.State.Allow), Ask: rules.Ask, Deny: rules.Deny}
}

// rule asks the policy, and where that would ask a person, what they have said before.
func (s *Session) rule(ctx context.Context, action policy.Action, act task.Act) (ruling, error) {
	verdict, by := s.policy().Decide(action)
	if by != "" {
		by = "the rule " + by
	}
	if s.engine.Tenancy.checkHost(action) != nil {
		return ruling{Verdict: policy.Deny, by: "this server's policy"}, nil //nolint:nilerr // the ruling says it
	}
	if action.Kind == policy.Tool && !s.may(action.Subject) {
		return ruling{Verdict: policy.Deny, by: "this agent's list of tools"}, nil
	}
	if s.planForbids(action) {
		return ruling{Verdict: policy.Deny, by: "plan mode"}, nil
	}
	skill := s.undeclared(action)
	if skill != "" && verdict != policy.Deny {
		verdict, by = policy.Ask, "the skill "+skill+" did not declare that it needs this"
	}
	if verdict != policy.Ask {
		return ruling{Verdict: verdict, by: by}, nil
	}
	if g, ok := s.grant(act); ok && g.Approved {
		return ruling{policy.Allow, fmt.Sprintf("%s (%s)", g.By, g.Scope), g.Request}, nil
	} else if ok {
		return ruling{policy.Deny, "the user", g.Request}, nil
	}
	consents, err := s.engine.Journal.Consents(ctx, journal.AllowedRule)
	if i := slices.IndexFunc(consents, func(c journal.Consent) bool { return c.Subject == act.Rule }); i >= 0 && skill == "" {
		return ruling{Verdict: policy.Allow, by: consents[i].By + " (always)"}, nil
	}
	return ruling{Verdict: policy.Ask, by: by}, err
}

// grant returns what a person has said of an act, to any task of the tree.
func (s *Session) grant(act task.Act) (g task.Grant, ok bool) {
	_ = s.atRoot(func(root *Session) error {
		g, ok = root.State.Grant(act)
		ok = ok && (!root.elsewhere || !g.Approved || g.Scope == task.ForTask) // only the root's own process can spend that once
		return nil
	})
	return g, ok
}

// undeclared names a loaded skill whose declared needs leave an action out, if no other's has it.
func (s *Session) undeclared(action policy.Action) (name string) {
	if action.Kind == policy.Research || action.Kind == policy.Tool && tool.Harmless(action.Subject) {
		return ""
	}
	for above := range s.lineage() {
		for _, skill := range above.State.Skills {
			declared := map[policy.Kind][]string{policy.Tool: skill.Tools, policy.Host: skill.Hosts}[action.Kind]
			if !skill.Holds || declared == nil {
				continue
			} else if action.Among(declared) {
				return ""
			}
			name = skill.Name
		}
	}
	return name
}

// CheckGuards refuses a rule or a hook for a tool that does not exist, which
// would guard nothing.
func (e *Engine) CheckGuards(allow []string) error {
	access := e.Settings.Access
	var names []string
	for _, rule := range slices.Concat(allow, access.Allow, access.Ask, access.Deny) {
		if name, ok := strings.CutPrefix(rule, string(policy.Tool)+":"); ok && !strings.ContainsAny(name, "*/") {
			names = append(names, name)
		}
	}
	for _, hook := range slices.Concat(access.Hooks.BeforeTool, access.Hooks.AfterTool) {
		names = append(names, slices.DeleteFunc(slices.Clone(hook.Tool), func(name string) bool { return strings.Contains(name, "/") })...)
	}
	for _, name := range names {
		if !slices.Contains(tool.Names(), name) {
			return fmt.Errorf("a rule or a hook names the tool %q, but the tools are %s", name, strings.Join(tool.Names(), ", "))
		}
	}
	return nil
}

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

// admission is what comes of putting a call to the policy and the hooks. If it
// neither runs nor is refused, it waits for a person.
type admission struct {
	facts   []task.Fact
	run     bool
	refused *task.Returned
}

func (s *Session) admitCall(ctx context.Context, env tool.Env, call task.Call) (a admission, err error) {
	if s.State.ChildFor(env.Key) != "" { // it was admitted when the child began
		return admission{run: true}, nil
	}
	var needs []tool.Need
	if list := func() { needs, a.refused, err = tool.Needs(ctx, env, call) }; tool.Slow(call) {
		s.waiting(list)
	} else {
		list()
	}
	if err != nil || a.refused != nil {
		if a.refused != nil {
			a.refused.Output = s.redact(a.refused.Output)
		}
		return a, err
	}
	name, _ := tool.Subject(call)
	refuse := func(act task.Act, code, why, printed string) admission {
		failure := task.Failure{Code: code, Step: name + " did not run: " + why, Suggestion: "Do not try to get around this. Do without, or tell the user."}
		return admission{facts: []task.Fact{task.Forbidden{Act: act, Why: why}}, refused: new(failure.Of(call, printed))}
	}
	var permits []task.Permitted
	hooked := []task.Call{call}
	var intents []task.Fact
	for _, need := range needs {
		switch {
		case need.Barred != "":
			return refuse(need.Act, "denied", need.Barred, ""), nil
		case need.Intent != nil:
			intents = append(intents, need.Intent)
			continue
		case need.Call != nil:
			hooked = append(hooked, *need.Call)
		}
		need, answer, err := s.meet(ctx, need)
		switch {
		case err != nil:
			return a, err
		case answer.Verdict == policy.Deny:
			why := "denied by " + answer.by
			if need.Call != nil {
				why = fmt.Sprintf("it needs %s, which is %s", need.Call.Name, why)
			}
			return refuse(need.Act, "denied", why, ""), nil
		case answer.Verdict == policy.Ask:
			var picture *task.Image
			if need.Picture != nil {
				s.waiting(func() { picture = need.Picture() })
			}
			a.facts = append(a.facts, requested(need.Act, answer.reason(need.Summary), picture))
		case answer.by != "":
			permits = append(permits, task.Permitted{Act: need.Act, By: answer.by, Request: answer.request, Outside: need.Outside})
		}
	}
	if a.facts != nil {
		return a, nil
	}
	for _, call := range hooked {
		in := hookInput{Event: "before_tool"}
		in.Tool, in.Args = tool.Subject(call)
		if objection, err := s.runHooks(ctx, s.engine.Settings.Access.Hooks.BeforeTool, "", in); err != nil {
			return a, err
		} else if objection != "" {
			return refuse(needs[0].Act, "refused_by_hook", "a hook of the user's refused it", objection), nil
		}
	}
	for _, p := range permits {
		if holds, err := s.spend(ctx, p); err != nil {
			return a, err
		} else if !holds { // another has been quicker
			return s.admitCall(ctx, env, call)
		}
		a.facts = append(a.facts, p)
	}
	a.facts, a.run = append(a.facts, intents...), true
	return a, nil
}

// meet rules on a need or, where nobody has said anything of that, on what does as well.
func (s *Session) meet(ctx context.Context, need tool.Need) (_ tool.Need, answer ruling, err error) {
	for _, need = range append([]tool.Need{need}, need.Or...) {
		if answer, err = s.rule(ctx, need.Action, need.Act); err != nil || answer != (ruling{Verdict: policy.Ask}) {
			break
		}
	}
	return need, answer, err
}

// reason adds to a request why it is made, if that is a skill.
func (r ruling) reason(summary string) string {
	if strings.HasPrefix(r.by, "the skill") {
		return summary + " (" + r.by + ")"
	}
	return summary
}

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
