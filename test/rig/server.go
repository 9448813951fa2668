package rig

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"github.com/belay/belay"
)

// Server is a running `belay serve`, as one caller sees it. A copy with another Token is another caller.
type Server struct {
	*Process
	// URL is where it is, and Link the owner's sign-in link.
	URL, Link string
	Token     string
}

// OwnerToken is the owner's on every Server.
const OwnerToken = "the-owners-token-for-tests-0123456789"

// Serve starts the server on a free port, unless args name one, and stops it when the test ends.
func (r *Rig) Serve(args ...string) *Server {
	r.T.Helper()
	return r.listen("serve", args)
}

// Worker starts one of a cluster's.
func (r *Rig) Worker(args ...string) *Server {
	r.T.Helper()
	return r.listen("worker", args)
}

func (r *Rig) listen(command string, args []string) *Server {
	r.T.Helper()
	s := &Server{Process: r.command(Program, append([]string{command, "--json", "--listen", "127.0.0.1:0"}, args...)...), Token: OwnerToken}
	s.Env = append(s.Env, "BELAY_TOKEN="+s.Token)
	said, stdout := io.Pipe()
	s.Stdout = stdout
	r.Check(s.Start())
	r.T.Cleanup(func() {
		if s.ProcessState == nil {
			s.Stop()
		}
	})
	var ready struct{ URL, Link string }
	decoded := make(chan error, 1)
	go func() { decoded <- json.NewDecoder(said).Decode(&ready); _, _ = io.Copy(io.Discard, said) }()
	r.Until("the server listens", func() bool {
		if text := s.Output().Stderr; strings.HasPrefix(text, "belay:") || strings.Contains(text, "panic:") {
			r.T.Fatal(text)
		}
		return len(decoded) > 0
	})
	r.Check(<-decoded)
	s.URL, s.Link = ready.URL, ready.Link
	return s
}

// Stop shuts the server down in good order.
func (s *Server) Stop() Output {
	s.r.T.Helper()
	s.r.Check(s.Process.Process.Signal(syscall.SIGTERM))
	return s.Wait(0)
}

// Request sends "METHOD /path", where a path that is not the server's own lies under /api/v1.
// A body is sent as JSON, unless it is a string or an io.Reader. Headers are name, value, name, value...
func (s *Server) Request(route string, body any, headers ...string) *http.Response {
	s.r.T.Helper()
	method, path, _ := strings.Cut(route, " ")
	if first, _, _ := strings.Cut(path[1:], "/"); !slices.Contains([]string{"", "api", "auth", "healthz", "readyz", "metrics", "openapi.json"}, first) {
		path = "/api/v1" + path
	}
	content, _ := body.(io.Reader)
	if text, ok := body.(string); ok {
		content = strings.NewReader(text)
	} else if content == nil && body != nil {
		data, err := json.Marshal(body)
		s.r.Check(err)
		content = bytes.NewReader(data)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	s.r.T.Cleanup(cancel)
	req, err := http.NewRequestWithContext(ctx, method, s.URL+path, content)
	s.r.Check(err)
	if req.Header.Set("Content-Type", "application/json"); s.Token != "" {
		req.Header.Set("Authorization", "Bearer "+s.Token)
	}
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultTransport.RoundTrip(req)
	s.r.Check(err)
	return resp
}

// Call is Request for an answer that must have the given status. It returns the body.
func (s *Server) Call(status int, route string, body any, headers ...string) string {
	s.r.T.Helper()
	resp := s.Request(route, body, headers...)
	defer func() { _ = resp.Body.Close() }()
	data, err := io.ReadAll(resp.Body)
	if s.r.Check(err); resp.StatusCode != status {
		s.r.T.Fatalf("%s: want status %d, got %d: %.2000s\nlog: %s", route, status, resp.StatusCode, data, s.Output().Stderr)
	}
	return string(data)
}

// JSON is Call for a body that is decoded.
func JSON[T any](s *Server, status int, route string, body any, headers ...string) (v T) {
	s.r.T.Helper()
	s.r.Check(json.Unmarshal([]byte(s.Call(status, route, body, headers...)), &v))
	return v
}

// Object is a JSON object.
type Object = map[string]any

// Submit starts a task in the project.
func (s *Server) Submit(prompt string) belay.Task {
	s.r.T.Helper()
	return JSON[belay.Task](s, http.StatusCreated, "POST /tasks", Object{"prompt": prompt, "dir": s.r.Project})
}

// Settled waits, as nobody who could decide, until a task is not running. It must then be in the given state.
func (s *Server) Settled(id string, want belay.Status) belay.Task {
	s.r.T.Helper()
	s.Call(http.StatusOK, "GET /tasks/"+id+"/events?attended=false", nil)
	t := JSON[belay.Task](s, http.StatusOK, "GET /tasks/"+id, nil)
	if t.State != want {
		s.r.T.Fatalf("task %s is %s (%s), want %s", id, t.State, t.Reason, want)
	}
	return t
}

// Stream is an open stream of server-sent events.
type Stream struct {
	io.Closer
	r     *Rig
	lines *bufio.Reader
}

// Message is one of them.
type Message struct{ Name, ID, Data string }

// Watch opens a stream, which is closed when the test ends.
func (s *Server) Watch(path string, headers ...string) *Stream {
	s.r.T.Helper()
	resp := s.Request("GET "+path, nil, headers...)
	s.r.T.Cleanup(func() { _ = resp.Body.Close() })
	if resp.StatusCode != http.StatusOK {
		s.r.T.Fatalf("GET %s: status %d", path, resp.StatusCode)
	}
	return &Stream{resp.Body, s.r, bufio.NewReader(resp.Body)}
}

// Next returns the next message, or false at the end.
func (s *Stream) Next() (m Message, ok bool) {
	for {
		line, err := s.lines.ReadString('\n')
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); {
		case err != nil:
			return m, false
		case field == "event":
			m.Name = value
		case field == "id":
			m.ID = value
		case field == "data":
			m.Data = value
		case field == "" && m.Data != "":
			return m, true
		}
	}
}

// Until returns the messages up to the first whose data has the given text.
func (s *Stream) Until(text string) (messages []Message) {
	s.r.T.Helper()
	for m, ok := s.Next(); ok; m, ok = s.Next() {
		if messages = append(messages, m); strings.Contains(m.Data, text) {
			return messages
		}
	}
	s.r.T.Fatalf("the stream ended without %q, after %v", text, messages)
	return nil
}
