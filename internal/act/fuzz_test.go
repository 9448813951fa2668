package act

import "testing"

// A limit that is taken has to limit something.
func FuzzLimit(f *testing.F) {
	for _, rule := range []string{"domain:*.example.org", "Kind: click", "window:a*", "field:b", "region:0,0 0.5 1"} {
		f.Add(rule)
	}
	f.Fuzz(func(t *testing.T, rule string) {
		l, err := ParseLimits([]string{rule})
		if n := len(l.Domains) + len(l.Windows) + len(l.Fields) + len(l.Kinds) + len(l.Regions); err == nil && n != 1 {
			t.Fatalf("got %+v", l)
		}
	})
}
