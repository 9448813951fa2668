package editor

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// play presses each key, or types it if it is none.
func play(e *Editor, keys ...string) {
	for _, key := range keys {
		if by, climbs := map[string]int{"up": -1, "down": 1}[key]; climbs {
			e.Climb(by, 12)
		} else if !e.Press(key) {
			e.Type(key)
		}
	}
}

func TestKeys(t *testing.T) {
	for _, c := range []struct{ keys, want string }{
		{"one two,ctrl+a,x", "x|one two"},
		{"one two,alt+b,ctrl+k,ctrl+a,ctrl+y", "two|one "},
		{"a b/c,ctrl+w", "a |"},
		{"a b/c,alt+backspace", "a b/|"},
		{"a b c,ctrl+w,ctrl+w,ctrl+y", "a b c|"},
		{"one two,home,alt+d,alt+f", " two|"},
		{"a,ctrl+j,b,ctrl+u,ctrl+u", "a|"},
		{"e\u0301👩‍💻,backspace,left,delete", "|"},
		{"o,n,e, ,t,w,o,ctrl+_", "one|"},
		{"天气,shift+enter,abc,up", "天|气\nabc"},
		{"wrapped over rows,up", "wrapped| over rows"},
		{"abc,ctrl+j,d,up,end,down", "abc\nd|"},
	} {
		var e Editor
		play(&e, strings.Split(c.keys, ",")...)
		if got := e.Before() + "|" + e.text[e.at:]; got != c.want {
			t.Errorf("%s: got %q, want %q", c.keys, got, c.want)
		}
	}
}

func TestTheCursorCountsCells(t *testing.T) {
	var e Editor
	play(&e, "天气很好", "left", "left", "真", "backspace")
	if rows, y, x := e.View(80, 5); rows[0].String() != "天气很好" || y != 0 || x != 4 {
		t.Errorf("got %q with the cursor at %d, %d", rows, y, x)
	}
}

func TestChipsAreOneCharacterAndExpandWhole(t *testing.T) {
	var e Editor
	long := strings.Repeat("line\r\n", 30)
	e.Type("see ")
	e.Paste(long)
	e.PasteAs("", e.Attachment("/pictures/cat.png"))
	if rows, _, _ := e.View(80, 5); rows[0].String() != "see [Pasted 30 lines][cat.png] " {
		t.Errorf("got %q", rows)
	}
	text, _ := e.Expand(e.Draft())
	e.Refold("now " + text)
	text, files := e.Expand(e.Draft())
	if text != "now see "+strings.Repeat("line\n", 30)+"[cat.png] " || !slices.Equal(files, []string{"/pictures/cat.png"}) {
		t.Errorf("got %q with %q", text, files)
	}
	play(&e, "backspace", "backspace", "backspace", string(rune(firstChip+1)))
	if text, files := e.Expand(e.Draft()); text != "now see \ufffd" || files != nil {
		t.Errorf("got %q with %q", text, files)
	}
}

func TestAnyKeysLeaveTheCursorOnTheScreenAndCanBeUndone(t *testing.T) {
	keys := []string{
		"a", "word ", " ", "天气", "e\u0301", "👩‍💻", "\t", "\x1b", "ctrl+j", "left", "right", "up", "down", "alt+b", "alt+f", "home", "end",
		"backspace", "delete", "ctrl+w", "alt+d", "ctrl+u", "ctrl+k", "ctrl+y", "ctrl+_",
	}
	rapid.Check(t, func(t *rapid.T) {
		var e Editor
		play(&e, rapid.SliceOfN(rapid.SampledFrom(keys), 10, 80).Draw(t, "keys")...)
		width, height := rapid.IntRange(6, 20).Draw(t, "width"), rapid.IntRange(1, 5).Draw(t, "height")
		rows, y, x := e.View(width, height)
		if len(rows) > height || y >= len(rows) || x >= width || x > rows[y].Width() || !utf8.ValidString(e.Before()) {
			t.Fatalf("the cursor is at %d, %d of %q", y, x, rows)
		}
		for _, row := range rows {
			if row.Width() > width {
				t.Fatalf("%q is too wide", row)
			}
		}
		if play(&e, slices.Repeat([]string{"ctrl+_"}, 80)...); e.Draft() != "" {
			t.Fatalf("%q is left", e.Draft())
		}
	})
}
