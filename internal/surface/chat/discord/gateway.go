package discord

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/wait"
)

// The gateway's opcodes.
const (
	opDispatch  = 0
	opHeartbeat = 1
	opIdentify  = 2
	opResume    = 6
	opReconnect = 7
	opInvalid   = 9
	opHello     = 10
	opAck       = 11
)

// intents are guilds, their messages, direct messages, and the words of messages that do not name the bot.
const intents = 1<<0 | 1<<9 | 1<<12 | 1<<15

// spareStarts is how many of a day's sessions are left unused. Discord resets the token of a bot that has used all.
const spareStarts = 50

type event struct {
	Op   int             `json:"op"`
	Data json.RawMessage `json:"d"`
	Seq  int64           `json:"s"`
	Type string          `json:"t"`
}

// session outlasts a connection: the next one resumes it, and is sent what it has missed.
type session struct {
	ID     string `json:"session_id"`
	URL    string `json:"resume_gateway_url"`
	User   user
	Guilds []struct{ ID string }

	// seq is the last event that has been dealt with.
	seq int64
	// caughtUp is set once what was said before the session began has been read.
	caughtUp bool
}

func (b *bot) Listen(ctx context.Context, inbox channel.Inbox) (err error) {
	l := &listener{api: &b.api, inbox: inbox, session: b.session.Swap(nil), rooms: map[string]room{}, roles: map[string]string{}}
	defer func() { b.session.Store(l.session) }()
	_ = json.Unmarshal([]byte(inbox.Cursor()), &l.cursor) // with none, there is nothing to catch up on
	for err == nil {
		err = l.connection(ctx)
	}
	return err
}

// address is where to connect: to the session's own gateway, or to one for a new session.
func (l *listener) address(ctx context.Context) (string, error) {
	if l.session != nil {
		return l.session.URL, nil
	}
	var gateway struct {
		URL    string
		Starts struct {
			Remaining  int
			ResetAfter int64 `json:"reset_after"`
		} `json:"session_start_limit"`
	}
	ctx, cancel := context.WithTimeout(ctx, channel.Patience)
	defer cancel()
	header, err := l.call(ctx, http.MethodGet, "/gateway/bot", channel.Body{}, &gateway)
	if err != nil {
		return "", err
	}
	now, _ := http.ParseTime(header.Get("Date")) // without it, the cursor only moves later
	if l.began = snowflakeAt(now); gateway.Starts.Remaining <= spareStarts {
		e := l.web.Fail(channel.Later, "the bot has nearly used up today's connections; does another program use its token?")
		e.Wait = time.Duration(gateway.Starts.ResetAfter) * time.Millisecond
		return "", e
	}
	return gateway.URL, nil
}

// connection returns nil if another is to follow at once.
func (l *listener) connection(ctx context.Context) error {
	address, err := l.address(ctx)
	if err != nil {
		return err
	}
	socket, err := l.web.Dial(ctx, address+"?v=10&encoding=json")
	if err != nil {
		l.session = nil // its gateway may be gone for good
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	defer func() { _ = socket.CloseNow() }() // an orderly close would end the session
	alive, end := context.WithCancelCause(ctx)
	defer end(nil)

	// The socket is read apart from the work, so that heartbeats are answered during a long catching up.
	w := &wire{socket: socket, events: make(chan event, 1024)}
	greeting := object{"op": opIdentify, "d": object{"token": l.token, "intents": intents, "properties": object{"os": runtime.GOOS, "browser": "belay", "device": "belay"}}}
	if s := l.session; s != nil {
		w.seq.Store(s.seq)
		greeting = object{"op": opResume, "d": object{"token": l.token, "session_id": s.ID, "seq": s.seq}}
	}
	running.Go(func() {
		defer close(w.events)
		end(w.read(alive, func(every time.Duration) {
			running.Go(func() { end(w.beat(alive, every)) })
			_ = wsjson.Write(alive, socket, greeting) // or the next read fails
		}))
	})
	for e := range w.events {
		switch e.Op {
		case opReconnect:
			return nil
		case opInvalid:
			if l.session == nil {
				return l.web.Fail(channel.Later, "the gateway has refused a new session")
			} else if string(e.Data) != "true" {
				l.session = nil
			}
			return nil
		case opDispatch:
			if err := l.dispatch(ctx, e); err != nil {
				return err
			}
		}
	}
	return l.closed(context.Cause(alive))
}

// closed says why a connection has ended, and drops a session that has ended with it.
func (l *listener) closed(cause error) error {
	e, code := l.web.Fail(channel.Later, "the connection has ended: %v", cause), websocket.CloseStatus(cause)
	switch code {
	case 4014:
		e = l.web.Fail(channel.Later, "turn the Message Content intent on, under Bot in the developer portal")
		fallthrough
	case 4004, 4010, 4011, 4012, 4013: // trying again mends none of these, and each try uses a session up
		e.Wait = 2 * time.Minute
		fallthrough
	case websocket.StatusNormalClosure, 4003, 4007, 4009:
		l.session = nil
	}
	return e
}

// wire is one connection.
type wire struct {
	socket *websocket.Conn
	events chan event
	// seq is the last event that has come, and unanswered is set from a heartbeat until its answer.
	seq        atomic.Int64
	unanswered atomic.Bool
}

func (w *wire) read(ctx context.Context, hello func(every time.Duration)) error {
	waiting, cancel := context.WithTimeout(ctx, channel.Patience) // until there are heartbeats to tell a dead connection by
	defer cancel()
	for {
		var e event
		if err := wsjson.Read(waiting, w.socket, &e); err != nil {
			return err
		}
		switch e.Op {
		case opHello:
			var said struct {
				Every float64 `json:"heartbeat_interval"`
			}
			if json.Unmarshal(e.Data, &said) != nil || said.Every < 1 || waiting == ctx {
				return errors.New("its greeting is not the gateway's")
			}
			waiting = ctx
			hello(seconds(said.Every / 1000))
		case opAck:
			w.unanswered.Store(false)
		case opHeartbeat:
			w.heartbeat(ctx)
		default:
			w.seq.Store(max(w.seq.Load(), e.Seq))
			select {
			case w.events <- e:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

func (w *wire) heartbeat(ctx context.Context) {
	beat := object{"op": opHeartbeat, "d": nil}
	if seq := w.seq.Load(); seq > 0 {
		beat["d"] = seq
	}
	_ = wsjson.Write(ctx, w.socket, beat) // or it goes unanswered
}

// beat returns when a heartbeat has had no answer by the time of the next.
func (w *wire) beat(ctx context.Context, every time.Duration) error {
	for rest := rand.N(every); wait.For(ctx, rest); rest = every {
		if w.unanswered.Swap(true) {
			return errors.New("the gateway has stopped answering")
		}
		w.heartbeat(ctx)
	}
	return ctx.Err()
}
