package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// story tells a task's events in words.
type story struct {
	*screen
	// full is set for the log, which leaves nothing out. Progress is brief.
	full    bool
	calls   map[string]task.Call // of the last reply
	route   task.Route
	offline bool
	steps   int
}

func (s *story) tell(id string, e belay.Event) {
	switch f := e.Fact.(type) {
	case belay.Created:
		s.line("%s %s  %s", style(bold, "Task"), style(bold, id), style(dim, f.Model+", "+confinement(f.Sandbox)))
		if s.full {
			s.block("> ", cyan, f.Prompt)
		}
	case belay.Resumed:
		if !f.IfDue || s.steps > 0 { // a server begins each task so
			s.line("%s %s", style(bold, "Resuming"), style(bold, id))
		}
	case belay.Uploaded:
		s.block("> ", cyan, "uploaded "+strings.Join(f.Names, ", "))
	case belay.Said:
		s.block("> ", cyan, f.Text)
	case belay.Replied:
		if s.steps++; s.full {
			s.line("%s %s", style(bold, fmt.Sprint("Step ", s.steps)), style(dim, e.Time.Local().Format(time.DateTime)))
		}
		s.calls, s.offline = map[string]task.Call{}, false
		for _, call := range f.Calls {
			s.calls[call.ID] = call
		}
		if len(f.Calls) > 0 || s.full { // a run prints the final answer when it ends
			s.block("", "", strings.TrimSpace(f.Text))
		}
	case belay.Called:
		if call, told := s.calls[f.Call]; told && (s.full || call.Name != task.Delegate) { // its child is told of
			s.call("  ", call)
		}
	case belay.Invoked:
		if s.full || f.Tool != task.Delegate {
			s.call("    ", task.Call{Name: f.Tool, Args: f.Args})
		}
	case belay.Answered:
		if s.full || f.Failed {
			s.returned(f.Returned)
		}
	case belay.Loaded:
		for label, needs := range [][]string{f.Tools, f.Commands, f.Hosts} {
			if needs != nil {
				s.line("    %s", style(dim, "held to the "+[]string{"tools", "commands", "hosts"}[label]+" that it declares: "+cmp.Or(strings.Join(needs, ", "), "none")))
			}
		}
	case belay.Delegated:
		s.line("    %s %s", style(dim, strings.TrimSpace("subagent "+f.Child+" "+f.Agent)+":"), brief(f.Task, s.width()-len(f.Agent)-25))
	case belay.Joined:
		s.line("    %s %s", style(dim, "subagent "+f.Child+":"), style(map[bool]string{true: green, false: yellow}[f.Status == belay.Done], string(f.Status)))
	case belay.HandedOff:
		s.line("%s %s", style(bold, "Handed off to "+f.To+":"), brief(f.Goal, s.width()-len(f.To)-16))
	case belay.Returned:
		s.returned(f)
	case belay.Changed:
		for _, path := range f.Protected {
			s.line("    %s %s", style(yellow, "protected, so not delivered:"), path)
		}
	case belay.Routed:
		if f.Reason != "" && f.Route != s.route {
			s.line("%s", style(dim, words.Remark(f)))
		}
		s.route = f.Route
	case belay.Failed:
		if f.Message != "" && (s.full || f.Fault == task.Overflow) { // of any other, what follows will tell
			s.block("", yellow, f.Message)
		}
	case belay.Offline:
		if !s.offline {
			s.line("%s", style(yellow, words.Remark(f)))
		}
		s.offline = true
	case belay.Compacted:
		if s.line("%s", style(dim, words.Remark(f))); s.full {
			s.block("    ", dim, f.Summary)
		}
	case belay.Warned:
		s.block("", yellow, f.Text)
	case belay.Permitted:
		s.line("    %s", style(dim, f.Rule+" allowed by "+f.By))
	case belay.Forbidden:
		s.line("    %s", style(yellow, brief(f.Rule+" "+f.Detail, s.width()/2)+" refused: "+f.Why))
	case belay.Acting:
		s.line("    %s", style(dim, brief(f.Summary, s.width()-4)))
	case belay.Asked:
		if f.Screen != "" { // the task may go on running while it waits
			s.block("", yellow, f.Question+"\n`belay app` shows the screen.")
		}
	case belay.Reattached, belay.TookOver, belay.HandedBack:
		s.line("%s", style(dim, words.Remark(f)))
	case belay.Rewound:
		s.line("%s", style(bold, words.Remark(f)))
		s.block("  this remains: ", dim, strings.Join(f.Effects, "\n"))
	case belay.Pushing:
		s.line("%s %.10s to %s", style(bold, "Pushing"), f.Commit, f.Branch)
	case belay.Pulled:
		s.line("%s", style(dim, "Took in what others have pushed to "+f.Branch))
	case belay.Delayed:
		s.block("", yellow, f.Reason+"\nThe task tries again by itself.")
	case belay.Checking:
		s.line("%s", style(bold, "Verifying"))
	case belay.Receipt:
		s.checks(f)
	default:
		if s.full {
			s.aside(e)
		}
	}
}

