package act

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/belay/belay/internal/secret"
)

const (
	// Hidden stands in for what a person has typed.
	Hidden = "[typed by the user]"
	// A run that is shorter would be found all over. Only its field is hidden.
	leastRun = 4
	mostRuns = 256
)

// Typed is what a person has typed, in runs from one click or key to the next. It is never written to disk.
type Typed struct {
	Runs []string
	// Open is set while the last run may go on.
	Open bool
}

// Add takes account of an input.
func (t *Typed) Add(in Input) {
	last := len(t.Runs) - 1
	if in.Type == KeyPress && utf8.RuneCountInString(strings.TrimPrefix(in.Key, "Shift+")) == 1 {
		in = Input{Type: TextInput, Text: strings.TrimPrefix(in.Key, "Shift+")}
	}
	switch {
	case in.Type == TextInput && t.Open:
		t.Runs[last] += in.Text
	case in.Type == TextInput:
		t.Runs, t.Open = append(t.Runs[max(0, len(t.Runs)-mostRuns):], in.Text), true
	case in.Type == KeyPress && in.Key == "Backspace" && t.Open:
		_, size := utf8.DecodeLastRuneInString(t.Runs[last])
		t.Runs[last] = t.Runs[last][:len(t.Runs[last])-size]
	case in.Type == KeyPress, in.Type == PointerDown:
		t.Open = false
	}
}

// Hider returns a function that takes the runs out of a text, however a URL or JSON spells the longer ones.
func (t Typed) Hider() func(string) string {
	long, short := map[string]string{}, []string{}
	for _, run := range t.Runs {
		for _, part := range slices.Concat([]string{run}, strings.FieldsFunc(run, func(r rune) bool { return r == '\n' || r == '\t' })) {
			if part = strings.TrimSpace(part); len(part) >= secret.MinSize {
				long[part] = Hidden
			} else if len(part) >= leastRun {
				short = append(short, part, Hidden)
			}
		}
	}
	if len(long)+len(short) == 0 {
		return func(text string) string { return text }
	}
	redactor, replacer := secret.NewRedactor(long), strings.NewReplacer(append([]string{Hidden, Hidden}, short...)...)
	return func(text string) string { return replacer.Replace(redactor.String(text)) }
}
