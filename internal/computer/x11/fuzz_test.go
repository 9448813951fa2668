package x11

import (
	"bytes"
	"image"
	"net"
	"slices"
	"testing"
)

// replaying is a server that says some bytes, whatever it is asked.
type replaying struct {
	net.Conn
	said *bytes.Reader
}

func (r replaying) Read(p []byte) (int, error) { return r.said.Read(p) }
func (replaying) Write(p []byte) (int, error)  { return len(p), nil }
func (replaying) Close() error                 { return nil }

func FuzzAServersBytes(f *testing.F) {
	reply := func(seq uint16, more uint32) []byte {
		return append(pack(uint16(1), seq, more, uint32(7), uint32(0), uint32(4)), make([]byte, 12+4*more)...)
	}
	f.Add(slices.Concat(reply(1, 0), reply(2, 1), reply(3, 2), reply(4, 4)))
	f.Fuzz(func(t *testing.T, said []byte) {
		if err := newConn(replaying{said: bytes.NewReader(said)}).greet(nil); err == nil && len(said) < 8*32 {
			t.Fatal("so few bytes pass for all the answers of a greeting")
		}
		c := newConn(replaying{said: bytes.NewReader(said)})
		text, children := c.Text(1, "WM_NAME"), c.Children(1)
		c.Copy(image.NewRGBA(image.Rect(0, 0, 2, 2)), 1, image.Point{}, image.Rect(0, 0, 2, 2))
		if len(text) > 3*len(said) || 4*len(children) > len(said) {
			t.Fatalf("it has believed a length: %d bytes of text, and %d windows", len(text), len(children))
		}
	})
}

func FuzzCookie(f *testing.F) {
	f.Add(Authority([]byte("cookie")))
	f.Fuzz(func(t *testing.T, file []byte) {
		if cookie := Cookie(file, "host", "0"); !bytes.Contains(file, cookie) {
			t.Fatalf("it has made %q up", cookie)
		} else if len(file) < 1<<16 && !bytes.Equal(Cookie(Authority(file), "host", "0"), file) {
			t.Fatal("as a cookie it does not come back")
		}
	})
}
