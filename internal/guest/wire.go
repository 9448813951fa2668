package guest

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/hashicorp/yamux"

	"github.com/belay/belay/internal/guest/files"
)

// A frame is a tag, a length of four bytes and that much data.
const (
	tagValue = 'v' // JSON
	tagData  = 'd' // a piece of content
	tagEnd   = 'e' // ends content, or a list of values
	tagError = 'x' // a files.Error; ends the stream

	maxFrame = 64 << 20
)

func muxConfig(conn io.ReadWriteCloser) *yamux.Config {
	c := yamux.DefaultConfig()
	c.EnableKeepAlive = false // a laptop that slept would look dead
	c.LogOutput = io.Discard
	if _, ok := conn.(interface{ OutlastsOutages() }); ok { // it ends by itself when one is too long
		c.StreamOpenTimeout = 0
	}
	return c
}

// wire reads and writes the frames of one stream.
type wire struct {
	r *bufio.Reader

	mu sync.Mutex // a terminal has several writers
	w  *bufio.Writer
}

func newWire(stream io.ReadWriter) *wire {
	return &wire{r: bufio.NewReader(stream), w: bufio.NewWriter(stream)}
}

func (w *wire) put(tag byte, data []byte) error {
	if len(data) > maxFrame {
		return &files.Error{Code: "too_large", Message: fmt.Sprintf("a message to or from the sandbox may hold %d MiB at most", maxFrame>>20),
			Suggestion: "Work in smaller pieces."}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = w.w.Write(binary.BigEndian.AppendUint32([]byte{tag}, uint32(len(data)))) // an error sticks
	_, err := w.w.Write(data)
	return err
}

func (w *wire) flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.w.Flush()
}

func (w *wire) putJSON(tag byte, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return w.put(tag, data)
}

// send writes a value at once.
func (w *wire) send(v any) error {
	if err := w.putJSON(tagValue, v); err != nil {
		return err
	}
	return w.flush()
}

// finish ends a list of values, or reports the error that cut it short.
func (w *wire) finish(err error) error {
	if err == nil {
		return errors.Join(w.put(tagEnd, nil), w.flush())
	}
	e, ok := errors.AsType[*files.Error](err)
	if !ok {
		e = &files.Error{Code: "sandbox_error", Message: err.Error()}
	}
	return errors.Join(w.putJSON(tagError, e), w.flush())
}

// get reads a frame of the wanted kind, or returns io.EOF for an end frame.
func (w *wire) get(want byte) ([]byte, error) {
	var head [5]byte
	if _, err := io.ReadFull(w.r, head[:]); err != nil {
		return nil, lost(err)
	}
	size := binary.BigEndian.Uint32(head[1:])
	if size > maxFrame {
		return nil, lost(fmt.Errorf("a frame of %d bytes", size))
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(w.r, data); err != nil {
		return nil, lost(err)
	}
	switch head[0] {
	case want:
		return data, nil
	case tagEnd:
		return nil, io.EOF
	case tagError:
		var e files.Error
		if err := json.Unmarshal(data, &e); err != nil {
			return nil, lost(err)
		}
		return nil, &e
	}
	return nil, lost(fmt.Errorf("a frame of kind %q", head[0]))
}

func (w *wire) receive(v any) error {
	data, err := w.get(tagValue)
	if err != nil {
		return err
	}
	return lost(json.Unmarshal(data, v))
}

// ErrLost says that the guest has died, or no longer speaks the protocol.
var ErrLost = errors.New("the sandbox was lost")

// lost does not wrap its cause, lest a broken stream pass for an orderly io.EOF.
func lost(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrLost, cause.Error())
}

// Visit takes a Touch and, if it is Written, its content.
type Visit func(t Touch, content io.Reader) error

// putTouch is the Visit that sends.
func (w *wire) putTouch(t Touch, content io.Reader) error {
	if err := w.putJSON(tagValue, t); err != nil || t.Kind != Written {
		return err
	}
	if _, err := io.Copy(dataWriter{w}, content); err != nil {
		return err
	}
	return w.put(tagEnd, nil)
}

// getTouches reads Touches up to the end of their list.
func (w *wire) getTouches(visit Visit) error {
	for {
		var t Touch
		if err := w.receive(&t); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		content := &dataReader{w: w}
		if t.Kind != Written {
			content.err = io.EOF
		}
		if err := visit(t, content); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, content); err != nil {
			return err
		}
	}
}

type dataWriter struct{ w *wire }

func (d dataWriter) Write(p []byte) (int, error) {
	n := min(len(p), maxFrame)
	if err := d.w.put(tagData, p[:n]); err != nil || n == len(p) {
		return n, err
	}
	rest, err := d.Write(p[n:])
	return n + rest, err
}

type dataReader struct {
	w    *wire
	rest []byte
	err  error
}

// WriteTo spares io.Copy a buffer for each file.
func (d *dataReader) WriteTo(w io.Writer) (all int64, err error) {
	for ; len(d.rest) > 0 || d.err == nil; d.rest, d.err = d.w.get(tagData) {
		if len(d.rest) == 0 {
			continue
		}
		n, err := w.Write(d.rest)
		if all, d.rest = all+int64(n), d.rest[n:]; err != nil {
			return all, err
		}
	}
	if errors.Is(d.err, io.EOF) {
		return all, nil
	}
	return all, d.err
}

func (d *dataReader) Read(p []byte) (int, error) {
	for len(d.rest) == 0 {
		if d.err != nil {
			return 0, d.err
		}
		d.rest, d.err = d.w.get(tagData)
	}
	n := copy(p, d.rest)
	d.rest = d.rest[n:]
	return n, nil
}
