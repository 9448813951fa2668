package atspi

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
)

// The fields of a message's header.
const (
	fieldPath = iota + 1
	fieldInterface
	fieldMember
	_
	fieldReplyTo
	fieldDestination
	_
	fieldSignature
)

type encoder []byte

func (e *encoder) align(n int) { *e = append(*e, make([]byte, -len(*e)&(n-1))...) }

func (e *encoder) number(n uint32) {
	e.align(4)
	*e = binary.LittleEndian.AppendUint32(*e, n)
}

func (e *encoder) text(s string) {
	e.number(uint32(len(s)))
	*e = append(append(*e, s...), 0)
}

func (c call) encode(serial uint32) []byte {
	var (
		body      encoder
		signature []byte
	)
	for _, arg := range c.args {
		switch arg := arg.(type) {
		case string:
			signature = append(signature, 's')
			body.text(arg)
		case int32:
			signature = append(signature, 'i')
			body.number(uint32(arg))
		case uint32:
			signature = append(signature, 'u')
			body.number(arg)
		}
	}
	e := encoder{'l', 1, 0, 1}
	e.number(uint32(len(body)))
	e.number(serial)
	e.number(0)
	field := func(code, kind byte) *encoder {
		e.align(8)
		e = append(e, code, 1, kind, 0)
		return &e
	}
	dot := strings.LastIndexByte(c.method, '.')
	field(fieldPath, 'o').text(c.to.Path)
	field(fieldInterface, 's').text(c.method[:dot])
	field(fieldMember, 's').text(c.method[dot+1:])
	field(fieldDestination, 's').text(c.to.Owner)
	field(fieldSignature, 'g')
	e = append(append(append(e, byte(len(signature))), signature...), 0)
	binary.LittleEndian.PutUint32(e[12:], uint32(len(e)-16))
	e.align(8)
	return append(e, body...)
}

// decoder reads a message. Past its end there are only zeros and empty things.
type decoder struct {
	data []byte
	at   int
	big  bool
}

func (d *decoder) align(n int) { d.at = min((d.at+n-1)&^(n-1), len(d.data)) }

func (d *decoder) take(n uint32) []byte {
	from := d.at
	d.at += int(min(uint64(n), uint64(len(d.data)-from)))
	return d.data[from:d.at]
}

func (d *decoder) octet() byte {
	var b [1]byte
	copy(b[:], d.take(1))
	return b[0]
}

func (d *decoder) number() uint32 {
	var b [4]byte
	d.align(4)
	if copy(b[:], d.take(4)); d.big {
		return binary.BigEndian.Uint32(b[:])
	}
	return binary.LittleEndian.Uint32(b[:])
}

func (d *decoder) integer() int { return int(int32(d.number())) }

func (d *decoder) float() float64 {
	d.align(8)
	both := uint64(d.number()) | uint64(d.number())<<32
	if d.big {
		both = bits.RotateLeft64(both, 32)
	}
	return math.Float64frombits(both)
}

// text keeps no more than any text that is asked for has.
func (d *decoder) text() string {
	s := d.take(d.number())
	d.take(1)
	return strings.ToValidUTF8(string(s[:min(len(s), 4*MaxText)]), "")
}

func (d *decoder) signature() string {
	s := d.take(uint32(d.octet()))
	d.take(1)
	return string(s)
}

func (d *decoder) object() Object {
	const longest = 255
	d.align(8)
	if o := (Object{d.text(), d.text()}); max(len(o.Owner), len(o.Path)) <= longest {
		return o
	}
	return Object{}
}

// each calls item for each of an array's, which begin at multiples of align.
func (d *decoder) each(align int, item func()) {
	size := uint64(d.number())
	d.align(align)
	for end := min(uint64(d.at)+size, uint64(len(d.data))); uint64(d.at) < end; d.align(align) {
		if item(); uint64(d.at) >= end {
			return
		}
	}
}

// header reads the fields of a whole message, up to its body.
func (d *decoder) header() (replyTo uint32, signature string) {
	d.at = 12
	d.each(8, func() {
		switch code, kind := d.octet(), d.signature(); {
		case code == fieldReplyTo:
			replyTo = d.number()
		case code == fieldSignature:
			signature = d.signature()
		case kind == "u":
			d.number()
		default:
			d.text()
		}
	})
	d.align(8)
	return replyTo, signature
}
