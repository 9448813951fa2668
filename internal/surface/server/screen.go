package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/account"
)

// abandoned is how long a person keeps control without using it.
const abandoned = 15 * time.Minute

func (s *Server) screenRoutes() {
	rawRoute(s, ScopeWrite, "GET /tasks/{id}/screen", "openScreen", "The task's browser or desktop, live, and a way to take it over", s.screen, status(http.StatusSwitchingProtocols),
		explained(`A WebSocket. The server sends each frame as a binary message, a JPEG or a PNG. As text it sends {"live", "title", "control"} whenever one of them changes,
{"error": "..."} for a message that it refuses, and at last {"problem": Problem} if something has ended the view.
The caller sends text: {"control": "take"}; {"control": "give"}, with "keep": NAME to keep the browser's profile; and, while it has control,
{"input": {"type", ...}}. The types are move, down and up (x and y from 0 to 1, button, clicks), wheel (x, y, dx, dy), key (key) and text (text).
Input is not recorded. Closing the socket lets go of control, but does not answer the model's request for a takeover.`))
}

// screenState is what an onlooker is told whenever it changes.
type screenState struct {
	Live    bool   `json:"live"`
	Title   string `json:"title"`
	Control bool   `json:"control"`
}

// onlooker is one person at a screen.
type onlooker struct {
	conn   *websocket.Conn
	screen *belay.Screen
	user   string
	audit  func(action, detail string)

	mu    sync.Mutex
	state screenState
}

func (s *Server) screen(w http.ResponseWriter, r *http.Request, c *Caller, in *struct {
	TaskID
	Surface string `query:"surface" enum:"browser,computer" default:"browser"`
}) error {
	t, err := c.Client.Task(r.Context(), in.ID)
	if err != nil {
		return err
	}
	return s.socket(w, r, c, func(ctx context.Context, conn *websocket.Conn) (last any, err error) {
		v := &onlooker{conn: conn, user: c.User, audit: func(action, detail string) {
			s.audit(ctx, account.Entry{User: c.User, Action: action, Subject: t.ID, Detail: detail})
		}}
		if v.screen, err = c.Client.Screen(ctx, t.ID, in.Surface); err != nil {
			return nil, err
		}
		defer func() { _ = v.screen.Close() }() // if that cannot be journaled, control ends all the same
		ctx, hangUp := context.WithCancel(ctx)
		defer hangUp()
		go func() { _ = pulse(ctx, conn); hangUp() }()
		go func() { v.listen(ctx); hangUp() }()
		v.show(ctx)
		if s.stopping.Err() != nil {
			return nil, errStopping
		}
		return nil, nil
	})
}

func (v *onlooker) show(ctx context.Context) {
	for v.say(screenState{}); ; {
		select {
		case f := <-v.screen.Frames():
			if v.change(func(s *screenState) { s.Live, s.Title = f.Data != nil, f.Title }); f.Data != nil {
				v.write(func(ctx context.Context) error { return v.conn.Write(ctx, websocket.MessageBinary, f.Data) })
			}
		case <-ctx.Done():
			return
		}
	}
}

func (v *onlooker) change(edit func(*screenState)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	was := v.state
	if edit(&v.state); v.state != was {
		v.say(v.state)
	}
}

func (v *onlooker) say(message any) {
	v.write(func(ctx context.Context) error { return wsjson.Write(ctx, v.conn, message) })
}

func (v *onlooker) write(do func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), stalled)
	defer cancel()
	_ = do(ctx) // that closes the connection, which listen notices
}

// listen does what the person asks, until they leave. Nothing that they send is logged, or repeated in an error.
func (v *onlooker) listen(ctx context.Context) {
	idle := time.AfterFunc(abandoned, func() {
		_ = v.screen.Leave()
		v.change(func(s *screenState) { s.Control = false })
	})
	defer idle.Stop()
	for {
		_, data, err := v.conn.Read(context.WithoutCancel(ctx)) // or the connection would end before its last message
		if err != nil || ctx.Err() != nil {
			return
		}
		idle.Reset(abandoned)
		if err := v.obey(ctx, data); err != nil {
			v.say(map[string]string{"error": err.Error()})
		}
	}
}

func (v *onlooker) obey(ctx context.Context, data []byte) (err error) {
	var m struct {
		Control, Keep string
		Input         *belay.Input
	}
	switch bad := json.Unmarshal(data, &m) != nil; {
	case !bad && m.Input != nil:
		return v.screen.Input(*m.Input)
	case !bad && m.Control == "take":
		err = v.screen.Take(ctx, v.user)
	case !bad && m.Control == "give":
		err = v.screen.Give(ctx, m.Keep)
	default:
		return errors.New(`send {"control": "take"}, {"control": "give"} or {"input": {"type": "text", "text": "..."}}`)
	}
	if err == nil {
		v.audit(m.Control+"Control", m.Keep)
		v.change(func(s *screenState) { s.Control = m.Control == "take" })
	}
	return err
}
