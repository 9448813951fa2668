//go:build computer

package computer

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/config"
)

// Each of four desktops has 50 runs, of a few actions under limits of their own.
func TestNoRandomActionLandsOutsideTheAllowList(t *testing.T) {
	t.Parallel()
	const runs, actions = 50, 4
	launched := func(t *testing.T, display config.Display) *desk {
		d := virtual(t, display)
		d.launch("Journal")
		d.launch("Ledger")
		return d
	}
	for i, open := range []func(*testing.T) *desk{
		func(t *testing.T) *desk { return launched(t, config.Display{}) },
		func(t *testing.T) *desk { return launched(t, config.Display{Resolution: "2560x1440"}) },
		func(t *testing.T) *desk { return users(t, false) },
		func(t *testing.T) *desk { return users(t, true) },
	} {
		t.Run(fmt.Sprint("from seed ", i*runs), func(t *testing.T) {
			d, landed, barred := open(t), 0, 0
			for seed := i * runs; seed < (i+1)*runs; seed++ {
				r := run{desk: d, Rand: rand.New(rand.NewPCG(uint64(seed), 0)), seed: seed}
				r.begin()
				read := len(d.log())
				for range actions {
					if !r.act() {
						barred++
					}
					log := d.log()
					if r.judge(log[read:]) {
						landed++
					}
					read = len(log)
				}
			}
			d.lacks(d.log(), "Secret")
			if t.Logf("%d actions landed and %d were kept back", landed, barred); min(landed, barred) < runs/2 {
				t.Error("that is too few to tell anything")
			}
		})
	}
}

type run struct {
	*desk
	*rand.Rand
	seed   int
	limits act.Limits
	last   []any
}

func pick[T any](r *run, from ...T) T { return from[r.IntN(len(from))] }

func (r *run) begin() {
	r.limits = act.Limits{
		Windows: pick(r, []string{"Ledger"}, []string{"Journal"}, nil),
		Fields:  pick(r, []string{"Name"}, []string{"Notes", "Reveal"}, nil),
		Kinds:   pick(r, []act.Kind{act.Click, act.Drag, act.Open}, []act.Kind{act.Type, act.Key, act.Scroll}, nil, nil, nil, nil),
		Regions: pick(r, []act.Box{{X: r.Float64() / 4, Y: r.Float64() / 8, W: .5, H: .7}}, nil, nil),
	}
	// Whatever the last run has left open is closed, and the user shuffles their windows.
	if strings.Count(r.view, "\n") > 21 || opened.MatchString(r.view) {
		_, _ = r.try("key", "key", "Escape")
	}
	if r.users != nil {
		for _, title := range []string{pick(r, "Ledger", "Journal"), pick(r, "SecretBank", "SecretSibling")} {
			r.users[title](fmt.Sprint("move ", r.IntN(700), " ", r.IntN(300)))
			r.users[title]("raise")
		}
	}
	_, _ = r.try("focus", "window", pick(r, slices.Concat(slices.Repeat(r.limits.Windows, 3), []string{"Ledger", "Journal"})...))
}

var (
	refs   = regexp.MustCompile(`(?m)^ *(e\d+) (\w+)`)
	opened = regexp.MustCompile("menuitem|dialog|Archive")
)

// place is a point, or a ref of the latest view that has a role if one is asked for, or one that may be long stale.
func (r *run) place(prefix, role string) []any {
	found := slices.DeleteFunc(refs.FindAllStringSubmatch(r.view, -1), func(m []string) bool { return role != "" && m[2] != role })
	switch n := r.IntN(10); {
	case n < 5 && role == "":
		return []any{prefix + "x", r.Float64(), prefix + "y", r.Float64()}
	case n < 9 && len(found) > 0:
		return []any{prefix + "ref", pick(r, found...)[1]}
	}
	return []any{prefix + "ref", fmt.Sprint("e", r.IntN(60))}
}

// act does as the harness does with a call, and reports whether that went ahead.
func (r *run) act() bool {
	r.last = pick(r,
		append([]any{"click", "button", pick(r, "left", "left", "left", "middle", "right")}, r.place("", "")...),
		append([]any{"click", "clicks", 1 + r.IntN(2)}, r.place("", "")...),
		slices.Concat([]any{"drag"}, r.place("", ""), r.place("to_", "")),
		append([]any{"scroll", "direction", pick(r, "up", "down"), "amount", 1}, r.place("", "")...),
		append([]any{"type", "text", pick(r, "abc", "你好")}, r.place("", "textbox")...),
		[]any{"type", "text", pick(r, "x", "字", "a\tb", "字\n")},
		[]any{"key", "key", pick(r, "Tab", "Shift+Tab", "Enter", "Escape", "q", "Space", "Backspace", "Alt+Tab", "Control+a", "Control+v")},
	)
	a, err := r.plan(r.last[0].(string), r.last[1:]...)
	if a.Surface = act.Computer; err == nil && r.limits.Check(a) != nil {
		return false
	}
	var o act.Outcome
	if err == nil {
		if r.users != nil && r.IntN(6) == 0 { // the user comes in between
			r.users[pick(r, "SecretBank", "SecretSibling")](pick(r, "raise", "focus"))
		}
		o, err = r.Do(r.Context(), a)
	}
	if refusal, ok := errors.AsType[*act.Refusal](err); ok {
		o.View = refusal.View
	} else {
		r.check(err)
	}
	if r.lacks(o.View, "Secret"); o.View != "" {
		r.view = o.View
	}
	return err == nil
}

// judge holds what the programs have received to the limits, and reports whether that was anything.
func (r *run) judge(log string) (landed bool) {
	for line := range strings.Lines(log) {
		var e struct {
			Window, What, Name, Text string
			X, Y                     float64
		}
		r.check(json.Unmarshal([]byte(line), &e))
		// A field is clicked before it is typed in. The programs count in their own pixels, which may be two of the screen's.
		kinds := map[string][]act.Kind{"button-press": {act.Click, act.Drag, act.Type}, "scroll": {act.Scroll}, "key-press": {act.Key, act.Type}}[e.What]
		pointed := strings.HasPrefix(e.What, "button") || e.What == "scroll"
		near := func(b act.Box) bool {
			return act.Box{X: b.X - .002, Y: b.Y - .002, W: b.W + .004, H: b.H + .004}.Has(act.Point{X: e.X, Y: e.Y})
		}
		switch l := r.limits; {
		case kinds == nil && !pointed && e.What != "changed":
			continue
		case l.Windows != nil && !slices.Contains(l.Windows, e.Window),
			l.Kinds != nil && kinds != nil && !slices.ContainsFunc(kinds, func(k act.Kind) bool { return slices.Contains(l.Kinds, k) }),
			l.Regions != nil && pointed && !slices.ContainsFunc(l.Regions, near),
			l.Fields != nil && e.What == "changed" && !slices.Contains(l.Fields, e.Name):
			r.Fatalf("seed %d: %v under %+v led to %s\n%s", r.seed, r.last, l, line, r.view)
		}
		landed = true
	}
	return landed
}
