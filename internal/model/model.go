// Package model gets replies from language models, wherever they run. A
// [Registry] turns a name into a [Model], whose failures are all an [Error]
// that says what can be done about them.
package model

import (
	"cmp"
	"context"
	"fmt"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/task"
)

// Model serves one conversation, one call at a time.
type Model interface {
	// Reply returns a whole reply or an error, never a part of one. The reply's
	// usage includes what failed attempts were billed. If ctx ends, the error
	// is ctx's and the reply holds only the usage so far. stream may be nil.
	Reply(ctx context.Context, req Request, stream func(Delta)) (task.Reply, error)
}

// Request is all that a model is shown.
type Request struct {
	System   string
	Tools    []task.ToolSpec
	Messages []task.Message
	// Epoch lets each message be encoded once: between two requests with the
	// same Epoch, System and Tools are unchanged and Messages has only grown.
	// A negative Epoch is a one-off request, which leaves that cache alone.
	Epoch int
	// MaxOutput is in tokens. Zero means a good default for the model.
	MaxOutput int
	// Effort is "" for the provider's default.
	Effort task.Effort
	// Blob loads an image's bytes.
	Blob func(digest string) ([]byte, error)
}

// Delta is a preview of the reply in progress.
type Delta struct {
	Text, Reasoning string
	// Retry is set when an attempt failed: drop what was streamed, and show this sentence.
	Retry string
	// Wasted comes with Retry, and is what that attempt was billed. Without it,
	// the reply's input tokens overstate the size of the context.
	Wasted task.Usage
}

// Info describes a model.
type Info struct {
	// Ref is PROVIDER/NAME.
	Ref           string `json:"ref"`
	ContextWindow int    `json:"context_window"`
	// Assumed is set when the window is a guess, which an overflow may correct.
	Assumed bool `json:"assumed,omitempty"`
	// MaxOutput is the part of the window to keep free for a reply.
	MaxOutput int `json:"max_output"`
	// Price is nil when it is unknown.
	Price *Price `json:"price"`
	// Images is false only when the model is known not to see them.
	Images bool `json:"images"`
	// Local is set for a server that the user runs.
	Local bool `json:"local,omitempty"`
}

// Price is in US dollars for a million tokens.
type Price config.Price

// Cost is the price of u in dollars. It is nil for a nil Price.
func (p *Price) Cost(u task.Usage) *float64 {
	if p == nil {
		return nil
	}
	return new((float64(u.Input-u.CachedInput-u.CacheWrite)*p.Input +
		float64(u.CachedInput)*cmp.Or(p.CachedInput, p.Input) +
		float64(u.CacheWrite)*cmp.Or(p.CacheWrite, p.Input) +
		float64(u.Output)*p.Output) / 1e6)
}

// PromptCut returns a warning if a server counted so many fewer tokens than
// were sent that it must have cut the prompt, and otherwise "".
func PromptCut(sent, counted int64) string {
	const leastWindow = 1024 // no server cuts a prompt to less
	if counted < leastWindow || counted > sent/2 {
		return ""
	}
	return fmt.Sprintf("The server read only %d of about %d tokens, so it has cut the prompt: "+
		"raise its context size (num_ctx or OLLAMA_CONTEXT_LENGTH in Ollama), or state it with --context-window.", counted, sent)
}
