// Package frame is the message of Feishu's long connection. It is one flat
// Protocol Buffers message, which is no reason to link a library for those.
package frame

import (
	"encoding/binary"
	"errors"
)

// The methods of frames.
const (
	Control = 0
	Data    = 1
)

// Header is a name with a value.
type Header struct{ Key, Value string }

// Frame has the message's fields, in the order of their numbers.
type Frame struct {
	Seq, Log, Service, Method uint64
	Headers                   []Header
	Encoding, Type            string
	Payload                   []byte
	NewLog                    string
}

// Get returns a header's value.
func (f Frame) Get(key string) string {
	for _, h := range f.Headers {
		if h.Key == key {
			return h.Value
		}
	}
	return ""
}

// The wire types.
const (
	varint  = 0
	fixed64 = 1
	sized   = 2
	fixed32 = 5
)

func appendSized[T string | []byte](b []byte, field byte, value T) []byte {
	return append(binary.AppendUvarint(append(b, field<<3|sized), uint64(len(value))), value...)
}

// Encode writes the first four fields even if they are zero, since they are required.
func (f Frame) Encode() (b []byte) {
	for i, n := range []uint64{f.Seq, f.Log, f.Service, f.Method} {
		b = binary.AppendUvarint(append(b, byte(i+1)<<3|varint), n)
	}
	for _, h := range f.Headers {
		b = appendSized(b, 5, appendSized(appendSized(nil, 1, h.Key), 2, h.Value))
	}
	if b = appendSized(appendSized(b, 6, f.Encoding), 7, f.Type); f.Payload != nil {
		b = appendSized(b, 8, f.Payload)
	}
	return appendSized(b, 9, f.NewLog)
}

var errBroken = errors.New("a frame is broken")

// Decode passes over fields that it does not know.
func Decode(b []byte) (f Frame, err error) {
	numbers := map[uint64]*uint64{1: &f.Seq, 2: &f.Log, 3: &f.Service, 4: &f.Method}
	texts := map[uint64]*string{6: &f.Encoding, 7: &f.Type, 9: &f.NewLog}
	whole := each(b, func(field, n uint64, value []byte) bool {
		switch {
		case numbers[field] != nil:
			*numbers[field] = n
		case texts[field] != nil:
			*texts[field] = string(value)
		case field == 8:
			f.Payload = value
		case field == 5:
			var parts [3]string
			defer func() { f.Headers = append(f.Headers, Header{parts[1], parts[2]}) }()
			return each(value, func(field, _ uint64, value []byte) bool {
				if field < 3 {
					parts[field] = string(value)
				}
				return true
			})
		}
		return true
	})
	if !whole {
		return Frame{}, errBroken
	}
	return f, nil
}

// each visits the fields of a message, and reports whether all could be read.
func each(b []byte, visit func(field, n uint64, value []byte) bool) bool {
	next := func() (uint64, bool) {
		n, size := binary.Uvarint(b)
		b = b[max(size, 0):]
		return n, size > 0
	}
	for len(b) > 0 {
		var n, size uint64
		tag, ok := next()
		switch tag & 7 {
		case varint:
			n, ok = next()
		case sized:
			size, ok = next()
		case fixed64:
			size = 8
		case fixed32:
			size = 4
		default:
			return false
		}
		if !ok || tag == 0 || size > uint64(len(b)) || !visit(tag>>3, n, b[:size]) {
			return false
		}
		b = b[size:]
	}
	return true
}
