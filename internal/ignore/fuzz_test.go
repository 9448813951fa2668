package ignore

import (
	"io/fs"
	"strings"
	"testing"
)

func FuzzAPatternCoversWhatIsBelowItsMatches(f *testing.F) {
	f.Add("/a/**/[b-c]?", "a/x/bz")
	f.Add(`\#*.lo[[:alpha:]] `, "#1.log")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		if Check(pattern) != nil || !fs.ValidPath(name) || name == "." || pattern[0] == '!' || strings.HasPrefix(pattern, "\ufeff") {
			return
		}
		if p := Compile([]string{pattern}); p.Match(name, true) && !p.Match(name+"/below", false) {
			t.Error("it matches the folder, and not its file")
		} else if Compile([]string{pattern, "!" + pattern}).Match(name, true) {
			t.Error("its negation does not take it back")
		}
	})
}
