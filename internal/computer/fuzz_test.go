package computer

import "testing"

func FuzzChord(f *testing.F) {
	for _, name := range []string{"Shift+s", "F5", "+", "天", "ArrowDown"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		c, err := parseChord(name)
		if err != nil {
			return
		} else if held, err := parseChord("Control+" + name); err != nil || c.sym == 0 || held.modifiers != c.modifiers|modifier("Control") {
			t.Fatalf("%+v is with Control %+v, %v", c, held, err)
		}
	})
}
