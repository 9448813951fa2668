package browser

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/belay/belay/internal/act"
)

func (d *driver) mouse(t *tab, kind string, x, y float64, button string, clicks int) *reply {
	return d.send(t.Session, "Input.dispatchMouseEvent", params{"type": kind, "x": x, "y": y, "button": button, "clickCount": clicks})
}

// click sends its events together. A move alone would wait for the next frame to be drawn.
func (d *driver) click(s spot, a args) []*reply {
	button, sent := cmp.Or(a.Button, "left"), []*reply{d.mouse(s.tab, "mouseMoved", s.X, s.Y, "none", 0)}
	for count := 1; count == 1 || count == 2 && a.Double; count++ {
		sent = append(sent, d.mouse(s.tab, "mousePressed", s.X, s.Y, button, count), d.mouse(s.tab, "mouseReleased", s.X, s.Y, button, count))
	}
	return sent
}

func (d *driver) clicking(s spot, a args) (act.Action, deed) {
	kind := act.Click
	if s.Download {
		kind = act.Download
	}
	return d.action(kind, s), func(ctx context.Context, _ act.Action) (act.Outcome, error) {
		if s.Download {
			d.locked(func() { d.expectDownload(s.tab) })
		}
		o, err := d.finish(ctx, s, d.click(s, a)...)
		d.locked(func() {
			if d.cause.chooser != nil {
				o.Note = strings.TrimSpace(o.Note + " That asks for a file: use browser/upload on it.")
			}
		})
		return o, err
	}
}

func (d *driver) planClick(ctx context.Context, a args) (act.Action, deed, error) {
	s, err := d.aim(ctx, a.Ref, act.Click, false)
	if err == nil && s.doc.Frame != s.tab.ID {
		// Chromium routes input into a frame by what it last drew, which on a busy machine lags behind a scroll.
		s.again = func(ctx context.Context) (act.Outcome, error) {
			time.Sleep(200 * time.Millisecond)
			now, err := d.aim(ctx, a.Ref, act.Click, false)
			if err != nil {
				return act.Outcome{}, err
			}
			action, do := d.clicking(now, a)
			if was, _ := d.clicking(s, a); !same(was, action) {
				return act.Outcome{}, d.miss(ctx, spot{Refused: "blocked"}, nil)
			}
			return do(ctx, action)
		}
	}
	action, do := d.clicking(s, a)
	return action, do, err
}

func (d *driver) planClickAt(ctx context.Context, a args) (act.Action, deed, error) {
	if a.X == nil || a.Y == nil {
		return act.Action{}, nil, invalid("it takes both x and y")
	}
	point := &act.Point{X: *a.X, Y: *a.Y}
	s, err := d.aimAt(ctx, point, false)
	action, do := d.clicking(s, a)
	action.Point = point
	return action, do, err
}

func (d *driver) planHover(ctx context.Context, a args) (act.Action, deed, error) {
	s, err := d.aim(ctx, a.Ref, act.Hover, false)
	return d.action(act.Hover, s), func(ctx context.Context, _ act.Action) (act.Outcome, error) {
		return d.finish(ctx, s, d.mouse(s.tab, "mouseMoved", s.X, s.Y, "none", 0))
	}, err
}

func (d *driver) planScroll(ctx context.Context, a args) (_ act.Action, _ deed, err error) {
	var s spot
	if a.Ref != "" {
		s, err = d.aim(ctx, a.Ref, act.Scroll, false)
	} else {
		s, err = d.aimAt(ctx, &act.Point{X: .5, Y: .5}, false)
	}
	by, way := cmp.Or(a.Screens, 1), params{"across": 0, "down": 0}
	if a.Direction == "up" || a.Direction == "left" {
		by = -by
	}
	if a.Direction == "left" || a.Direction == "right" {
		way["across"] = by
	} else {
		way["down"] = by
	}
	return d.action(act.Scroll, s), func(ctx context.Context, _ act.Action) (act.Outcome, error) {
		// As with a wheel, a frame that can go no further passes it on.
		for c := s.doc; c != nil && !s.Done; d.locked(func() { c = d.Docs[c.Parent] }) {
			if _, err := d.run(ctx, s.tab, c, "scroll", way, &s); err != nil {
				break // the view says why
			}
		}
		if !s.Done {
			d.locked(func() { d.news.note("It scrolls no further that way.") })
		}
		return d.observe(ctx, query{})
	}, err
}
