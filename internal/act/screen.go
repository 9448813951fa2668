package act

import "context"

// Screen shows a browser or a desktop to a person, and takes their input.
type Screen interface {
	// Watch calls show with a frame at once, and with another whenever the screen has changed,
	// until the context ends. There is one Watch at a time, and show does not block.
	Watch(ctx context.Context, show func(Frame)) error
	// Input does what a person does. From then on the driver keeps what they type from
	// the model: a field that gets it shows no value in views and is covered in pictures,
	// and what the console and the network have logged until the next Plan is dropped.
	Input(context.Context, Input) error
}

// Frame is the screen as a person sees it, with nothing covered.
type Frame struct {
	Picture
	// Title is the page's URL, or the title of the window in front.
	Title string
}

// Input is one thing that a person does.
type Input struct {
	// Type is one of the constants below.
	Type string `json:"type"`
	// X and Y run from 0 to 1 across the frame.
	X float64 `json:"x,omitempty"`
	Y float64 `json:"y,omitempty"`
	// Button is left, middle or right; empty is left. Clicks is 2 for the second of a double click.
	Button string `json:"button,omitempty"`
	Clicks int    `json:"clicks,omitempty"`
	// DX and DY are how far the wheel scrolls, in pixels.
	DX float64 `json:"dx,omitempty"`
	DY float64 `json:"dy,omitempty"`
	// Key is named as by KeyboardEvent.key, after any of Control+, Alt+, Shift+ and Meta+.
	Key  string `json:"key,omitempty"`
	Text string `json:"text,omitempty"`
}

// The types of Input.
const (
	PointerMove = "move"
	PointerDown = "down"
	PointerUp   = "up"
	Wheel       = "wheel"
	KeyPress    = "key"  // down and up, for keys that write nothing and for shortcuts
	TextInput   = "text" // typed, pasted or composed
)
