package browser

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/act"
)

// spot is where an action would land. The script has armed its guard there.
type spot struct {
	// Refused is a code, and By the page's words for what is in the way or on offer.
	Refused, By string
	Done        bool
	// X and Y are in the tab's pixels, and so are the boxes.
	X, Y                         float64
	Target                       act.Target
	Form                         []act.Target
	Site, URL, Method            string
	Submits, Download, Multiline bool
	Secret, Rich                 bool
	Frame                        *inner

	tab *tab
	doc *doc
	// again, if set, is tried in place of a refusal when the guard has held all the input back.
	again func(context.Context) (act.Outcome, error)
}

func (f inner) box(b act.Box) act.Box {
	return act.Box{X: f.Left + b.X*f.Scale, Y: f.Top + b.Y*f.Scale, W: b.W * f.Scale, H: b.H * f.Scale}
}

// lift maps a spot from a frame's pixels to those of the document around it.
func (s *spot) lift(f inner) {
	s.X, s.Y, s.Target.Box = f.Left+s.X*f.Scale, f.Top+s.Y*f.Scale, f.box(s.Target.Box)
	for i := range s.Form {
		s.Form[i].Box = f.box(s.Form[i].Box)
	}
}

// action describes a spot to the harness, in parts of the screen.
func (d *driver) action(kind act.Kind, s spot) act.Action {
	width, height := d.size()
	part := func(t act.Target) act.Target {
		t.Box = act.Box{X: t.Box.X / width, Y: t.Box.Y / height, W: t.Box.W / width, H: t.Box.H / height}
		return t
	}
	a := act.Action{Kind: kind, Target: part(s.Target), Site: s.Site, Method: s.Method}
	if kind == act.Click || kind == act.Download || kind == act.Upload || s.Submits && kind != act.Hover && kind != act.Scroll {
		a.URL, a.Submits = s.URL, s.Submits
	}
	if s.X != 0 || s.Y != 0 {
		a.Point = &act.Point{X: s.X / width, Y: s.Y / height}
	}
	for _, field := range s.Form {
		a.Form = append(a.Form, part(field))
	}
	return a
}

// owner returns the document of a tab that a ref is of, and the script's number for it.
func (d *driver) owner(t *tab, ref int) (*doc, int) {
	for _, c := range d.Docs {
		if own := c.own(ref); own > 0 && d.Sessions[c.Session] == t.ID {
			return c, own
		}
	}
	return nil, 0
}

// aim finds a point at which a ref's element gets input. With enter, that input will be the Enter key.
func (d *driver) aim(ctx context.Context, name string, want act.Kind, enter bool) (s spot, err error) {
	ref, err := strconv.Atoi(strings.TrimPrefix(strings.Trim(strings.ToLower(name), "@[] "), "e"))
	if err != nil {
		return s, invalid("ref must be one from the latest view, such as e12")
	}
	t, _, err := d.usable(ctx)
	if err != nil {
		return s, err
	}
	var c *doc
	var own int
	// Just after the driver has been opened, a frame of another process may be yet to attach.
	_ = d.within(ctx, time.Until(d.since.Add(d.patience.answer/4)), func() bool {
		c, own = d.owner(t, ref)
		return c != nil || len(d.Docs) >= len(d.earlier)
	})
	if c == nil {
		return s, d.miss(ctx, spot{Refused: "stale_ref"}, nil)
	}
	// A frame may have to be scrolled to, and a cover may be on its way out.
	for attempt := 0; ; attempt++ {
		s = spot{tab: t, doc: c}
		_, err = d.run(ctx, t, c, "aim", params{"ref": own, "want": want, "enter": enter, "scroll": attempt > 0}, &s)
		if err == nil && s.Refused == "" {
			err = d.surface(ctx, &s)
		}
		if err != nil || s.Refused != "covered" && s.Refused != "hidden" || attempt == 3 {
			return s, d.miss(ctx, s, err)
		}
		time.Sleep(time.Duration(attempt) * 100 * time.Millisecond)
	}
}

