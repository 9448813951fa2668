// Package words has what all surfaces say in the same way, and makes text from
// models and files harmless to a terminal.
package words

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"github.com/belay/belay"
)

// Defuse spells out control characters, and those that reorder text.
func Defuse(text string) string {
	unsafe := func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' || r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
	}
	if utf8.ValidString(text) && !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if unsafe(r) {
			b.WriteString(strings.Trim(fmt.Sprintf("%q", r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Name shows a path, in quotes if it could be taken for something else.
func Name(p belay.Path) string {
	if text := string(p); Defuse(text) == text && !strings.ContainsAny(text, "\n\t") {
		return text
	}
	return fmt.Sprintf("%q", string(p))
}

// Brief puts text on one line of at most width columns.
func Brief(text string, width int) string {
	width = max(width, 10)
	text = strings.TrimSpace(text)
	text = strings.ToValidUTF8(text[:min(len(text), 16*width)], "")
	return displaywidth.TruncateString(Defuse(strings.Join(strings.Fields(text), " ")), width, "…")
}

// Count gives a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// LastLines returns the end of a text.
func LastLines(text string, n int) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
