package guest

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/hashicorp/yamux"

	"github.com/belay/belay/internal/guest/files"
)

func frame(tag byte, data string) string {
	return string(binary.BigEndian.AppendUint32([]byte{tag}, uint32(len(data)))) + data
}

// connectTo returns a client whose guest is the given function.
func connectTo(t *testing.T, guest func(net.Conn)) *Client {
	ours, theirs := net.Pipe()
	go guest(theirs)
	c, err := NewClient(ours)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(c.Close(), theirs.Close()) })
	return c
}

// answering is a guest that gives one answer to every request.
func answering(answer string) func(net.Conn) {
	return func(conn net.Conn) {
		mux, err := yamux.Server(conn, muxConfig(conn))
		for err == nil {
			var stream net.Conn
			if stream, err = mux.Accept(); err == nil {
				_ = newWire(stream).receive(&request{})
				_, _ = io.WriteString(stream, answer)
				_ = stream.Close()
			}
		}
	}
}

// askEverything makes a request for each shape of answer.
func askEverything(ctx context.Context, c *Client) []error {
	_, run := c.Run(ctx, Run{})
	_, terminal := c.Terminal(ctx, Terminal{}, Console{Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard})
	return []error{run, terminal, c.Scan(ctx, nil, func(_ Touch, content io.Reader) error {
		_, err := io.Copy(io.Discard, content)
		return err
	})}
}

func FuzzAnswer(f *testing.F) {
	for _, answer := range []string{
		frame(tagValue, `{"end":"exited","exit":1}`), frame(tagValue, "null"), frame(tagEnd, ""), frame(tagError, `{"code":"x"}`),
		frame(tagValue, `{"kind":"written"}`) + frame(tagData, "a") + frame(tagEnd, "") + frame(tagEnd, ""),
		"\x00\x01\x00\x01\x00\x00\x00\x02\x00\x00\x00\x00", // opens a stream of the guest's own
	} {
		f.Add(answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		babbling := func(conn net.Conn) {
			go func() { _, _ = io.Copy(io.Discard, conn) }()
			_, _ = io.WriteString(conn, answer)
			_ = conn.Close()
		}
		for _, guest := range []func(net.Conn){answering(answer), babbling} {
			for _, err := range askEverything(t.Context(), connectTo(t, guest)) {
				if _, told := errors.AsType[*files.Error](err); err != nil && !told && !errors.Is(err, ErrLost) {
					t.Errorf("an error of no known kind: %v", err)
				}
			}
		}
	})
}

func TestBrokenAnswerLosesTheGuest(t *testing.T) {
	t.Parallel()
	for _, answer := range []string{"", "v\x00", "v\xff\xff\xff\xff", "v\x00\x00\x00\x09{}", frame('?', "{}"), frame(tagValue, "{"), frame(tagError, "[")} {
		for _, err := range askEverything(t.Context(), connectTo(t, answering(answer))) {
			if !errors.Is(err, ErrLost) {
				t.Errorf("%q: got %v", answer, err)
			}
		}
	}
}
