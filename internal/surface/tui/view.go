package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/console"
	"github.com/belay/belay/internal/surface/tui/paint"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// How many of each the live part shows.
const (
	shownChildren = 4
	shownTodos    = 5
	shownMessages = 3
)

// draw lays the live part out from the bottom up. The reply in progress gets the rows that are left.
func (u *ui) draw() {
	width, height := u.console.Size()
	u.page.width = width
	story := &u.thread.story
	story.settle()

	box, y, x := u.box(width, max(1, height/3))
	below := []paint.Line{u.statusRow(width)}
	if u.menu != nil {
		below = u.menu.rows(width, height-len(box)-1)
	}
	middle := u.activity(width)
	if asked := u.promptRows(width, height); len(middle) > 0 && len(asked) > 0 {
		middle = slices.Concat(middle, []paint.Line{nil}, asked)
	} else {
		middle = append(middle, asked...)
	}
	reply := paint.Indent(margin, story.reply.Rest(width-margin))
	if len(reply) > 0 && !story.settled && !u.page.blank {
		reply = slices.Insert(reply, 0, nil)
	}
	if len(reply) > 0 || !u.page.blank {
		reply = append(reply, nil)
	}
	above := slices.Concat(reply, middle)
	above = above[max(0, min(len(above), len(above)+len(box)+len(below)+1-height)):]
	u.console.Draw(u.page.take(), console.Frame{Rows: slices.Concat(above, box, below), Y: len(above) + y, X: x, Width: width, Height: height})
}

// box is the editor, or a picker's query, between two rules.
func (u *ui) box(width, height int) (rows []paint.Line, y, x int) {
	e, hint, style := &u.editor, "Give a task. / for commands, @ for files", paint.Dim
	var title paint.Line
	switch mode := u.terms().Mode; {
	case u.menu != nil && u.menu.title != "":
		e, hint, title = &u.menu.query, "Type to search, enter to choose, esc to close", paint.Text(paint.Bold, " "+u.menu.title+" ")
	case mode == belay.Plan:
		style, title = paint.Cyan, paint.Text(paint.Cyan, " plan mode ")
	case mode == belay.Live || u.applyTurns:
		style, title = paint.Yellow, paint.Text(paint.Yellow, " live mode ")
	}
	switch t := u.thread; {
	case e != &u.editor:
	case u.prompt != nil && !u.prompt.answered:
		hint = u.prompt.hint
	case t.running():
		hint = "enter steers, tab queues"
	case t.state.Status == belay.Paused:
		hint = "Say what to do, or /continue"
	case t.id != "":
		hint = ""
	}
	rows, y, x = e.View(width-margin, height)
	if e.Draft() == "" {
		rows[0] = paint.Text(paint.Dim, hint)
	}
	top := paint.Text(style, "──").Join(title)
	top = top.Add(style, strings.Repeat("─", max(0, width-top.Width())))
	rows = paint.Hang(paint.Text(paint.Bold, "> "), paint.Line{}.Pad(margin), rows)
	return slices.Concat([]paint.Line{top}, rows, []paint.Line{paint.Text(style, strings.Repeat("─", width))}), y + 1, x + margin
}

// activity shows what is under way, and what waits for it.
func (u *ui) activity(width int) (rows []paint.Line) {
	t, frames := u.thread, []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	spinner := paint.Text(paint.Cyan, string(frames[time.Now().UnixMilli()/beat.Milliseconds()%int64(len(frames))])+" ")
	switch {
	case u.busy != "":
		rows = append(rows, spinner.Add(paint.Plain, u.busy+"…"))
	case t.running():
		rows = u.work(spinner, width)
	case u.prompt != nil:
	case t.state.Planned():
		rows = append(rows, offer("carries the plan out", "or say what to change"))
	case len(t.summary().Changes) > 0:
		rows = append(rows, offer("applies "+words.Count(len(words.ChangeLines(t.summary().Changes, "")), "file"), "/diff shows the changes"))
	}
	for _, text := range t.story.unheard[max(0, len(t.story.unheard)-shownMessages):] {
		rows = append(rows, paint.Text(paint.Dim, "  next step: ").Add(paint.Plain, words.Brief(text, width)))
	}
	if hidden := len(t.queue) - shownMessages; hidden > 0 {
		rows = append(rows, paint.Text(paint.Dim, fmt.Sprintf("  queued: %d before these", hidden)))
	}
	for _, draft := range t.queue[max(0, len(t.queue)-shownMessages):] {
		rows = append(rows, paint.Text(paint.Dim, "  queued: ").Add(paint.Plain, words.Brief(u.editor.Label(draft), width)))
	}
	return rows
}

