// Package telegramtest is a local server that follows the Bot API's description, for the methods that Belay uses.
package telegramtest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
)

const (
	token = "7001:AAH-local_only"
	// Bot is the bot's name, and BotID its number.
	Bot = "belay_bot"
	// BotID is its account.
	BotID = 7001
	// Group is a supergroup with topics.
	Group = -1001234567890
)

// Object is one of the API's.
type Object = map[string]any

// Server is Telegram, with one bot.
type Server struct {
	*channeltest.Stage
	serial  int
	updates []Object
	last    Object
	polls   int
	rooms   map[channel.Place]bool
	files   map[string]string
	presses map[string]bool // those not yet answered
}

// New starts one.
func New(t testing.TB) *Server {
	s := &Server{serial: 100, rooms: map[channel.Place]bool{}, files: map[string]string{}, presses: map[string]bool{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{bot}/{method}", s.serve)
	mux.HandleFunc("GET /file/bot"+token+"/documents/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.Read(func() { _, _ = io.WriteString(w, s.files[r.PathValue("id")]) })
	})
	s.Stage = channeltest.NewStage(t, mux)
	return s
}

// Env implements channeltest.Service.
func (s *Server) Env() map[string]string {
	return map[string]string{"BELAY_TELEGRAM_TOKEN": token, "BELAY_TELEGRAM_URL": s.URL}
}

func (s *Server) next() (n int) {
	s.Read(func() { s.serial++; n = s.serial })
	return n
}

func person(name string) Object {
	return Object{"id": 5_000_000_000 + int64(crc32.ChecksumIEEE([]byte(name))), "is_bot": false, "first_name": name}
}

// Push adds an update of some kind.
func (s *Server) Push(kind string, value Object) {
	s.Change(func() {
		s.serial++
		s.last = Object{"update_id": s.serial, kind: value}
		s.updates = append(s.updates, s.last)
	})
}

// Say implements channeltest.Service.
func (s *Server) Say(said channeltest.Saying) channel.Place {
	id, from := s.next(), person(said.From)
	from["is_bot"] = said.Bot
	m := Object{"message_id": id, "date": time.Now().Unix(), "from": from, "chat": Object{"id": from["id"], "type": "private"}}
	place := channel.Place{Room: fmt.Sprint(from["id"])}
	if said.Group {
		place = channel.Place{Room: strconv.Itoa(Group), Thread: cmp.Or(said.Thread, strconv.Itoa(id))}
		m["chat"], m["is_topic_message"], m["message_thread_id"] = Object{"id": Group, "type": "supergroup", "is_forum": true}, true, json.Number(place.Thread)
	}
	text, entities := "text", "entities"
	if said.File != "" {
		text, entities = "caption", "caption_entities"
		m["document"] = Object{"file_id": fmt.Sprint("F", id), "file_unique_id": "u", "file_name": said.File, "file_size": len(said.Content)}
	}
	if m[text] = said.Text; said.Mention {
		m[text], m[entities] = "@"+Bot+" "+said.Text, []Object{{"type": "mention", "offset": 0, "length": 1 + len(Bot)}}
	}
	s.Read(func() {
		s.rooms[place], s.rooms[channel.Place{Room: place.Room}], s.files[fmt.Sprint("F", id)] = true, true, said.Content
	})
	s.Push("message", m)
	return place
}

// Press implements channeltest.Service.
func (s *Server) Press(from string, p channeltest.Post, b channel.Button) {
	id := strconv.Itoa(s.next())
	s.Read(func() { s.presses[id] = true })
	m := Object{"message_id": json.Number(p.ID), "date": 0, "chat": Object{"id": json.Number(p.Room)}} // all that an old one has
	s.Push("callback_query", Object{"id": id, "from": person(from), "chat_instance": "1", "data": b.Data, "message": m})
}

// Repeat implements channeltest.Service.
func (s *Server) Repeat() {
	var last Object
	s.Read(func() { last = s.last })
	for kind, value := range last {
		if value, ok := value.(Object); ok {
			s.Push(kind, value)
		}
	}
}

// Unacknowledged implements channeltest.Service.
func (s *Server) Unacknowledged() (n int) {
	s.Read(func() { n = len(s.updates) + len(s.presses) })
	return n
}

// arguments are those of all methods.
type arguments struct {
	Offset, Timeout int
	AllowedUpdates  []string `json:"allowed_updates"`

	Chat     json.Number `json:"chat_id"`
	Thread   json.Number `json:"message_thread_id"`
	Message  json.Number `json:"message_id"`
	Text     string
	Entities []struct {
		Type           string
		Offset, Length int
	}
	Preview struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
	Markup struct {
		Keyboard [][]struct {
			Text string
			Data string `json:"callback_data"`
		} `json:"inline_keyboard"`
	} `json:"reply_markup"`

	File  string `json:"file_id"`
	Query string `json:"callback_query_id"`
}

type failure struct {
	code        int
	description string
}

func (s *Server) invalid(description string) failure {
	s.Violation("%s", description)
	return failure{http.StatusBadRequest, "Bad Request: " + description}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	result := s.answer(r)
	answer := Object{"ok": true, "result": result}
	w.Header().Set("Content-Type", "application/json")
	if f, failed := result.(failure); failed {
		if answer = (Object{"ok": false, "error_code": f.code, "description": f.description}); f.code == http.StatusTooManyRequests {
			answer["parameters"] = Object{"retry_after": 1}
		}
		w.WriteHeader(f.code)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *Server) answer(r *http.Request) any {
	method := r.PathValue("method")
	if r.PathValue("bot") != "bot"+token {
		return failure{http.StatusUnauthorized, "Unauthorized"}
	} else if method == "sendDocument" {
		return s.sendDocument(r)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	var a arguments
	decoder := json.NewDecoder(strings.NewReader(string(body)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&a); err != nil || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		return s.invalid(fmt.Sprint("can't parse the arguments: ", err))
	}
	switch method {
	case "getMe":
		return Object{"id": BotID, "is_bot": true, "first_name": "Belay", "username": Bot}
	case "getUpdates":
		return s.getUpdates(r.Context(), a)
	case "sendMessage", "editMessageText":
		p, problem := read(a)
		if problem != "" {
			return s.invalid(problem)
		} else if method == "sendMessage" {
			return s.post(r, p)
		}
		return s.edit(p)
	case "getFile":
		return s.getFile(a.File)
	case "answerCallbackQuery":
		s.Change(func() { delete(s.presses, a.Query) })
		return true
	}
	return s.invalid("no method " + method)
}

func (s *Server) getUpdates(ctx context.Context, a arguments) any {
	if a.Timeout <= 0 || a.Offset < 0 || !slices.Contains(a.AllowedUpdates, "callback_query") {
		return s.invalid("a poll that is short, forgets updates, or relies on an earlier allowed_updates")
	}
	var mine int
	s.Change(func() {
		s.polls++
		mine, s.updates = s.polls, slices.DeleteFunc(s.updates, func(u Object) bool { return u["update_id"].(int) < a.Offset })
	})
	wait, cancel := context.WithTimeout(ctx, time.Duration(a.Timeout)*time.Second)
	defer cancel()
	var result any
	s.Until(wait, func() bool {
		if result = append([]Object{}, s.updates[:min(len(s.updates), 100)]...); s.polls != mine {
			result = failure{http.StatusConflict, "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running"}
		}
		return s.polls != mine || len(s.updates) > 0
	})
	if ctx.Err() != nil {
		panic(http.ErrAbortHandler)
	}
	return result
}

var mention = regexp.MustCompile(`\B@\w{2,32}\b`)

// read makes a post of a message, as Telegram would.
func read(a arguments) (p channeltest.Post, problem string) {
	p = channeltest.Post{ID: string(a.Message), Place: channel.Place{Room: string(a.Chat), Thread: string(a.Thread)}, Text: a.Text}
	units := utf16.Encode([]rune(a.Text))
	if strings.TrimSpace(a.Text) == "" {
		return p, "message text is empty"
	} else if len(units) > 4096 || len(a.Entities) > 100 {
		return p, "message is too long"
	}
	prose := slices.Clone(units)
	for _, e := range a.Entities {
		if e.Offset < 0 || e.Length <= 0 || e.Offset+e.Length > len(units) {
			return p, "an entity lies outside the text"
		}
		p.Styled = append(p.Styled, string(utf16.Decode(units[e.Offset:e.Offset+e.Length])))
		if e.Type == "code" || e.Type == "pre" {
			clear(prose[e.Offset : e.Offset+e.Length])
		} else if e.Type != "bold" {
			p.Effects = append(p.Effects, e.Type)
		}
	}
	p.Effects = append(p.Effects, mention.FindAllString(string(utf16.Decode(prose)), -1)...)
	if strings.Contains(a.Text, "://") && !a.Preview.Disabled {
		p.Effects = append(p.Effects, "preview")
	}
	for _, b := range slices.Concat(a.Markup.Keyboard...) {
		if b.Text == "" || b.Data == "" || len(b.Data) > 64 {
			return p, "BUTTON_DATA_INVALID"
		}
		p.Buttons = append(p.Buttons, channel.Button{Label: b.Text, Data: b.Data})
	}
	return p, ""
}

func (s *Server) post(r *http.Request, p channeltest.Post) any {
	known := false
	if s.Read(func() { known = s.rooms[p.Place] }); !known {
		return failure{http.StatusBadRequest, "Bad Request: chat not found"}
	} else if p.ID = strconv.Itoa(s.next()); !s.Accept(r, p) {
		return failure{http.StatusTooManyRequests, "Too Many Requests: retry after 1"}
	}
	return Object{"message_id": json.Number(p.ID), "date": time.Now().Unix(), "chat": Object{"id": json.Number(p.Room)}}
}

func (s *Server) edit(p channeltest.Post) any {
	if old, found := s.Replace(p); !found {
		return failure{http.StatusBadRequest, "Bad Request: message to edit not found"}
	} else if old.Text == p.Text && slices.Equal(old.Buttons, p.Buttons) {
		return failure{http.StatusBadRequest, "Bad Request: message is not modified: specified new message content and reply markup are exactly the same"}
	}
	return Object{"message_id": json.Number(p.ID)}
}

func (s *Server) sendDocument(r *http.Request) any {
	file, header, err := r.FormFile("document")
	if err != nil {
		return failure{http.StatusBadRequest, "Bad Request: there is no document in the request"}
	}
	content, _ := io.ReadAll(file)
	if len(content) == 0 || len(content) > 50<<20 {
		return s.invalid("file must be non-empty, and of up to 50 MB")
	}
	place := channel.Place{Room: r.FormValue("chat_id"), Thread: r.FormValue("message_thread_id")}
	return s.post(r, channeltest.Post{Place: place, File: header.Filename, Content: string(content)})
}

func (s *Server) getFile(id string) (result any) {
	s.Read(func() {
		if content, found := s.files[id]; !found {
			result = failure{http.StatusBadRequest, "Bad Request: invalid file_id"}
		} else if len(content) > 20<<20 {
			result = failure{http.StatusBadRequest, "Bad Request: file is too big"}
		} else {
			result = Object{"file_id": id, "file_unique_id": "u", "file_size": len(content), "file_path": "documents/" + id}
		}
	})
	return result
}
