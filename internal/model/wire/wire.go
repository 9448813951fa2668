// Package wire translates between a conversation and the formats that model
// servers speak. It does no I/O: a [Transcript] makes request bodies, and a
// [Stream] turns the events of a response into a reply.
package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/belay/belay/internal/task"
)

// Format is one way to write requests and replies.
type Format interface {
	// head returns the fields that never change in a conversation, the name of
	// its list of messages, and the items that open that list.
	head(o *Options, system string, tools []task.ToolSpec) (fields object, list string, first []object)
	// tail returns the fields that may differ from one request to the next.
	tail(o *Options, k Knobs) object
	user(text string, images []image) object
	exchange(o *Options, x exchange) []object
	// read takes one event of a response.
	read(s *Stream, event object) error
}

// Knobs are what may differ from one request to the next. Their zero values leave it to the server.
type Knobs struct {
	MaxOutput int
	Effort    string
}

// Options fit a format to one model on one server.
type Options struct {
	Format Format
	// Origin marks the native parts of replies. Those of another origin are not sent.
	Origin string
	// Extra is merged into the body. A nil value removes a field.
	Extra map[string]any

	// Reasons asks the model to reason, and to show a summary of it.
	Reasons bool
	// Search gathers what the server's own web search finds.
	Search bool
	// The first Blind messages go without their images, and the first Forget
	// without their native parts.
	Blind, Forget int

	// CompletionTokens calls Chat's output limit max_completion_tokens.
	CompletionTokens bool
	// PadReasoning is for servers that insist on reasoning in an assistant's
	// message. None is ever dropped, and in Chat a blank stands in for what is missing.
	PadReasoning bool
	// PadSignature gives a thought signature to Chat calls that have none.
	PadSignature bool
}

// exchange is an assistant message with the result of each of its calls.
type exchange struct {
	text    string
	calls   []answered
	native  native // empty unless this model wrote the message
	inPlace bool   // what precedes the message is what the model saw when it wrote it
}

type answered struct {
	task.Call
	result string
	failed bool
	images []image
}

type image struct{ mediaType, base64 string }

func (i image) url() string { return "data:" + i.mediaType + ";base64," + i.base64 }

// native is what a reply held besides its text and calls.
type native struct {
	// Prefix is the digest of the request that the reply answers.
	Prefix string `json:"prefix,omitempty"`
	Fields object `json:"fields,omitempty"`
	Parts  []part `json:"parts,omitempty"`
}

// part is a block of a reply. A call's part lacks the id, name and arguments,
// which the message holds already.
type part struct {
	Call   bool   `json:"call,omitempty"`
	Fields object `json:"fields,omitempty"`
}

// blocks lays a message out in the order in which the model wrote it, or else
// as its text followed by its calls.
func (x exchange) blocks(text func(string) object, call func(answered, object) object) []object {
	var out []object
	if len(x.native.Parts) == 0 && !blank(x.text) {
		out = append(out, text(x.text))
	}
	calls := x.calls
	for _, p := range x.native.Parts {
		if !p.Call {
			out = append(out, p.Fields)
		} else if len(calls) > 0 {
			out, calls = append(out, call(calls[0], p.Fields)), calls[1:]
		}
	}
	for _, c := range calls {
		out = append(out, call(c, nil))
	}
	return out
}

// pictures lists the results' images under captions, for formats whose tool
// results hold only text.
func (x exchange) pictures(text func(string) object, picture func(image) object) []object {
	var out []object
	for i, c := range x.calls {
		if len(c.images) > 0 {
			out = append(out, text(fmt.Sprintf("From the result of call %d (%s):", i+1, c.Name)))
		}
		out = append(out, each(c.images, picture)...)
	}
	return out
}

// wireID returns id if a format allows it, and otherwise a stable stand-in.
func wireID(id string, maxLen int, allowed func(rune) bool) string {
	if id != "" && len(id) <= maxLen && !strings.ContainsFunc(id, func(r rune) bool { return !allowed(r) }) {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return "call_" + hex.EncodeToString(sum[:12])
}

// word reports whether r is allowed in the ids and tool names of every format.
func word(r rune) bool {
	return r == '_' || r == '-' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

func each[T any](items []T, f func(T) object) []object {
	out := make([]object, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
