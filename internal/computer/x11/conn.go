// Package x11 speaks the part of the X protocol that a desktop's driver needs.
//
// The server may be a sandbox's, so no length or count that it sends is believed.
// The usual bindings allocate what a reply claims, and offer every server the user's cookie.
package x11

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"
)

// maxReply has room for a strip of the widest picture.
const maxReply = 4 << 20

var order = binary.LittleEndian

// Window is a window's id.
type Window uint32

// Conn is a connection to a display, for one goroutine at a time. A request that the
// server refuses, as for a window that has gone, has a zero result. Once the
// connection fails every request has, and Err says why.
type Conn struct {
	Root Window

	conn net.Conn
	r    *bufio.Reader
	w    *bufio.Writer
	err  error
	sent uint16
	// refused is the last request that got an error.
	refused uint16

	base, mask   uint32
	minKey, keys byte
	atoms        map[string]uint32
	extensions   map[string]extension
	// unseen is a window of ours that is never mapped.
	unseen  Window
	nudges  int
	ping    uint32
	ponged  bool
	damaged bool
}

type extension struct{ opcode, event byte }

// Connect shakes hands, with a cookie if there is one, for the screen that comes first.
func Connect(conn net.Conn, cookie []byte, patience time.Duration) (*Conn, error) {
	c := newConn(conn)
	c.Allow(patience)
	if err := c.greet(cookie); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return c, nil
}

func newConn(conn net.Conn) *Conn {
	return &Conn{conn: conn, r: bufio.NewReader(conn), w: bufio.NewWriter(conn), atoms: map[string]uint32{}, extensions: map[string]extension{}}
}

func (c *Conn) greet(cookie []byte) error {
	scheme := ""
	if cookie != nil {
		scheme = cookieScheme
	}
	_, _ = c.w.Write(pack(uint16('l'), uint16(11), uint16(0), uint16(len(scheme)), uint16(len(cookie)), uint16(0), []byte(scheme), cookie))
	c.fail(c.w.Flush())
	setup := c.read(nil, 8)
	setup = c.read(setup, 4*setup.u16(6))
	if c.err != nil {
		return c.err
	} else if setup.u8(0) != 1 {
		return fmt.Errorf("the display refused the connection: %q", setup.bytes(8, int(setup.u8(1))))
	}
	c.base, c.mask, c.minKey, c.keys = setup.u32(12), setup.u32(16), setup.u8(34), setup.u8(35)-setup.u8(34)+1
	screen := 40 + (setup.u16(24)+3)&^3 + 8*int(setup.u8(29))
	if c.Root = Window(setup.u32(screen)); setup.u8(screen+38) != 24 || setup.u8(30) != 0 {
		return errors.New("the display does not have 24-bit colour with the low byte first")
	}
	for _, name := range []string{xtest, xkb, damage, xinput} {
		r := c.ask(98, 0, uint32(len(name)), []byte(name))
		if c.extensions[name] = (extension{r.u8(9), r.u8(10)}); c.err == nil && r.u8(8) == 0 {
			return fmt.Errorf("the display lacks the extension %s", name)
		}
	}
	// Each of these wants to hear a version first.
	c.ask(c.extensions[xkb].opcode, 0, uint16(1), uint16(0))
	c.ask(c.extensions[xinput].opcode, 47, uint16(2), uint16(0))
	c.ask(c.extensions[damage].opcode, 0, uint32(1), uint32(1))
	const inputOnly, whenNotEmpty = 2, 3
	c.unseen = Window(c.base + 1)
	c.send(1, 0, c.unseen, c.Root, uint32(0), uint16(1), uint16(1), uint16(0), uint16(inputOnly), uint32(0), uint32(0))
	c.send(c.extensions[damage].opcode, 1, c.base+2, c.Root, uint32(whenNotEmpty))
	c.Sync()
	return c.err
}

// The extensions that are needed.
const (
	xtest  = "XTEST"
	xkb    = "XKEYBOARD"
	damage = "DAMAGE"
	xinput = "XInputExtension"
)

// Allow says how long the requests from now on may take together.
func (c *Conn) Allow(d time.Duration) { c.fail(c.conn.SetDeadline(time.Now().Add(d))) }

// Err is why the connection is of no more use, or nil.
func (c *Conn) Err() error { return c.err }

// Close ends the connection, and with it any hold on the server.
func (c *Conn) Close() error { return c.conn.Close() }

// Sync returns when the server has done all that was sent.
func (c *Conn) Sync() { c.Focus() }

// Alone runs do while the server attends to no other client, so that what it sees stays so.
func (c *Conn) Alone(do func()) {
	c.send(36, 0)
	do()
	c.send(37, 0)
	c.Sync()
}

func (c *Conn) fail(err error) {
	if c.err == nil && err != nil {
		c.err = err
		_ = c.conn.Close()
	}
}

// send queues a request that has no reply.
func (c *Conn) send(opcode, detail byte, fields ...any) {
	body := pack(fields...)
	_, _ = c.w.Write(order.AppendUint16([]byte{opcode, detail}, uint16(1+len(body)/4)))
	_, _ = c.w.Write(body)
	c.sent++
}

// ask sends a request and waits for its reply.
func (c *Conn) ask(opcode, detail byte, fields ...any) packet {
	c.send(opcode, detail, fields...)
	c.fail(c.w.Flush())
	for c.err == nil {
		const failure, reply, clientMessage, generic = 0, 1, 33, 35
		p := c.read(nil, 32)
		kind, seq := p.u8(0)&0x7f, uint16(p.u16(2))
		if kind == reply || kind == generic {
			if p.u32(4) > maxReply/4 {
				c.fail(errors.New("the display sent a reply that is too large"))
				break
			}
			p = c.read(p, 4*int(p.u32(4)))
		}
		switch {
		case kind == reply && seq == c.sent:
			return p
		case kind == failure:
			if c.refused = seq; seq == c.sent {
				return nil
			}
		case kind == clientMessage:
			c.ponged = c.ponged || p.u32(12) == c.atoms[pingProtocol] && p.u32(16) == c.ping
		case kind == c.extensions[damage].event:
			c.damaged = true
		}
	}
	return nil
}

// read adds n bytes to a packet.
func (c *Conn) read(p packet, n int) packet {
	p = append(p, make([]byte, n)...)
	_, err := io.ReadFull(c.r, p[len(p)-n:])
	if c.fail(err); c.err != nil {
		return nil
	}
	return p
}

// pack lays out numbers as they come, and pads each run of bytes and the whole to four.
func pack(fields ...any) (b []byte) {
	pad := func() { b = append(b, make([]byte, -len(b)&3)...) }
	for _, f := range fields {
		b, _ = binary.Append(b, order, f) // all are of a fixed size
		if _, run := f.([]byte); run {
			pad()
		}
	}
	pad()
	return b
}

// packet is what the server sent. Past its end it reads as zeros.
type packet []byte

func (p packet) bytes(at, n int) []byte { return p[min(at, len(p)):min(at+n, len(p))] }

func (p packet) u32(at int) uint32 {
	var b [4]byte
	copy(b[:], p.bytes(at, 4))
	return order.Uint32(b[:])
}

func (p packet) u8(at int) byte { return byte(p.u32(at)) }
func (p packet) u16(at int) int { return int(uint16(p.u32(at))) }
func (p packet) i16(at int) int { return int(int16(p.u32(at))) }

// list reads the numbers that follow the head of a reply.
func (p packet) list() (all []uint32) {
	for at := 32; at+4 <= len(p); at += 4 {
		all = append(all, p.u32(at))
	}
	return all
}
