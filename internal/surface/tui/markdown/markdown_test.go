package markdown

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/belay/belay/internal/surface/tui/paint"
)

func sent(lines []paint.Line, styled bool) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(line.Encode(styled) + "\n")
	}
	return b.String()
}

func TestAStreamEqualsTheWholeHoweverItIsSplit(t *testing.T) {
	parts := []string{
		"\n", "\n", "\n", "\n\n", "\r\n", "plain words", "天气很好", " ", "  ", "    ", "\t", "# ", "- ", "* ", "1. ", "12) ", "> ", "```", "```go\n", "~~~\n", "**", "*", "`", "---", "===",
		"a | b\n", "-|-\n", "| a | b |\n|---|--:|\n", "[x](y)", "[x]", "[x]: y", "<b>", "\\", "&#27;",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 10, 60).Draw(t, "text"), "")
		width := rapid.IntRange(6, 40).Draw(t, "width")
		var (
			stream Stream
			lines  []paint.Line
		)
		for rest := text; rest != ""; {
			n := rapid.IntRange(1, min(len(rest), 20)).Draw(t, "piece")
			stream.Write(rest[:n])
			lines, rest = append(lines, stream.Settle(width)...), rest[n:]
		}
		if got, want := sent(append(lines, stream.Rest(width)...), true), sent(Render(text, width), true); got != want {
			t.Fatalf("%q\nstreamed: %q\n   whole: %q", text, got, want)
		}
	})
}

func TestAStreamKeepsOnlyItsLastBlock(t *testing.T) {
	for start, piece := range map[string]string{"": "A paragraph.\n\n", "List:\n": "- an item\n", "```go\n": "x := 1\n"} {
		var stream Stream
		stream.Write(start)
		for range 200 {
			stream.Write(piece)
			stream.Settle(80)
		}
		if len(stream.open) > 2*len(piece) {
			t.Errorf("of %q it still holds %d bytes", piece, len(stream.open))
		}
	}
}

func TestRender(t *testing.T) {
	for text, want := range map[string]string{
		"# Title\nSome **bold** `code` and [a link](http://x).": "Title\n\nSome bold code and a link\n(http://x).\n",
		"3. one\n4. two\n   - deep\n\n> said":                   "3. one\n4. two\n   • deep\n\n│ said\n",
		"```\n\tif a < b {\n```":                                "      if a < b {\n",
		"| 名 | n |\n|---|--:|\n| 天气 | 12 |\n| a | 3 |":          "名     n\n────  ──\n天气  12\na      3\n",
		"a|b|c\n-|-|-\nthe first|the second|the third":          "a: the first\nb: the second\nc: the third\n",
		"Vec<T> &amp; <b>x</b> \\*":                             "Vec<T> & <b>x</b> *\n",
		"&#27;[2J `\x1b[H`":                                     "\\x1b[2J \\x1b[H\n",
	} {
		if got := sent(Render(text, 26), false); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestCodeIsColoured(t *testing.T) {
	got := highlight("go", `return "a // b", x2, 2 // why`).Encode(true)
	if want := "\x1b[35mreturn\x1b[m \x1b[32m\"a // b\"\x1b[m, x2, \x1b[33m2\x1b[m \x1b[2m// why\x1b[m"; got != want {
		t.Errorf("got %q", got)
	}
}
