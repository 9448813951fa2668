package feishu

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/feishu/frame"
	"github.com/belay/belay/internal/wait"
)

// pace is what Feishu asks of a connection: at its start, and with any pong.
type pace struct{ PingInterval int64 }

// listener is one call of Listen, and so one connection.
type listener struct {
	*bot
	inbox  channel.Inbox
	socket *websocket.Conn
	me     string
	every  atomic.Int64      // seconds from one ping to the next
	names  map[string]string // by account
	// parts has those of events that have come in several frames, and held their size in all.
	parts map[string]map[int][]byte
	held  int
}

func (b *bot) ask(ctx context.Context, patience time.Duration, path string, result any) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return b.call(ctx, http.MethodGet, path, channel.Body{}, result)
}

func (b *bot) Listen(ctx context.Context, inbox channel.Inbox) error {
	var (
		me struct {
			ID   string `json:"open_id"`
			Name string `json:"app_name"`
		}
		endpoint struct {
			URL          string
			ClientConfig pace
		}
	)
	if err := b.ask(ctx, channel.Patience, "/open-apis/bot/v3/info", &me); err != nil {
		return err
	} else if err := b.withSecret(ctx, "/callback/ws/endpoint", object{"AppID": b.id, "AppSecret": b.secret}, &answer{Data: &endpoint}); err != nil {
		return err
	}
	socket, err := b.web().Dial(ctx, endpoint.URL)
	if err != nil {
		return err
	}
	defer func() { _ = socket.CloseNow() }()
	inbox.Connected("@" + me.Name)
	l := &listener{bot: b, inbox: inbox, socket: socket, me: me.ID, names: map[string]string{}, parts: map[string]map[int][]byte{}}
	l.every.Store(120)
	l.heed(endpoint.ClientConfig)

	var pinging sync.WaitGroup
	defer pinging.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pinging.Go(func() { l.ping(ctx, endpoint.URL) })
	for err == nil {
		err = l.next(ctx)
	}
	return err
}

func (l *listener) heed(p pace) {
	if p.PingInterval > 0 {
		l.every.Store(min(p.PingInterval, 3600))
	}
}

func (l *listener) interval() time.Duration { return time.Duration(l.every.Load()) * time.Second }

func (l *listener) write(ctx context.Context, f frame.Frame) {
	_ = l.socket.Write(ctx, websocket.MessageBinary, f.Encode()) // or the next read fails
}

func (l *listener) ping(ctx context.Context, address string) {
	u, _ := url.Parse(address) // it has been dialled
	service, _ := strconv.ParseUint(u.Query().Get("service_id"), 10, 31)
	for rest := time.Duration(0); wait.For(ctx, rest); rest = l.interval() {
		l.write(ctx, frame.Frame{Service: service, Method: frame.Control, Headers: []frame.Header{{Key: "type", Value: "ping"}}})
	}
}

// next deals with one frame. A connection on which two pings go unanswered is dead.
func (l *listener) next(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, 2*l.interval()+channel.Patience)
	defer cancel()
	_, data, err := l.socket.Read(waiting)
	if err != nil {
		return l.web().Fail(channel.Later, "the connection has ended: %v", err)
	}
	f, _ := frame.Decode(data) // what cannot be read is of no type
	switch f.Get("type") {
	case "pong":
		var p pace
		_ = json.Unmarshal(f.Payload, &p) // it may have none
		l.heed(p)
	case "event":
		began := time.Now()
		event, whole := l.join(f)
		if !whole {
			return nil
		} else if m, ok := l.incoming(ctx, event); ok {
			if err := l.inbox.Take(ctx, m); err != nil {
				return err
			}
		}
		f.Headers = append(f.Headers, frame.Header{Key: "biz_rt", Value: strconv.FormatInt(time.Since(began).Milliseconds(), 10)})
		f.Payload = []byte(`{"code":200,"headers":null,"data":null}`)
		l.write(ctx, f)
	}
	return nil
}

// join returns an event once all its parts have come, in whatever order.
func (l *listener) join(f frame.Frame) (event []byte, whole bool) {
	count, _ := strconv.Atoi(f.Get("sum"))
	if count <= 1 {
		return f.Payload, true
	}
	const leastPart = 1 << 10                                                 // so that empty ones count too
	if l.held += max(len(f.Payload), leastPart); l.held > channel.MaxAnswer { // those never completed are sent again
		clear(l.parts)
		l.held = len(f.Payload)
	}
	id := f.Get("message_id")
	if l.parts[id] == nil {
		l.parts[id] = map[int][]byte{}
	}
	parts := l.parts[id]
	if n, err := strconv.Atoi(f.Get("seq")); err == nil && n >= 0 && n < count {
		parts[n] = f.Payload
	}
	if len(parts) < count {
		return nil, false
	}
	var all bytes.Buffer
	for n := range count {
		all.Write(parts[n])
	}
	if delete(l.parts, id); len(l.parts) == 0 {
		l.held = 0
	}
	return all.Bytes(), true
}

type openID struct {
	ID string `json:"open_id"`
}

func (l *listener) incoming(ctx context.Context, data []byte) (in channel.Incoming, ok bool) {
	var e struct {
		Header struct {
			ID   string `json:"event_id"`
			Type string `json:"event_type"`
		}
		Event struct {
			Message message
			Sender  struct {
				Account openID `json:"sender_id"`
				Type    string `json:"sender_type"`
			}
			Operator openID
			Action   struct{ Value struct{ Data string } }
			Context  struct {
				Room string `json:"open_chat_id"`
			}
		}
	}
	_ = json.Unmarshal(data, &e) // other events have other fields of these names
	switch event := e.Event; e.Header.Type {
	case "card.action.trigger":
		in = channel.Incoming{ID: e.Header.ID, Place: channel.Place{Room: event.Context.Room}, Pressed: event.Action.Value.Data}
		in.From.ID, ok = event.Operator.ID, in.Pressed != ""
	case "im.message.receive_v1":
		in = event.Message.incoming(l.me)
		in.From.ID, ok = event.Sender.Account.ID, event.Sender.Type == "user" && (in.Text != "" || len(in.Files) > 0)
	}
	if ok = ok && in.From.ID != ""; ok {
		in.From.Name = l.nameOf(ctx, in.From.ID)
	}
	return in, ok
}

// nameOf is in a hurry, as Feishu wants its acknowledgement within three seconds. The app may not be allowed to know.
func (l *listener) nameOf(ctx context.Context, account string) string {
	if l.names[account] == "" {
		var about struct{ User struct{ Name string } }
		_ = l.ask(ctx, time.Second, "/open-apis/contact/v3/users/"+url.PathEscape(account)+"?user_id_type=open_id", &about)
		l.names[account] = cmp.Or(about.User.Name, account)
	}
	return l.names[account]
}
