package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/belay/belay/internal/act"
)

// watcher is a person who sees the current tab.
type watcher struct {
	show func(act.Frame)
	// session is the one that casts, and last its latest picture.
	session string
	last    act.Picture
	started *reply
}

type screencastFrame struct {
	Data      []byte
	SessionID int
}

func (d *driver) Watch(ctx context.Context, show func(act.Frame)) error {
	w := &watcher{show: show}
	d.locked(func() {
		d.watcher = w
		d.cast()
	})
	defer d.locked(func() {
		if d.watcher == w {
			if d.watcher = nil; w.session != "" {
				d.send(w.session, "Page.stopScreencast", nil)
			}
		}
	})
	for again := time.Tick(time.Second / 10); ; {
		select {
		case <-again:
			d.locked(func() {
				if r := w.started; r != nil && closed(r.done) && r.err != nil { // refused, as while one page gives way to the next
					w.session, w.started = "", nil
					d.cast()
				}
			})
		case <-ctx.Done():
			return nil
		case <-d.ended:
			return gone()
		}
	}
}

// cast has the watcher follow the current tab.
func (d *driver) cast() {
	w, t := d.watcher, d.tab(d.Current)
	if w == nil || t == nil || w.session == t.Session {
		return
	}
	if w.session != "" {
		d.send(w.session, "Page.stopScreencast", nil)
	}
	w.session, w.last = t.Session, d.lastShot
	w.started = d.send(w.session, "Page.startScreencast", params{"format": "jpeg", "quality": 70})
	if t.Dialog != nil {
		d.retitle(t)
	}
}

func (d *driver) showFrame(t *tab, frame screencastFrame) {
	d.send(t.Session, "Page.screencastFrameAck", params{"sessionId": frame.SessionID})
	if w := d.watcher; w != nil && w.session == t.Session {
		w.last = act.Picture{MediaType: "image/jpeg", Data: frame.Data}
		d.retitle(t)
	}
}

// retitle shows the latest picture. A dialog is not in it, so the title tells of that.
func (d *driver) retitle(t *tab) {
	if w := d.watcher; w != nil && w.session == t.Session && w.last.Data != nil {
		title := t.URL
		if t.Dialog != nil {
			title = t.Dialog.line() + ": Enter accepts, Escape dismisses"
		}
		w.show(act.Frame{Picture: w.last, Title: title})
	}
}

func (d *driver) Input(ctx context.Context, in act.Input) error {
	t, g := d.asking()
	if t == nil {
		return errors.New("the browser shows no page")
	}
	d.locked(func() { d.private, d.Wary, d.cause = true, true, cause{} })
	if g != nil {
		return d.inputToDialog(ctx, t, g, in)
	}
	if in.Type != act.PointerMove && in.Type != act.PointerUp && in.Type != act.Wheel {
		if err := d.hush(ctx, t); err != nil {
			return err
		}
	}
	width, height := d.size()
	x, y, button := in.X*width, in.Y*height, cmp.Or(in.Button, "left")
	var sent *reply
	switch in.Type {
	case act.PointerMove: // not waited for, as that takes a frame
		d.locked(func() { d.mouse(t, "mouseMoved", x, y, cmp.Or(d.held, "none"), 0) })
		return nil
	case act.PointerDown:
		d.locked(func() { d.held = button })
		sent = d.mouse(t, "mousePressed", x, y, button, max(in.Clicks, 1))
	case act.PointerUp:
		d.locked(func() { d.held = "" })
		sent = d.mouse(t, "mouseReleased", x, y, button, max(in.Clicks, 1))
	case act.Wheel:
		d.send(t.Session, "Input.dispatchMouseEvent", params{"type": "mouseWheel", "x": x, "y": y, "deltaX": in.DX, "deltaY": in.DY})
		return nil
	case act.KeyPress:
		k, err := parseKey(in.Key)
		if err != nil {
			return errors.New("the browser knows no such key") // and which one is the person's business
		}
		sent = d.stroke(t, k)[1]
	case act.TextInput:
		if k, err := parseKey(in.Text); err == nil && k.text == in.Text { // pages that mask their fields listen for keys
			sent = d.stroke(t, k)[1]
		} else {
			sent = d.send(t.Session, "Input.insertText", params{"text": in.Text})
		}
	default:
		return fmt.Errorf("there is no input of the type %q", in.Type)
	}
	if err := d.await(ctx, t, sent, d.patience.answer, nil); !errors.Is(err, errHalted) {
		return err
	}
	return nil
}

// hush tells each of a tab's documents that a person is about to act.
func (d *driver) hush(ctx context.Context, t *tab) error {
	var docs []*doc
	d.locked(func() {
		for _, c := range d.Docs {
			if d.Sessions[c.Session] == t.ID {
				docs = append(docs, c)
			}
		}
	})
	for _, c := range docs {
		_, err := d.pierce(ctx, t, c, func() ([]node, error) { return d.run(ctx, t, c, "hush", nil, nil) })
		// A frame that is stuck will still hear of it before it gets the input.
		if err != nil && !errors.Is(err, errMoved) && !errors.Is(err, errSilent) {
			return err
		}
	}
	return nil
}

func (d *driver) inputToDialog(ctx context.Context, t *tab, g *dialog, in act.Input) error {
	var text string
	d.locked(func() {
		if g.typed += in.Text; in.Key == "Backspace" {
			g.typed = ""
		}
		text = cmp.Or(g.typed, g.DefaultPrompt)
	})
	if in.Key != "Enter" && in.Key != "Escape" {
		return nil
	}
	return d.answer(ctx, t, g, in.Key == "Enter", text)
}
