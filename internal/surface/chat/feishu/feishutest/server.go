// Package feishutest is a local server that follows the description of Feishu's API in its SDK, for what Belay uses of it.
package feishutest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
	"github.com/belay/belay/internal/surface/chat/feishu/frame"
)

const (
	appID, secret = "cli_a1b2c3", "localOnlySecret"
	service       = 33554678
	// BotID is the bot's account.
	BotID = "ou_belay"
	// Group is a room that all are in.
	Group = "oc_group"
)

// Object is one of the API's.
type Object = map[string]any

type file struct{ name, content string }

// Server is an organisation with one app. Its exported fields are guarded by the stage.
type Server struct {
	*channeltest.Stage
	// Token is the one that is valid, and SignIns counts the requests for it.
	Token   string
	SignIns int
	// Pings counts those that have come.
	Pings int
	// PartSize is the most of an event that goes into one frame.
	PartSize int

	serial int
	ticket string
	// waiting has the events that are not acknowledged. Each new connection is sent them again.
	waiting []event
	last    Object
	places  map[string]channel.Place // of rooms and of messages, by id
	files   map[string]file
}

type event struct {
	id   string
	data []byte
}

// New starts one.
func New(t testing.TB) *Server {
	s := &Server{Token: "t-first", PartSize: 1 << 20, places: map[string]channel.Place{Group: {Room: Group}}, files: map[string]file{}}
	mux := http.NewServeMux()
	s.routes(mux)
	mux.HandleFunc("GET /ws/v2", s.socket)
	s.Stage = channeltest.NewStage(t, mux)
	return s
}

// Env implements channeltest.Service.
func (s *Server) Env() map[string]string {
	return map[string]string{"BELAY_FEISHU_APP_ID": appID, "BELAY_FEISHU_SECRET": secret, "BELAY_FEISHU_URL": s.URL}
}

func (s *Server) name(prefix string) (id string) {
	s.Read(func() { s.serial++; id = fmt.Sprint(prefix, s.serial) })
	return id
}

// JSON is plain data as text.
func JSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// Push adds an event of some type.
func (s *Server) Push(kind string, body Object) {
	s.deliver(Object{"schema": "2.0", "header": Object{"event_id": s.name("event"), "event_type": kind, "app_id": appID}, "event": body})
}

func (s *Server) deliver(e Object) {
	id := s.name("delivery")
	s.Change(func() { s.last, s.waiting = e, append(s.waiting, event{id, []byte(JSON(e))}) })
}

// Say implements channeltest.Service.
func (s *Server) Say(said channeltest.Saying) channel.Place {
	id := s.name("om_")
	place, m := channel.Place{Room: "oc_" + said.From}, Object{"message_id": id, "chat_type": "p2p", "message_type": "text"}
	if said.Group {
		place, m["chat_type"] = channel.Place{Room: Group, Thread: id}, "group"
	}
	if said.Thread != "" {
		place.Thread, m["root_id"], m["parent_id"], m["thread_id"] = said.Thread, said.Thread, said.Thread, "omt_"+said.Thread
	}
	if said.Mention {
		said.Text, m["mentions"] = "@_user_1 "+said.Text, []Object{{"key": "@_user_1", "name": "Belay", "id": Object{"open_id": BotID}}}
	}
	content := Object{"text": said.Text}
	if said.File != "" {
		m["message_type"], content = "file", Object{"file_key": "file_" + id, "file_name": said.File}
	}
	if said.File != "" && said.Text != "" { // only a rich message can have both
		content["tag"] = "media"
		m["message_type"], content = "post", Object{"title": "", "content": [][]Object{{{"tag": "text", "text": said.Text}}, {content}}}
	}
	m["chat_id"], m["content"] = place.Room, JSON(content)
	s.Read(func() {
		s.places[place.Room], s.places[id] = channel.Place{Room: place.Room}, channel.Place{Room: place.Room, Thread: cmp.Or(said.Thread, id)}
		s.files[id+"/file_"+id+"/file"] = file{content: said.Content}
	})
	sender := Object{"sender_id": Object{"open_id": "ou_" + said.From}, "sender_type": map[bool]string{false: "user", true: "bot"}[said.Bot]}
	s.Push("im.message.receive_v1", Object{"sender": sender, "message": m})
	return place
}

