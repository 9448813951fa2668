package tui

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"unicode"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/fuzzy"
	"github.com/belay/belay/internal/surface/tui/paint"
	"github.com/belay/belay/internal/surface/words"
)

// command is one of the UI's own. Its names after the first are those that other tools have for it.
type command struct {
	names, hint, about string
	needsTask          bool
	run                func(arguments string)
}

func (u *ui) builtins() []command {
	return []command{
		{"help", "", "list the keys and the commands", false, u.help},
		{"diff", "", "show the changes that are not applied", true, u.diff},
		{"apply", "[anyway]", "merge the changes into your files", true, func(how string) { u.apply(belay.ApplyOptions{NoVerify: how == "anyway"}) }},
		{"commit", "[MESSAGE]", "apply the changes, and commit them", true, func(text string) { u.apply(belay.ApplyOptions{Commit: true, Message: text}) }},
		{"undo unapply", "", "take the last apply back out of your files", true, u.undo},
		{"plan", "[MESSAGE]", "turn plan mode on or off: read and propose, change nothing", false, u.plan},
		{"live", "", "turn live mode on or off: apply each change as it is made", false, u.live},
		{"model", "[NAME]", "choose the model", false, u.model},
		{"effort", "[LEVEL]", "choose how hard the model thinks", false, u.effort},
		{"compact", "[FOCUS]", "summarise the conversation, to free its context", true, u.compact},
		{"rewind", "[STEP]", "go back to an earlier message or step", true, u.pickMoment},
		{"fork", "", "go on in a copy of this task", true, u.fork},
		{"tasks resume", "[ID]", "open another task", false, u.pickTask},
		{"new clear", "", "start a new task", false, u.newTask},
		{"continue", "", "go on with a task that has stopped", true, func(string) { u.resume(u.thread, belay.Terms{}) }},
		{"status cost context", "", "show the task's receipt, changes and cost", true, u.status},
		{"copy", "", "copy the last answer to the clipboard", true, u.copyAnswer},
		{"exit quit", "", "leave; a task at work is paused", false, func(string) { u.quit(errLeft) }},
	}
}

// splitCommand returns the name in "/NAME ARGUMENTS", or "" for any other text, such as a path.
func splitCommand(text string) (name, arguments string) {
	line, ok := strings.CutPrefix(text, "/")
	end := strings.IndexFunc(line+" ", unicode.IsSpace)
	if !ok || strings.Contains(line[:end], "/") {
		return "", ""
	}
	return strings.ToLower(line[:end]), strings.TrimSpace(line[end:])
}

// runCommand reports whether text is one of the UI's own commands.
func (u *ui) runCommand(text string) bool {
	name, arguments := splitCommand(text)
	for _, c := range u.builtins() {
		switch {
		case !slices.Contains(strings.Fields(c.names), name):
			continue
		case c.needsTask && u.thread.id == "":
			u.flash = "There is no task yet. Send a message, or open one with /tasks."
		default:
			c.run(arguments)
		}
		return true
	}
	return false
}

// loadCommands reads the user's own and the skills again, and warns of what is new and wrong.
func (u *ui) loadCommands(then func()) {
	var warnings []string
	call(u, func(ctx context.Context) (list []belay.Command, err error) {
		list, warnings, err = u.Client.Commands(ctx, ".")
		return list, err
	}, func(list []belay.Command, err error) {
		if err != nil {
			warnings = append(warnings, err.Error())
		}
		for _, warning := range warnings {
			if !slices.Contains(u.warned, warning) {
				u.page.note(paint.Yellow, warning)
			}
		}
		u.commands, u.warned = list, warnings
		if m := u.menu; m != nil && strings.HasPrefix(m.word, "/") {
			m.items = u.commandItems(m.word[1:])
			m.at = min(m.at, max(0, len(m.items)-1))
		}
		then()
	})
}

// commandItems lists the commands that fit a query. Enter runs one, and Tab only completes it.
func (u *ui) commandItems(query string) (items []item) {
	var (
		all   []item
		names []string
	)
	add := func(name, hint, about string, completes bool) {
		if !slices.Contains(names, name) {
			names, all = append(names, name), append(all, item{strings.TrimSpace("/" + name + " " + hint), about, func() {
				// Nothing is run that the user has not at least begun to spell.
				if u.editor.Set("/" + name + " "); u.lastKey == "enter" && (name == strings.ToLower(query) || !completes && strings.HasPrefix(name, query)) {
					u.submit(u.enter())
				}
			}})
		}
	}
	for _, c := range u.builtins() {
		for i, name := range strings.Fields(c.names) {
			if i == 0 || query != "" && strings.HasPrefix(name, query) {
				add(name, c.hint, c.about, false)
			}
		}
	}
	for _, c := range u.commands {
		add(c.Name, c.Hint, map[bool]string{true: "skill: "}[c.Skill]+c.Description, c.Skill || c.Hint != "")
	}
	for _, i := range fuzzy.New(names).Find(u.ctx, query, len(names)) {
		items = append(items, all[i])
	}
	return items
}

