// Package acp lets an editor use Belay, by version 1 of the Agent Client
// Protocol. What the protocol calls a session is a task, from its first prompt on.
package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/belay/belay"
)

const protocolVersion = 1

// Options say how an editor is served.
type Options struct {
	// Belay is what each session's client is opened with.
	Belay   belay.Options
	Version string
}

// errInterrupted is why a turn ends when the user stops it, as opposed to leaving.
var errInterrupted = errors.New("the user has interrupted")

// agent is the connection to one editor.
type agent struct {
	*conn
	options Options
	working sync.WaitGroup

	mu       sync.Mutex
	forms    bool // the editor can put a question
	sessions map[string]*session
	running  map[*request]bool
}

// request is one of the editor's that is being worked on.
type request struct {
	message
	// turnOf is the session, if it is a prompt.
	turnOf string
	cancel context.CancelCauseFunc
	// then, if set, follows the response.
	then func()
}

// Serve speaks with an editor until its input or the context ends. Tasks that it runs are then paused.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) (err error) {
	a := &agent{conn: newConn(out), options: options, sessions: map[string]*session{}, running: map[*request]bool{}}
	messages, ended := make(chan message), make(chan error, 1)
	go func() {
		ended <- a.read(in, func(m message) {
			select {
			case messages <- m:
			case <-ctx.Done():
			}
		})
	}()
	for open := true; open; {
		select {
		case m := <-messages:
			a.take(ctx, m)
		case err = <-ended:
			open = false
		case <-ctx.Done():
			open = false
		}
	}
	a.cancel(nil, func(r *request) bool { return r.turnOf != "" })
	a.working.Wait()
	for id := range a.sessions {
		a.release(id)
	}
	return err
}

// take begins on a message. It sees them in order, so a cancel finds every prompt that came before it.
func (a *agent) take(ctx context.Context, m message) {
	var about struct {
		SessionID string
		RequestID json.RawMessage
	}
	_ = json.Unmarshal(m.Params, &about) // a request's method says what is wrong
	if m.ID == nil {
		switch m.Method {
		case "session/cancel":
			a.interrupt(about.SessionID)
		case cancelRequest:
			a.cancel(errInterrupted, func(r *request) bool { return string(r.ID) == string(about.RequestID) })
		}
		return
	}
	r := &request{message: m}
	if ctx, r.cancel = context.WithCancelCause(ctx); m.Method == "session/prompt" {
		r.turnOf = about.SessionID
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.running[r] = true
	a.working.Go(func() {
		defer r.cancel(nil)
		result, err := a.handle(ctx, r)
		a.mu.Lock()
		delete(a.running, r)
		a.mu.Unlock()
		if a.respond(r.ID, result, err); r.then != nil {
			r.then()
		}
	})
}

func (a *agent) cancel(cause error, chosen func(*request) bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for r := range a.running {
		if chosen(r) {
			r.cancel(cause)
		}
	}
}

func (a *agent) interrupt(id string) {
	a.cancel(errInterrupted, func(r *request) bool { return id != "" && r.turnOf == id })
}

func (a *agent) handle(ctx context.Context, r *request) (object, error) {
	switch r.Method {
	case "initialize":
		return with(ctx, r, a.initialize)
	case "session/new", "session/load", "session/resume":
		return with(ctx, r, func(ctx context.Context, p setup) (object, error) { return a.open(ctx, r, p) })
	case "session/list":
		return with(ctx, r, a.list)
	case "session/close":
		return inSession(ctx, a, r, func(s *session, _ context.Context, _ struct{}) (object, error) {
			a.release(s.id)
			return object{}, nil
		})
	case "session/delete":
		return with(ctx, r, a.remove)
	case "session/prompt":
		return inSession(ctx, a, r, (*session).prompt)
	case "session/set_mode":
		return inSession(ctx, a, r, (*session).setMode)
	case "session/set_config_option":
		return inSession(ctx, a, r, (*session).setOption)
	}
	return nil, &rpcError{codeMethod, fmt.Sprintf("Belay has no method %.100q", r.Method)}
}

// with calls a method with a request's parameters.
func with[P any](ctx context.Context, r *request, method func(context.Context, P) (object, error)) (object, error) {
	var params P
	if len(r.Params) > 0 {
		err := json.Unmarshal(r.Params, &params)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, badParams("params.%s of %s cannot be that %s", wrong.Field, r.Method, wrong.Value)
		} else if err != nil {
			return nil, badParams("the params of %s: %v", r.Method, err)
		}
	}
	return method(ctx, params)
}

// named is the parameter that names a session.
type named struct{ SessionID string }

func inSession[P any](ctx context.Context, a *agent, r *request, method func(*session, context.Context, P) (object, error)) (object, error) {
	return with(ctx, r, func(ctx context.Context, p named) (object, error) {
		a.mu.Lock()
		s := a.sessions[p.SessionID]
		a.mu.Unlock()
		if s == nil {
			return nil, &rpcError{codeNotFound, fmt.Sprintf("the session %.100q is not open; load it, or begin a new one", p.SessionID)}
		}
		return with(ctx, r, func(ctx context.Context, params P) (object, error) { return method(s, ctx, params) })
	})
}

// initialize offers the one version that Belay speaks, whichever the editor asks for.
func (a *agent) initialize(_ context.Context, p struct {
	ClientCapabilities struct{ Elicitation struct{ Form *struct{} } }
}) (object, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.forms = p.ClientCapabilities.Elicitation.Form != nil
	return object{
		"protocolVersion": protocolVersion,
		"agentInfo":       object{"name": "belay", "title": "Belay", "version": a.options.Version},
		"authMethods":     []object{},
		"agentCapabilities": object{
			"loadSession":         true,
			"promptCapabilities":  object{"image": true, "embeddedContext": true},
			"mcpCapabilities":     object{"http": true, "sse": true},
			"sessionCapabilities": object{"list": object{}, "resume": object{}, "close": object{}, "delete": object{}},
		},
	}, nil
}