func offer(does, other string) paint.Line {
	return paint.Text(paint.Bold.And(paint.Green), "  ctrl+s ").Add(paint.Plain, does).Add(paint.Dim, " · "+other)
}

func (u *ui) work(spinner paint.Line, width int) (rows []paint.Line) {
	t, doing := u.thread, "Starting"
	if t.story.active {
		doing = t.story.doing
	}
	for _, call := range t.story.underway[:min(len(t.story.underway), shownChildren)] {
		if doing = "Working"; call.Name != task.Delegate {
			rows = append(rows, paint.Text(paint.Dim, "○ ").Join(heading(call, width-margin)))
		}
	}
	if t.interrupted {
		doing = "Stopping"
	}
	row := spinner.Add(paint.Plain, doing+"… ")
	if t.story.active {
		row = row.Add(paint.Dim, max(0, time.Since(t.began)).Truncate(time.Second).String()+" · ")
	}
	if row = row.Add(paint.Dim, "esc interrupts"); t.story.active && !t.driving && !t.served {
		row = row.Add(paint.Dim, " · it runs elsewhere")
	}
	rows = append(rows, row)
	if thought := strings.Join(strings.Fields(t.story.thought), " "); thought != "" && t.story.streamed.Len() == 0 {
		lines := paint.Text(paint.Dim.And(paint.Italic), thought).Wrap(width - margin)
		rows = append(rows, paint.Indent(margin, lines[max(0, len(lines)-2):])...)
	}
	children := atWork(t.summary())
	u.followChildren(t)
	for _, c := range children[:min(len(children), shownChildren)] {
		rows = append(rows, paint.Text(paint.Magenta, "  ◆ "+cmp.Or(c.Agent, "subagent")+" ").
			Add(paint.Plain, words.Brief(c.Task, width/3)).Add(paint.Dim, "  "+words.Brief(t.children[c.ID], width)))
	}
	if hidden := len(children) - shownChildren; hidden > 0 {
		rows = append(rows, paint.Text(paint.Dim, fmt.Sprintf("    and %d more", hidden)))
	}
	if todos := t.state.Todos; !u.hideTodos {
		next := slices.IndexFunc(todos, func(item task.Todo) bool { return item.Status != "done" })
		from := max(0, min(next-1, len(todos)-shownTodos))
		for i := from; next >= 0 && i < min(len(todos), from+shownTodos); i++ {
			rows = append(rows, todo(todos[i]))
		}
	}
	return rows
}

// statusRow has the model on the left, and on the right what matters most when there is no room for both.
func (u *ui) statusRow(width int) paint.Line {
	if u.flash != "" {
		return paint.Text(paint.Yellow, "  "+u.flash)
	}
	t, terms := u.thread.summary(), u.terms()
	var left, right paint.Line
	if cmp.Or(t.Sandbox, u.Request.Sandbox) == belay.Unsandboxed {
		right = paint.Text(paint.Bold.And(paint.Red), words.Confinement(belay.Unsandboxed)+"  ")
	}
	model := terms.Model
	if model == task.Auto && t.Route.Model != "" {
		model += ": " + t.Route.Model
	}
	if left = paint.Text(paint.Dim, "  "+model); terms.Effort != "" && terms.Effort != task.UsualEffort {
		left = left.Add(paint.Dim, " · "+string(terms.Effort)+" effort")
	}
	if t.Route.Window > 0 {
		u.thread.window = t.Route.Window // a task forgets its route between runs
	}
	if window := u.thread.window; window > 0 {
		used, style := 100*t.Context/window, paint.Dim
		if used >= 70 {
			style = paint.Yellow
		}
		right = right.Add(style, fmt.Sprintf("context %d%%", used)).Add(paint.Dim, " · ")
	}
	switch {
	case t.ID == "":
		right = right.Add(paint.Dim, "/help")
	case t.Usage.Cost != nil:
		right = right.Add(paint.Dim, words.Dollars(*t.Usage.Cost))
	default:
		right = right.Add(paint.Dim, words.Tokens(t.Usage.Tokens())+" tokens")
	}
	room := width - right.Width() - 1
	return left.Cut(room - 2).Pad(room).Join(right)
}
