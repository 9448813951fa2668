package browser

import (
	"testing"
	"unicode/utf8"
)

func FuzzKey(f *testing.F) {
	for _, name := range []string{"Control+Shift+k", "f12", "alt++", " ", "Return"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		k, err := parseKey(name)
		if err != nil {
			return
		} else if again, err := parseKey(k.name); err != nil || again.name != k.name || utf8.RuneCountInString(k.text) > 1 {
			t.Fatalf("%+v is read back as %+v, %v", k, again, err)
		}
	})
}
