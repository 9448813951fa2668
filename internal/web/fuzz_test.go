package web

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/belay/belay/internal/task"
)

func FuzzLinksAreCanonical(f *testing.F) {
	f.Add("See [a](HTTP://Bücher.example:80/a b?c=%zz#d), <https://[::1]:8/>,https://a.example/的。")
	f.Fuzz(func(t *testing.T, text string) {
		for _, link := range Links(text) {
			if again, err := Canonical(link); err != nil || again != link || strings.ContainsFunc(link, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
				t.Fatalf("%q is in turn %q, %v", link, again, err)
			}
		}
	})
}

func FuzzPagesFitAndAreTheWhole(f *testing.F) {
	f.Add("# a\n\nb c. 天气。😀😀 "+strings.Repeat("d", 40), uint8(3))
	f.Fuzz(func(t *testing.T, markdown string, tokens uint8) {
		pages := Split(markdown, int(tokens))
		if strings.Join(pages, "") != markdown {
			t.Fatalf("got %q", pages)
		}
		for _, page := range pages {
			if task.Tokens(page) > max(int(tokens), 2) || utf8.ValidString(markdown) && !utf8.ValidString(page) {
				t.Fatalf("%q is one of %q", page, pages)
			}
		}
	})
}