// surface follows a spot out through the frames around it, any of which may cover it.
func (d *driver) surface(ctx context.Context, s *spot) error {
	for c := s.doc; c.Frame != s.tab.ID && s.Refused == ""; {
		var slot int
		if d.locked(func() { slot, c = c.Slot, d.Docs[c.Parent] }); c == nil {
			return errMoved
		}
		var place struct {
			inner
			Refused, By string
		}
		if _, err := d.run(ctx, s.tab, c, "through", params{"slot": slot, "x": s.X, "y": s.Y}, &place); err != nil {
			return err
		}
		s.Refused, s.By = place.Refused, place.By
		s.lift(place.inner)
	}
	return nil
}

// aimAt aims at what is under a point or, if that is nil, at what has the focus.
func (d *driver) aimAt(ctx context.Context, p *act.Point, enter bool) (s spot, err error) {
	t, c, err := d.usable(ctx)
	if err != nil {
		return s, err
	}
	var x, y float64
	if width, height := d.size(); p != nil {
		if !(act.Box{W: 1, H: 1}).Has(*p) {
			return s, invalid("x and y run from 0 to 1, across and down the screenshot")
		}
		x, y = min(p.X*width, width-1), min(p.Y*height, height-1)
	}
	var frames []inner
	for {
		args := params{"enter": enter}
		if p != nil {
			args["x"], args["y"] = x, y
		}
		nodes, err := d.pierce(ctx, t, c, func() ([]node, error) {
			s = spot{tab: t, doc: c}
			return d.run(ctx, t, c, "at", args, &s)
		})
		if err != nil {
			return s, d.miss(ctx, s, err)
		} else if s.Frame == nil {
			break
		}
		if c = d.enter(c, *s.Frame, nodes); c == nil {
			return s, d.miss(ctx, spot{Refused: "hidden"}, nil)
		}
		frames, x, y = append(frames, *s.Frame), (x-s.Frame.Left)/s.Frame.Scale, (y-s.Frame.Top)/s.Frame.Scale
	}
	for _, frame := range slices.Backward(frames) {
		s.lift(frame)
	}
	if p == nil {
		s.X, s.Y = 0, 0
	}
	return s, nil
}

// miss turns what has kept the script from acting into a refusal. It is nil if nothing has.
func (d *driver) miss(ctx context.Context, s spot, err error) error {
	r := act.Refusal{Code: s.Refused}
	switch {
	case errors.Is(err, errMoved):
		r.Code = "stale_ref"
	case errors.Is(err, errSilent) || errors.Is(err, errHalted):
		r.Code = "page_stopped"
	case err != nil || s.Refused == "":
		return err
	}
	said := ""
	switch r.Code {
	case "stale_ref":
		r.Message, r.Suggestion = "that ref is not of the page as it is now", "Take one from this view."
	case "covered":
		r.Message, r.Suggestion, said = "something covers that element", "Close what is in front, or act on that.", "in front: "+s.By
	case "hidden":
		r.Message, r.Suggestion = "that element has no place on the screen", "Open whatever shows it, or use another."
	case "blocked":
		r.Code, r.Message, r.Suggestion = "covered", "the element changed or was covered as the input came, so that was held back", "Go by this view."
	case "disabled":
		r.Message, r.Suggestion = "that element is disabled", "Do first what the page asks for."
	case "not_a_field":
		r.Message, r.Suggestion = "that element takes no text", "Use a textbox's ref, or browser/select for a list."
	case "not_a_list":
		r.Message, r.Suggestion = "that element is no native list", "Click it, and then the option."
	case "no_option":
		r.Message, r.Suggestion, said = "the list has no such option, or takes only one", "Choose among those that it has.", "options: "+s.By
	case "no_focus":
		r.Message, r.Suggestion = "that element does not keep the focus", "Click it first."
	case "bad_value":
		r.Message, r.Suggestion = "the field does not take that value", "Write it as 2030-12-31, 23:59, 2030-12-31T23:59, #ff8800, or a number in range."
	default:
		r.Message, r.Suggestion = "the page stopped answering", "Go by this view."
	}
	return d.refuse(ctx, r, said)
}

