package computer

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/computer/atspi"
)

// glance is how often the screen is looked at while something is waited for.
const glance = 50 * time.Millisecond

func looking(do work) (act.Action, error) { return act.Action{Kind: act.Look, Handle: do}, nil }

func (d *driver) planView(_ context.Context, args arguments) (act.Action, error) {
	return looking(func(ctx context.Context) (o act.Outcome, err error) {
		s := d.observe()
		w := d.front(s)
		if args.Window != "" {
			if w, err = d.named(s, args.Window); err != nil {
				return o, err
			}
		}
		return d.report(ctx, s, w, "")
	})
}

func (d *driver) planScreenshot(_ context.Context, args arguments) (act.Action, error) {
	return looking(func(ctx context.Context) (act.Outcome, error) {
		d.observe()
		return act.Outcome{Note: "This is the whole screen.", Picture: new(act.Encode(d.picture(ctx))), SaveAs: args.Path}, nil
	})
}

func (d *driver) planRead(_ context.Context, args arguments) (act.Action, error) {
	return looking(func(ctx context.Context) (o act.Outcome, err error) {
		t, e, err := d.resolve(ctx, d.observe(), args.Ref)
		if err != nil {
			return o, err
		}
		length := 0
		err = d.ask(ctx, func(bus *atspi.Bus, deadline time.Time) (err error) {
			o.View, length, err = bus.Text(e.Node, args.Offset, deadline)
			return err
		})
		if e.private || e.Unread || d.repeatsTyped(o.View) {
			return act.Outcome{}, errPrivate()
		}
		from := min(args.Offset, length)
		o.Window, o.Note = t.window.title, fmt.Sprintf("Characters %d to %d of %d.", from, from+utf8.RuneCountInString(o.View), length)
		return o, err
	})
}

func (d *driver) planWait(_ context.Context, args arguments) (act.Action, error) {
	return looking(func(ctx context.Context) (act.Outcome, error) {
		length := time.Duration(cmp.Or(args.Seconds, 10) * float64(time.Second))
		if args.Text == "" {
			err := d.pause(ctx, time.Duration(cmp.Or(args.Seconds, 1)*float64(time.Second)))
			if err != nil {
				return act.Outcome{}, err
			}
		}
		for began := time.Now(); ; {
			s := d.observe()
			if w := d.front(s); args.Text == "" || d.shows(ctx, s, w, args.Text) != args.Gone {
				return d.report(ctx, s, w, "")
			} else if time.Since(began) >= length {
				return act.Outcome{}, refuse("timed_out", fmt.Sprintf("that has not happened in %s", length), "Look at this view, and wait again if it is on its way.")
			}
			if err := d.pause(ctx, glance+time.Since(began)/20); err != nil {
				return act.Outcome{}, err
			}
		}
	})
}

// shows reports whether a text is in a window, which may be nil, or in the title of any.
func (d *driver) shows(ctx context.Context, s *scene, w *window, text string) bool {
	has := func(in string) bool { return strings.Contains(strings.ToLower(in), strings.ToLower(text)) }
	return s.find(func(w *window) bool { return w.granted && has(w.title) }) != nil ||
		w != nil && d.read(ctx, s, w).last(func(e *element) bool { return !e.box.Empty() && (has(e.Name) || has(e.Value)) }) != nil
}
