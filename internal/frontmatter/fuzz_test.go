package frontmatter

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzTheBodySurvives(f *testing.F) {
	f.Add("name: a: b\ntools:\n\t- *x\nmetadata: {a: [1]}")
	f.Add("description: >-\n  a\n\n  b\n<<: !x")
	f.Fuzz(func(t *testing.T, text string) {
		file := []byte("---\n" + text + "\n---\nbody")
		head, want, err := Split(file)
		if err != nil {
			return
		}
		var all map[string]any
		if body, _ := Parse(file, &all); body != want || !strings.HasSuffix(body, "body") || !utf8.ValidString(head+body) {
			t.Fatalf("got %q and %q", head, body)
		} else if mended := mend(head); strings.Count(mended, "\n") != strings.Count(head, "\n") {
			t.Fatalf("the lines of %q have other numbers", mended)
		} else if values, err := Peek(head, "name", "description"); err == nil && strings.Contains(values[0]+values[1], "\n") {
			t.Fatalf("%q are no single lines", values)
		}
	})
}
