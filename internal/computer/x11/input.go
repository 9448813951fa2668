package x11

import (
	"image"
	"slices"
)

// The masks of the modifiers, as nearly every keyboard map has them.
const (
	Shift   = 1
	Lock    = 2
	Control = 4
	Alt     = 8
	Meta    = 64
)

func (c *Conn) fake(event, detail byte, p image.Point) {
	c.send(c.extensions[xtest].opcode, 2, event, detail, uint16(0), uint32(0), c.Root, uint64(0), int16(p.X), int16(p.Y), uint64(0))
}

// Move moves the pointer.
func (c *Conn) Move(to image.Point) { c.fake(6, 0, to) }

// Button presses or releases one of the pointer's.
func (c *Conn) Button(button byte, down bool) { c.toggle(4, button, down) }

// Key presses or releases one.
func (c *Conn) Key(code byte, down bool) { c.toggle(2, code, down) }

func (c *Conn) toggle(event, detail byte, down bool) {
	if !down {
		event++
	}
	c.fake(event, detail, image.Point{})
}

// A grab on a window that is not mapped always fails, so nobody notices it. But it fails
// with another status if some client has one already.
const alreadyGrabbed, asynchronous = 1, 1

// PointerTaken reports whether a client gets all the pointer's events, wherever it is.
func (c *Conn) PointerTaken() bool {
	return c.ask(26, 0, c.unseen, uint16(0), byte(asynchronous), byte(asynchronous), [3]uint32{}).u8(1) == alreadyGrabbed
}

// KeyboardTaken reports whether a client gets all keys, whoever has the focus.
func (c *Conn) KeyboardTaken() bool {
	return c.ask(31, 0, c.unseen, uint32(0), byte(asynchronous), byte(asynchronous)).u8(1) == alreadyGrabbed
}

// Shortcut reports whether a client has claimed a key on a window. It tries to claim it
// too, in both ways that there are, and so has to be called from Alone.
func (c *Conn) Shortcut(w Window, code, modifiers byte) bool {
	c.refused = c.sent
	c.send(33, 0, w, uint16(modifiers), code, byte(asynchronous), byte(asynchronous))
	claim := c.sent
	c.send(34, code, w, uint16(modifiers))
	const masters, ofKey = 1, 1
	opcode := c.extensions[xinput].opcode
	failed := c.ask(opcode, 54, uint32(0), w, uint32(0), uint32(code), uint16(masters), uint16(1), uint16(1),
		byte(ofKey), byte(asynchronous), byte(asynchronous), [3]byte{}, uint32(0), uint32(modifiers)).u16(8)
	c.send(opcode, 55, w, uint32(code), uint16(masters), uint16(1), uint32(ofKey), uint32(modifiers))
	return c.refused == claim || failed > 0
}

// State is that of the keyboard.
type State struct {
	// Held has the modifiers that are down or latched, and Locked those such as Caps Lock.
	Held, Locked byte
	// Layout counts from 0.
	Layout byte
}

const coreKeyboard = uint16(0x100)

// State reads it.
func (c *Conn) State() State {
	p := c.ask(c.extensions[xkb].opcode, 4, coreKeyboard)
	return State{Held: p.u8(9) | p.u8(10), Locked: p.u8(11), Layout: p.u8(13)}
}

// SetLocks sets the locked modifiers and the layout.
func (c *Conn) SetLocks(s State) {
	c.send(c.extensions[xkb].opcode, 5, coreKeyboard, byte(0xff), s.Locked, true, s.Layout, [6]byte{})
}

// Keymap says which keys write what, in the first layout.
type Keymap struct {
	Keys map[uint32]Stroke // by keysym
	// Spare lists the keys that mean nothing.
	Spare []byte
}

// Stroke is a key, with the modifiers to hold.
type Stroke struct{ Code, Modifiers byte }

// Keymap reads the map that our own keys go by.
func (c *Conn) Keymap() Keymap {
	// The core keyboard has the map of whichever device spoke last. A key that is not down is released for nobody.
	c.Key(c.minKey, false)
	p := c.ask(101, 0, c.minKey, c.keys)
	m, syms, each := Keymap{Keys: map[uint32]Stroke{}}, p.list(), int(p.u8(1))
	if each < 2 || len(syms) != each*int(c.keys) {
		return m
	}
	for level := range 2 {
		for i := range int(c.keys) {
			code, own := c.minKey+byte(i), syms[i*each:][:each]
			if _, known := m.Keys[own[level]]; !known && own[level] != 0 {
				m.Keys[own[level]] = Stroke{code, byte(level * Shift)}
			} else if level == 0 && i > 0 && slices.Max(own) == 0 { // some toolkits take the lowest code for none
				m.Spare = append(m.Spare, code)
			}
		}
	}
	return m
}

// Bind makes a key write a keysym, or with 0 nothing.
func (c *Conn) Bind(code byte, sym uint32) { c.send(100, 1, code, byte(2), uint16(0), sym, sym) }
