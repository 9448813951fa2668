package mcp

import (
	"strings"
	"testing"
)

// Only the values that it has told of are redacted later.
func FuzzExpandTellsOfEachValue(f *testing.F) {
	f.Add("Bearer ${env:KEY} ${UNSET:-${KEY}} $KEY ${")
	f.Fuzz(func(t *testing.T, text string) {
		const value = "\x00${KEY}"
		told := strings.Count(text, "\x00")
		expanded, _ := expand(text, func(name string) string { return map[string]string{"KEY": value}[name] }, func(string, string) { told++ })
		if strings.Count(expanded, "\x00") > told || !strings.Contains(text, "${") && expanded != text {
			t.Fatalf("got %q", expanded)
		}
	})
}
