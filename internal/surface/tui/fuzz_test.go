package tui

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzDraggedNames(f *testing.F) {
	f.Add("/a b/it's \"so\"", `C:\x`)
	f.Fuzz(func(t *testing.T, a, b string) {
		quote := func(name string) string { return "'" + strings.ReplaceAll(name, "'", `'"'"'`) + "'" }
		if got := shellWords(quote(a) + " " + quote(b)); a != "" && b != "" && utf8.ValidString(a+" "+b) && !slices.Equal(got, []string{a, b}) {
			t.Fatalf("got %q", got)
		}
	})
}
