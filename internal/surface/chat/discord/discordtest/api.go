package discordtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
)

type failure struct {
	status, code int
	message      string
}

func (s *Server) invalid(format string, args ...any) failure {
	s.Violation(format, args...)
	return failure{http.StatusBadRequest, 50035, "Invalid Form Body"}
}

// request is one that has passed the checks common to all.
type request struct {
	*http.Request
	header http.Header // the answer's
	room   *room
	body   []byte
	// file has the name of an upload, and content its bytes.
	file, content string
}

func (s *Server) routes(mux *http.ServeMux) {
	open := func(route string, answer func(*request) any) {
		mux.HandleFunc(strings.Replace(route, " ", " /api/v10", 1), func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, answer) })
	}
	locked := func(route string, answer func(*request) any) {
		open(route, func(r *request) (result any) {
			s.Change(func() { result = frozen(answer(r)) })
			return result
		})
	}
	locked("GET /users/@me", func(*request) any { return Object{"id": BotID, "username": "belay", "bot": true} })
	locked("GET /gateway/bot", func(*request) any {
		return Object{"url": s.gatewayURL("new"), "shards": 1, "session_start_limit": Object{"total": 1000, "remaining": s.Starts, "reset_after": 14400000}}
	})
	locked("GET /guilds/"+guild+"/roles", func(*request) any {
		return []Object{{"id": "151", "tags": Object{"bot_id": "101"}}, {"id": Role, "tags": Object{"bot_id": BotID}}, {"id": "152"}}
	})
	locked("GET /guilds/"+guild+"/channels", func(*request) any {
		closed := s.rooms[Closed].object()
		closed["last_message_id"] = s.snowflake()
		return []Object{closed, s.rooms[Group].object()}
	})
	locked("GET /guilds/"+guild+"/threads/active", func(*request) any {
		threads := []Object{}
		for _, r := range s.rooms {
			if r.parent != "" && !r.archived {
				threads = append(threads, r.object())
			}
		}
		return Object{"threads": threads}
	})
	locked("GET /channels/{room}", func(r *request) any { return r.room.object() })
	locked("PATCH /channels/{room}", func(r *request) any {
		r.room.archived = string(r.body) != `{"archived":false}`
		return r.room.object()
	})
	locked("GET /channels/{room}/messages", s.history)
	locked("GET /channels/{room}/messages/{id}", (*request).message)
	locked("POST /channels/{room}/messages/{id}/threads", s.openThread)
	locked("POST /interactions/{id}/{token}/callback", func(r *request) any {
		if id := r.PathValue("id"); r.PathValue("token") != "for-"+id || string(r.body) != `{"type":6}` {
			return s.invalid("a press is answered with %s", r.body)
		} else if !s.presses[id] {
			return failure{http.StatusBadRequest, 40060, "Interaction has already been acknowledged."}
		}
		delete(s.presses, r.PathValue("id"))
		return nil
	})
	open("POST /channels/{room}/messages", s.post)
	open("PATCH /channels/{room}/messages/{id}", s.edit)
}

// frozen is a result as JSON, with the addresses of its files signed anew.
func frozen(result any) any {
	if _, failed := result.(failure); failed || result == nil {
		return result
	}
	data, _ := json.Marshal(result) // it is plain data
	return json.RawMessage(bytes.ReplaceAll(data, []byte("hm=stale"), []byte("hm=fresh")))
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, answer func(*request) any) {
	result, status := s.admit(&request{Request: r, header: w.Header()}, answer), http.StatusOK
	if f, failed := result.(failure); failed {
		if result, status = (Object{"code": f.code, "message": f.message}), f.status; status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "2") // which is rounded up
			result = Object{"message": f.message, "retry_after": 1.0, "global": false}
		}
	} else if result == nil {
		status = http.StatusNoContent
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(result)
}

func (s *Server) admit(r *request, answer func(*request) any) any {
	s.Read(func() {
		r.room = s.rooms[r.PathValue("room")]
		r.header.Set("Date", time.Now().Add(s.Skew).UTC().Format(http.TimeFormat))
	})
	kind, err := r.Header.Get("Content-Type"), error(nil)
	if file, about, absent := r.FormFile("files[0]"); absent == nil {
		content, _ := io.ReadAll(file) // it has been read once already
		r.body, r.file, r.content = []byte(r.FormValue("payload_json")), about.Filename, string(content)
	} else if r.body, err = io.ReadAll(r.Body); err != nil || strings.HasPrefix(kind, "multipart/") {
		panic(http.ErrAbortHandler)
	}
	switch {
	case !strings.HasPrefix(r.UserAgent(), "DiscordBot (") || r.file == "" && len(r.body) > 0 && !strings.HasPrefix(kind, "application/json"):
		return s.invalid("the agent is %q, and the type %q", r.UserAgent(), kind)
	case r.Header.Get("Authorization") != "Bot "+token:
		return failure{http.StatusUnauthorized, 0, "401: Unauthorized"}
	case r.PathValue("room") == Closed:
		return failure{http.StatusForbidden, 50001, "Missing Access"}
	case r.PathValue("room") != "" && r.room == nil:
		return failure{http.StatusNotFound, 10003, "Unknown Channel"}
	}
	return answer(r)
}

func (r *request) message() any {
	if i := slices.IndexFunc(r.room.messages, func(m Object) bool { return m["id"] == r.PathValue("id") }); i >= 0 {
		return r.room.messages[i]
	}
	return failure{http.StatusNotFound, 10008, "Unknown Message"}
}

