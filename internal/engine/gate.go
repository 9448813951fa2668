package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
)

// ruling is the answer to an act.
type ruling struct {
	policy.Verdict
	// by says who gave it, and request which of their answers it is. With
	// neither, it is what holds where nobody has said anything.
	by, request string
	// undeclared is set if a person is asked because a skill has not declared the need.
	undeclared bool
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
	if action.Kind == policy.Tool && action.Subject == "bash" {
		if patterns := s.outOfBounds(act); patterns != nil {
			return ruling{Verdict: policy.Deny, by: "this agent's list of commands: " + strings.Join(patterns, ", ")}, nil
		}
	}
	if s.planForbids(action) {
		return ruling{Verdict: policy.Deny, by: "plan mode"}, nil
	}
	skill := s.undeclared(action, act)
	if skill != "" && verdict != policy.Deny {
		verdict, by = policy.Ask, "the skill "+skill+" did not declare that it needs this"
	}
	if verdict != policy.Ask {
		return ruling{Verdict: verdict, by: by}, nil
	}
	if g, ok := s.grant(act); ok && g.Approved {
		return ruling{Verdict: policy.Allow, by: fmt.Sprintf("%s (%s)", g.By, g.Scope), request: g.Request}, nil
	} else if ok {
		return ruling{Verdict: policy.Deny, by: "the user", request: g.Request}, nil
	}
	consents, err := s.engine.Journal.Consents(ctx, journal.AllowedRule)
	if i := slices.IndexFunc(consents, func(c journal.Consent) bool { return c.Subject == act.Rule }); i >= 0 && skill == "" {
		return ruling{Verdict: policy.Allow, by: consents[i].By + " (always)"}, nil
	}
	return ruling{Verdict: policy.Ask, by: by, undeclared: skill != ""}, err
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
func (s *Session) undeclared(action policy.Action, act task.Act) (name string) {
	if action.Kind == policy.Research || action.Kind == policy.Tool && tool.Harmless(action.Subject) {
		return ""
	}
	for above := range s.lineage() {
		for _, skill := range above.State.Skills {
			declared := map[policy.Kind][]string{policy.Tool: skill.Tools, policy.Host: skill.Hosts}[action.Kind]
			if !skill.Holds || declared == nil {
				continue
			} else if action.Among(declared) && (action.Subject != "bash" || skill.Commands == nil || runsOnly(act, skill.Commands)) {
				return ""
			}
			name = skill.Name
		}
	}
	return name
}

// runsOnly reports whether a call of bash keeps to some patterns of commands.
func runsOnly(call task.Act, patterns []string) bool {
	var args struct{ Command string }
	return json.Unmarshal([]byte(call.Detail), &args) == nil && policy.KeepsTo(args.Command, patterns)
}

// reason adds to a request why it is made, if that is a skill.
func (r ruling) reason(summary string) string {
	if r.undeclared {
		return summary + " (" + r.by + ")"
	}
	return summary
}
