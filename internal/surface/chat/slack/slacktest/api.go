package slacktest

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
)

// arguments has those that each method takes. One with a ! is required.
var arguments = map[string]string{
	"auth.test": "", "apps.connections.open": "", "users.info": "user!", "files.info": "file!",
	"chat.postMessage":             "channel! text! blocks thread_ts parse link_names mrkdwn unfurl_links unfurl_media",
	"chat.update":                  "channel! ts! text! blocks parse link_names",
	"users.conversations":          "types exclude_archived cursor limit",
	"conversations.history":        "channel! cursor limit oldest",
	"conversations.replies":        "channel! ts! cursor limit oldest",
	"files.getUploadURLExternal":   "filename! length!",
	"files.completeUploadExternal": "files! channel_id thread_ts",
}

func failure(code string) object { return object{"error": code} }

func (s *Server) invalid(code, why string) object {
	s.Violation("%s: %s", code, why)
	return failure(code)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if r.ParseForm() != nil {
		panic(http.ErrAbortHandler)
	}
	answer := s.answer(r)
	w.Header().Set("Content-Type", "application/json")
	if answer["ok"] = answer["error"] == nil; answer["error"] == "ratelimited" {
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *Server) answer(r *http.Request) object {
	method, token, get := r.PathValue("method"), botToken, r.PostForm.Get
	if method == "apps.connections.open" {
		token = appToken
	}
	if r.Header.Get("Authorization") != "Bearer "+token {
		return failure("invalid_auth")
	}
	known := strings.Fields(arguments[method])
	for _, name := range known {
		if name, required := strings.CutSuffix(name, "!"); required && get(name) == "" {
			return s.invalid("invalid_arguments", method+" needs "+name)
		}
	}
	for name := range r.PostForm {
		if !slices.Contains(known, name) && !slices.Contains(known, name+"!") {
			return s.invalid("invalid_arguments", method+" does not take "+name)
		}
	}
	switch method {
	case "auth.test":
		return object{"user": "belay", "user_id": botUser, "bot_id": "BBELAY", "team_id": "T1"}
	case "apps.connections.open":
		ticket := s.stamp()
		s.Read(func() { s.ticket = ticket })
		return object{"url": "ws" + strings.TrimPrefix(s.URL, "http") + "/link/?ticket=" + ticket}
	case "users.info":
		return object{"user": object{"id": get("user"), "name": strings.ToLower(get("user")[1:])}}
	case "chat.postMessage", "chat.update":
		p, problem := read(get)
		if problem != "" {
			return s.invalid("invalid_blocks", problem)
		} else if method == "chat.postMessage" {
			return s.post(r, p)
		} else if _, found := s.Replace(p); !found {
			return failure("message_not_found")
		}
		return object{"ts": p.ID}
	case "conversations.history", "conversations.replies":
		return s.history(channel.Place{Room: get("channel"), Thread: get("ts")}, get("oldest"), get("cursor"))
	case "users.conversations":
		return s.rooms()
	case "files.info":
		return object{"file": object{"id": get("file"), "url_private_download": s.URL + "/files-pri/" + get("file")}}
	case "files.getUploadURLExternal":
		id := "F" + s.stamp()
		length, _ := strconv.Atoi(get("length"))
		s.Read(func() { s.files[id] = file{name: get("filename"), length: length} })
		return object{"file_id": id, "upload_url": s.URL + "/upload/v1/" + id}
	case "files.completeUploadExternal":
		var list []struct{ ID string }
		var f file
		if json.Unmarshal([]byte(get("files")), &list) == nil && len(list) == 1 {
			s.Read(func() { f = s.files[list[0].ID]; delete(s.files, list[0].ID) })
		}
		if f.length == 0 || f.length != len(f.content) {
			return s.invalid("file_not_found", "a file is completed once, after all of it is uploaded")
		}
		return s.post(r, channeltest.Post{Place: channel.Place{Room: get("channel_id"), Thread: get("thread_ts")}, File: f.name, Content: f.content})
	}
	return s.invalid("unknown_method", method)
}

func (s *Server) post(r *http.Request, p channeltest.Post) object {
	p.ID = s.stamp()
	known := false
	s.Read(func() { known, s.places[channel.Place{Room: p.Room, Thread: p.ID}] = s.places[p.Place], p.Thread == "" })
	if !known {
		return failure("channel_not_found")
	} else if !s.Accept(r, p) {
		return failure("ratelimited")
	}
	return object{"channel": p.Room, "ts": p.ID}
}

func (s *Server) rooms() object {
	rooms := []object{}
	s.Read(func() {
		for place, known := range s.places {
			if known && place.Thread == "" {
				rooms = append(rooms, object{"id": place.Room, "is_im": place.Room != Group})
			}
		}
	})
	return object{"channels": rooms}
}

// messages are those of a room, as its history has them.
func (s *Server) messages(room string) (all []object) {
	for _, p := range s.Posts() {
		if p.Room == room {
			all = append(all, object{"type": "message", "user": botUser, "bot_id": "BBELAY", "ts": p.ID, "thread_ts": p.Thread, "blocks": []object{{"type": "rich_text", "block_id": p.Key}}})
		}
	}
	s.Read(func() {
		for _, m := range s.said {
			if m = maps.Clone(m); m["channel"] == room {
				delete(m, "channel")
				delete(m, "channel_type")
				all = append(all, m)
			}
		}
	})
	slices.SortFunc(all, func(a, b object) int { return strings.Compare(field(b, "ts"), field(a, "ts")) })
	return all
}

func field(m object, name string) string {
	text, _ := m[name].(string)
	return text
}

// history has one message on a page, since a page may be shorter than its limit. The newest comes first.
func (s *Server) history(place channel.Place, oldest, cursor string) object {
	all := s.messages(place.Room)
	for _, m := range all {
		if ts := field(m, "ts"); field(m, "thread_ts") == place.Thread && ts > oldest && (cursor == "" || ts < cursor) {
			if i := slices.IndexFunc(all, func(reply object) bool { return reply["thread_ts"] == ts }); i >= 0 {
				m["thread_ts"], m["latest_reply"] = ts, all[i]["ts"]
			}
			return object{"messages": []object{m}, "has_more": true, "response_metadata": object{"next_cursor": ts}}
		}
	}
	return object{"messages": []object{}, "has_more": false}
}

func (s *Server) upload(_ http.ResponseWriter, r *http.Request) {
	content, _ := io.ReadAll(r.Body)
	s.Read(func() {
		f := s.files[r.PathValue("id")]
		f.content = string(content)
		s.files[r.PathValue("id")] = f
	})
}

func (s *Server) download(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer "+botToken {
		http.Redirect(w, r, "/?redir=files", http.StatusFound)
		return
	}
	var f file
	s.Read(func() { f = s.files[r.PathValue("id")] })
	_, _ = io.WriteString(w, f.content)
}

