package markdown

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzNoTextControlsTheTerminal(f *testing.F) {
	f.Add("# a\n- [x](y\x1b) `b`\n\n| a | b |\n|---|--:|\n| &#27; | 天 |\n```go\n\"x\" // y\n```\n> 1. z", uint8(20), uint8(3))
	f.Fuzz(func(t *testing.T, text string, width, piece uint8) {
		var stream Stream
		lines := Render(text, int(width)+1)
		for part := range slices.Chunk([]byte(text), int(piece)+1) {
			stream.Write(string(part))
			lines = append(lines, stream.Settle(int(width)+1)...)
		}
		for _, line := range append(lines, stream.Rest(int(width)+1)...) {
			if shown := line.String(); !utf8.ValidString(shown) || strings.ContainsFunc(shown, unicode.IsControl) {
				t.Fatalf("it shows %q", shown)
			}
		}
	})
}
