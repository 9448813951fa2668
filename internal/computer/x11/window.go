package x11

import (
	"image"
	"slices"
	"time"
)

// maxProperty is how much of a property is read, in units of four bytes.
const maxProperty = 256

// Atom is the server's number for a name.
func (c *Conn) Atom(name string) uint32 {
	if c.atoms[name] == 0 {
		c.atoms[name] = c.ask(16, 0, uint32(len(name)), []byte(name)).u32(8)
	}
	return c.atoms[name]
}

func (c *Conn) property(w Window, name string) packet {
	return c.ask(20, 0, w, c.Atom(name), uint32(0), uint32(0), uint32(maxProperty))
}

// Text reads a property that is text.
func (c *Conn) Text(w Window, name string) string {
	p := c.property(w, name)
	return string(p.bytes(32, int(min(p.u32(16), 4*maxProperty))))
}

// Numbers reads a property that is a list of them.
func (c *Conn) Numbers(w Window, name string) []uint32 { return c.property(w, name).list() }

// Number reads a property that is one, or returns 0.
func (c *Conn) Number(w Window, name string) uint32 { return c.property(w, name).u32(32) }

// Lists reports whether a property that is a list of atoms has one.
func (c *Conn) Lists(w Window, name, atom string) bool {
	return slices.Contains(c.Numbers(w, name), c.Atom(atom))
}

// SetText writes a property that is text.
func (c *Conn) SetText(w Window, name, text string) {
	c.send(18, 0, w, c.Atom(name), c.Atom("STRING"), uint32(8), uint32(len(text)), []byte(text))
}

// Children lists a window's, the lowest first.
func (c *Conn) Children(w Window) (all []Window) {
	for _, id := range c.ask(15, 0, w).list() {
		all = append(all, Window(id))
	}
	return all
}

// Parent is 0 for the root.
func (c *Conn) Parent(w Window) Window { return Window(c.ask(15, 0, w).u32(12)) }

// Attributes are some of a window's.
type Attributes struct {
	// Viewable is set if it and all above it are mapped. An Unmanaged one is a menu or the like.
	Viewable, Unmanaged, InputOnly bool
}

// Attributes reads a window's.
func (c *Conn) Attributes(w Window) Attributes {
	p := c.ask(3, 0, w)
	return Attributes{Viewable: p.u8(26) == 2, Unmanaged: p.u8(27) != 0, InputOnly: p.u16(12) == 2}
}

// Bounds is where a window is on the screen, and how wide a border it has around that.
func (c *Conn) Bounds(w Window) (inside image.Rectangle, border int) {
	size, at := c.ask(14, 0, w), c.ask(40, 0, w, c.Root, uint32(0))
	return image.Rect(0, 0, size.u16(16), size.u16(18)).Add(image.Pt(at.i16(12), at.i16(14))), size.u16(20)
}

// ChildAt is the child of a window that takes the pointer at a point of the screen, or 0.
func (c *Conn) ChildAt(w Window, p image.Point) Window {
	return Window(c.ask(40, 0, c.Root, w, int16(p.X), int16(p.Y)).u32(8))
}

// Place moves and resizes a child of the root.
func (c *Conn) Place(w Window, r image.Rectangle) {
	c.send(12, 0, w, uint32(0xf), int32(r.Min.X), int32(r.Min.Y), int32(r.Dx()), int32(r.Dy()))
}

// Raise puts a window above its siblings.
func (c *Conn) Raise(w Window) { c.send(12, 0, w, uint32(0x40), uint32(0)) }

// Focus is the window that has the keyboard. 0 and 1 stand for none in particular.
func (c *Conn) Focus() Window { return Window(c.ask(43, 0).u32(8)) }

// SetFocus gives a window the keyboard, which goes to its parent when it closes.
func (c *Conn) SetFocus(w Window) { c.send(42, 2, w, uint32(0)) }

// SelectionOwner is the window that holds a selection, such as CLIPBOARD.
func (c *Conn) SelectionOwner(name string) Window { return Window(c.ask(23, 0, c.Atom(name)).u32(8)) }

// SameClient reports whether two windows were made over one connection, which no program can fake.
func (c *Conn) SameClient(a, b Window) bool { return uint32(a^b)&^c.mask == 0 }

// The masks of events about a window and its children.
const (
	structureNotify      = 1 << 17
	substructureNotify   = 1 << 19
	substructureRedirect = 1 << 20
)

func (c *Conn) message(to Window, mask uint32, about Window, kind string, data [5]uint32) {
	c.send(25, 0, to, mask, byte(33), byte(32), uint16(0), about, c.Atom(kind), data)
}

// AskToActivate asks the window manager to bring a window forward, as a taskbar does.
func (c *Conn) AskToActivate(w Window) {
	c.message(c.Root, substructureNotify|substructureRedirect, w, "_NET_ACTIVE_WINDOW", [5]uint32{2})
}

// AskToClose does what a window's close button does.
func (c *Conn) AskToClose(w Window) {
	c.message(w, 0, w, "WM_PROTOCOLS", [5]uint32{c.Atom("WM_DELETE_WINDOW")})
}

const pingProtocol = "_NET_WM_PING"

// Drain waits until a window's program has read all that was sent to it, or the
// window has gone. It reports false if that takes too long. A program that cannot
// be asked is given a moment.
func (c *Conn) Drain(w Window, patience time.Duration) bool {
	if !c.Attributes(w).Viewable {
		return true
	} else if !c.Lists(w, "WM_PROTOCOLS", pingProtocol) {
		time.Sleep(150 * time.Millisecond)
		return true
	}
	const eventMask = 1 << 11
	c.send(2, 0, c.Root, uint32(eventMask), uint32(structureNotify|substructureNotify)) // GTK and Qt answer to the root, each with one of these
	defer c.send(2, 0, c.Root, uint32(eventMask), uint32(0))
	c.ping, c.ponged = c.ping+1, false
	c.message(w, 0, w, "WM_PROTOCOLS", [5]uint32{c.Atom(pingProtocol), c.ping, uint32(w)})
	return c.Await(patience, func() bool { return !c.Attributes(w).Viewable || c.ponged })
}

// DrainManager waits until any window manager has done all that was asked of it so far.
// Moving a window goes through it, in turn with the rest.
func (c *Conn) DrainManager(patience time.Duration) bool {
	c.nudges++
	place := image.Rect(0, 0, 1, 1).Add(image.Pt(1+c.nudges%1000, 0))
	c.Place(c.unseen, place)
	return c.Await(patience, func() bool {
		now, _ := c.Bounds(c.unseen)
		return now == place
	})
}

// Await reports whether something comes true in time.
func (c *Conn) Await(patience time.Duration, reached func() bool) bool {
	for began := time.Now(); !reached() && c.err == nil; time.Sleep(time.Millisecond + time.Since(began)/8) {
		if time.Since(began) > patience {
			return false
		}
	}
	return true
}
