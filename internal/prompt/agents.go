package prompt

import (
	_ "embed"
	"fmt"
	"strings"
	"time"

	"github.com/belay/belay/internal/agent"
	"github.com/belay/belay/internal/task"
)

// Reviewer is the role of the agent that judges a task's criteria.
//
//go:embed review.md
var Reviewer string

// Role is the part of the system prompt that makes an agent differ from others.
func Role(instructions string, child bool) string {
	if child {
		instructions = "You are a subagent. Your last reply is all that the agent who briefed you gets to read, so make it complete. " +
			"If you need an answer from it, end with the question.\n\n" + instructions
	}
	return strings.TrimSpace(instructions)
}

// Agents lists the named agents. Past a budget, they are only named.
func Agents(all []agent.Definition) string {
	const described, named = 500, 200
	if len(all) == 0 {
		return ""
	}
	text, rest := "# Agents, for delegate and agent/handoff", ""
	for _, d := range all {
		if line := "\n- " + d.Name + ": " + start(d.Description, 200); task.Tokens(text+line) <= described {
			text += line
		} else {
			rest += " " + d.Name
		}
	}
	if rest != "" {
		text += "\nAlso:" + task.Clip(rest, named)
	}
	return text
}

func start(text string, runes int) string {
	if all := []rune(text); len(all) > runes {
		return string(all[:runes]) + "…"
	}
	return text
}

func section(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "\n\n## " + title + task.Clip("\n- "+strings.Join(lines, "\n- "), 2000)
}

// Review is the reviewer's brief. It has nothing that the agent under review
// has said, unless its answer is all that it made.
func Review(s *task.State) string {
	var criteria strings.Builder
	for i, criterion := range s.Goal.Review {
		fmt.Fprintf(&criteria, "\n%d. %s", i+1, criterion)
	}
	var outputs, changes []string
	for _, o := range s.Outputs {
		outputs = append(outputs, fmt.Sprintf("%q", o.Name))
	}
	for _, c := range task.Describe(s.Work()) {
		changes = append(changes, fmt.Sprintf("%s %q", c.Kind, c.Path))
	}
	work := section("The outputs, in the folder of the deliverables", outputs) + section("The changes to the project", changes)
	if work == "" {
		work = "\n\n## No file was made. The work is this text\n" + task.Clip(s.Answer, 20_000)
	}
	return "Give one verdict for each criterion, in order.\n\n## Criteria" + criteria.String() + work
}

// Handover is the first message of an agent that takes a task over.
func Handover(s *task.State, f task.HandedOff) string {
	var checks, approvals, left []string
	for _, c := range f.Checks {
		checks = append(checks, fmt.Sprintf("%s: %s", c, map[bool]string{true: "passed", false: "failed"}[c.Exit == 0]))
	}
	for _, g := range f.Approvals {
		approvals = append(approvals, fmt.Sprintf("%s: %s", g.Rule, map[bool]string{true: "allowed (" + string(g.Scope) + ")", false: "denied"}[g.Approved]))
	}
	for _, limit := range []struct {
		set  bool
		left string
	}{
		{s.Goal.Budget.Steps > 0, fmt.Sprint(f.Remaining.Steps, " steps")}, {s.Goal.Budget.Time > 0, f.Remaining.Time.Round(time.Second).String()},
		{s.Goal.Budget.Tokens > 0, fmt.Sprint(f.Remaining.Tokens, " tokens")}, {s.Goal.Budget.Cost > 0, fmt.Sprintf("$%.2f", f.Remaining.Cost)},
	} {
		if limit.set {
			left = append(left, limit.left)
		}
	}
	return strings.Join(append([]string{
		"[Belay] Another agent has handed this task to you.\n\n## What is left to do\n" + strings.TrimSpace(f.Goal+"\n"+Goal(s.Goal)) +
			section("What it says it has verified", f.Facts) + section("Checks that Belay has run on these files", checks) +
			section("Open questions", f.Questions) + section("Not finished or not applied yet", f.Pending) +
			section("Done outside the sandbox, and not to be repeated", f.Effects) + section("The user's answers", approvals) + section("Budget left", left),
	}, words(s.Recap(len(s.Messages)+1))...), "\n\n")
}
