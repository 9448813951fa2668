package computer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/belay/belay/internal/computer/x11"
)

// chord is a key, by its keysym, with the modifiers that are held for it.
type chord struct {
	sym       uint32
	modifiers byte
}

// The keysyms that are named in the code.
const (
	backspace = 0xff08
	tab       = 0xff09
	enter     = 0xff0d
	escape    = 0xff1b
	insert    = 0xff63
	f1        = 0xffbe
)

// keyNames gives each key its name in a browser, and then its others.
var keyNames = [...]struct {
	sym   uint32
	names string
}{
	{enter, "Enter return"}, {tab, "Tab"}, {escape, "Escape esc"}, {backspace, "Backspace"}, {0xffff, "Delete del"}, {insert, "Insert ins"},
	{0xff50, "Home"}, {0xff57, "End"}, {0xff55, "PageUp pgup prior"}, {0xff56, "PageDown pgdn next"},
	{0xff51, "ArrowLeft left"}, {0xff52, "ArrowUp up"}, {0xff53, "ArrowRight right"}, {0xff54, "ArrowDown down"},
	{0xff67, "ContextMenu menu"}, {' ', "Space spacebar"}, {'+', "Plus"}, {'-', "- minus"},
}

// modifiers are in the order in which they are written and pressed.
var modifiers = [...]struct {
	mask  byte
	sym   uint32
	names string
}{
	{x11.Control, 0xffe3, "Control ctrl"}, {x11.Alt, 0xffe9, "Alt option"}, {x11.Shift, 0xffe1, "Shift"}, {x11.Meta, 0xffeb, "Meta super win cmd command"},
}

func among(names, name string) bool {
	return slices.Contains(strings.Fields(strings.ToLower(names)), strings.ToLower(strings.NewReplacer("_", "", " ", "").Replace(name)))
}

// modifier returns the mask of one, or 0.
func modifier(name string) byte {
	for _, m := range modifiers {
		if among(m.names, name) {
			return m.mask
		}
	}
	return 0
}

// keysym is that of a character.
func keysym(r rune) uint32 {
	switch {
	case r == '\n':
		return enter
	case r == '\t':
		return tab
	case r < 0x100:
		return uint32(r)
	}
	return 0x1000000 + uint32(r)
}

// parseChord reads one such as Control+Shift+s.
func parseChord(text string) (c chord, err error) {
	err = invalid(fmt.Sprintf("%.40q is no key", text), "Write one key, as in Enter, ArrowDown, F5 or Control+Shift+s. Use computer/type for text.")
	name := text
	for {
		held, rest, _ := strings.Cut(name, "+")
		if rest == "" || modifier(held) == 0 {
			break
		}
		c.modifiers, name = c.modifiers|modifier(held), rest
	}
	if name != " " {
		name = strings.TrimSpace(name)
	}
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && r != utf8.RuneError && unicode.IsPrint(r) {
		if c.modifiers != 0 { // Control+S is how people write Control+s
			r = unicode.ToLower(r)
		}
		return chord{keysym(r), c.modifiers}, nil
	}
	if digits, ok := strings.CutPrefix(strings.ToUpper(name), "F"); ok {
		if n, _ := strconv.Atoi(digits); n >= 1 && n <= 12 {
			return chord{f1 + uint32(n-1), c.modifiers}, nil
		}
	}
	for _, key := range keyNames {
		if among(key.names, name) {
			return chord{key.sym, c.modifiers}, nil
		}
	}
	return chord{}, err
}

func (c chord) function() bool { return c.sym >= f1 && c.sym < f1+12 }

// String spells a chord in one way, whichever it was written in.
func (c chord) String() (text string) {
	for _, m := range modifiers {
		if c.modifiers&m.mask != 0 {
			text += strings.Fields(m.names)[0] + "+"
		}
	}
	for _, key := range keyNames {
		if key.sym == c.sym {
			return text + strings.Fields(key.names)[0]
		}
	}
	if c.function() {
		return fmt.Sprint(text, "F", c.sym-f1+1)
	}
	return text + string(rune(c.sym&0xffffff))
}

// leaves reports whether desktops commonly take a chord for themselves, or it ends a program's other windows too.
func (c chord) leaves() bool {
	control, alt := c.modifiers&x11.Control != 0, c.modifiers&x11.Alt != 0
	return c.modifiers&x11.Meta != 0 || control && alt ||
		alt && (c.function() || slices.Contains([]uint32{tab, escape, ' ', '`'}, c.sym)) ||
		control && (c.sym == escape || c.sym == 'q')
}

func (c chord) pastes() bool {
	return c.modifiers&x11.Control != 0 && c.sym == 'v' || c.modifiers&x11.Shift != 0 && c.sym == insert
}

// moves reports whether a chord only takes the focus onward, or ends a dialog.
func (c chord) moves() bool {
	return c.modifiers&^x11.Shift == 0 && (c.sym == tab || c.sym == enter || c.sym == escape)
}

// presses reports whether a chord may press a button from afar: a dialog's default, or one that it is the shortcut of.
func (c chord) presses() bool { return c.sym == enter || c.modifiers&x11.Alt != 0 }

// writes reports whether a chord puts text in a field.
func (c chord) writes() bool { return c.pastes() || c.modifiers&^x11.Shift == 0 && c.sym>>8 != 0xff }
