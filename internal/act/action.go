package act

// Kind is a sort of action, as the limits name it.
type Kind string

// The kinds of action.
const (
	Look     Kind = "look" // a view, a screenshot, a wait, the console: it changes nothing
	Open     Kind = "open" // a URL, back, a tab or a window; starting or closing one
	Click    Kind = "click"
	Type     Kind = "type"
	Key      Kind = "key"
	Select   Kind = "select"
	Scroll   Kind = "scroll"
	Hover    Kind = "hover"
	Drag     Kind = "drag"
	Upload   Kind = "upload"
	Download Kind = "download"
	Dialog   Kind = "dialog" // accepting one, whose message is the target's label; dismissing one is Look
	Call     Kind = "call"   // a tool that a page offers, whose name is the target's label
	Script   Kind = "script" // code that runs in a page
)

// Kinds lists them all.
func Kinds() []Kind {
	return []Kind{Look, Open, Click, Type, Key, Select, Scroll, Hover, Drag, Upload, Download, Dialog, Call, Script}
}

// Action is exactly what a call would do.
type Action struct {
	// Surface is set by the harness.
	Surface string
	Kind    Kind
	// Target is what receives it: the element under the point or, for keys, with the focus.
	Target Target
	// Site is the URL of the document that holds the target, which may be a frame's.
	// URL is where the action leads, if that is known: what is opened, a link's address, a form's action.
	Site, URL string
	// Window is the title of the window that receives it, and Program that window's class.
	Window, Program string
	// Onto, for a drag, has the title and the class of the window where it ends.
	Onto []string
	// Drop is the element where a drag ends.
	Drop Target
	// Host is set if the window is on the user's own desktop, and not in the sandbox.
	Host bool
	// Point is where the pointer acts, and To where a drag ends.
	Point, To *Point
	// Text is what is typed, chosen or run; a key, as in "Control+Enter"; a button other than the left; a Call's arguments.
	Text string
	// Submits is set if it sends a form: by its button, or by Enter in a field. Method is the form's, as in "post".
	Submits bool
	Method  string
	// Form lists the fields of the form or dialog that the target is in, the buttons too.
	Form []Target
	// ReadOnly is set if a page says so of the tool of a Call.
	ReadOnly bool
	// Files are the paths in the task's sandbox of what is uploaded. For Do, the
	// harness replaces them with the paths of copies in the driver's.
	Files []string
	// Handle is the driver's own, from Plan to Do.
	Handle any
}

// Target describes an element.
type Target struct {
	// Role and Label are as in the accessibility tree: "button", "Pay now". Text is entered
	// in a "textbox", "searchbox" or "combobox".
	Role, Label string
	// Field is its name or id, Input its type ("password", "email", "file", "submit"),
	// and Autocomplete that attribute ("cc-number").
	Field, Input, Autocomplete string
	// Value is what a field holds, so that an approval is for just that. It is
	// empty for a password, and for what a person has typed.
	Value string
	// Box is empty if it is not known.
	Box Box
}

// Point is a place in a Shot, from 0 to 1 across and down.
type Point struct{ X, Y float64 }

// Box is a part of a Shot, in the units of Point.
type Box struct{ X, Y, W, H float64 }

// Has reports whether a point lies in the box or on its edge.
func (b Box) Has(p Point) bool { return p.X >= b.X && p.X <= b.X+b.W && p.Y >= b.Y && p.Y <= b.Y+b.H }

// Empty reports whether the box has no area.
func (b Box) Empty() bool { return b.W <= 0 || b.H <= 0 }

// Centre is the middle of the box.
func (b Box) Centre() Point { return Point{b.X + b.W/2, b.Y + b.H/2} }
