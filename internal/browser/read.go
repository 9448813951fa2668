package browser

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/act"
)

// looking is the plan of a tool that changes nothing.
func looking(do func(context.Context) (act.Outcome, error)) (act.Action, deed, error) {
	return act.Action{Kind: act.Look}, func(ctx context.Context, _ act.Action) (act.Outcome, error) { return do(ctx) }, nil
}

func (d *driver) planView(context.Context, args) (act.Action, deed, error) {
	return looking(func(ctx context.Context) (act.Outcome, error) { return d.observe(ctx, query{}) })
}

func (d *driver) planRead(_ context.Context, a args) (act.Action, deed, error) {
	const lastPart = 500
	if a.Part > lastPart {
		return act.Action{}, nil, invalid("no part after %d can be read: use find", lastPart)
	}
	return looking(func(ctx context.Context) (act.Outcome, error) { return d.observe(ctx, query{max(a.Part, 1), a.Find}) })
}

func (d *driver) planWait(_ context.Context, a args) (act.Action, deed, error) {
	limit := time.Duration(min(cmp.Or(a.Seconds, 10), 60) * float64(time.Second))
	if a.Text == "" && a.Seconds == 0 {
		limit = time.Second
	}
	return looking(func(ctx context.Context) (act.Outcome, error) {
		for deadline := time.Now().Add(limit); a.Text == "" || d.shows(ctx, a.Text) == a.Gone; {
			pause := min(100*time.Millisecond, time.Until(deadline))
			if pause <= 0 {
				if a.Text != "" {
					d.locked(func() { d.news.note("That did not happen in %v.", limit) })
				}
				break
			}
			if t := d.current(); t == nil || !errors.Is(d.within(ctx, pause, t.halted), errSilent) {
				break
			}
		}
		d.begin()
		return d.observe(ctx, query{})
	})
}

// shows reports whether the current page has a text. One that cannot be looked at has none.
func (d *driver) shows(ctx context.Context, text string) bool {
	t := d.current()
	if t == nil {
		return false
	}
	s, _ := d.look(ctx, t, query{1, text})
	want := strings.ToLower(strings.ReplaceAll(text, `"`, `\"`))
	return slices.ContainsFunc(s.Lines, func(line string) bool { return strings.Contains(strings.ToLower(line), want) })
}
