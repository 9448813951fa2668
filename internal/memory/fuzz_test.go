package memory

import (
	"strings"
	"testing"
)

func FuzzPage(f *testing.F) {
	f.Add("# Title\nFacts:\n- a (source: person; expires: March 1, 2027)\n  - b\r```\nc\n```\n<!-- d -->\ne\n---\n1、f")
	f.Fuzz(func(t *testing.T, text string) {
		p, end := newPage("MEMORY.md", "", text), 0
		if strings.Join(p.lines, "") != text {
			t.Fatalf("it would be written back as %q", p.lines)
		}
		for _, it := range p.items {
			if it.from < end || it.to <= it.from || it.to > len(p.lines) || it.Text == "" {
				t.Fatalf("after line %d comes %+v", end, it)
			}
			end = it.to
		}
		if _, n, _ := cutNote(Entry{Text: text, Source: FromTask("0000000a")}.line()); n.source != FromTask("0000000a") {
			t.Fatalf("it has given itself the source %q", n.source)
		}
	})
}
