package discordtest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// gateway is the part of a Server that events come from.
type gateway struct {
	// Heartbeat is the interval that it asks for, and Beats counts those that have come.
	Heartbeat time.Duration
	Beats     int
	// Deaf has it answer none.
	Deaf bool
	// Starts is how many sessions the bot may yet begin, and Resumes counts those that it has resumed.
	Starts, Resumes int
	// NoContent is set if the owner has not turned the Message Content intent on.
	NoContent bool

	session string
	// events are the session's, with the one numbered 1 first. orders have no number, and are sent once.
	events, orders []Object
	last           Object
	connections    int
	// online is the connection that has the session.
	online *connection
}

func (s *Server) dispatch(kind string, data any) {
	frozen, _ := json.Marshal(data) // it is plain data
	if s.last = (Object{"op": 0, "t": kind, "d": json.RawMessage(frozen), "s": len(s.events) + 1}); s.session != "" {
		s.events = append(s.events, s.last)
	}
}

// Order sends an opcode to the bot.
func (s *Server) Order(op int, data any) {
	s.Change(func() { s.orders = append(s.orders, Object{"op": op, "d": data}) })
}

// EndSession has the session time out, so that it cannot be resumed and misses what follows.
func (s *Server) EndSession() { s.Change(func() { s.session = "" }) }

// HangUp breaks the connection, and keeps the session.
func (s *Server) HangUp() { s.Change(func() { s.connections++ }) }

func (s *Server) gatewayURL(which string) string {
	return "ws" + strings.TrimPrefix(s.URL, "http") + "/gateway/" + which
}

type command struct {
	Op int
	D  json.RawMessage
}

func (s *Server) socket(w http.ResponseWriter, r *http.Request) {
	if r.URL.RawQuery != "v=10&encoding=json" {
		s.Violation("the gateway's query is %q", r.URL.RawQuery)
	}
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	c := &connection{Server: s, socket: socket, sent: -1, resuming: r.PathValue("which") == "resume"}
	next := Object{"op": 10}
	s.Change(func() {
		s.connections++
		c.number, next["d"] = s.connections, Object{"heartbeat_interval": s.Heartbeat.Milliseconds()}
	})
	go func() {
		defer cancel()
		c.read(ctx)
	}()
	for next != nil && ctx.Err() == nil && wsjson.Write(ctx, socket, next) == nil {
		s.Until(ctx, func() bool { next = c.next(); return next != nil || s.connections != c.number })
	}
	s.Change(func() {
		if s.online == c {
			s.online = nil
		}
	})
}

type connection struct {
	*Server
	socket   *websocket.Conn
	number   int
	resuming bool
	// sent is the last event that it has had, or -1 before it has a session.
	sent    int
	answers []Object
}

func (c *connection) next() (next Object) {
	switch {
	case c.connections != c.number:
	case len(c.answers) > 0:
		next, c.answers = c.answers[0], c.answers[1:]
	case c.sent >= 0 && c.sent < len(c.events):
		next, c.sent = c.events[c.sent], c.sent+1
	case c.sent >= 0 && len(c.orders) > 0:
		next, c.orders = c.orders[0], c.orders[1:]
	}
	return next
}

func (c *connection) read(ctx context.Context) {
	for {
		var (
			in   command
			code websocket.StatusCode
		)
		err := wsjson.Read(ctx, c.socket, &in)
		if status := websocket.CloseStatus(err); status == websocket.StatusNormalClosure || status == websocket.StatusGoingAway {
			c.EndSession()
		}
		if err != nil {
			return
		} else if c.Change(func() { code = c.obey(in) }); code != 0 {
			_ = c.socket.Close(code, "")
			return
		}
	}
}

// obey returns the code to close the connection with, if any.
func (c *connection) obey(in command) websocket.StatusCode {
	var d struct {
		Token      string
		Intents    int
		Properties struct{ OS, Browser, Device string }
		Session    string `json:"session_id"`
		Seq        int
	}
	if in.Op == 1 {
		var seq *int
		if json.Unmarshal(in.D, &seq) != nil || seq != nil && *seq < 1 {
			c.Violation("a heartbeat has %s", in.D)
		}
		if c.Beats++; !c.Deaf {
			c.answers = append(c.answers, Object{"op": 11})
		}
		return 0
	}
	const needed = 1<<9 | 1<<12 | 1<<15
	switch err := json.Unmarshal(in.D, &d); {
	case err != nil || c.sent >= 0 || in.Op != map[bool]int{false: 2, true: 6}[c.resuming]:
		c.Violation("opcode %d with %s is out of place", in.Op, in.D)
		return 4002
	case d.Token != token:
		return 4004
	case c.resuming && (d.Session != c.session || c.session == ""):
		c.answers = append(c.answers, Object{"op": 9, "d": false})
	case c.resuming && d.Seq > len(c.events):
		return 4007
	case c.resuming:
		c.sent, c.Resumes, c.online = d.Seq, c.Resumes+1, c
		c.dispatch("RESUMED", Object{})
	case d.Intents&needed != needed || d.Properties.OS == "" || d.Properties.Browser == "" || d.Properties.Device == "" || c.Starts == 0:
		c.Violation("it cannot identify with %s, and %d sessions left", in.D, c.Starts)
		return 4013
	case c.NoContent:
		return 4014
	default:
		c.identified()
	}
	return 0
}

func (c *connection) identified() {
	c.Starts--
	early := c.events
	if c.session != firstSession {
		early = nil
	}
	c.session, c.events, c.sent, c.online = fmt.Sprint("session-", c.number), nil, 0, c
	c.dispatch("READY", Object{
		"v": 10, "user": Object{"id": BotID, "username": "belay", "bot": true}, "guilds": []Object{{"id": guild, "unavailable": true}},
		"session_id": c.session, "resume_gateway_url": c.gatewayURL("resume"),
	})
	for _, e := range early {
		c.dispatch(e["t"].(string), e["d"])
	}
}

// firstSession stands for the session before any. What is said in it waits for the bot, so that a test need not.
const firstSession = "first"
