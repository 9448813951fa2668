package act

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/belay/belay/internal/task"
)

// String says what an action is, for a person. All that a page has a say in stands in quotes.
func (a Action) String() string {
	var out strings.Builder
	out.WriteString(string(a.Kind))
	if a.Text != "" && a.Target.Secret() && len(a.Files) == 0 {
		out.WriteString(" (hidden)")
	} else if a.Text != "" {
		fmt.Fprintf(&out, " %s", quote(a.Text, 200))
	}
	for _, name := range a.Files {
		fmt.Fprintf(&out, " %s", quote(path.Base(name), 80))
	}
	if a.Target.name() != "" || a.Target.Role != "" {
		if out.Len() > len(a.Kind) {
			out.WriteString(" at")
		}
		fmt.Fprintf(&out, " %.20s %s", cmp.Or(strings.Join(strings.Fields(a.Target.Role), " "), "element"), quote(a.Target.name(), 80))
	} else if a.Point != nil {
		fmt.Fprintf(&out, " at %.2f, %.2f", a.Point.X, a.Point.Y)
	}
	switch {
	case a.Kind == Open && a.URL != "":
		fmt.Fprintf(&out, " %s", quote(a.URL, 200))
	case a.Site != "":
		fmt.Fprintf(&out, " on %s", quote(a.Site, 200))
	case a.Window != "":
		fmt.Fprintf(&out, " in %s", quote(a.Window, 80))
	}
	return out.String()
}

// Particulars is String with where a form goes, and what it holds.
func (a Action) Particulars() string {
	const most = 12
	var values []string
	for _, f := range a.Form {
		if f.Value != "" && !f.Secret() && f.Role != "button" {
			values = append(values, quote(f.name(), 40)+" = "+quote(f.Value, 200))
		}
	}
	text := a.String()
	if len(values) > most {
		values = append(values[:most], fmt.Sprintf("and %d more", len(values)-most))
	}
	if values != nil {
		text += ", with " + strings.Join(values, ", ")
	}
	if from, _ := HostOf(a.Site); a.Kind != Open && a.URL != "" {
		if to, _ := HostOf(a.URL); to != from {
			text += ", to " + quote(a.URL, 200)
		}
	}
	return text
}

func (t Target) name() string { return cmp.Or(t.Label, t.Field) }

func quote(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return fmt.Sprintf("%q", text)
}

// Digest covers all that decides what an action does, with the content of what it uploads. It leaves out
// where a named target lies, so that an approval still fits once a page has been scrolled or loaded again.
func (a Action) Digest(content string) string {
	form := make([]Target, len(a.Form))
	for i, f := range a.Form {
		form[i], form[i].Box = f, Box{}
	}
	if a.Form, a.Handle = form, nil; a.Target.Label != "" {
		a.Point, a.Target.Box = nil, Box{}
	}
	data, _ := json.Marshal([]any{a, content}) // only a point that is no number fails, and that is refused
	return fmt.Sprintf("%.16x", sha256.Sum256(data))
}

// Intent is an action as the journal has it.
func (a Action) Intent() task.Acting {
	f := task.Acting{
		Surface: a.Surface, Kind: string(a.Kind), Summary: a.String(),
		Role: a.Target.Role, Label: task.Clip(a.Target.name(), 100), Site: task.Clip(cmp.Or(a.Site, a.URL), 500), Window: task.Clip(a.Window, 100),
	}
	if a.Point != nil {
		f.Point = new(task.Point(*a.Point))
	}
	if b := a.Target.Box; !b.Empty() {
		f.Box = &task.Area{Point: task.Point{X: b.X, Y: b.Y}, W: b.W, H: b.H}
	}
	return f
}

// Redact returns the action with all that it says passed through a function.
func (a Action) Redact(hide func(string) string) Action {
	a.Form = append([]Target{a.Target}, a.Form...)
	for i, f := range a.Form {
		a.Form[i].Label, a.Form[i].Field, a.Form[i].Value = hide(f.Label), hide(f.Field), hide(f.Value)
	}
	a.Target, a.Form = a.Form[0], a.Form[1:]
	a.Site, a.URL, a.Window, a.Text = hide(a.Site), hide(a.URL), hide(a.Window), hide(a.Text)
	return a
}
