package channel

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzMarkdownLosesNoWordAndFits(f *testing.F) {
	f.Add("# a\n**b** `c` *d\n```\n😀 e\n```\n", uint8(5))
	f.Fuzz(func(t *testing.T, source string, room uint8) {
		limit, all := int(room)+2, ""
		for _, part := range Markdown(source).Split(limit) {
			if all += part.String(); part.Len() > limit || len(part) > MaxSpans || !utf8.ValidString(part.String()) {
				t.Fatalf("no service would take %q", part)
			}
		}
		for line := range strings.Lines(source) {
			for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !unicode.IsLetter(r) }) {
				if !strings.Contains(all, word) && !strings.HasPrefix(strings.TrimSpace(line), "```") { // which names a language
					t.Fatalf("%q has lost %q", all, word)
				}
			}
		}
	})
}
