package paint

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

var pieces = []string{"a", "word", " ", "  ", "\n", "\t", "天", "气很好", "。", "e\u0301", "👩‍💻", "\x1b[2J", "\x1b]52;c;aGk=\a", "\u009b31m", "\r", "\u202e", "\xff", "\b"}

func anyText(t *rapid.T) string {
	return strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), "")
}

func TestWrappingFitsAndLosesOnlySpaces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, width := Text(Red, anyText(t)).Add(Bold, anyText(t)), rapid.IntRange(2, 30).Draw(t, "width")
		var kept string
		for _, row := range line.Wrap(width) {
			if kept += row.String(); row.Width() > width || strings.Contains(row.String(), "\n") {
				t.Fatalf("%q is no row of %d columns", row, width)
			}
		}
		if want := strings.Join(strings.Fields(line.String()), ""); strings.Join(strings.Fields(kept), "") != want {
			t.Fatalf("%q became %q", want, kept)
		}
		if cut := line.Cut(width); cut.Width() > width || strings.Contains(cut.String(), "\n") || !strings.HasPrefix(line.String(), strings.TrimSuffix(cut.String(), "…")) {
			t.Fatalf("%q was cut to %q", line, cut)
		}
	})
}

func TestEscapeCodesStayText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := Text(Plain, anyText(t)).Encode(true)
		if strings.ContainsFunc(sent, func(r rune) bool { return unicode.IsControl(r) && r != '\n' || r == 0x202e }) {
			t.Fatalf("%q would reach the terminal", sent)
		}
	})
}

func TestWhereRowsEnd(t *testing.T) {
	for text, want := range map[string][]string{
		"one two three":  {"one two", "three"},
		"exactly8 next":  {"exactly8", "next"},
		"abcdefghijk":    {"abcdefgh", "ijk"},
		"a天气很好天":         {"a天气很", "好天"},
		"天气很好。是":         {"天气很", "好。是"},
		"  indentedword": {"  indent", "edword"},
		"a\n\nb":         {"a", "", "b"},
		"":               {""},
	} {
		var got []string
		for _, row := range Text(Plain, text).Wrap(8) {
			got = append(got, row.String())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
