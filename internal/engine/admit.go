package engine

import (
	"context"
	"fmt"

	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
)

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
