package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/markdown"
	"github.com/belay/belay/internal/surface/tui/paint"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// story prints a task's events, and holds what is under way until it is final.
type story struct {
	page  *page
	plain func(id string, e belay.Event) string

	reply    markdown.Stream
	streamed strings.Builder
	settled  bool   // some of the reply is printed
	thought  string // the end of the model's reasoning

	calls    map[string]task.Call
	underway []task.Call
	diffs    []belay.FileDiff // of the call that is about to return
	asked    string           // the call that the next message answers
	todos    []task.Todo
	applying belay.Applying
	// unheard are messages that the model gets at its next step.
	unheard []string
	active  bool // between an owner's start and its stop
	doing   string
}

// news is an event, with the lines that it has changed.
type news struct {
	belay.Event
	diffs []belay.FileDiff
}

func (s *story) tell(id string, n news) {
	plain := s.plain(id, n.Event)
	switch f := n.Fact.(type) {
	case belay.Created:
		s.active, s.doing = true, "Thinking"
		s.said(f.Prompt)
	case belay.Resumed:
		s.active, s.doing = true, "Thinking"
	case belay.Said:
		if call, ok := s.calls[s.asked]; ok {
			s.page.marked(paint.Yellow, "?", paint.Text(paint.Plain, words.Subject(call)))
			s.asked, s.underway = "", nil
			s.said(f.Text)
		} else if s.unheard = append(s.unheard, f.Text); !s.active {
			s.hear()
		}
	case belay.Delivered:
		s.hear()
	case belay.Stopped, belay.Orphaned, belay.Queued:
		s.flush()
		s.hear()
		s.active, s.underway = false, nil
	case belay.Replied:
		s.replied(f)
	case belay.Called:
		if call, ok := s.calls[f.Call]; ok && !slices.ContainsFunc(s.underway, func(c task.Call) bool { return c.ID == f.Call }) {
			s.underway = append(s.underway, call)
		}
	case belay.Changed:
		s.diffs = append(s.diffs, n.diffs...)
		s.aside(paint.Yellow, plain)
	case belay.Returned:
		s.returned(f)
	case belay.Asked:
		s.asked = f.Call
	case belay.Checking:
		s.doing = "Verifying"
	case belay.Receipt:
		s.doing = "Thinking"
		s.page.receipt(f)
	case belay.Applying:
		s.applying = f
	case belay.Applied:
		s.applied()
	case belay.Joined, belay.Delegated, belay.Uploaded, belay.Answered, belay.Inherited: // the live part, or their call, shows these
	case belay.Rewound:
		s.flush()
		s.underway, s.unheard, s.asked = nil, nil, ""
		s.aside(paint.Yellow, plain)
	case belay.Failed:
		s.flush()
		s.aside(paint.Yellow, plain)
	case belay.Offline:
		s.doing = "Waiting for the network"
		s.aside(paint.Yellow, plain)
	case belay.Forbidden:
		if f.Detail == "" { // a call's own failure says it
			s.aside(paint.Yellow, plain)
		}
	case belay.Warned:
		s.aside(paint.Yellow, plain)
	default:
		s.aside(paint.Dim, plain)
	}
}

func (s *story) aside(style paint.Style, text string) {
	if text != "" {
		s.page.note(style, text)
	}
}

func (s *story) hear() {
	for _, text := range s.unheard {
		s.said(text)
	}
	s.unheard = nil
}

func (s *story) said(text string) {
	const most = 12
	p := s.page
	text = strings.TrimSpace(text)
	rows := paint.Beside(paint.Text(paint.Bold.And(paint.Cyan), "> "), paint.Text(paint.Bold, text[:min(len(text), 64<<10)]), p.width)
	p.gap()
	if len(rows) <= most+1 {
		p.print(rows...)
		return
	}
	p.print(rows[:most]...)
	p.more(max(len(rows), strings.Count(text, "\n")+1)-most, "Your message", func() []paint.Line { return quoted(text) })
}

func (s *story) delta(d belay.Delta) {
	if d.Retry != "" {
		s.forget()
		s.page.note(paint.Yellow, d.Retry)
	}
	const kept = 400
	if s.thought += d.Reasoning; len(s.thought) > kept {
		s.thought = strings.ToValidUTF8(s.thought[len(s.thought)-kept:], "")
	}
	s.streamed.WriteString(d.Text)
	s.reply.Write(d.Text)
}

