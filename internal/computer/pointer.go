package computer

import (
	"cmp"
	"context"
	"image"
	"time"

	"github.com/belay/belay/internal/act"
)

// The pointer's buttons. The wheel's notches are buttons too.
const (
	left = iota + 1
	centre
	right
	wheelUp
	wheelDown
	wheelLeft
	wheelRight
)

func button(name string) byte {
	return cmp.Or(map[string]byte{"middle": centre, "right": right}[name], left)
}

// point moves the pointer and sends what follows, if that would reach a granted window and,
// unless expected is nil, that one. No window can come between the check and the events.
func (d *driver) point(p image.Point, expected *window, then func(*scene, *window) error) (err error) {
	// A window manager passes a click on to whatever is uppermost by then, so it must have no raising left to do.
	if d.x.Allow(3 * patience); d.own && !d.x.DrainManager(patience) {
		return refuse("user_busy", "the window manager does not answer", "Wait a moment, and try again.")
	}
	d.x.Alone(func() {
		s := d.scene()
		var w *window
		if w, err = d.pointerWindow(s, p); err != nil {
			return
		} else if expected != nil && (w.id != expected.id || w.box != expected.box || w.title != expected.title) {
			err = stale("the window")
		} else if err = d.handsOff(); err == nil {
			if d.x.Move(p); then != nil {
				err = then(s, w)
			}
		}
	})
	return err
}

// approach brings the pointer to its aim, and lets the program see it there.
func (d *driver) approach(ctx context.Context, a aim) error {
	if err := cmp.Or(d.unchanged(ctx, a.element), d.point(a.at, a.window, nil)); err != nil {
		return err
	}
	d.x.Drain(a.window.main().id, patience/2) // if it hangs, the view says so
	return nil
}

// press puts a button down in a window, which gets the focus as from a window manager.
func (d *driver) press(s *scene, w *window, b byte) {
	if !w.popup && !d.managed() && d.focused(s) != w {
		d.activate(s, w)
	}
	d.x.Button(b, true)
	d.held = b
}

func (d *driver) release() {
	if d.held != 0 {
		d.x.Button(d.held, false)
		d.x.Sync()
		d.held = 0
	}
}

func (d *driver) click(ctx context.Context, a aim, b byte, clicks int, hold string) error {
	// Two calls must not add up to a double click.
	const doubleClick, near = 450 * time.Millisecond, 10
	if a.at.Sub(d.clicked.at).In(image.Rect(-near, -near, near, near)) {
		time.Sleep(doubleClick - time.Since(d.clicked.when))
	}
	if err := d.approach(ctx, a); err != nil {
		return err
	}
	return d.point(a.at, a.window, func(s *scene, w *window) error {
		var modifiers byte
		if hold != "" {
			modifiers = modifier(hold)
		}
		d.holding(modifiers, func() {
			for range clicks {
				d.press(s, w, b)
				d.release()
			}
		})
		d.clicked.at, d.clicked.when = a.at, time.Now()
		return nil
	})
}

func (d *driver) planClick(ctx context.Context, args arguments) (act.Action, error) {
	s := d.observe()
	a, err := d.locate(ctx, s, args.Ref, args.X, args.Y)
	if err = cmp.Or(err, d.mayClick(button(args.Button), a.element)); err != nil {
		return act.Action{}, err
	}
	action := s.pointing(act.Click, a)
	if button(args.Button) != left {
		action.Text = args.Button
	}
	action.Handle = work(func(ctx context.Context) (act.Outcome, error) {
		if err := d.click(ctx, a, button(args.Button), max(1, args.Clicks), args.Hold); err != nil {
			return act.Outcome{}, err
		}
		return d.after(ctx, a.window, "")
	})
	return action, nil
}

// mayClick refuses the buttons that move text: the middle one pastes, and the right one offers to copy.
func (d *driver) mayClick(b byte, on *element) error {
	switch {
	case b == centre && (d.own || len(d.typed) > 0):
		return refuse("not_granted", "the middle button would paste what a person has selected", "Use another button.")
	case b == centre && on != nil && on.writable():
		return invalid("the middle button would paste into that field", "Use computer/type.")
	case b == right && on != nil && on.private:
		return errPrivate()
	}
	return nil
}

