package tui

import (
	"context"
	"slices"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/paint"
	"github.com/belay/belay/internal/task"
)

// enter takes the draft out of the editor and into the history.
func (u *ui) enter() string {
	draft := u.editor.Take()
	text, _ := u.editor.Expand(draft)
	if err := u.history.add(draft, text, u.redact); err != nil {
		u.page.note(paint.Yellow, "The history is not saved: "+err.Error())
	}
	return draft
}

// redact takes out the secrets that this machine knows. A server shows its own to nobody.
func (u *ui) redact(text string) string {
	if local, ok := u.Client.(*belay.Local); ok {
		return local.Redact(text)
	}
	return text
}

// restore puts drafts back in the editor, before what is there.
func (u *ui) restore(drafts ...string) {
	u.editor.Set(strings.Join(slices.DeleteFunc(append(slices.Clone(drafts), u.editor.Draft()), func(d string) bool { return d == "" }), "\n"))
}

// submit acts on what the user has entered: a command, or a message.
func (u *ui) submit(draft string) {
	t := u.thread
	if t.loading {
		t.early = append(t.early, func() { u.submit(draft) })
		return
	}
	text, files := u.editor.Expand(draft)
	text = strings.TrimSpace(text)
	if line, ok := strings.CutPrefix(draft, "!"); ok && line != "" {
		u.shell(text[1:])
		return
	} else if name, _ := splitCommand(draft); name != "" && u.runCommand(text) {
		return
	} else if name != "" {
		var known bool
		if text, known = belay.Expand(u.commands, text); !known {
			u.restore(draft)
			u.flash = "There is no /" + name + ". To send it as text, put a space before it."
			return
		}
	}
	u.say(belay.Message{Text: text, Files: files}, draft)
}

// say starts a task with a message, or gives it to the one there is. If that fails, the user gets the draft back.
func (u *ui) say(m belay.Message, draft string) {
	t := u.thread
	if t.id == "" {
		req := u.Request
		req.Prompt, req.Uploads = m.Text, slices.Concat(req.Uploads, m.Files)
		u.start(t, req, draft)
		return
	}
	u.steer(func(ctx context.Context, id string) (belay.Task, error) { return u.Client.Say(ctx, id, m) }, func() { u.restore(draft) })
}

// steer gives the task some input, and has it go on.
func (u *ui) steer(give func(ctx context.Context, id string) (belay.Task, error), refused func()) {
	t, id := u.thread, u.thread.id
	t.sending, t.interrupted, t.ours = t.sending+1, false, true
	inOrder(u, func(ctx context.Context) (belay.Task, error) { return give(ctx, id) }, func(now belay.Task, err error) {
		t.sending, t.expected = t.sending-1, max(t.expected, now.Seq)
		switch {
		case u.failed(err):
			refused()
		case t.interrupted:
			u.interrupt()
		case now.State == belay.Paused, t.driving && !t.served:
			u.resume(t, belay.Terms{})
		}
		u.watch(t)
	})
}

// tune changes the task on the screen, and those to come.
func (u *ui) tune(to belay.Tuning, then func()) {
	t, id, terms := u.thread, u.thread.id, &u.Request.Terms
	if t.loading {
		t.early = append(t.early, func() { u.tune(to, then) })
		return
	}
	keep := func(belay.Task) {
		manner := task.Manner{Mode: to.Mode, Effort: to.Effort}.Over(task.Manner{Mode: terms.Mode, Effort: terms.Effort})
		if terms.Mode, terms.Effort = manner.Mode, manner.Effort; to.Model != "" {
			terms.Model, terms.ContextWindow = to.Model, 0
		}
		u.watch(t)
		then()
	}
	if id == "" {
		keep(belay.Task{})
		return
	}
	inOrder(u, func(ctx context.Context) (belay.Task, error) { return u.Client.Tune(ctx, id, to) }, orFail(u, keep))
}
