package computer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/computer/atspi"
	"github.com/belay/belay/internal/computer/x11"
)

// maxTyped is how many characters one call may type.
const maxTyped = 10_000

// spell turns a text into keys.
func spell(text string) (chords []chord, err error) {
	if utf8.RuneCountInString(text) > maxTyped {
		return nil, invalid(fmt.Sprintf("a text may have %d characters at most", maxTyped), "Write it to a file, and open that in the program.")
	}
	for _, r := range strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return nil, invalid(fmt.Sprintf("the control character %U cannot be typed", r), "Use computer/key for keys.")
		}
		chords = append(chords, chord{sym: keysym(r)})
	}
	return chords, nil
}

// caret finds where keys would go.
func (d *driver) caret(ctx context.Context, s *scene) (a aim, err error) {
	if a.window, err = d.keyboardWindow(s); err == nil {
		a.tree = d.read(ctx, s, a.window.main())
		a.element = a.tree.focus()
	}
	return a, err
}

func (d *driver) planKey(ctx context.Context, args arguments) (act.Action, error) {
	c, err := parseChord(args.Key)
	if err != nil {
		return act.Action{}, err
	}
	s := d.observe()
	a, err := d.caret(ctx, s)
	switch {
	case err != nil:
		return act.Action{}, err
	case a.element != nil && a.element.private && !c.moves():
		return act.Action{}, errPrivate()
	case d.own && c.leaves():
		return act.Action{}, notGranted(fmt.Sprintf("%s is a shortcut that would leave the window", c))
	}
	action := s.action(act.Key, a.tree, a.element)
	action.Text = c.String()
	action.Handle = work(func(ctx context.Context) (act.Outcome, error) { return d.send(ctx, a, []chord{c}, false) })
	return action, nil
}

func (d *driver) planType(ctx context.Context, args arguments) (act.Action, error) {
	chords, err := spell(args.Text)
	if err != nil {
		return act.Action{}, err
	}
	var a aim
	s := d.observe()
	if args.Ref == "" {
		a, err = d.caret(ctx, s)
	} else {
		a, err = d.locate(ctx, s, args.Ref, nil, nil)
	}
	e := a.element
	switch {
	case err != nil:
		return act.Action{}, err
	case e == nil, e.Role == atspi.Canvas, e.Role == atspi.Terminal, e.Role == "":
	case !e.writable() || !e.State.Has(atspi.Sensitive):
		return act.Action{}, refuse("not_editable", "that "+e.Role+" takes no text", "Give the ref of a field, or use computer/key.")
	case !e.State.Has(atspi.MultiLine) && slices.ContainsFunc(chords, chord.moves):
		return act.Action{}, invalid("that field takes one line, with no tabs", "Use submit for Enter, and a call for each field.")
	case args.Ref != "":
		chords = append([]chord{{'a', x11.Control}, {sym: backspace}}, chords...)
	}
	if args.Submit {
		chords = append(chords, chord{sym: enter})
	}
	action := s.action(act.Type, a.tree, e)
	if args.Ref != "" {
		action.Point = s.point(a.at)
	}
	action.Text, action.Submits = args.Text, args.Submit
	action.Handle = work(func(ctx context.Context) (act.Outcome, error) {
		if args.Ref == "" || d.hasCaret(ctx, a) {
			return d.send(ctx, a, chords, false)
		} else if err := d.click(ctx, a, left, 1, ""); err != nil {
			return act.Outcome{}, err
		}
		d.settle(a.window)
		d.x.Await(patience/2, func() bool { return d.hasCaret(ctx, a) })
		return d.send(ctx, a, chords, true)
	})
	return action, nil
}

// hasCaret reports whether keys would go to an aim's element as it is.
func (d *driver) hasCaret(ctx context.Context, a aim) bool {
	w, err := d.keyboardWindow(d.scene())
	return err == nil && w.id == a.window.id && d.keepsFocus(ctx, a.element) == nil
}

func (d *driver) keepsFocus(ctx context.Context, e *element) error {
	if e == nil || e.Role == atspi.Canvas {
		return nil
	}
	now, open := d.again(ctx, e), e.Role == atspi.Menu || e.floating
	if markOf(now) != e.mark && !e.writable() || !now.State.Has(atspi.Showing) || !open && !now.State.Has(atspi.Focused) {
		return stale("the element with the keyboard")
	}
	return nil
}

// send presses keys for as long as they go where they were meant to. begun is set if a refusal would come too late.
func (d *driver) send(ctx context.Context, a aim, chords []chord, begun bool) (act.Outcome, error) {
	// A file dialog, for one, takes a moment to check what was typed, and until then ignores Enter.
	const moment = 300 * time.Millisecond
	text := len(chords)
	if text > 1 && chords[text-1].sym == enter {
		text--
	}
	for done := 0; done < len(chords); begun = true {
		if done == text {
			d.settle(a.window)
			time.Sleep(moment)
		}
		sent, err := 0, cmp.Or(ctx.Err(), d.keepsFocus(ctx, a.element))
		if err == nil {
			sent, err = d.strike(a.window, chords[done:max(done+1, text)])
		}
		if done += sent; err != nil && (!begun && sent == 0 || ctx.Err() != nil) {
			return act.Outcome{}, err
		} else if err != nil {
			return d.after(ctx, a.window, fmt.Sprintf("It stopped with %d keys not sent: %s.", len(chords)-done, err))
		}
	}
	if len(chords) > 0 && chords[len(chords)-1].presses() {
		time.Sleep(moment) // GTK shows such a button as held for 250 ms, and only then clicks it
	}
	return d.after(ctx, a.window, "")
}