// Press implements channeltest.Service.
func (s *Server) Press(from string, p channeltest.Post, b channel.Button) {
	s.Push("card.action.trigger", Object{
		"operator": Object{"open_id": "ou_" + from}, "action": Object{"tag": "button", "value": Object{"data": b.Data}},
		"host": "im_message", "context": Object{"open_message_id": p.ID, "open_chat_id": p.Room},
	})
}

// Repeat implements channeltest.Service.
func (s *Server) Repeat() {
	var last Object
	s.Read(func() { last = s.last })
	s.deliver(last)
}

// Unacknowledged implements channeltest.Service.
func (s *Server) Unacknowledged() (n int) {
	s.Read(func() { n = len(s.waiting) })
	return n
}

func (s *Server) socket(w http.ResponseWriter, r *http.Request) {
	valid := false
	if s.Read(func() { valid, s.ticket = s.ticket != "" && r.FormValue("ticket") == s.ticket, "" }); !valid {
		w.Header().Set("Handshake-Status", "514")
		w.WriteHeader(http.StatusForbidden)
		return
	}
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	write := func(f frame.Frame) { _ = socket.Write(ctx, websocket.MessageBinary, f.Encode()) } // or the next read fails
	go func() {
		defer cancel()
		for kind, data, err := socket.Read(ctx); err == nil; kind, data, err = socket.Read(ctx) {
			s.take(kind, data, write)
		}
	}()
	var parts [][]byte
	var next event
	for sent := map[string]bool{}; s.Until(ctx, func() bool {
		i := slices.IndexFunc(s.waiting, func(e event) bool { return !sent[e.id] })
		if i >= 0 {
			next, parts = s.waiting[i], slices.Collect(slices.Chunk(s.waiting[i].data, s.PartSize))
		}
		return i >= 0
	}); sent[next.id] = true {
		for n, part := range slices.Backward(parts) { // no order is promised
			write(frame.Frame{Seq: 1, Log: 2, Service: service, Method: frame.Data, Payload: part, NewLog: next.id, Headers: []frame.Header{
				{Key: "type", Value: "event"}, {Key: "message_id", Value: next.id}, {Key: "sum", Value: strconv.Itoa(len(parts))}, {Key: "seq", Value: strconv.Itoa(n)},
			}})
		}
	}
}

// take deals with a ping or an acknowledgement, which is the event's own frame with another payload.
func (s *Server) take(kind websocket.MessageType, data []byte, write func(frame.Frame)) {
	var result struct{ Code int }
	switch f, err := frame.Decode(data); {
	case err != nil || kind != websocket.MessageBinary || f.Service != service:
		s.Violation("%q is no frame of this service", data)
	case f.Method == frame.Control && f.Get("type") == "ping":
		write(frame.Frame{Service: service, Headers: []frame.Header{{Key: "type", Value: "pong"}}, Payload: []byte(`{"PingInterval":90}`)})
		s.Change(func() { s.Pings++ })
	case f.Method != frame.Data || f.Seq != 1 || f.Log != 2 || f.NewLog != f.Get("message_id") || json.Unmarshal(f.Payload, &result) != nil:
		s.Violation("%+v acknowledges nothing", f)
	case result.Code == http.StatusOK:
		s.Change(func() { s.waiting = slices.DeleteFunc(s.waiting, func(e event) bool { return e.id == f.NewLog }) })
	}
}

func (s *Server) endpoint() Object {
	ticket := s.name("ticket")
	s.Read(func() { s.ticket = ticket })
	address := fmt.Sprintf("ws%s/ws/v2?device_id=1&service_id=%d&ticket=%s", strings.TrimPrefix(s.URL, "http"), service, ticket)
	return Object{"URL": address, "ClientConfig": Object{"ReconnectCount": -1, "ReconnectInterval": 90, "ReconnectNonce": 25, "PingInterval": 90}}
}