func (s *story) call(indent string, call task.Call) {
	if s.full {
		s.line(indent+"%s %s", style(cyan, call.Name), subject(call))
	} else {
		name := brief(call.Name, 30)
		s.line(indent+"%s %s", style(cyan, name), brief(subject(call), s.width()-len(name)-len(indent)-2))
	}
}

func (s *story) returned(f belay.Returned) {
	for _, todo := range f.Todos {
		s.line("    %s %s", map[string]string{"done": "[x]", "in_progress": "[>]", "pending": "[ ]"}[todo.Status], brief(todo.Text, s.width()-8))
	}
	output, failure := words.Result(f)
	if failure.Code != "denied" && failure.Code != "refused_by_hook" { // which was said as it happened
		defer s.block("    ", yellow, failure.Step)
	}
	if tool := s.calls[f.Call].Name; s.full {
		s.block("    ", dim, output)
	} else if tool == "bash" || tool == "process" {
		s.excerpt(output, 3)
	}
}

func (s *story) excerpt(output string, lines int) {
	for line := range strings.Lines(lastLines(output, lines)) {
		s.line("    %s", style(dim, brief(line, s.width()-5)))
	}
}

func (s *story) checks(r belay.Receipt) {
	for _, c := range r.Checks {
		if c.Exit == 0 {
			s.line("  %s %s", style(green, "passed"), verifier(c))
		} else {
			s.line("  %s %s", style(red, "failed"), outcome(c))
		}
		if s.full {
			s.block("    ", dim, c.Output)
		} else if c.Exit != 0 {
			s.excerpt(c.Output, 8)
		}
	}
}

// aside tells what only the log shows.
func (s *story) aside(e belay.Event) {
	var text string
	switch f := e.Fact.(type) {
	case belay.Noted:
		text = "Told the model: " + f.Text
	case belay.Stopped:
		text = strings.TrimSuffix("Stopped, "+string(f.Status)+": "+f.Reason, ": ")
	case belay.Orphaned:
		text = "Its process ended unexpectedly."
	case belay.Decided:
		text = fmt.Sprintf("Request %s was %s by %s.", f.Request, map[bool]string{true: "approved (" + string(f.Scope) + ")", false: "denied"}[f.Approved], f.By)
	case belay.Requested:
		text = fmt.Sprintf("Request %s: %s", task.RequestID(e.Seq), f.Summary)
	case belay.Revoked:
		text = fmt.Sprintf("The answer to %s was revoked by %s.", f.Request, f.By)
	case belay.Hooked:
		text = "Ran a hook on the host: " + f.Command
	case belay.Forked:
		text = fmt.Sprintf("Forked from %s at step %d.", f.From, f.Step)
	case belay.Amended:
		terms, _ := json.Marshal(f) // it has just been decoded
		text = "New terms: " + string(terms)
	case belay.Tuned:
		tuning, _ := json.Marshal(f)
		text = "Changed: " + string(tuning)
	case belay.Applying:
		text = fmt.Sprintf("%s %s.", map[bool]string{true: "Taking back", false: "Applying"}[f.Undo], count(len(f.Steps), "file"))
	case belay.Published:
		text = f.PullRequest
	case belay.RolledBack:
		text = "That did not finish, and was rolled back."
	}
	s.block("", dim, text)
}