func (d *driver) planHover(ctx context.Context, args arguments) (act.Action, error) {
	s := d.observe()
	a, err := d.locate(ctx, s, args.Ref, args.X, args.Y)
	if err != nil {
		return act.Action{}, err
	}
	action := s.pointing(act.Hover, a)
	action.Handle = work(func(ctx context.Context) (act.Outcome, error) {
		if err := d.approach(ctx, a); err != nil {
			return act.Outcome{}, err
		}
		return d.after(ctx, a.window, "")
	})
	return action, nil
}

func (d *driver) planScroll(ctx context.Context, args arguments) (act.Action, error) {
	s := d.observe()
	if w := d.front(s); w != nil && args.Ref == "" && args.X == nil && args.Y == nil {
		p := s.point(middle(w.box.Intersect(s.screen)))
		args.X, args.Y = &p.X, &p.Y
	}
	a, err := d.locate(ctx, s, args.Ref, args.X, args.Y)
	if err != nil {
		return act.Action{}, err
	}
	action := s.pointing(act.Scroll, a)
	action.Text = args.Direction
	action.Handle = work(func(ctx context.Context) (act.Outcome, error) {
		wheel := cmp.Or(map[string]byte{"up": wheelUp, "left": wheelLeft, "right": wheelRight}[args.Direction], wheelDown)
		if err := d.approach(ctx, a); err != nil {
			return act.Outcome{}, err
		} else if err := d.turn(a.at, a.window, wheel, cmp.Or(args.Amount, 5)); err != nil {
			return act.Outcome{}, err
		}
		return d.after(ctx, a.window, "")
	})
	return action, nil
}

func (d *driver) turn(p image.Point, expected *window, wheel byte, notches int) error {
	return d.point(p, expected, func(*scene, *window) error {
		for range min(notches, 100) {
			d.x.Button(wheel, true)
			d.x.Button(wheel, false)
		}
		return nil
	})
}

func (d *driver) planDrag(ctx context.Context, args arguments) (act.Action, error) {
	s := d.observe()
	from, err := d.locate(ctx, s, args.Ref, args.X, args.Y)
	if err != nil {
		return act.Action{}, err
	} else if from.element != nil && from.element.private {
		return act.Action{}, errPrivate()
	}
	to, err := d.locate(ctx, s, args.ToRef, args.ToX, args.ToY)
	if err != nil {
		return act.Action{}, err
	}
	action := s.pointing(act.Drag, from)
	action.To, action.Onto, action.Drop = s.point(to.at), []string{to.window.title, to.window.class}, s.target(to.element)
	action.Handle = work(func(ctx context.Context) (act.Outcome, error) { return d.drag(ctx, from, to) })
	return action, nil
}

func (d *driver) drag(ctx context.Context, from, to aim) (act.Outcome, error) {
	const steps = 8
	err := d.approach(ctx, from)
	if err == nil {
		err = d.point(from.at, from.window, func(s *scene, w *window) error {
			d.press(s, w, left)
			return nil
		})
	}
	if err != nil {
		return act.Outcome{}, err
	}
	for i := 1; i <= steps; i++ {
		// A step that would be over some other window is left out, lest that be offered what is dragged.
		p := from.at.Add(to.at.Sub(from.at).Mul(i).Div(steps))
		for _, w := range []*window{from.window, to.window} {
			if d.point(p, w, nil) == nil {
				d.x.Drain(w.main().id, patience/10)
				break
			}
		}
	}
	drop := func(*scene, *window) error {
		d.release()
		return nil
	}
	note := ""
	if d.point(to.at, to.window, drop) != nil {
		note = "Something came to lie over the end of the drag, so it went back to its start."
		_ = d.point(from.at, from.window, drop) // or else it ends where it is
		d.release()
	}
	return d.after(ctx, to.window, note)
}
