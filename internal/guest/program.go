package guest

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
)

// lastWords is how much of a program's standard error is kept.
const lastWords = 4 << 10

// Program is a line of shell that a driver on the host talks to. It lasts as long as the guest.
type Program struct {
	Name string `json:"name"`
	Line string `json:"line"`
}

// program is one that has been started. What it prints while nobody is connected is dropped.
type program struct {
	*ward
	stdin  *os.File
	peer   atomic.Pointer[io.WriteCloser]
	stderr tail
	done   chan struct{}
}

func (p *program) Write(data []byte) (int, error) {
	if peer := p.peer.Load(); peer != nil {
		_, _ = (*peer).Write(data) // one that has gone is replaced by the next
	}
	return len(data), nil
}

// hangUp ends the connection that the program has, in favour of next.
func (p *program) hangUp(next *io.WriteCloser) {
	if last := p.peer.Swap(next); last != nil {
		_ = (*last).Close()
	}
}

type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-lastWords):]
	return len(data), nil
}

// programs has them by name, with the owner's memo.
type programs struct {
	mu   sync.Mutex
	all  map[string]*program
	memo []byte
}

// join makes a stream a program's standard input and output, and starts the program if need be.
func (s *Server) join(w *wire, stream io.ReadWriteCloser, want Program) (err error) {
	s.programs.mu.Lock()
	p := s.programs.all[want.Name]
	fresh := p == nil || closed(p.done)
	if fresh {
		if p, err = s.startProgram(want.Line); err == nil {
			s.programs.all[want.Name] = p
		}
	}
	s.programs.mu.Unlock()
	if err != nil {
		return err
	}
	_ = w.send(fresh) // if the host has gone, that shows below
	peer := new(io.WriteCloser(stream))
	if p.hangUp(peer); fresh {
		_, _ = p.stdin.WriteString("\n")
	}
	if !closed(p.done) {
		_, _ = io.Copy(p.stdin, stream) // the host sends nothing before the answer, so w holds none of it
	}
	p.peer.CompareAndSwap(peer, nil)
	return nil
}

func (s *Server) startProgram(line string) (*program, error) {
	// It starts nothing until it has a family, and somebody to hear it.
	cmd := s.shells.shell.command("read -r _ || exit; "+enterFolder+`exec "$@"`, s.config.Dir, s.config.Project, s.shells.shell.path, "-c", line)
	stdin, input, errIn := os.Pipe()
	fromOut, stdout, errOut := os.Pipe()
	fromErr, stderr, errErr := os.Pipe()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	p := &program{stdin: input, done: make(chan struct{})}
	out, errs := startPump(p, fromOut), startPump(&p.stderr, fromErr)
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		p.ward, err = s.shells.start(cmd, false)
	}
	if _, _, _ = stdin.Close(), stdout.Close(), stderr.Close(); err != nil {
		return nil, errors.Join(err, input.Close())
	}
	s.shells.breaches.begin(p.ward, line)
	go func() {
		_ = s.platform.Wait(cmd) // its standard error says it all
		kill(p.family)
		p.account.End()
		out.drain()
		errs.drain()
		_ = input.Close()
		close(p.done)
		p.hangUp(nil)
	}()
	return p, nil
}

func (ps *programs) end(name string) (stderr string) {
	ps.mu.Lock()
	p := ps.all[name]
	ps.mu.Unlock()
	if p == nil {
		return ""
	}
	if p.hangUp(nil); !closed(p.done) {
		kill(p.family)
	}
	<-p.done
	p.stderr.mu.Lock()
	defer p.stderr.mu.Unlock()
	return string(p.stderr.data)
}

func (ps *programs) remember(memo []byte) []byte {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if len(memo) > 0 {
		ps.memo = memo
	}
	return ps.memo
}

func dialSocket(w *wire, stream io.ReadWriteCloser, name string) error {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: name})
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if w.send(struct{}{}) == nil {
		splice(conn, stream)
	}
	return nil
}

// Join connects to a program's standard input and output. It reports whether that had to be started.
func (c *Client) Join(ctx context.Context, p Program) (conn net.Conn, fresh bool, err error) {
	conn, err = c.open(ctx, request{Program: &p}, &fresh)
	return conn, fresh, err
}

// EndProgram kills one with all that it has started, and returns the end of its standard error.
func (c *Client) EndProgram(ctx context.Context, name string) (string, error) {
	return call[string](ctx, c, request{EndProgram: name})
}

// DialSocket connects to a Unix socket in the sandbox.
func (c *Client) DialSocket(ctx context.Context, name string) (net.Conn, error) {
	return c.open(ctx, request{Socket: name}, &struct{}{})
}

// Memo has the guest hold, for its next owner, what must not be written to disk.
// An empty memo changes nothing. It returns what is held.
func (c *Client) Memo(ctx context.Context, memo []byte) ([]byte, error) {
	return call[[]byte](ctx, c, request{Memo: new(append([]byte{}, memo...))})
}