// history has the messages right after an id, the newest first.
func (s *Server) history(r *request) any {
	after, err := strconv.ParseUint(r.FormValue("after"), 10, 63)
	limit, _ := strconv.Atoi(cmp.Or(r.FormValue("limit"), "50"))
	if err != nil || limit < 1 || limit > 100 {
		return s.invalid("a history is asked for by %s", r.URL.RawQuery)
	}
	page := []Object{}
	for _, m := range r.room.messages {
		if id, _ := strconv.ParseUint(m["id"].(string), 10, 64); id > after && len(page) < limit {
			page = append(page, m)
		}
	}
	slices.Reverse(page)
	return page
}

func (s *Server) openThread(r *request) any {
	var given struct{ Name string }
	id := r.PathValue("id")
	if f, failed := r.message().(failure); failed {
		return f
	} else if json.Unmarshal(r.body, &given) != nil || given.Name == "" || channel.Units(given.Name) > 100 || r.room.kind != 0 {
		return s.invalid("no thread can begin with %s in a room of type %d", r.body, r.room.kind)
	} else if s.rooms[id] != nil {
		return failure{http.StatusBadRequest, 160004, "A thread has already been created for this message"}
	}
	s.rooms[id] = &room{id: id, parent: r.room.id, kind: 11, name: given.Name}
	return s.rooms[id].object()
}

type payload struct {
	Content      string
	Embeds       []struct{ Description string }
	Flags        int
	Nonce        string
	EnforceNonce bool                      `json:"enforce_nonce"`
	Mentions     *struct{ Parse []string } `json:"allowed_mentions"`
	Components   []struct {
		Type       int
		Components []struct {
			Type, Style int
			Label       string
			Data        string `json:"custom_id"`
		}
	}
}

// read makes a post of a payload, as people would see it.
func (r *request) read() (given payload, p channeltest.Post, err error) {
	decoder := json.NewDecoder(bytes.NewReader(r.body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&given); err != nil {
		return given, p, err
	}
	p = channeltest.Post{Place: r.room.place(), Key: given.Nonce, File: r.file, Content: r.content}
	const suppressed = 1 << 2
	source, fits := given.Content, channel.Units(given.Content) <= 2000 && len(given.Nonce) <= 25 && len(r.content) <= 10<<20
	for _, e := range given.Embeds {
		if fits = fits && channel.Units(e.Description) <= 4096; given.Flags&suppressed == 0 {
			source += e.Description
		}
	}
	parse(&p, source, given.Flags&suppressed == 0 && given.Content != "")
	if given.Mentions == nil || given.Mentions.Parse == nil || len(given.Mentions.Parse) > 0 {
		p.Effects = append(p.Effects, "mentions would notify")
	}
	for _, row := range given.Components {
		fits = fits && row.Type == 1 && len(row.Components) >= 1 && len(row.Components) <= 5
		for _, b := range row.Components {
			fits = fits && b.Type == 2 && b.Style >= 1 && b.Style <= 4 && channel.Units(b.Label) <= 80 && b.Data != "" && len(b.Data) <= 100
			p.Buttons = append(p.Buttons, channel.Button{Label: b.Label, Data: b.Data})
		}
	}
	if !fits || strings.TrimSpace(source) == "" && r.file == "" {
		err = fmt.Errorf("a message is empty, or past a limit: %.200s", r.body)
	}
	return given, p, err
}

func (s *Server) post(r *request) any {
	given, p, err := r.read()
	if err != nil {
		return s.invalid("%v", err)
	}
	recent := s.Posts()
	s.Read(func() {
		if recent, p.ID = recent[s.aged:], s.snowflake(); s.spent {
			s.Violation("a post has come after the last that was allowed")
		} else if s.Allowance > 0 {
			s.Allowance--
			s.spent = s.Allowance == 0
			r.header.Set("X-RateLimit-Remaining", strconv.Itoa(s.Allowance))
			r.header.Set("X-RateLimit-Reset-After", "599.5")
		}
	})
	if i := slices.IndexFunc(recent, func(q channeltest.Post) bool { return q.Key == given.Nonce }); i >= 0 && given.EnforceNonce {
		return Object{"id": recent[i].ID}
	}
	defer func() { // even if the answer is lost
		if slices.ContainsFunc(s.Posts(), func(q channeltest.Post) bool { return q.ID == p.ID }) {
			s.Change(func() { s.keep(r, p) })
		}
	}()
	if !s.Accept(r.Request, p) {
		return failure{http.StatusTooManyRequests, 0, "You are being rate limited."}
	}
	return Object{"id": p.ID}
}

// keep stores a post as a message, which has no nonce.
func (s *Server) keep(r *request, p channeltest.Post) {
	var given Object
	_ = json.Unmarshal(r.body, &given) // it has been read once already
	m := Object{"id": p.ID, "type": 0, "author": Object{"id": BotID, "username": "belay", "bot": true}, "embeds": given["embeds"], "components": given["components"]}
	if m["content"] = strings.TrimSpace(fmt.Sprint(given["content"])); p.File != "" {
		s.attach(m, p.File, p.Content)
	}
	s.add(r.room, m)
}

func (s *Server) edit(r *request) any {
	given, p, err := r.read()
	if err != nil || given.Nonce != "" || given.Components == nil || given.Embeds == nil {
		return s.invalid("an edit has a nonce, or would leave something as it was: %v", err)
	}
	archived := false
	if s.Read(func() { archived = r.room.archived }); archived {
		return failure{http.StatusBadRequest, 50083, "Thread is archived"}
	}
	p.ID = r.PathValue("id")
	if i := slices.IndexFunc(s.Posts(), func(q channeltest.Post) bool { return q.ID == p.ID && q.Place == p.Place }); i < 0 {
		return failure{http.StatusNotFound, 10008, "Unknown Message"}
	}
	s.Replace(p)
	return Object{"id": p.ID}
}
