// Package slacktest is a local server that follows the descriptions of Slack's Web API and Socket Mode, for what Belay uses.
package slacktest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
)

const (
	botToken, appToken = "xoxb-local-only", "xapp-1-local-only"
	botUser            = "UBELAY"
	// Group is a public channel.
	Group = "C0GROUP"
)

type object = map[string]any

type file struct {
	name, content string
	length        int
}

// Server is a workspace with one app.
type Server struct {
	*channeltest.Stage
	serial int
	// waiting has the envelopes that are not acknowledged. Each new connection is sent them again.
	waiting []object
	last    object
	said    []object
	ticket  string
	refresh bool
	places  map[channel.Place]bool
	files   map[string]file
}

// New starts one.
func New(t testing.TB) *Server {
	s := &Server{places: map[channel.Place]bool{}, files: map[string]file{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/{method}", s.serve)
	mux.HandleFunc("GET /link/", s.socket)
	mux.HandleFunc("POST /upload/v1/{id}", s.upload)
	mux.HandleFunc("GET /files-pri/{id}", s.download)
	s.Stage = channeltest.NewStage(t, mux)
	return s
}

// Env implements channeltest.Service.
func (s *Server) Env() map[string]string {
	return map[string]string{"BELAY_SLACK_BOT_TOKEN": botToken, "BELAY_SLACK_APP_TOKEN": appToken, "BELAY_SLACK_URL": s.URL}
}

func (s *Server) stamp() (ts string) {
	s.Read(func() { s.serial++; ts = fmt.Sprintf("%d.%06d", time.Now().Unix(), s.serial) })
	return ts
}

func (s *Server) push(kind string, payload any) {
	e := object{"envelope_id": s.stamp(), "type": kind, "payload": payload, "accepts_response_payload": false}
	s.Change(func() { s.last, s.waiting = e, append(s.waiting, e) })
}

// Say implements channeltest.Service.
func (s *Server) Say(said channeltest.Saying) channel.Place {
	ts, name := s.stamp(), strings.ToUpper(said.From)
	place, kind := channel.Place{Room: "D" + name, Thread: cmp.Or(said.Thread, ts)}, "im"
	if said.Group {
		place.Room, kind = Group, "channel"
	}
	text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(said.Text)
	if said.Mention {
		text = "<@" + botUser + "> " + text
	}
	m := object{"type": "message", "user": "U" + name, "text": text, "ts": ts, "event_ts": ts, "channel": place.Room, "channel_type": kind}
	if said.Thread != "" {
		m["thread_ts"] = said.Thread
	}
	if said.Bot {
		m["bot_id"] = "B" + name
	}
	if said.File != "" {
		m["subtype"], m["files"] = "file_share", []object{{"id": "F" + ts, "name": said.File, "size": len(said.Content)}}
	}
	s.Read(func() {
		s.said = append(s.said, m)
		s.places[place], s.places[channel.Place{Room: place.Room}], s.files["F"+ts] = true, true, file{name: said.File, content: said.Content}
	})
	s.push("events_api", object{"type": "event_callback", "event_id": "Ev" + ts, "team_id": "T1", "event": m})
	return place
}

// Press implements channeltest.Service.
func (s *Server) Press(from string, p channeltest.Post, b channel.Button) {
	s.push("interactive", object{
		"type": "block_actions", "user": object{"id": "U" + strings.ToUpper(from), "username": from}, "channel": object{"id": p.Room},
		"container": object{"type": "message", "message_ts": p.ID, "channel_id": p.Room},
		"actions":   []object{{"type": "button", "value": b.Data, "action_ts": s.stamp()}},
	})
}

// Repeat implements channeltest.Service.
func (s *Server) Repeat() {
	var last object
	s.Read(func() { last = s.last })
	s.push(last["type"].(string), last["payload"])
}

// Unacknowledged implements channeltest.Service.
func (s *Server) Unacknowledged() (n int) {
	s.Read(func() { n = len(s.waiting) })
	return n
}

// GiveUp stops offering what has not been acknowledged, as Slack does after a few minutes.
func (s *Server) GiveUp() { s.Change(func() { s.waiting = nil }) }

// Refresh asks for a new connection, and sends nothing more on the old.
func (s *Server) Refresh() { s.Change(func() { s.refresh = true }) }

func (s *Server) socket(w http.ResponseWriter, r *http.Request) {
	valid := false
	if s.Read(func() { valid, s.ticket = s.ticket != "" && r.FormValue("ticket") == s.ticket, "" }); !valid {
		http.Error(w, "a ticket is for one connection", http.StatusUnauthorized)
		return
	}
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go func() {
		defer cancel()
		for {
			var ack map[string]json.RawMessage
			if wsjson.Read(ctx, socket, &ack) != nil {
				return
			}
			s.Change(func() {
				s.waiting = slices.DeleteFunc(s.waiting, func(e object) bool { return fmt.Sprintf("%q", e["envelope_id"]) == string(ack["envelope_id"]) })
			})
		}
	}()
	next, sent := object{"type": "hello", "num_connections": 1}, map[any]bool{}
	for wsjson.Write(ctx, socket, next) == nil && next["type"] != "disconnect" && ctx.Err() == nil {
		sent[next["envelope_id"]] = true
		s.Until(ctx, func() bool {
			i := slices.IndexFunc(s.waiting, func(e object) bool { return !sent[e["envelope_id"]] })
			if s.refresh {
				next, s.refresh = object{"type": "disconnect", "reason": "refresh_requested"}, false
				return true
			} else if i >= 0 {
				next = s.waiting[i]
			}
			return i >= 0
		})
	}
	<-ctx.Done()
}