// usable returns the current tab and its document, or refuses if it can take no input.
func (d *driver) usable(ctx context.Context) (*tab, *doc, error) {
	t := d.current()
	if t == nil {
		return nil, nil, d.refuse(ctx, act.Refusal{Code: "no_page", Message: "the browser shows no page", Suggestion: "Use browser/open."}, "")
	}
	var asking bool
	if d.locked(func() { asking = t.Dialog != nil }); asking {
		return nil, nil, d.refuse(ctx, act.Refusal{Code: "dialog_open", Message: "a dialog is in front of the page"}, "")
	}
	c, err := d.top(ctx, t)
	return t, c, d.miss(ctx, spot{}, err)
}

// deliver waits until the page has taken some input, and asks for the guard's verdict.
func (d *driver) deliver(ctx context.Context, s spot, sent ...*reply) (verdict *reply, err error) {
	for i := 0; i < len(sent) && err == nil; i++ {
		err = d.await(ctx, s.tab, sent[i], d.patience.answer, nil)
	}
	switch {
	case errors.Is(err, errSilent) && !d.leaving(s.tab):
		d.interrupt(ctx, s.tab)
	case err == nil && !d.leaving(s.tab):
		return d.call(s.doc, "rest", params{"busy": d.busy()}), nil
	case err != nil && !refused(err) && !errors.Is(err, errHalted) && !errors.Is(err, errSilent):
		return nil, err
	}
	return nil, nil
}

// verdict is "hit", "blocked" or "missed", or empty if the page has not lasted to say.
func (d *driver) verdict(ctx context.Context, s spot, asked *reply) (verdict string) {
	if asked != nil {
		_, _ = d.collect(ctx, s.tab, s.doc, asked, &verdict) // a view tells of the trouble
	}
	return verdict
}

// leaving reports whether the action has made a tab load another document.
func (d *driver) leaving(t *tab) (ok bool) {
	d.locked(func() { _, ok = d.cause.pending[t.ID] })
	return ok
}

// finish waits for some input to be taken and returns the view after, or refuses if the guard has held that back.
func (d *driver) finish(ctx context.Context, s spot, sent ...*reply) (act.Outcome, error) {
	asked, err := d.deliver(ctx, s, sent...)
	if err != nil {
		return act.Outcome{}, err
	}
	// A document's own look waits for it to rest, which saves a round trip. Those of others would not.
	others := false
	d.locked(func() {
		for _, c := range d.Docs {
			others = others || c.Shown && c != s.doc && d.Sessions[c.Session] == s.tab.ID
		}
	})
	if others && d.verdict(ctx, s, asked) == "blocked" && s.again != nil {
		return s.again(ctx)
	}
	o, err := d.observe(ctx, query{})
	if err != nil || asked == nil || !closed(asked.done) {
		return o, err
	}
	switch d.verdict(ctx, s, asked) {
	case "blocked":
		return act.Outcome{}, d.retract(ctx, o, spot{Refused: "blocked"})
	case "missed":
		if len(sent) > 1 { // a click or a key, and not a mere move
			o.Note = strings.TrimSpace("The element has not seen the input, which may have gone to a frame in front. " + o.Note)
		}
	}
	return o, nil
}

// retract refuses in place of an outcome, whose news then comes with the refusal.
func (d *driver) retract(ctx context.Context, o act.Outcome, s spot) error {
	d.locked(func() {
		if d.news.downloads = append(o.Downloads, d.news.downloads...); o.Note != "" {
			d.news.note("%s", o.Note)
		}
	})
	return d.miss(ctx, s, nil)
}
