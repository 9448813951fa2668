// Package discordtest is a local server that follows Discord's API reference, for what Belay uses of it.
package discordtest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
)

const (
	token = "MTAw.local.only"
	guild = "200"
	// BotID is the bot's account.
	BotID = "100"
	// Role is the one that comes with it.
	Role = "150"
	// Group is a text channel.
	Group = "300"
	// Closed is one that the bot may not read.
	Closed = "301"
)

// Object is one of the API's.
type Object = map[string]any

type room struct {
	id, parent, name string
	kind             int
	archived         bool
	messages         []Object
}

// Server is Discord, with one bot in one guild. Its exported fields are guarded by the stage.
type Server struct {
	*channeltest.Stage
	gateway
	// Allowance, if above zero, is how many more posts there may be before the rate limit.
	Allowance int
	// Skew is how far its clock is ahead.
	Skew time.Duration

	t       testing.TB
	serial  uint64
	rooms   map[string]*room
	files   map[string]string
	aged    int             // how many posts have had their nonces forgotten
	presses map[string]bool // those not yet answered
	spent   bool
}

// New starts one.
func New(t testing.TB) *Server {
	s := &Server{
		t:       t,
		gateway: gateway{Heartbeat: 41250 * time.Millisecond, Starts: 1000, session: firstSession},
		rooms:   map[string]*room{Group: {id: Group}, Closed: {id: Closed}},
		files:   map[string]string{}, presses: map[string]bool{},
	}
	mux := http.NewServeMux()
	s.routes(mux)
	mux.HandleFunc("GET /gateway/{which}", s.socket)
	mux.HandleFunc("GET /attachments/{id}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			s.Violation("the token has gone to the files' host")
		} else if r.FormValue("hm") != "fresh" {
			http.Error(w, "This content is no longer available.", http.StatusNotFound)
			return
		}
		s.Read(func() { _, _ = w.Write([]byte(s.files[r.PathValue("id")])) })
	})
	s.Stage = channeltest.NewStage(t, mux)
	return s
}

// Env implements channeltest.Service.
func (s *Server) Env() map[string]string {
	return map[string]string{"BELAY_DISCORD_TOKEN": token, "BELAY_DISCORD_URL": s.URL}
}

// snowflake needs the lock, as do the other methods that are not exported.
func (s *Server) snowflake() string {
	s.serial = max(s.serial+1, uint64(time.Now().Add(s.Skew).UnixMilli()-1420070400000)<<22)
	return strconv.FormatUint(s.serial, 10)
}

func person(name string) Object {
	return Object{"id": fmt.Sprint(5_000_000_000 + uint64(crc32.ChecksumIEEE([]byte(name)))), "username": name, "global_name": nil}
}

func (r *room) object() Object {
	o := Object{"id": r.id, "type": r.kind, "last_message_id": nil}
	if r.kind != 1 {
		o["guild_id"], o["parent_id"] = guild, cmp.Or(r.parent, "299") // a text channel's parent is its category
	}
	if n := len(r.messages); n > 0 {
		o["last_message_id"] = r.messages[n-1]["id"]
	}
	return o
}

func (r *room) place() channel.Place {
	if r.parent != "" {
		return channel.Place{Room: r.parent, Thread: r.id}
	}
	return channel.Place{Room: r.id}
}

func (s *Server) add(r *room, m Object) {
	m["channel_id"] = r.id
	r.messages, r.archived = append(r.messages, m), false
	s.dispatch("MESSAGE_CREATE", m)
}

// attach gives a message a file, whose name loses all but plain characters.
func (s *Server) attach(m Object, name, content string) {
	id := s.snowflake()
	a := Object{"id": id, "filename": regexp.MustCompile(`[^\w.-]`).ReplaceAllString(name, "_"), "size": len(content), "url": s.URL + "/attachments/" + id + "?hm=stale"}
	if a["filename"] != name {
		a["title"] = strings.TrimSuffix(name, path.Ext(name))
	}
	m["attachments"], s.files[id] = []Object{a}, content
}

// Say implements channeltest.Service.
func (s *Server) Say(said channeltest.Saying) channel.Place { return s.SayWith(said, nil) }

// SayWith is Say for a message that has other fields too.
func (s *Server) SayWith(said channeltest.Saying, fields Object) (place channel.Place) {
	s.Change(func() {
		id, from := s.snowflake(), person(said.From)
		m := Object{"id": id, "type": 0, "author": from, "content": said.Text, "mentions": []Object{}, "attachments": []Object{}}
		if from["bot"] = said.Bot; said.Mention {
			m["content"], m["mentions"] = "<@"+BotID+"> "+said.Text, []Object{{"id": BotID, "username": "belay", "bot": true}}
		}
		if said.File != "" {
			s.attach(m, said.File, said.Content)
		}
		for name, value := range fields {
			m[name] = value
		}
		r := &room{id: fmt.Sprint("9", from["id"]), kind: 1}
		if said.Group {
			r = &room{id: cmp.Or(said.Thread, Group), parent: Group, kind: 11}
		}
		s.rooms[r.id] = cmp.Or(s.rooms[r.id], r)
		if place = s.rooms[r.id].place(); r.id == Group {
			place.Thread = id
		}
		s.add(s.rooms[r.id], m)
	})
	return place
}

// Press implements channeltest.Service. Discord keeps no press for a bot that is off, so the person waits for it.
func (s *Server) Press(from string, p channeltest.Post, b channel.Button) {
	s.Until(s.t.Context(), func() bool { return s.online != nil })
	s.Change(func() {
		r, id := s.rooms[cmp.Or(p.Thread, p.Room)], s.snowflake()
		press := Object{"id": id, "type": 3, "token": "for-" + id, "channel": r.object(), "channel_id": r.id, "data": Object{"component_type": 2, "custom_id": b.Data}}
		if r.kind == 1 {
			press["user"] = person(from)
		} else {
			press["member"] = Object{"user": person(from)}
		}
		s.presses[id] = true
		s.dispatch("INTERACTION_CREATE", press)
	})
}

// Repeat implements channeltest.Service.
func (s *Server) Repeat() { s.Change(func() { s.dispatch(s.last["t"].(string), s.last["d"]) }) }

// Unacknowledged implements channeltest.Service.
func (s *Server) Unacknowledged() (n int) {
	s.Read(func() { n = len(s.presses) })
	return n
}

// Age has some days pass: threads are archived, and nonces forgotten.
func (s *Server) Age() {
	posts := s.Posts()
	s.Read(func() {
		s.aged = len(posts)
		for _, r := range s.rooms {
			r.archived = r.parent != ""
		}
	})
}

// Title is the name of a thread.
func (s *Server) Title(thread string) (name string) {
	s.Read(func() { name = s.rooms[thread].name })
	return name
}