const keysHelp = `enter	send; while the agent works, steer it
tab	queue for the end of the turn; up takes it back
shift+enter, ctrl+j	new line
esc	interrupt; twice, rewind
ctrl+s	apply the changes, or accept a plan
shift+tab	plan mode
@	name a file
!COMMAND	run a command in the task's sandbox
ctrl+v	paste an image
up, ctrl+r	recall or search earlier messages
ctrl+o	show in full what was folded
ctrl+t	hide or show the to-do list
ctrl+g	write in $EDITOR
ctrl+c	clear the line, or interrupt; twice, leave`

func (u *ui) help(string) {
	row := func(name, about string) {
		const column = 23
		label := paint.Text(paint.Cyan, "  "+name)
		if u.page.width < 2*column+10 {
			u.page.print(paint.Beside(paint.Line{}.Pad(margin), paint.Text(paint.Cyan, name).Add(paint.Plain, " "+about), u.page.width)...)
		} else {
			u.page.print(paint.Beside(label.Pad(column), paint.Text(paint.Plain, about), u.page.width)...)
		}
	}
	u.page.gap()
	for line := range strings.SplitSeq(keysHelp, "\n") {
		key, about, _ := strings.Cut(line, "\t")
		row(key, about)
	}
	u.page.gap()
	for _, c := range u.builtins() {
		row(strings.TrimSpace("/"+strings.Fields(c.names)[0]+" "+c.hint), c.about)
	}
}

// terms are the task's, or those that the next will have.
func (u *ui) terms() belay.Tuning {
	if s := u.thread.state; u.thread.id != "" {
		return belay.Tuning{Mode: s.Mode, Effort: s.Effort, Model: s.Model}
	}
	return belay.Tuning{Mode: u.Request.Mode, Effort: u.Request.Effort, Model: cmp.Or(u.Request.Model, u.usualModel)}
}

func (u *ui) plan(message string) {
	to, now := belay.Plan, u.terms().Mode
	if now != belay.Plan {
		u.unplanned = cmp.Or(now, belay.Normal)
	} else if message == "" {
		to = u.unplanned
	}
	u.tune(belay.Tuning{Mode: to}, func() {
		if message != "" {
			u.say(belay.Message{Text: message}, u.editor.Drafted(message))
		}
	})
}

func (u *ui) live(string) {
	to, text := belay.Live, "Live mode is on: each change goes into your files at once, before any check. /undo takes a turn's back."
	if u.terms().Mode == belay.Live || u.applyTurns {
		to, text = belay.Normal, "Live mode is off."
	}
	if u.applyTurns = u.remote && to == belay.Live; u.applyTurns {
		to, text = belay.Normal, "Live mode is on. The task runs on a server, so its changes are applied at the end of each turn."
	}
	u.tune(belay.Tuning{Mode: to}, func() { u.page.note(paint.Dim, text) })
}

func (u *ui) model(name string) {
	if name != "" {
		u.tune(belay.Tuning{Model: name}, func() { u.page.note(paint.Dim, "The model is now "+name+".") })
		return
	}
	call(u, u.Client.Models, func(models []belay.ModelInfo, err error) {
		u.failed(err) // some providers may have answered
		var items []item
		for _, m := range models {
			about := words.Tokens(int64(m.ContextWindow)) + " tokens"
			if m.Price != nil {
				about += " · " + words.Dollars(m.Price.Input) + " in, " + words.Dollars(m.Price.Output) + " out"
			}
			items = append(items, item{m.Ref, about, func() { u.model(m.Ref) }})
		}
		u.pick("Model", items)
	})
}

func (u *ui) effort(level string) {
	if to := belay.Effort(strings.ToLower(level)); slices.Contains(belay.Efforts, to) {
		u.tune(belay.Tuning{Effort: to}, func() { u.page.note(paint.Dim, "The effort is now "+string(to)+".") })
		return
	}
	var items []item
	for _, e := range belay.Efforts {
		items = append(items, item{label: string(e), choose: func() { u.effort(string(e)) }})
	}
	u.pick("Effort", items)
}

func (u *ui) compact(focus string) {
	switch t, to := u.thread, (belay.Tuning{Compact: true, Focus: focus}); {
	case !t.running() && len(t.state.Messages) <= 1:
		u.flash = "There is nothing to summarise."
	case !t.running() && t.state.Status != belay.Done: // a run would take its work up again too
		u.tune(to, func() { u.page.note(paint.Dim, words.CompactsLater) })
	default:
		u.steer(func(ctx context.Context, id string) (belay.Task, error) { return u.Client.Tune(ctx, id, to) }, func() {})
	}
}

func (u *ui) status(string) {
	id := u.thread.id
	call(u, func(ctx context.Context) (belay.Task, error) { return u.Client.Task(ctx, id) }, orFail(u, func(t belay.Task) {
		t.Prompt, t.Answer = "", "" // they are on the screen
		u.page.gap()
		u.page.say(paint.Plain, strings.TrimSpace(u.Details(t)))
	}))
}

// copyAnswer asks the terminal to do it, which works over SSH too.
func (u *ui) copyAnswer(string) {
	if answer := u.thread.state.Answer; answer == "" {
		u.flash = "There is no answer yet."
	} else {
		u.console.Send("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(words.Defuse(answer))) + "\a")
		u.flash = "Copied, if the terminal allows that."
	}
}