// settle prints what is final of the reply in progress.
func (s *story) settle() { s.answer(s.reply.Settle(s.page.width - margin)) }

func (s *story) answer(lines []paint.Line) {
	if len(lines) > 0 && !s.settled {
		s.page.gap()
		s.settled = true
	}
	s.page.print(paint.Indent(margin, lines)...)
}

// flush prints the rest of the reply in progress, which has ended.
func (s *story) flush() {
	s.answer(s.reply.Rest(s.page.width - margin))
	s.forget()
	s.page.edits(s.diffs)
	s.diffs = nil
}

func (s *story) forget() {
	s.streamed.Reset()
	s.reply, s.settled, s.thought = markdown.Stream{}, false, ""
}

func (s *story) replied(f belay.Replied) {
	rest, follows := strings.CutPrefix(f.Text, s.streamed.String())
	if !follows && strings.TrimSpace(f.Text) != strings.TrimSpace(s.streamed.String()) { // the stream was only a hint
		s.forget()
	} else if !follows {
		rest = ""
	}
	s.reply.Write(rest)
	s.flush()
	s.calls, s.asked, s.doing = map[string]task.Call{}, "", "Thinking"
	for _, call := range f.Calls {
		s.calls[call.ID] = call
	}
}

// heading names a call in one line.
func heading(call task.Call, width int) paint.Line {
	name := words.Brief(call.Name, 30)
	return paint.Text(paint.Bold, name).Add(paint.Plain, " "+words.Brief(words.Subject(call), width-len(name)-1))
}

func (s *story) returned(f belay.Returned) {
	p, call := s.page, s.calls[f.Call]
	s.underway = slices.DeleteFunc(s.underway, func(c task.Call) bool { return c.ID == f.Call })
	printed, failure := words.Result(f)
	title := heading(call, max(3*(p.width-margin)-20, 40))
	if f.Failed {
		p.marked(paint.Red, "✗", title)
	} else {
		p.marked(paint.Green, "●", title)
	}
	for _, item := range f.Todos {
		if !slices.Contains(s.todos, item) { // the live part has the whole list
			p.print(todo(item).Cut(p.width))
		}
	}
	if f.Todos != nil {
		s.todos = f.Todos
	}
	if whole := words.Subject(call); !strings.HasSuffix(title.String(), whole) {
		p.fold(call.Name, func() []paint.Line { return quoted(whole) })
	}
	switch {
	case f.Failed, slices.Contains([]string{"bash", "process", "call_tool", task.Delegate}, call.Name) && printed != "(no output)":
		p.excerpt(title.String(), printed, 4)
	case len(s.diffs) == 0 && f.Todos == nil && printed != "":
		p.fold(title.String(), func() []paint.Line { return quoted(printed) })
	}
	p.under(paint.Yellow, failure.Step)
	s.flush()
}

func todo(item task.Todo) paint.Line {
	style := map[string]paint.Style{"done": paint.Dim, "in_progress": paint.Bold}[item.Status]
	return paint.Text(style, "  "+cmp.Or(map[string]string{"done": "[x] ", "in_progress": "[>] "}[item.Status], "[ ] ")+item.Text)
}

func (s *story) applied() {
	plan := s.applying
	changes := words.ChangeLines(task.Describe(plan.Steps), "")
	text := fmt.Sprintf("Applied %s to your project", words.Count(len(changes), "file"))
	switch {
	case plan.Live:
		s.page.under(paint.Dim, text)
		return
	case plan.Undo:
		text = fmt.Sprintf("Restored %s in your project", words.Count(len(changes), "file"))
	case !plan.WritesFiles():
		text = fmt.Sprintf("Committed to %s, as %.10s", strings.TrimPrefix(plan.Commit.Ref, "refs/heads/"), plan.Commit.ID)
	case plan.Commit != nil:
		text += fmt.Sprintf(", and committed %.10s", plan.Commit.ID)
	}
	line := paint.Text(paint.Bold, text)
	if !plan.Undo {
		line = line.Add(paint.Dim, " · /undo takes it back")
	}
	s.page.marked(paint.Green, "✓", line)
	s.page.list(paint.Plain, changes)
}
