package browser

import (
	"cmp"
	"context"
	"errors"

	"github.com/belay/belay/internal/act"
)

type dialog struct {
	Type, Message, URL, DefaultPrompt, Session string
	// typed is a person's answer so far.
	typed string
}

func (g dialog) line() string { return g.Type + " dialog " + quoted(g.Message, 500) }

// dialogOpens answers at once those that leave no choice worth a step.
func (d *driver) dialogOpens(t *tab, session string, g dialog) {
	if g.Type == "confirm" || g.Type == "prompt" {
		g.Session, g.Message, g.DefaultPrompt = session, clip(g.Message, 500), clip(g.DefaultPrompt, 500)
		t.Dialog = &g
		t.stop()
		d.retitle(t)
		return
	}
	d.send(session, "Page.handleJavaScriptDialog", params{"accept": true})
	if g.Type == "alert" && !d.private {
		d.news.say("alert (closed) %s", quoted(g.Message, 500))
	}
}

// answer closes a tab's dialog.
func (d *driver) answer(ctx context.Context, t *tab, g *dialog, accept bool, text string) error {
	err := d.await(ctx, nil, d.send(g.Session, "Page.handleJavaScriptDialog", params{"accept": accept, "promptText": text}), d.patience.answer, nil)
	d.locked(func() {
		if t.Dialog == g { // and not the next one already
			t.resume()
		}
	})
	if refused(err) { // it was closed while nobody listened, and more may have been missed
		return errors.Join(gone(), err)
	}
	return err
}

// asking returns the current tab and its dialog, if it has one.
func (d *driver) asking() (t *tab, g *dialog) {
	if t = d.current(); t != nil {
		d.locked(func() { g = t.Dialog })
	}
	return t, g
}

func (d *driver) planDialog(ctx context.Context, a args) (act.Action, deed, error) {
	t, g := d.asking()
	if g == nil {
		return act.Action{}, nil, d.refuse(ctx, act.Refusal{Code: "no_dialog", Message: "the page shows no confirm or prompt dialog", Suggestion: "One that is part of the page has buttons to click."}, "")
	}
	action := act.Action{Kind: act.Look, Site: g.URL, Target: act.Target{Role: "dialog", Label: g.Message}}
	if a.Accept {
		action.Kind, action.Text = act.Dialog, cmp.Or(a.Text, g.DefaultPrompt)
	}
	return action, func(ctx context.Context, _ act.Action) (act.Outcome, error) {
		if err := d.answer(ctx, t, g, a.Accept, action.Text); err != nil {
			return act.Outcome{}, err
		}
		return d.observe(ctx, query{})
	}, nil
}
