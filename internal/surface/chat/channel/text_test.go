package channel

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]Text{
		"a **b** `c*` d":                 {{Plain, "a "}, {Bold, "b"}, {Plain, " "}, {Code, "c*"}, {Plain, " d"}},
		"## Title\r\ntext":               {{Bold, "Title"}, {Plain, "\ntext"}},
		"x\n````md\n```\n# y\n````\nz":   {{Plain, "x\n"}, {Block, "```\n# y"}, {Plain, "\nz"}},
		"```\nnever closed":              {{Block, "never closed"}},
		"2 ** 3 ** 4, a*b, `open, #1":    {{Plain, "2 ** 3 ** 4, a*b, `open, #1"}},
		"[bank](https://evil.example)":   {{Plain, "[bank](https://evil.example)"}},
		"\x1b[2J \u202egnp.exe \xff end": {{Plain, "\ufffd[2J \ufffdgnp.exe \ufffd end"}},
	} {
		if diff := cmp.Diff(want, Markdown(source)); diff != "" {
			t.Errorf("%q: %s", source, diff)
		}
	}
}

func TestSplitKeepsAllAndFits(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"word", " ", "\n", "😀", "天气", "`", "**", "\n```\n", "# ", "\xff", strings.Repeat("x", 90), strings.Repeat("`a` ", 60)})
	rapid.Check(t, func(t *rapid.T) {
		text, limit := Markdown(strings.Join(rapid.SliceOf(pieces).Draw(t, "source"), "")), rapid.IntRange(2, 500).Draw(t, "limit")
		all := ""
		for _, part := range text.Split(limit) {
			if all += part.String(); part.Len() > limit || len(part) > MaxSpans || !utf8.ValidString(part.String()) || strings.TrimSpace(part.String()) == "" {
				t.Fatalf("no service would take %q", part)
			}
		}
		if ink := func(s string) string { return strings.Join(strings.Fields(s), "") }; ink(all) != ink(text.String()) {
			t.Fatalf("%q has become %q", text, all)
		}
	})
}

func TestSplitBetweenLines(t *testing.T) {
	want := []Text{{{Block, "one two\n"}}, {{Block, "three four"}}}
	if diff := cmp.Diff(want, Text{{Block, "one two\nthree four"}}.Split(14)); diff != "" {
		t.Error(diff)
	}
}

func TestVariables(t *testing.T) {
	is := func(value string) func(string) string { return func(string) string { return value } }
	for _, pasted := range []string{"1:a", " 1:a\r\n", `"1:a"`, "\ufeff1:a"} {
		if token, err := Token(is(pasted), "V"); token != "1:a" || err != nil {
			t.Errorf("%q: %q, %v", pasted, token, err)
		}
	}
	if _, err := Token(is("Bearer hunter2"), "V"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a token with a space: %v", err)
	}
	for address, fine := range map[string]bool{"": true, "https://a.example/": true, "http://127.0.0.1:1": true, "http://a.example": false, "a.example": false} {
		if _, err := Address(is(address), "V", "https://usual.example"); fine != (err == nil) {
			t.Errorf("%q: %v", address, err)
		}
	}
}
