package tui

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/paint"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// prompt is something that one key answers.
type prompt struct {
	// request is the task's, if it is the task that asks.
	request string
	text    string
	choices []choice
	// listed is set if the choices are a question's options, one a row. picked counts from 1.
	listed bool
	picked int
	// hint says what a message does instead.
	hint     string
	printed  bool
	answered bool
}

type choice struct {
	key, label string
	do         func()
}

// gate tells an answer from a letter of a sentence. A key answers only if the prompt has
// been there long enough to be read, the hands have been still, and no other key follows.
type gate struct {
	// since is when the prompt appeared or a key was typed, whichever is later.
	since time.Time
	held  string
}

const (
	toRead  = 700 * time.Millisecond
	toPause = 350 * time.Millisecond
)

func (g *gate) open(now time.Time) bool { return g.held != "" || now.Sub(g.since) >= toRead }

// press holds a key that could be an answer. It returns the one that was held, which has proved to be text.
func (g *gate) press(key string, answers bool, now time.Time) (holds bool, typed string) {
	typed = g.held
	if g.held = ""; answers && typed == "" && g.open(now) {
		g.held = key
	}
	g.since = now
	return g.held != "", typed
}

// answer returns the key that was held, once nothing has followed it.
func (g *gate) answer(now time.Time) (key string) {
	if now.Sub(g.since) >= toPause {
		key, g.held = g.held, ""
	}
	return key
}

// ask shows a prompt, or none. A key that was meant for the last one answers nothing.
func (u *ui) ask(p *prompt) {
	u.prompt, u.gate = p, gate{since: time.Now()}
	if p != nil {
		u.ring()
	}
}

func (p *prompt) find(key string) int {
	return slices.IndexFunc(p.choices, func(c choice) bool { return c.key == key })
}

// answerable reports whether the prompt takes keys.
func (u *ui) answerable() bool {
	return u.prompt != nil && !u.prompt.answered && u.menu == nil && u.editor.Draft() == ""
}

// guard passes a key through the gate, and reports whether that has kept it.
func (u *ui) guard(key string, now time.Time) bool {
	holds, typed := u.gate.press(key, u.answerable() && u.prompt.find(key) >= 0, now)
	if typed != "" && key == "enter" { // a y with Enter is a yes, and must not go as a message, which is a no
		u.choose(u.prompt.find(typed))
		return true
	}
	u.editor.Type(typed)
	return holds
}

func (u *ui) tick(now time.Time) {
	if key := u.gate.answer(now); key != "" {
		u.choose(u.prompt.find(key))
	}
}

func (u *ui) choose(i int) {
	p := u.prompt
	p.answered = true
	u.dismiss()
	p.choices[i].do()
}

// dismiss drops a prompt of the UI's own.
func (u *ui) dismiss() {
	if u.prompt != nil && u.prompt.request == "" {
		u.ask(nil)
		u.syncPrompt()
	}
}

// syncPrompt shows the first of the task's requests, and drops one that was settled, here or elsewhere.
func (u *ui) syncPrompt() {
	requests, p := u.thread.state.Requests(), u.prompt
	if p != nil && (p.request == "" || len(requests) > 0 && requests[0].ID == p.request) {
		return
	} else if p != nil {
		u.ask(nil)
	}
	if len(requests) > 0 {
		u.ask(u.promptFor(requests[0]))
	}
}

func (u *ui) promptFor(r belay.Pending) *prompt {
	p := &prompt{request: r.ID, text: r.Summary, hint: "or say what to do instead"}
	again := func() { p.answered = false }
	decide := func(key, label string, answer belay.Answer) choice {
		return choice{key, label, func() {
			u.steer(func(ctx context.Context, id string) (belay.Task, error) {
				return u.Client.Decide(ctx, id, r.ID, answer)
			}, again)
		}}
	}
	if r.Picture != nil {
		p.text += "\nTo see its target: belay actions " + u.thread.id + " --save shots"
	}
	switch r.Kind {
	case task.Question:
		p.listed, p.hint = true, "type your answer"
		if r.Screen != "" {
			p.hint = "take control in the workbench (belay app), or say what to do instead"
		}
		for i, option := range r.Options {
			p.choices = append(p.choices, choice{strconv.Itoa(i + 1), option, func() {
				u.steer(func(ctx context.Context, id string) (belay.Task, error) { return u.Client.Send(ctx, id, option) }, again)
			}})
		}
	case task.Approval:
		p.choices = []choice{decide("y", "once", belay.Once), decide("t", "this task", belay.ForTask), decide("a", "always", belay.Always), decide("n", "no", belay.No)}
	default:
		p.choices = []choice{decide("y", "yes", belay.Once), decide("n", "no", belay.No)}
	}
	return p
}

// promptRows shows the prompt. A text that does not fit goes into the scrollback, since nobody is to approve what they cannot read.
func (u *ui) promptRows(width, height int) (rows []paint.Line) {
	p := u.prompt
	if p == nil || p.answered {
		return nil
	}
	width -= margin
	if !p.printed {
		rows = paint.Text(paint.Bold, p.text).Wrap(width)
		p.printed = len(rows) > height/3
		if p.printed {
			u.page.marked(paint.Yellow, "?", paint.Text(paint.Bold, p.text))
		}
	}
	if p.printed {
		rows = []paint.Line{paint.Text(paint.Bold, words.Brief(p.text, width))}
	}
	var keys paint.Line
	armed := u.answerable() && u.gate.open(time.Now())
	for i, c := range p.choices {
		key, label := paint.Text(paint.Dim, " "+c.key+" "), paint.Text(paint.Dim, c.label)
		if armed {
			key, label = paint.Text(paint.Bold.And(paint.Yellow), "["+c.key+"]"), paint.Text(paint.Plain, c.label)
		}
		if i+1 == p.picked || c.key == u.gate.held {
			label = paint.Text(paint.Bold.And(paint.Cyan), c.label+" ◂")
		}
		if key = key.Add(paint.Plain, " "); p.listed {
			rows = append(rows, paint.Beside(key, label, width)...)
			continue
		} else if keys.Width()+key.Width()+label.Width() > width && i > 0 {
			rows, keys = append(rows, keys), nil
		}
		if keys = keys.Join(key).Join(label); keys.Width()+2 <= width {
			keys = keys.Add(paint.Plain, "  ")
		}
	}
	if !p.listed {
		rows = append(rows, keys)
	}
	if u.editor.Draft() != "" && len(p.choices) > 0 {
		rows = append(rows, paint.Text(paint.Dim, "To answer by key, empty the line: ctrl+u cuts it, ctrl+y puts it back.").Wrap(width)...)
	}
	bar := paint.Text(paint.Yellow, "┃ ")
	return paint.Hang(bar, bar, rows)
}
