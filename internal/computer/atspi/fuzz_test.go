package atspi

import (
	"testing"
	"unicode/utf8"
)

func FuzzMessage(f *testing.F) {
	f.Add(call{to: Object{"owner", "/path"}, method: "in.Method", args: []any{uint32(9), "a", "/b"}}.encode(1), false)
	f.Fuzz(func(t *testing.T, message []byte, big bool) {
		if len(message) < 16 { // which is waited for
			return
		}
		d, items := &decoder{data: message, big: big}, 0
		d.header()
		d.each(8, func() {
			if o := d.object(); !utf8.ValidString(o.Owner + o.Path) {
				t.Fatalf("%q is no text", o)
			} else if items++; items > len(message) {
				t.Fatal("it has believed the size of an array")
			}
		})
		if d.float(); d.at > len(message) {
			t.Fatalf("it is at %d", d.at)
		}
	})
}
