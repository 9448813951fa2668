package model

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/belay/belay/internal/model/wire"
	"github.com/belay/belay/internal/task"
)

// client is a Model without retries.
type client struct {
	ref      string
	price    *Price
	provider *provider
	route    route
	http     *http.Client

	// These start from what is known of the model, and follow what the server says.
	options wire.Options
	output  int // the default limit on a reply; 0 leaves it to the server
	ceiling int // the largest limit that the server takes; 0 if unknown
	idle    time.Duration
	efforts []string

	thread *thread
	ids    map[string]bool // of every call seen, in any epoch

	found    wire.Found // by the latest attempt
	searches int        // of all attempts
}

// thread is the encoded conversation of one epoch.
type thread struct {
	epoch         int
	transcript    *wire.Transcript
	blind, forget int // as in wire.Options
}

func (c *client) Reply(ctx context.Context, req Request, stream func(Delta)) (task.Reply, error) {
	if err := ctx.Err(); err != nil {
		return task.Reply{}, err
	}
	show := func(text, reasoning string) {
		if stream != nil {
			stream(Delta{Text: text, Reasoning: reasoning})
		}
	}
	t := c.threadFor(req)
	for mended := 0; ; mended++ {
		c.encode(t, req)
		limit := c.limit(req)
		body, err := t.transcript.Body(wire.Knobs{MaxOutput: limit, Effort: nearest(c.efforts, req.Effort)})
		if err != nil {
			return task.Reply{}, &Error{Kind: Invalid, Cause: err.Error(), Cure: "check the tools' schemas and the model's extra fields"}
		}
		s := t.transcript.Stream(show)
		reply, e := c.attempt(ctx, body, s)
		c.found, c.searches = s.Found(), c.searches+s.Found().Searches
		switch {
		case e == nil:
			reply.Model, reply.Usage = c.ref, c.priced(reply.Usage)
			c.distinguish(reply.Calls)
			return reply, nil
		case ctx.Err() != nil:
			return task.Reply{Usage: c.priced(s.Usage())}, ctx.Err()
		case s.Begun() || mended == maxMends || !c.dropEffort(e, req) && !c.mend(t, e, limit):
			e.Usage = c.priced(s.Usage())
			return task.Reply{}, e
		}
		t.transcript = nil
	}
}

func (c *client) threadFor(req Request) *thread {
	if t := c.thread; t != nil && t.epoch == req.Epoch && t.transcript.Len() <= len(req.Messages) {
		return t
	}
	t := &thread{epoch: req.Epoch}
	if req.Epoch >= 0 {
		c.thread = t
	}
	return t
}

func (c *client) encode(t *thread, req Request) {
	if t.transcript == nil {
		o := c.options
		o.Blind, o.Forget = max(o.Blind, t.blind), t.forget
		t.transcript = wire.NewTranscript(o, req.System, req.Tools)
	}
	for _, m := range req.Messages[t.transcript.Len():] {
		for _, call := range m.Calls {
			c.ids[call.ID] = true
		}
	}
	t.transcript.Extend(req.Messages, req.Blob)
}

func (c *client) limit(req Request) int {
	limit := c.output
	if req.MaxOutput > 0 {
		limit = req.MaxOutput
	}
	if c.ceiling > 0 {
		limit = min(limit, c.ceiling)
	}
	return limit
}

// distinguish replaces the ids that are missing, unfit to show or already used.
func (c *client) distinguish(calls []task.Call) {
	for i := range calls {
		id := calls[i].ID
		if id == "" || c.ids[id] || len(id) > 128 || strings.ContainsFunc(id, func(r rune) bool { return !unicode.IsPrint(r) }) {
			calls[i].ID = "call_" + rand.Text()
		}
		c.ids[calls[i].ID] = true
	}
}

// priced fills in the cost, unless the server stated it or nothing was used.
func (c *client) priced(u task.Usage) task.Usage {
	if u.Cost == nil && u.Tokens() > 0 {
		u.Cost = c.price.Cost(u)
	}
	return u
}
