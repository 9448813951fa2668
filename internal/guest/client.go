package guest

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/belay/belay/internal/guest/files"
)

// grace is how long a guest has to answer a request that was given up.
const grace = 5 * time.Second

// Client is the host's end of a connection to a guest. An error is ErrLost, a
// *files.Error that the model can act on, or the context's.
type Client struct {
	mux *yamux.Session
	// These are set on copies, by with.
	key       string
	at        int64
	thorough  bool
	untracked bool
	weight    *atomic.Int64
}

// NewClient talks to the guest at the other end of conn.
func NewClient(conn io.ReadWriteCloser) (*Client, error) {
	mux, err := yamux.Client(conn, muxConfig(conn))
	return &Client{mux: mux}, err
}

// Close ends the connection, but not the guest.
func (c *Client) Close() error { return c.mux.Close() }

// Closed reports whether the connection has ended, at either end.
func (c *Client) Closed() bool { return c.mux.IsClosed() }

// Owned reports whether the guest answers, and its owner is connected.
func (c *Client) Owned() bool {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	owned, _ := call[bool](ctx, c, request{Owned: true})
	return owned
}

func (c *Client) with(change func(*Client)) *Client {
	copied := *c
	change(&copied)
	return &copied
}

// Keyed returns a client whose command or file tool runs just once for this key.
// If the host dies meanwhile, the same request from the next gets the result.
func (c *Client) Keyed(key string) *Client { return c.with(func(c *Client) { c.key = key }) }

// At returns a client whose scans are for the event after this one in the journal.
func (c *Client) At(seq int64) *Client { return c.with(func(c *Client) { c.at = seq }) }

// Thorough returns a client whose scans look at every file.
func (c *Client) Thorough() *Client { return c.with(func(c *Client) { c.thorough = true }) }

// Untracked returns a client whose Restore looks at no other file. No Scan can follow that.
func (c *Client) Untracked() *Client { return c.with(func(c *Client) { c.untracked = true }) }

// Weighing returns a client that adds up the Weight of what it pushes.
func (c *Client) Weighing(sum *atomic.Int64) *Client {
	return c.with(func(c *Client) { c.weight = sum })
}

// Claim makes this client the guest's owner. It reports whether the guest has
// had its Restore, and speaks this version of the protocol.
func (c *Client) Claim(ctx context.Context, claim Claim) (usable bool, err error) {
	answer, err := call[claimed](ctx, c, request{Claim: &claim})
	return answer.Restored && answer.Protocol == protocol, err
}

// Quit has the guest kill its commands and end.
func (c *Client) Quit() {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	_, _ = call[struct{}](ctx, c, request{Quit: true}) // it may be gone before it answers
	_ = c.Close()
}

// Enforcement says, in a line for each limit, how large it is and what holds it.
func (c *Client) Enforcement() []string {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	lines, err := call[[]string](ctx, c, request{Enforcement: true})
	if err != nil {
		return []string{"limits: unknown, as " + err.Error()}
	}
	return lines
}

// exchange sends a request and lets talk do the rest. When the context ends,
// the guest sees the stream close, gives up, and still says how far it got.
func (c *Client) exchange(ctx context.Context, req request, talk func(*wire) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	stream, err := c.mux.OpenStream()
	if err != nil {
		return lost(err)
	}
	defer func() { _ = stream.Close() }()
	w := newWire(stream)
	req.Key = c.key
	err = w.send(req)
	defer context.AfterFunc(ctx, func() {
		_ = stream.SetDeadline(time.Now().Add(grace))
		if req.Key != "" { // a close alone could be a crash
			_ = w.finish(nil)
		}
		_ = stream.Close()
	})()
	if err == nil {
		err = talk(w)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, io.EOF), c.mux.IsClosed() && !errors.Is(err, ErrLost):
		return lost(err)
	}
	return err
}

func call[T any](ctx context.Context, c *Client, req request) (result T, err error) {
	err = c.exchange(ctx, req, func(w *wire) error { return w.receive(&result) })
	return result, err
}

// Run runs a command. If the context ends first, the outcome is Interrupted.
func (c *Client) Run(ctx context.Context, r Run) (Outcome, error) {
	return call[Outcome](ctx, c, request{Run: &r})
}

