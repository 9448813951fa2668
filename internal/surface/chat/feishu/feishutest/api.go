package feishutest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
)

// failure is an answer with a code, and by default the status 400.
type failure struct {
	code   int
	msg    string
	status int
}

func (s *Server) invalid(format string, args ...any) failure {
	s.Violation(format, args...)
	return failure{code: 230001, msg: "Your request contains an invalid request parameter."}
}

// arguments are those of all routes.
type arguments struct {
	AppID, AppSecret string
	ID               string `json:"app_id"`
	Secret           string `json:"app_secret"`

	To       string `json:"receive_id"`
	Type     string `json:"msg_type"`
	InThread bool   `json:"reply_in_thread"`
	UUID     string
	Content  string
}

func (s *Server) routes(mux *http.ServeMux) {
	open := func(route string, answer func(*http.Request, arguments) any) {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) { respond(w, s.admit(r, answer)) })
	}
	guarded := func(route string, answer func(*http.Request, arguments) any) {
		open(strings.Replace(route, " ", " /open-apis", 1), func(r *http.Request, a arguments) any {
			valid := false
			if s.Read(func() { valid = r.Header.Get("Authorization") == "Bearer "+s.Token }); !valid {
				return failure{code: 99991663, msg: "Invalid access token for authorization: " + r.Header.Get("Authorization")}
			}
			return answer(r, a)
		})
	}
	open("POST /open-apis/auth/v3/tenant_access_token/internal", func(_ *http.Request, a arguments) (result any) {
		if a.ID != appID || a.Secret != secret {
			return failure{10014, "app secret invalid", http.StatusOK}
		}
		s.Read(func() { s.SignIns++; result = Object{"tenant_access_token": s.Token, "expire": 7200} })
		return result
	})
	open("POST /callback/ws/endpoint", func(_ *http.Request, a arguments) any {
		if a.AppID != appID || a.AppSecret != secret {
			return failure{514, "auth failed", http.StatusOK}
		}
		return Object{"data": s.endpoint()}
	})
	guarded("GET /bot/v3/info", func(*http.Request, arguments) any {
		return Object{"bot": Object{"open_id": BotID, "app_name": "Belay", "activate_status": 2}}
	})
	guarded("GET /contact/v3/users/{id}", func(r *http.Request, _ arguments) any {
		return Object{"data": Object{"user": Object{"name": strings.TrimPrefix(r.PathValue("id"), "ou_")}}}
	})
	guarded("POST /im/v1/files", s.upload)
	guarded("POST /im/v1/messages", s.post)
	guarded("POST /im/v1/messages/{id}/reply", s.post)
	guarded("PATCH /im/v1/messages/{id}", s.edit)
	guarded("GET /im/v1/messages/{id}/resources/{key}", func(r *http.Request, _ arguments) (result any) {
		s.Read(func() {
			if f, found := s.files[r.PathValue("id")+"/"+r.PathValue("key")+"/"+r.FormValue("type")]; found {
				result = f
			} else {
				result = failure{code: 234003, msg: "File not in msg."}
			}
		})
		return result
	})
}

func respond(w http.ResponseWriter, result any) {
	switch r := result.(type) {
	case file:
		_, _ = io.WriteString(w, r.content)
	case failure:
		if r.status == http.StatusTooManyRequests {
			w.Header().Set("X-Ogw-Ratelimit-Reset", "1")
		}
		w.WriteHeader(cmp.Or(r.status, http.StatusBadRequest))
		_, _ = io.WriteString(w, JSON(Object{"code": r.code, "msg": r.msg}))
	case Object:
		r["code"], r["msg"] = 0, "success"
		_, _ = io.WriteString(w, JSON(r))
	}
}

func (s *Server) admit(r *http.Request, answer func(*http.Request, arguments) any) any {
	var a arguments
	if kind := r.Header.Get("Content-Type"); r.Method != http.MethodGet && !strings.HasPrefix(kind, "multipart/form-data") {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		} else if err := strictly(body, &a); err != nil || kind != "application/json; charset=utf-8" || len(body) > 30_000 {
			return s.invalid("a body of %d bytes of %s: %v", len(body), kind, err)
		}
	}
	return answer(r, a)
}

func strictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func (s *Server) upload(r *http.Request, _ arguments) any {
	part, _, err := r.FormFile("file")
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	content, _ := io.ReadAll(part) // it has been read once already
	if r.FormValue("file_type") != "stream" || r.FormValue("file_name") == "" || len(content) == 0 || len(content) > 30<<20 {
		return s.invalid("a file of %d bytes has %v", len(content), r.Form)
	}
	key := s.name("file_")
	s.Read(func() { s.files[key] = file{r.FormValue("file_name"), string(content)} })
	return Object{"data": Object{"file_key": key}}
}

func (s *Server) post(r *http.Request, a arguments) any {
	var (
		p      channeltest.Post
		stored struct {
			Key string `json:"file_key"`
		}
		err error
	)
	if a.Type == "interactive" {
		p, err = readCard(a.Content)
	} else if err = strictly([]byte(a.Content), &stored); err == nil {
		s.Read(func() { p.File, p.Content = s.files[stored.Key].name, s.files[stored.Key].content })
	}
	to := r.PathValue("id")
	if err != nil || a.Type != "interactive" && (a.Type != "file" || p.File == "") || len(a.UUID) > 50 ||
		to == "" && r.FormValue("receive_id_type") != "chat_id" || (to == "") == a.InThread || (to == "") == (a.To == "") {
		return s.invalid("%v in %.300s", err, JSON(a))
	}
	p.ID, p.Key = s.name("om_"), a.UUID
	if i := slices.IndexFunc(s.Posts(), func(q channeltest.Post) bool { return q.Key == a.UUID && a.UUID != "" }); i >= 0 {
		return Object{"data": Object{"message_id": s.Posts()[i].ID}}
	}
	s.Read(func() {
		p.Place = s.places[to+a.To]
		place := p.Place
		place.Thread = cmp.Or(place.Thread, p.ID)
		s.places[p.ID] = place
	})
	if p.Room == "" {
		return failure{code: 230001, msg: "Your request contains an invalid request parameter, ext=invalid receive_id"}
	} else if !s.Accept(r, p) {
		return failure{99991400, "request trigger frequency limit", http.StatusTooManyRequests}
	}
	return Object{"data": Object{"message_id": p.ID, "chat_id": p.Room}}
}

func (s *Server) edit(r *http.Request, a arguments) any {
	p, err := readCard(a.Content)
	if err != nil {
		return s.invalid("%v", err)
	}
	p.ID = r.PathValue("id")
	s.Read(func() { p.Room = s.places[p.ID].Room })
	if _, found := s.Replace(p); !found {
		return failure{code: 230001, msg: "no such card"}
	}
	return Object{"data": Object{}}
}
