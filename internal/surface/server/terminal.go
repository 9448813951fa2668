package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/belay/belay"
)

// maxMessage bounds one message to a WebSocket.
const maxMessage = 1 << 20

func (s *Server) terminalRoutes() {
	rawRoute(s, ScopeWrite, "GET /tasks/{id}/terminal", "openTerminal", "A terminal, or one command, in the task's sandbox", s.terminal, status(http.StatusSwitchingProtocols),
		explained(`A WebSocket. Its first message is text: {"command": [...]}, {"line": "..."} or, for a shell, neither; with "size": {"rows", "cols"} and "term" for a pseudo-terminal.
After that, binary messages are input, and text is {"size": {"rows", "cols"}} or {"eof": true}.
The server sends binary messages whose first byte is 1 for standard output or 2 for standard error, and at last text: {"exit": N} or {"problem": Problem}.`))
}

func (s *Server) terminal(w http.ResponseWriter, r *http.Request, c *Caller, in *struct {
	TaskID
	Hold bool `query:"hold" doc:"Keep a stopped task until the command ends. Otherwise that gives way to a resume, an apply or a removal."`
}) error {
	t, err := c.Client.Task(r.Context(), in.ID)
	if err != nil {
		return err
	}
	shell := c.Client.Visit
	if in.Hold {
		shell = c.Client.Shell
	}
	return s.socket(w, r, c, func(ctx context.Context, conn *websocket.Conn) (any, error) {
		exit, err := converse(ctx, conn, func(ctx context.Context, command belay.Terminal, console belay.Console) (int, error) {
			return shell(ctx, t.ID, command, console)
		})
		return map[string]int{"exit": exit}, err
	})
}

// socket answers with a WebSocket. Its last message is what talk returns, unless that is nil, or else the problem.
func (s *Server) socket(w http.ResponseWriter, r *http.Request, c *Caller, talk func(context.Context, *websocket.Conn) (last any, err error)) error {
	if !upgrades(r) {
		w.Header().Set("Upgrade", "websocket")
		return refuse(http.StatusUpgradeRequired, "invalid", "open this route as a WebSocket")
	}
	leave, err := c.Home.admitStream()
	if err != nil {
		return err
	}
	defer leave()
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // checkSite has judged the origin
	if err != nil {
		return nil //nolint:nilerr // Accept has answered
	}
	defer func() { _ = conn.Close(websocket.StatusNormalClosure, "") }()
	conn.SetReadLimit(maxMessage)
	r, end := within(r, s.stopping)
	defer end()
	last, err := talk(r.Context(), conn)
	if err != nil {
		last = map[string]*Problem{"problem": s.problem(r, c, err)}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), stalled)
	defer cancel()
	if last != nil {
		_ = wsjson.Write(ctx, conn, last) // if this fails, the caller has left
	}
	return nil
}

func upgrades(r *http.Request) bool { return r.Header.Get("Upgrade") != "" }

// converse runs the command that the first message names.
func converse(ctx context.Context, conn *websocket.Conn, run func(context.Context, belay.Terminal, belay.Console) (int, error)) (int, error) {
	first, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	var command belay.Terminal
	if _, data, err := conn.Read(first); err != nil {
		return 0, context.Canceled
	} else if err := json.Unmarshal(data, &command); err != nil {
		return 0, invalid(`the first message must be JSON, such as {"line": "ls"}: %v`, err)
	}
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	stdin, typed := io.Pipe()
	defer func() { _ = stdin.Close() }()
	resized := make(chan belay.Size)
	go func() { hangUp(listen(ctx, conn, typed, resized)) }()
	go func() { hangUp(pulse(ctx, conn)) }()
	exit, err := run(ctx, command, belay.Console{Stdin: stdin, Stdout: channel{conn, 1}, Stderr: channel{conn, 2}, Resized: resized})
	if p, ok := errors.AsType[*Problem](context.Cause(ctx)); ok {
		return 0, p
	}
	return exit, err
}

// listen passes on what the caller sends, until they leave.
func listen(ctx context.Context, conn *websocket.Conn, typed io.WriteCloser, resized chan<- belay.Size) error {
	for {
		kind, data, err := conn.Read(context.WithoutCancel(ctx)) // or the connection would end before its last message
		if err != nil {
			return err
		} else if kind == websocket.MessageBinary {
			_, _ = typed.Write(data) // the command need not read it
			continue
		}
		var control struct {
			Size *belay.Size
			EOF  bool
		}
		switch err := json.Unmarshal(data, &control); {
		case err != nil || control.Size == nil && !control.EOF:
			return invalid(`send input in binary messages, and as text only {"size": {"rows": 24, "cols": 80}} or {"eof": true}`)
		case control.EOF:
			_ = typed.Close()
		default:
			select {
			case resized <- *control.Size:
			case <-ctx.Done():
			}
		}
	}
}

// pulse keeps proxies from closing a quiet terminal. It also notices a caller who has left behind input that is not read.
func pulse(ctx context.Context, conn *websocket.Conn) error {
	for tick := time.Tick(heartbeat); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return nil
		}
		wait, cancel := context.WithTimeout(context.WithoutCancel(ctx), stalled)
		err := conn.Ping(wait)
		if cancel(); err != nil && !errors.Is(err, context.DeadlineExceeded) { // the answer may wait behind that input
			return err
		}
	}
}

// channel writes one of a command's output streams.
type channel struct {
	conn   *websocket.Conn
	number byte
}

func (c channel) Write(p []byte) (int, error) {
	ctx, cancel := context.WithTimeout(context.Background(), stalled)
	defer cancel()
	if c.conn.Write(ctx, websocket.MessageBinary, append([]byte{c.number}, p...)) != nil {
		return 0, context.Canceled
	}
	return len(p), nil
}