// Attend looks after a command that was left running.
func (c *Client) Attend(ctx context.Context, a Attend) (Outcome, error) {
	return call[Outcome](ctx, c, request{Attend: &a})
}

// Read runs the file tool of that name.
func (c *Client) Read(ctx context.Context, args files.ReadArgs) (files.Result, error) {
	return call[files.Result](ctx, c, request{Read: &args})
}

// Write runs the file tool of that name.
func (c *Client) Write(ctx context.Context, args files.WriteArgs) (files.Result, error) {
	return call[files.Result](ctx, c, request{Write: &args})
}

// Edit runs the file tool of that name.
func (c *Client) Edit(ctx context.Context, args files.EditArgs) (files.Result, error) {
	return call[files.Result](ctx, c, request{Edit: &args})
}

// Search runs the file tool of that name.
func (c *Client) Search(ctx context.Context, args files.SearchArgs) (files.Result, error) {
	return call[files.Result](ctx, c, request{Search: &args})
}

// Scan visits what has changed since the last Scan or Restore. From now on the
// paths in keep count as deliverables, even if .gitignore names them. After an
// error the changes are lost, and the sandbox must be started afresh.
func (c *Client) Scan(ctx context.Context, keep []string, visit Visit) error {
	return c.exchange(ctx, request{Scan: &scan{Keep: rawPaths(keep), At: c.at, Thorough: c.thorough}}, func(w *wire) error { return w.getTouches(visit) })
}

// Restore has a new guest write and delete the files that source names, and
// take the result as the start for Scan.
func (c *Client) Restore(ctx context.Context, excludes, keep []string, source func(Visit) error) error {
	return c.upload(ctx, request{Restore: &restore{scan: scan{Keep: rawPaths(keep)}, Excludes: excludes, Untracked: c.untracked}}, source)
}

// Salvage is Restore for a guest on the files of a dead one.
// The next Scan reports how they differ from the snapshot, which
// has the written and the deleted paths.
func (c *Client) Salvage(ctx context.Context, excludes, written, deleted []string) error {
	r := restore{scan: scan{Keep: rawPaths(written)}, Excludes: excludes, Salvage: true, Deleted: rawPaths(deleted)}
	return c.upload(ctx, request{Restore: &r}, func(Visit) error { return nil })
}

func (c *Client) upload(ctx context.Context, req request, source func(Visit) error) error {
	return c.exchange(ctx, req, func(w *wire) error {
		if err := source(w.putTouch); err != nil {
			return err
		}
		if err := w.finish(nil); err != nil {
			return err
		}
		return w.receive(&struct{}{})
	})
}

func rawPaths(paths []string) [][]byte {
	raw := make([][]byte, len(paths))
	for i, p := range paths {
		raw[i] = []byte(p)
	}
	return raw
}

// Console is the person's end of a Terminal.
type Console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Resized        <-chan Size
}

// Terminal runs a command connected to a console, and returns its exit status.
// When either it or the context ends, all that it has started is killed.
func (c *Client) Terminal(ctx context.Context, t Terminal, console Console) (exit int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The end of the stream is not enough, as it waits behind input that the command does not read.
	name := rand.Text()
	context.AfterFunc(ctx, func() { _, _ = call[struct{}](context.Background(), &Client{mux: c.mux}, request{HangUp: name}) })
	err = c.exchange(ctx, request{Terminal: &t, Name: name}, func(w *wire) error {
		go func() {
			_, _ = io.Copy(terminalWriter{w: w}, console.Stdin)
			_ = w.send(terminalFrame{EOF: true})
		}()
		go func() {
			for {
				select {
				case size := <-console.Resized:
					_ = w.send(terminalFrame{Size: &size})
				case <-ctx.Done():
					return
				}
			}
		}()
		for {
			var f terminalFrame
			err := w.receive(&f)
			switch {
			case err != nil:
			case f.Exit != nil:
				exit = *f.Exit
				return nil
			case f.Stderr:
				_, err = console.Stderr.Write(f.Data)
			default:
				_, err = console.Stdout.Write(f.Data)
			}
			if err != nil {
				return err
			}
		}
	})
	return exit, err
}

type terminalWriter struct {
	w      *wire
	stderr bool
}

func (t terminalWriter) Write(p []byte) (int, error) {
	return len(p), t.w.send(terminalFrame{Data: p, Stderr: t.stderr})
}
