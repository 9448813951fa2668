// Package modeltest serves a scripted model over HTTP, in every wire format.
// Like the real servers it refuses a malformed conversation. It shares no code
// with the client, so that the two cannot agree on a mistake.
package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Server is a model on a loopback port.
type Server struct {
	// URL is the base URL for Anthropic and Gemini. For Chat and Responses, add "/v1".
	URL string

	listener net.Listener
	http     *http.Server

	mu       sync.Mutex
	steps    []Step
	always   Step
	requests []Request
	faults   []string
	calls    int
	issued   map[string]Message // the replies with reasoning and calls
}

// Serve starts a server that answers each request with the next step. It
// panics if no loopback port can be had.
func Serve(steps ...Step) *Server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(fmt.Sprintf("modeltest: %v", err))
	}
	s := &Server{URL: "http://" + listener.Addr().String(), listener: listener, steps: slices.Clone(steps), issued: map[string]Message{}}
	s.http = &http.Server{Handler: s, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // it ends with Close
	return s
}

// Close stops the server, and ends the Context of each request in progress.
func (s *Server) Close() {
	_ = s.http.Close()
	_ = s.listener.Close() // the server may not have taken it over yet
}

// Add appends steps to the script.
func (s *Server) Add(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, steps...)
}

// Always sets the step that answers whenever the script has run out.
func (s *Server) Always(step Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.always = step
}

// Requests returns the requests so far, the refused ones too.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Forget drops the requests so far, for a test that makes too many to keep.
func (s *Server) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

// Faults says why each refused request was refused. One past the script's end is a fault too.
func (s *Server) Faults() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.faults)
}

// NoLocalModels returns variables, as NAME=value, that keep the search for
// local model servers away from their real ports, and make it find none.
func (s *Server) NoLocalModels() []string {
	var env []string
	for _, name := range []string{"OLLAMA_HOST", "LLAMA_BASE_URL", "LMSTUDIO_BASE_URL", "VLLM_BASE_URL"} {
		env = append(env, name+"="+s.URL+"/none")
	}
	return env
}

// format reads requests and writes replies in one wire format.
type format struct {
	name, suffix string
	parse        func(*Request) error
	// events returns a reply's events, and how many at the end only finish it.
	events func(Answer) (events []object, closing int)
}

type object = map[string]any

var formats = []format{
	{"chat", "/chat/completions", parseChat, chatEvents},
	{"responses", "/responses", parseResponses, responsesEvents},
	{"anthropic", "/v1/messages", parseAnthropic, anthropicEvents},
	{"anthropic", ":streamRawPredict", parseAnthropic, anthropicEvents},
	{"anthropic", bedrockSuffix, parseAnthropic, anthropicEvents},
	{"gemini", ":streamGenerateContent", parseGemini, geminiEvents},
}

// ServeHTTP picks the format by the request's path.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/v1/models" {
		_, _ = io.WriteString(w, `{"object":"list","data":[{"id":"scripted","object":"model"}]}`)
		return
	}
	i := slices.IndexFunc(formats, func(f format) bool { return strings.HasSuffix(r.URL.Path, f.suffix) })
	body, err := io.ReadAll(r.Body)
	if i < 0 || err != nil {
		http.NotFound(w, r)
		return
	}
	f := formats[i]
	req := Request{Format: f.name, Path: r.URL.RequestURI(), Header: r.Header, Body: body, Context: r.Context(), Arrived: time.Now()}
	err = f.parse(&req)
	a := s.next(req, err)(req)
	if a.Status != 0 {
		maps.Copy(w.Header(), a.Header)
		w.WriteHeader(a.Status)
		_, _ = io.WriteString(w, a.Body) // a client may hang up
	} else {
		f.stream(w, s.complete(req, a))
	}
	if a.Stall {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func (s *Server) next(req Request, fault error) Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, req)
	fault = cmp.Or(fault, checkConversation(req), s.checkReasoning(req))
	switch {
	case fault != nil:
	case len(s.steps) > 0:
		step := s.steps[0]
		s.steps = s.steps[1:]
		return step
	case s.always != nil:
		return s.always
	default:
		fault = errors.New("the script has no more steps")
	}
	s.faults = append(s.faults, fmt.Sprintf("request %d: %v", len(s.requests), fault))
	return Fail(http.StatusBadRequest, marshal(object{"error": object{"type": "invalid_request_error", "message": fault.Error()}}))
}

// complete fills in what an answer leaves to the server.
func (s *Server) complete(req Request, a Answer) Answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := len(a.Text) + len(a.Reasoning)
	a.Calls = slices.Clone(a.Calls)
	for i, c := range a.Calls {
		s.calls++
		a.Calls[i].ID = cmp.Or(c.ID, fmt.Sprintf("call_%d", s.calls))
		size += len(c.Name) + len(c.Args)
	}
	a.Input, a.Output = cmp.Or(a.Input, len(req.Body)/4), cmp.Or(a.Output, size/4+1)
	if a.Reasoning != "" {
		prefix := req.prompt[len(req.prompt)-1]
		a.seal = seal(req.Format, prefix, a.Reasoning)
		if len(a.Calls) > 0 {
			s.issued[issueKey(req, a.Calls)] = Message{seal: a.seal, prefix: prefix}
		}
	}
	return a
}

func (f format) stream(w http.ResponseWriter, a Answer) {
	events, closing := f.events(a)
	finished := !a.Break && !a.Stall
	if !finished {
		events = events[:len(events)-closing]
	}
	if f.suffix == bedrockSuffix {
		writeBedrock(w, events)
		return
	}
	var out strings.Builder
	for _, event := range events {
		if kind, ok := event["type"].(string); ok {
			out.WriteString("event: " + kind + "\n")
		}
		out.WriteString("data: " + marshal(event) + "\n\n")
	}
	if f.name == "chat" && finished {
		out.WriteString("data: [DONE]\n\n")
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, out.String()) // a client may hang up
}

func marshal(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("modeltest: %v", err))
	}
	return string(data)
}

// halves cuts text between two characters, so that every stream comes in pieces.
func halves(text string) []string {
	runes := []rune(text)
	pieces := []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
	return slices.DeleteFunc(pieces, func(s string) bool { return s == "" })
}

// ending picks the name that a format gives to the way in which a ends.
func (a Answer) ending(said, called, cut string) string {
	switch {
	case a.Cut:
		return cut
	case len(a.Calls) > 0:
		return called
	}
	return said
}
