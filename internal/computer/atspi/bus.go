// Package atspi reads programs' accessibility trees from their bus.
//
// The bus may be a sandbox's, so this speaks the little D-Bus that it needs by itself:
// godbus allocates what a message claims, and panics at some in a goroutine of its own.
package atspi

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"time"
)

const (
	maxMessage = 1 << 20
	// maxWaiting is below the number of open calls that a bus allows by default.
	maxWaiting = 100
)

// Object is a program's name on the bus, with a path in it.
type Object struct{ Owner, Path string }

func daemon() Object { return Object{"org.freedesktop.DBus", "/org/freedesktop/DBus"} }

// Bus is a connection, for one goroutine at a time. After an error it is closed.
type Bus struct {
	conn   net.Conn
	r      *bufio.Reader
	w      *bufio.Writer
	serial uint32
	queue  []call
	// pids has the process of each name on the bus. Names are never used twice.
	pids map[string]uint32
}

// call is a question. Its then gets the answer, which is empty if that is an error.
type call struct {
	to             Object
	method, result string
	args           []any
	then           func(*decoder)
}

// Socket returns the first Unix socket in the address of a bus, with @ before an abstract one.
func Socket(address string) string {
	for one := range strings.SplitSeq(address, ";") {
		options, unix := strings.CutPrefix(one, "unix:")
		for option := range strings.SplitSeq(options, ",") {
			key, value, _ := strings.Cut(option, "=")
			if value, _ = url.PathUnescape(value); unix && key == "path" {
				return value
			} else if unix && key == "abstract" {
				return "@" + value
			}
		}
	}
	return ""
}

// Connect joins a bus as whoever made the connection, or else as nobody.
func Connect(conn net.Conn, deadline time.Time) (*Bus, error) {
	b := &Bus{conn: conn, r: bufio.NewReader(conn), w: bufio.NewWriter(conn)}
	err := conn.SetDeadline(deadline)
	answers := func(say, want string) bool {
		_, _ = b.w.WriteString(say + "\r\n")
		err = cmp.Or(err, b.w.Flush())
		line, failed := b.r.ReadSlice('\n')
		err = cmp.Or(err, failed)
		return err == nil && strings.HasPrefix(string(line), want)
	}
	if known := answers("\x00AUTH EXTERNAL", "DATA") && answers("DATA", "OK "); !known && !answers("AUTH ANONYMOUS", "OK ") {
		_ = conn.Close()
		return nil, cmp.Or(err, errors.New("the bus refused the connection"))
	}
	_, _ = b.w.WriteString("BEGIN\r\n")
	b.ask(daemon(), "org.freedesktop.DBus.Hello", "s", func(*decoder) {})
	if err := b.run(deadline); err != nil {
		return nil, err
	}
	return b, nil
}

// Close leaves the bus.
func (b *Bus) Close() error { return b.conn.Close() }

// Address asks a session's bus where the one for accessibility is.
func (b *Bus) Address(deadline time.Time) (address string, err error) {
	b.ask(Object{"org.a11y.Bus", "/org/a11y/bus"}, "org.a11y.Bus.GetAddress", "s", func(d *decoder) { address = d.text() })
	err = b.run(deadline)
	return address, err
}

// ask queues a call whose answer has the signature result. Its arguments are strings, int32s and uint32s.
func (b *Bus) ask(to Object, method, result string, then func(*decoder), args ...any) {
	b.queue = append(b.queue, call{to, method, result, args, then})
}

// get queues the reading of a property, whose value has the signature result.
func (b *Bus) get(of Object, in, name, result string, then func(*decoder)) {
	b.ask(of, "org.freedesktop.DBus.Properties.Get", "v", func(d *decoder) {
		if d.signature() != result {
			d = &decoder{}
		}
		then(d)
	}, prefix+in, name)
}

// run makes the queued calls, and those that their answers lead to, many at a time.
func (b *Bus) run(deadline time.Time) error {
	waiting := map[uint32]call{}
	err := b.conn.SetDeadline(deadline)
	for err == nil && len(b.queue)+len(waiting) > 0 {
		for ; len(b.queue) > 0 && len(waiting) < maxWaiting; b.queue = b.queue[1:] {
			b.serial++
			waiting[b.serial] = b.queue[0]
			_, _ = b.w.Write(b.queue[0].encode(b.serial))
		}
		if b.r.Buffered() == 0 {
			err = b.w.Flush()
		}
		if err == nil {
			err = b.receive(waiting)
		}
	}
	if err != nil {
		b.queue = nil
		_ = b.conn.Close()
	}
	return err
}

// receive reads one message, and hands it to the call that it answers.
func (b *Bus) receive(waiting map[uint32]call) error {
	head, err := b.r.Peek(16)
	if err != nil {
		return err
	}
	d := &decoder{data: head, big: head[0] == 'B', at: 4}
	body, _, fields := uint64(d.number()), d.number(), uint64(d.number())
	size := (16+fields+7)&^7 + body
	if size > maxMessage {
		return fmt.Errorf("a program sent a message of %d bytes", size)
	}
	d.data = make([]byte, size)
	if _, err := io.ReadFull(b.r, d.data); err != nil {
		return err
	}
	const answer, failure = 2, 3
	kind := d.data[1]
	serial, signature := d.header()
	if c, ok := waiting[serial]; ok && (kind == answer || kind == failure) {
		if delete(waiting, serial); kind == failure || signature != c.result {
			d = &decoder{}
		}
		c.then(d)
	}
	return nil
}
