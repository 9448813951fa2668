package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/paint"
	"github.com/belay/belay/internal/surface/words"
)

// accept is the one key at a turn's end: it takes a plan up, or applies the changes.
func (u *ui) accept() {
	if t := u.thread; t.state.Planned() && !t.running() {
		u.tune(belay.Tuning{Mode: u.unplanned}, func() { u.say(belay.Message{Text: "Go ahead."}, "") })
	} else {
		u.apply(belay.ApplyOptions{})
	}
}

// atRest reports whether the task's files can be worked on now, and otherwise says why not.
func (u *ui) atRest() bool {
	switch {
	case u.thread.running():
		u.flash = "The task is at work. Wait for it, or stop it with esc."
	case u.busy != "":
		u.flash = u.busy + " has to end first."
	default:
		return true
	}
	return false
}

// deliver does something to the user's files. The task's events tell of its success.
func (u *ui) deliver(doing string, do func(ctx context.Context, id string) (belay.Delivery, error), then func(belay.Delivery, error)) {
	if !u.atRest() {
		return
	}
	t, id := u.thread, u.thread.id
	u.busy = doing
	inOrder(u, func(context.Context) (belay.Delivery, error) { return do(u.ctx, id) }, func(d belay.Delivery, err error) {
		u.busy = ""
		u.watch(t)
		if t == u.thread {
			then(d, err)
		} else {
			u.failed(err)
		}
	})
}

func (u *ui) apply(opts belay.ApplyOptions) {
	if !u.thread.running() && len(u.thread.summary().Changes) == 0 {
		u.flash = "There is nothing to apply."
		return
	}
	do := func(ctx context.Context, id string) (belay.Delivery, error) { return u.Client.Apply(ctx, id, opts) }
	u.deliver("Applying", do, func(d belay.Delivery, err error) {
		_, conflict := errors.AsType[belay.Conflicts](err)
		if errors.Is(err, belay.ErrNeedsConsent) {
			opts.Consent = true
			u.ask(&prompt{text: "These changes need your yes:\n" + strings.Join(words.NeedingConsent(d), "\n"), choices: []choice{
				{"y", "apply them", func() { u.apply(opts) }},
				{"n", "change nothing", func() { u.page.note(paint.Dim, "Nothing was changed.") }},
			}})
			return
		}
		if u.failed(err); conflict {
			u.page.under(paint.Dim, "To have the task redo its part on your version, tell it to go on.")
		} else if errors.Is(err, belay.ErrCheckFailed) {
			u.page.under(paint.Dim, "/continue has the task mend that, and /apply anyway applies it as it is.")
		}
	})
}

func (u *ui) undo(string) {
	u.deliver("Undoing", u.Client.Unapply, orFail(u, func(d belay.Delivery) {
		if u.applyTurns = false; u.Request.Mode == belay.Live { // or the next step would apply it all again
			u.Request.Mode = ""
		}
		u.unplanned = belay.Normal
		if d.KeptCommit != "" {
			u.page.note(paint.Yellow, fmt.Sprintf("Commit %.10s stays, as it was pushed, checked out or built on.", d.KeptCommit))
		}
	}))
}

func (u *ui) diff(string) {
	id := u.thread.id
	call(u, func(ctx context.Context) (string, error) {
		var patch strings.Builder
		err := u.Client.Diff(ctx, id, &patch)
		return patch.String(), err
	}, orFail(u, func(patch string) {
		if patch == "" {
			u.flash = "The task has no unapplied changes."
			return
		}
		u.page.gap()
		for code, line := range words.Patch(patch) {
			u.page.print(paint.Text(paint.Style(code), line))
		}
	}))
}