// element is a block, or any part of one.
type element struct {
	Type     string
	ID       string `json:"block_id"`
	Action   string `json:"action_id"`
	Value    string
	Text     any
	Style    map[string]bool
	Elements []element
}

var control = regexp.MustCompile(`<[^>]*>`)

// read makes a post of a message, as Slack would.
func read(get func(string) string) (p channeltest.Post, problem string) {
	p = channeltest.Post{ID: get("ts"), Place: channel.Place{Room: get("channel"), Thread: get("thread_ts")}, Effects: control.FindAllString(get("text"), -1)}
	if get("parse") != "none" || get("link_names") == "true" {
		p.Effects = append(p.Effects, "names are linked")
	}
	if strings.Contains(get("text"), "://") && (get("unfurl_links") != "false" || get("unfurl_media") != "false") {
		p.Effects = append(p.Effects, "preview")
	}
	var blocks []element
	decoder := json.NewDecoder(strings.NewReader(get("blocks")))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&blocks); err != nil || len(blocks) == 0 || len(blocks) > 50 {
		return p, "there have to be 1 to 50 blocks, in JSON"
	}
	p.Key = blocks[0].ID
	var lines []string
	for _, block := range blocks {
		if len(block.Elements) == 0 || len(block.ID) > 255 {
			return p, "a block is empty, or its id too long"
		}
		actions := map[string]bool{}
		for _, e := range block.Elements {
			switch block.Type + " " + e.Type {
			case "actions button":
				label, _ := e.Text.(object)
				text, _ := label["text"].(string)
				if label["type"] != "plain_text" || text == "" || utf8.RuneCountInString(text) > 75 || len(e.Value) > 2000 || actions[e.Action] {
					return p, "a button is malformed, or has another's action_id"
				}
				actions[e.Action], p.Buttons = true, append(p.Buttons, channel.Button{Label: text, Data: e.Value})
			case "rich_text rich_text_section", "rich_text rich_text_preformatted":
				line := ""
				for _, leaf := range e.Elements {
					text, _ := leaf.Text.(string)
					switch {
					case leaf.Type != "text":
						p.Effects = append(p.Effects, leaf.Type)
					case text == "":
						return p, "a text is empty"
					case leaf.Style["bold"] || leaf.Style["code"] || e.Type == "rich_text_preformatted":
						p.Styled = append(p.Styled, text)
					}
					line += text
				}
				lines = append(lines, line)
			default:
				return p, "there is no " + e.Type + " in a block of type " + block.Type
			}
		}
	}
	p.Text = strings.Join(lines, "\n")
	return p, ""
}
