package atspi

import "image"

// Node is an element that a program shows.
type Node struct {
	Object
	// Role is as on the web where there is one, and "" for what only holds others.
	Role string
	// Value is never read from a password. Cut says that there is more of it.
	Name, Value string
	Cut         bool
	// Filled is set if a password is not empty. Unread is set for any field that is or may be one.
	Filled, Unread bool
	State          State
	// Box is in the program's own units.
	Box      image.Rectangle
	Children []*Node
	// Omitted counts children that were not looked at, of very many.
	Omitted int
}

// State is a set of an element's.
type State uint64

// The states that matter here, by their numbers in AT-SPI.
const (
	Checked    State = 1 << 4
	Editable   State = 1 << 7
	Expandable State = 1 << 9
	Expanded   State = 1 << 10
	Focused    State = 1 << 12
	Horizontal State = 1 << 14
	Modal      State = 1 << 16
	MultiLine  State = 1 << 17
	Pressed    State = 1 << 20
	Selected   State = 1 << 23
	Sensitive  State = 1 << 24
	Showing    State = 1 << 25
	visible    State = 1 << 30
)

// Has reports whether the set has any of some states.
func (s State) Has(some State) bool { return s&some != 0 }

// Roles that are treated apart.
const (
	Text      = "text"
	Textbox   = "textbox"
	Password  = "password"
	Terminal  = "terminal"
	Menu      = "menu"
	Combobox  = "combobox"
	Scrollbar = "scrollbar"
	Canvas    = "canvas"
	// Viewport shows only a part of its children.
	Viewport = "viewport"
)

// roles names those of AT-SPI by their numbers.
var roles = [...]string{
	2: "alert", 5: "calendar", 6: Canvas, 7: "checkbox", 8: "menuitemcheckbox", 10: "columnheader", 11: Combobox, 15: "slider",
	18: Canvas, 26: "image", 27: "image", 29: Text, 31: "list", 32: "listitem", 33: Menu, 35: "menuitem", 37: "tab",
	40: Password, 41: Menu, 42: "progressbar", 43: "button", 44: "radio", 45: "menuitemradio", 47: "rowheader", 48: Scrollbar,
	49: Viewport, 51: "slider", 52: "spinbutton", 54: "status", 55: "table", 56: "cell", 57: "columnheader", 58: "rowheader",
	60: Terminal, 61: Textbox, 62: "button", 64: "tooltip", 65: "tree", 66: "table", 68: Viewport, 73: "paragraph", 77: Textbox,
	79: Textbox, 81: Text, 83: "heading", 88: "link", 91: "treeitem", 98: "list", 101: "alert", 103: "progressbar",
	116: Text, 129: "button",
}

func roleOf(number uint32) string {
	if number < uint32(len(roles)) {
		return roles[number]
	}
	return ""
}
