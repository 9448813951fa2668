package reader

import (
	"strings"
	"testing"
)

func FuzzAPageShowsNothingHidden(f *testing.F) {
	f.Add(`<base href=/b/><main><h1>a</h1><table><tr><td colspan=2><a href=c>d</a></table><pre><a href=e>f</a></pre>`)
	f.Fuzz(func(t *testing.T, page string) {
		const hidden = "nobody-sees-this"
		doc, err := readHTML(job{URL: "https://example.org/", Data: []byte("<p hidden>" + hidden + "</p>" + page)})
		if err == nil && !strings.Contains(page, "sees") && strings.Contains(doc.Markdown, hidden) {
			t.Fatalf("got %q", doc.Markdown)
		}
	})
}
