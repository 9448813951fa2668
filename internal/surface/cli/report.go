package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// listed is how many paths a run's report shows of a list.
const listed = 20

// commandNotFound is the exit status that a shell has for that.
const commandNotFound = 127

// verdict is a task's state, in a word or three and a colour.
func verdict(t belay.Task) styled {
	switch {
	case t.State == belay.Done && t.Verified:
		return style(green, words.Verdict(t))
	case t.State == belay.Blocked:
		return style(red, words.Verdict(t))
	case t.State == belay.Running:
		return style(cyan, words.Verdict(t))
	}
	return style(yellow, words.Verdict(t))
}

// report says what a task changed, what was verified and what it cost. It
// shows up to limit paths of each list.
func (s *screen) report(t belay.Task, limit int) {
	heading := "%s %s: %s"
	if t.Sandbox == belay.Unsandboxed {
		heading += " (unsandboxed)"
	}
	s.line(heading, style(bold, "Task"), style(bold, t.ID), verdict(t))
	if t.State != belay.NeedsInput {
		s.block("  ", "", t.Reason)
	}
	s.requests(t)

	if len(t.Changes) > 0 || len(t.Applied) == 0 {
		s.field("Changed", changeLines(t.Changes, "nothing"), limit)
	}
	s.field("Applied", changeLines(t.Applied, ""), limit)
	if t.Branch != "" {
		s.field("Branch", []string{strings.TrimPrefix(t.Branch, "refs/heads/")}, 1)
	}
	if u := t.Upstream; u.Commit != "" {
		s.field("PR", strings.Fields(u.PullRequest), 1)
		s.field("Branch", []string{fmt.Sprintf("%s, at %.10s", u.Branch, u.Commit)}, 1)
	}
	s.field("Outputs", pathLines(t.Outputs, ""), limit)
	s.field("Left out", append(pathLines(t.Protected, " (protected)"), pathLines(t.Ignored, " (ignored)")...), min(limit, 5))
	if r := t.Receipt; r != nil {
		var checks []string
		for _, c := range r.Checks {
			checks = append(checks, outcome(c))
		}
		if len(r.Carried) > 0 {
			checks = append(checks, "with undelivered files: "+strings.Join(r.Carried, ", "))
		}
		if r.Passed && !t.Verified {
			checks = append(checks, "but the task has moved on since")
		}
		if slices.ContainsFunc(r.Checks, func(c task.Check) bool { return c.Exit == commandNotFound }) {
			checks = append(checks, "a program was not found: install it on your PATH, or in the sandbox with the setting `setup`")
		}
		s.field("Checked", checks, limit)
		s.field("Review", words.ReviewLines(r, ""), limit)
	}
	s.field("Warning", t.Warnings, limit)
	s.field("Used", []string{spending(t)}, 1)
}

func (s *screen) requests(t belay.Task) {
	for _, p := range t.Pending {
		s.block("  ", "", "["+p.ID+"] "+p.Summary)
		for i, option := range p.Options {
			s.line("    %d. %s", i+1, option)
		}
	}
}

// field writes lines beside a label, or nothing if there are none.
func (s *screen) field(label string, lines []string, limit int) {
	if more := len(lines) - limit; more > 1 {
		lines = append(lines[:limit:limit], fmt.Sprintf("and %d more", more))
	}
	for _, line := range lines {
		s.line("  %s %s", style(dim, fmt.Sprintf("%-9s", label)), line)
		label = ""
	}
}

// next says what to type now.
func (s *screen) next(t belay.Task) {
	var commands []string
	add := func(command string) { commands = append(commands, strings.ReplaceAll(command, "ID", t.ID)) }
	switch {
	case t.Parent != "":
		s.field("Next", []string{"belay show " + t.Parent}, 1)
		return
	case t.State == belay.Running && len(t.Pending) == 0:
		add("belay log ID --follow")
	case len(t.Pending) > 0 && t.Pending[0].Screen != "":
		add("belay app   # open the task, take control, and hand it back")
		add(`belay send ID "what to do instead" && belay resume ID`)
	case len(t.Pending) > 0 && t.Pending[0].Kind == task.Question:
		add(`belay send ID "your answer" && belay resume ID`)
	case len(t.Pending) > 0:
		p, hint := t.Pending[0], ""
		if p.Kind == task.Approval {
			hint = "   # once; or with --task or --always"
		}
		if p.Picture != nil {
			add("belay actions ID --save shots   # shows its target")
		}
		add("belay approve ID " + p.ID + " && belay resume ID" + hint)
		if p.Kind == task.SignOff {
			add(`belay send ID "what is wrong" && belay resume ID`)
		} else {
			add("belay deny ID " + p.ID + " && belay resume ID")
		}
	case t.State == belay.BudgetExhausted:
		add("belay resume ID" + words.Raised(t))
	case t.State == belay.Done && t.Mode == belay.Plan:
		add("belay resume ID --mode normal   # carries the plan out")
	case t.State == belay.Blocked, t.State == belay.Paused, t.State == belay.Done && !t.Verified && t.Goal.Checked():
		add("belay resume ID")
	}
	switch {
	case t.State == belay.Running:
	case len(t.Changes) > 0 && (t.State != belay.Done || !t.Push.Wanted()):
		if add("belay diff ID"); t.State == belay.Done && t.Repository != "" {
			add("belay resume ID --pr")
		} else if t.State == belay.Done {
			add("belay apply ID")
		}
	case t.State == belay.Done:
		add(`belay send ID "what to do next" && belay resume ID`)
		if len(t.Applied) > 0 {
			add("belay unapply ID")
		}
	}
	s.field("Next", commands, len(commands))
}
