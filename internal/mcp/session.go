package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/version"
)

// initializing asks for the last revision of the protocol that begins with a handshake.
var initializing = &sdk.ClientSessionOptions{ProtocolVersion: "2025-11-25"}

var (
	errSlow     = errors.New("it has not answered yet, and is still being waited for; look again later")
	errSampling = errors.New("the server asked to use the model (sampling), which Belay declines")
)

// A route is the way to a server.
type route interface {
	connect(context.Context, *sdk.Client) (*sdk.ClientSession, error)
	// explain adds what the route knows of an error, and hide takes credentials out of what the server says.
	explain(error) error
	hide(text string, failure bool) string
	close()
}

// A session is one life of a server, from its start until it dies or is stopped.
type session struct {
	name   string
	server config.Server
	route  route
	began  time.Time
	life   context.Context // its cause says why it has ended
	end    context.CancelCauseFunc
	ready  chan struct{} // closed once peer is set
	peer   *sdk.ClientSession
	// overdue is set while the last that anyone has heard is errSlow.
	overdue atomic.Bool

	mu      sync.Mutex
	listing *listing
}

func newSession(ctx context.Context, c Config, name string) *session {
	s := &session{name: name, server: c.Servers[name], began: time.Now(), ready: make(chan struct{})}
	s.life, s.end = context.WithCancelCause(ctx)
	if s.server.URL == "" {
		s.route = &local{spawn: c.Spawn, line: shellLine(s.server), probe: c.Patience / 4}
	} else {
		s.route = newRemote(c, name)
	}
	return s
}

// run connects, and cleans up when the session ends.
func (s *session) run() {
	defer s.route.close()
	ctx, cancel := s.bound(s.life)
	defer cancel()
	peer, err := s.route.connect(ctx, s.client())
	if err != nil {
		s.end(s.explain(ctx, err))
		return
	}
	s.peer = peer
	close(s.ready)
	go func() { s.end(s.explain(context.Background(), cmp.Or(peer.Wait(), sdk.ErrConnectionClosed))) }()
	<-s.life.Done()
	_ = peer.Close() // all that could fail is a goodbye
}

func (s *session) client() *sdk.Client {
	client := sdk.NewClient(&sdk.Implementation{Name: "belay", Version: version.String()}, &sdk.ClientOptions{
		Capabilities:           &sdk.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { s.forgetTools() },
		// With these the library learns when to drop the lists that it keeps.
		PromptListChangedHandler:   func(context.Context, *sdk.PromptListChangedRequest) {},
		ResourceListChangedHandler: func(context.Context, *sdk.ResourceListChangedRequest) {},
	})
	client.AddReceivingMiddleware(decline)
	return client
}

// decline answers a server that asks for what Belay has not offered.
func decline(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		switch method {
		case "elicitation/create":
			return &sdk.ElicitResult{Action: "decline"}, nil
		case "sampling/createMessage":
			return nil, &jsonrpc.Error{Code: -1, Message: errSampling.Error()} // the specification's code for a user's no
		}
		return next(ctx, method, req)
	}
}

// bound limits a context to the server's timeout and the session's life.
func (s *session) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := cmp.Or(s.server.Timeout, usualTimeout)
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("it gave no answer in %s, which is its `timeout`", timeout)) })
	stop := context.AfterFunc(s.life, func() { cancel(context.Cause(s.life)) })
	return ctx, func() { timer.Stop(); stop(); cancel(nil) }
}

// explain says why a request failed, in words that the model may read.
func (s *session) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return errors.New(s.route.hide(s.route.explain(err).Error(), true))
}

// A delivery follows the requests of one call. Routes find it in the context.
type delivery struct {
	// sent counts those that the server may have acted on.
	sent atomic.Int32
	// broken is set if the session turned out to have ended, and refused if the server turned a request away.
	broken, refused atomic.Bool
}

type deliveryKey struct{}

// deliveryOf returns the delivery that a request is part of, or one that nobody looks at.
func deliveryOf(ctx context.Context) *delivery {
	if d, ok := ctx.Value(deliveryKey{}).(*delivery); ok {
		return d
	}
	return new(delivery)
}

// call makes a call. If it fails only since the session had ended before, it is worth making again.
func (s *session) call(ctx context.Context, t Tool, args json.RawMessage) (_ Result, again bool, _ error) {
	ctx, cancel := s.bound(ctx)
	defer cancel()
	d := new(delivery)
	result, err := t.call(context.WithValue(ctx, deliveryKey{}, d), s, args)
	sent := d.sent.Load() > 0
	if refusal := answerIn(err); refusal != nil && !d.broken.Load() {
		result, err = Result{Failed: true, Text: describe(refusal)}, nil
	}
	if err == nil {
		result.Text = s.route.hide(result.Text, result.Failed)
		return result, false, nil
	}
	why := s.explain(ctx, err)
	if d.broken.Load() || errors.Is(err, sdk.ErrConnectionClosed) {
		s.end(why)
	}
	if sent {
		return Result{}, false, fmt.Errorf("%w: %w", ErrUnknown, about(s.name, why))
	}
	return Result{}, s.life.Err() != nil && !d.refused.Load(), fmt.Errorf("%w: %w", ErrNotSent, about(s.name, why))
}

// answerIn returns the server's own error, if err holds one.
func answerIn(err error) *jsonrpc.Error {
	e, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || e.Code == -32005 && e.Message == "rejected by transport" { // the library's, which it does not export
		return nil
	}
	return e
}

func describe(e *jsonrpc.Error) string {
	if len(e.Data) > 0 {
		return fmt.Sprintf("%s (error %d: %s)", e.Message, e.Code, e.Data)
	}
	return fmt.Sprintf("%s (error %d)", e.Message, e.Code)
}
