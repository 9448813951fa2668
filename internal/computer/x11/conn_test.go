package x11

import (
	"bytes"
	"image"
	"io"
	"math/rand/v2"
	"net"
	"runtime"
	"testing"
	"time"
)

// liar is a server that answers each request with noise, in a frame that is mostly right.
type liar struct {
	net.Conn
	*rand.Rand
	out    bytes.Buffer
	client func() uint16
	reads  int
}

func (l *liar) SetDeadline(time.Time) error { return nil }
func (l *liar) Close() error                { return nil }
func (l *liar) Write(p []byte) (int, error) { return len(p), nil }

func (l *liar) Read(p []byte) (int, error) {
	if l.reads++; l.reads > 200 { // in place of a deadline
		return 0, io.EOF
	} else if l.out.Len() == 0 {
		words := uint32(l.IntN(3) * l.IntN(600))
		noise := make([]byte, 32+4*words)
		for i := range noise {
			noise[i] = []byte{0, 1, 2, 0xff, byte(l.Uint32())}[l.IntN(5)]
		}
		if l.IntN(40) == 0 {
			words = l.Uint32()
		}
		copy(noise, pack(byte(1), noise[1], l.client(), words))
		if l.IntN(10) == 0 {
			noise[0] = byte(l.IntN(40))
		}
		l.out.Write(noise)
	}
	return l.out.Read(p)
}

func TestNoReplyCrashesTheClientOrFillsItsMemory(t *testing.T) {
	const seeds = 300
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	img, failed := image.NewRGBA(image.Rect(0, 0, 8, 8)), 0
	for seed := range uint64(seeds) {
		server := &liar{Rand: rand.New(rand.NewPCG(seed, 0))}
		c := newConn(server)
		if server.client = func() uint16 { return c.sent }; seed%3 == 0 {
			_ = c.greet(nil)
		}
		c.minKey, c.keys = 8, byte(seed)
		for range 5 {
			c.Text(1, "a")
			c.Children(1)
			c.Bounds(1)
			c.Keymap()
			c.Shortcut(1, 9, 0)
			c.Copy(img, 1, image.Point{}, image.Rect(-5, -5, 5, 5))
		}
		if c.Err() != nil {
			failed++
		}
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > seeds<<20 || failed == 0 {
		t.Errorf("%d bytes were allocated, and %d connections failed", after.TotalAlloc-before.TotalAlloc, failed)
	}
}

func TestACookieIsOnlyForItsDisplay(t *testing.T) {
	entry := func(host, display, cookie string) []byte {
		b := []byte{1, 0}
		for _, field := range []string{host, display, cookieScheme, cookie} {
			b = append(append(b, 0, byte(len(field))), field...)
		}
		return b
	}
	file := bytes.Join([][]byte{entry("far", "0", "a"), entry("here", "1", "b"), entry("here", "0", "c")}, nil)
	if got := Cookie(file, "here", "0"); string(got) != "c" {
		t.Errorf("got %q", got)
	}
	for end := range file {
		if got := Cookie(file[:end], "here", "0"); got != nil {
			t.Errorf("got %q from %d bytes", got, end)
		}
	}
}
