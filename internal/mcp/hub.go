// Package mcp reaches the tools of Model Context Protocol servers: those that
// run in a task's sandbox, and those at a URL.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/depot"
)

const (
	usualPatience = 10 * time.Second
	usualTimeout  = 5 * time.Minute

	maxMessage = 16 << 20
	// Of one server.
	maxItems = 5000
	maxPages = 1000
)

// Spawn runs a shell line in a sandbox until it exits or ctx ends, and leaves none of its processes.
type Spawn func(ctx context.Context, line string, stdin io.Reader, stdout, stderr io.Writer) (exit int, err error)

// Config says which servers there are, and how they are reached.
type Config struct {
	Servers config.Servers
	Spawn   Spawn
	// HTTP carries requests from the host. Nil is the default transport.
	HTTP http.RoundTripper
	// Getenv gives the host's variables, which only servers at a URL may use.
	Getenv func(string) string
	// Logins is the folder where OAuth tokens are kept, if any.
	Logins string
	// Shared is that folder on other machines.
	Shared depot.Shared
	// Patience is how long Tools waits for a server to start. Zero is 10 seconds.
	Patience time.Duration
}

// Tool is something that a server offers.
type Tool struct {
	// Name is SERVER/TOOL. The second part is the server's own spelling, and may have slashes.
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	// ReadOnly is set if a call needs no approval: a trusted server has marked the tool so.
	ReadOnly bool `json:"read_only"`
	// Remote is set if the server is outside the sandbox. Others may change the task's files.
	Remote bool `json:"remote"`
	// Instructions is what the server says of all its tools.
	Instructions string `json:"-"`

	call func(context.Context, *session, json.RawMessage) (Result, error)
}

// Errors that callers can tell apart with errors.Is.
var (
	// ErrNoTool says that a name is not that of a tool.
	ErrNoTool = errors.New("there is no such tool")
	// ErrNotSent and ErrUnknown divide the errors of Call: the call had no effect, or it may have had.
	ErrNotSent = errors.New("the call did not reach the server")
	ErrUnknown = errors.New("the call was sent, and its outcome is unknown")

	errClosed = errors.New("it has been stopped")
)

// Hub is the servers of one task. Each starts when it is first needed, and
// again if it has died. A Hub is safe for concurrent use.
type Hub struct {
	config Config
	life   context.Context
	end    context.CancelCauseFunc
	// running counts sessions, which mu keeps from beginning once the hub is closed.
	running sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*session
}

// New returns a hub, and starts nothing.
func New(c Config) *Hub {
	c.Patience = cmp.Or(c.Patience, usualPatience)
	h := &Hub{config: c.orDefault(), sessions: map[string]*session{}}
	h.life, h.end = context.WithCancelCause(context.Background())
	return h
}

func (c Config) orDefault() Config {
	if c.HTTP == nil {
		c.HTTP = http.DefaultTransport
	}
	if c.Getenv == nil {
		c.Getenv = func(string) string { return "" }
	}
	return c
}

// Close stops the servers, and returns when they have ended.
func (h *Hub) Close() {
	h.mu.Lock()
	h.end(errClosed)
	h.mu.Unlock()
	h.running.Wait()
}

// session returns a server's session, which may still be starting.
func (h *Hub) session(name string) (*session, error) {
	server, ok := h.config.Servers[name]
	if !ok || server.Disabled {
		return nil, fmt.Errorf("%w, as no server has that name", ErrNoTool)
	} else if err := server.Check(name); err != nil {
		return nil, fmt.Errorf("its settings are wrong: %w", err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.life.Err() != nil {
		return nil, errClosed
	}
	s := h.sessions[name]
	if s == nil || s.life.Err() != nil {
		s = newSession(h.life, h.config, name)
		h.sessions[name] = s
		h.running.Go(s.run)
	}
	return s, nil
}

// Tools starts all servers side by side, and returns the tools of those that answer
// in time. It names each other one, and those that are only slow go on starting.
func (h *Hub) Tools(ctx context.Context) (tools []Tool, problems []string) {
	return h.gather(ctx, false)
}

// Await is Tools, but gives each server the whole of its timeout.
func (h *Hub) Await(ctx context.Context) (tools []Tool, problems []string) {
	return h.gather(ctx, true)
}

func (h *Hub) gather(ctx context.Context, patient bool) (tools []Tool, problems []string) {
	names := slices.Sorted(maps.Keys(h.config.Servers))
	lists, errs := make([][]Tool, len(names)), make([]error, len(names))
	var all sync.WaitGroup
	for i, name := range names {
		if !h.config.Servers[name].Disabled {
			all.Go(func() { lists[i], errs[i] = h.toolsOf(ctx, name, patient) })
		}
	}
	all.Wait()
	for i, err := range errs {
		if err != nil {
			problems = append(problems, about(names[i], err).Error())
		}
	}
	return slices.Concat(lists...), problems
}

func (h *Hub) toolsOf(ctx context.Context, name string, patient bool) ([]Tool, error) {
	h.mu.Lock()
	s := h.sessions[name]
	h.mu.Unlock()
	if s != nil && s.life.Err() != nil && s.overdue.Swap(false) { // or one that fails slowly would seem to be starting for ever
		return nil, context.Cause(s.life)
	}
	s, err := h.session(name)
	if err != nil {
		return nil, err
	} else if patient {
		return s.tools(ctx)
	}
	// A server that has been waited for once does not hold every later search up as long.
	wait := max(time.Until(s.began.Add(h.config.Patience)), h.config.Patience/4)
	ctx, cancel := context.WithTimeoutCause(ctx, wait, errSlow)
	defer cancel()
	return s.tools(ctx)
}

// Tool returns the tool named SERVER/TOOL. It starts only that server, and waits for it.
func (h *Hub) Tool(ctx context.Context, name string) (Tool, error) {
	_, t, err := h.find(ctx, name)
	return t, err
}

func (h *Hub) find(ctx context.Context, name string) (*session, Tool, error) {
	server, _, _ := strings.Cut(name, "/")
	s, err := h.session(server)
	if err != nil {
		return nil, Tool{}, about(server, err)
	}
	for range 2 {
		tools, err := s.tools(ctx)
		if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
			return s, tools[i], nil
		} else if tools == nil && err != nil {
			return nil, Tool{}, about(server, err)
		}
		s.forgetTools() // not every server says when it gains one
	}
	return nil, Tool{}, fmt.Errorf("%w: %s", ErrNoTool, name)
}

// Call calls a tool with a JSON object. What the server answers is a result, even if
// it is a refusal. Any error is ErrNotSent or ErrUnknown. No call is carried out twice.
func (h *Hub) Call(ctx context.Context, name string, args json.RawMessage) (Result, error) {
	if text := strings.TrimSpace(string(args)); text == "" || text == "null" {
		args = json.RawMessage("{}")
	} else if text[0] != '{' || !json.Valid(args) {
		return Result{}, fmt.Errorf("%w: its arguments are no JSON object", ErrNotSent)
	}
	for last := false; ; last = true {
		s, t, err := h.find(ctx, name)
		if err != nil {
			return Result{}, fmt.Errorf("%w: %w", ErrNotSent, err)
		}
		if result, again, err := s.call(ctx, t, args); last || !again {
			return result, err
		}
	}
}

func about(server string, err error) error { return fmt.Errorf("MCP server %s: %w", server, err) }
