// Package paint lays styled text out for a terminal. Text gets into a Line only
// by way of Text, which spells escape codes out, so none can reach the screen.
package paint

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/belay/belay/internal/surface/words"
)

// Style is the parameters of an escape code.
type Style string

// The colours are the terminal's own, so that they suit its theme.
const (
	Plain     Style = ""
	Bold      Style = "1"
	Dim       Style = "2"
	Italic    Style = "3"
	Underline Style = "4"
	Struck    Style = "9"
	Red       Style = "31"
	Green     Style = "32"
	Yellow    Style = "33"
	Magenta   Style = "35"
	Cyan      Style = "36"
)

// And lays another style over this one.
func (s Style) And(over Style) Style { return Style(strings.Trim(string(s+";"+over), ";")) }

type span struct {
	style Style
	text  string
}

// Line is styled text. It may hold line breaks until it is wrapped or cut.
type Line []span

// Text makes a line in one style.
func Text(style Style, text string) Line {
	if text == "" {
		return nil
	}
	return Line{{style, strings.ReplaceAll(words.Defuse(text), "\t", "    ")}}
}

// Add returns the line with more text at its end.
func (l Line) Add(style Style, text string) Line { return l.Join(Text(style, text)) }

// Join returns the line with another at its end.
func (l Line) Join(more Line) Line { return slices.Concat(l, more) }

// String is the line without its styles.
func (l Line) String() string { return l.Encode(false) }

// Encode is what a terminal is sent.
func (l Line) Encode(styled bool) string {
	var b strings.Builder
	for _, s := range l {
		if styled && s.style != Plain {
			b.WriteString("\x1b[" + string(s.style) + "m" + s.text + "\x1b[m")
		} else {
			b.WriteString(s.text)
		}
	}
	return b.String()
}

// Width is how many columns the line takes.
func (l Line) Width() (n int) {
	for _, s := range l {
		n += displaywidth.String(s.text)
	}
	return n
}

// Pad fills the line up to a width.
func (l Line) Pad(width int) Line { return l.Add(Plain, strings.Repeat(" ", max(0, width-l.Width()))) }

// Hang puts one prefix before the first of some lines, and another before the rest.
func Hang(first, rest Line, lines []Line) []Line {
	hung := make([]Line, len(lines))
	for i, line := range lines {
		hung[i], first = first.Join(line), rest
	}
	return hung
}

// Indent moves lines to the right. Empty ones stay empty.
func Indent(columns int, lines []Line) []Line {
	moved, margin := make([]Line, len(lines)), Line{}.Pad(columns)
	for i, line := range lines {
		if len(line) > 0 {
			moved[i] = margin.Join(line)
		}
	}
	return moved
}

// Beside wraps a line to what a width leaves beside a mark, and puts that before it.
func Beside(mark, line Line, width int) []Line {
	rows := line.Wrap(width - mark.Width())
	return append([]Line{mark.Join(rows[0])}, Indent(mark.Width(), rows[1:])...)
}
