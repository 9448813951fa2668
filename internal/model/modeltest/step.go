package modeltest

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Step answers one request. It may block, and should return when the request's Context ends.
type Step func(Request) Answer

// Request is what a model was asked, in whichever format.
type Request struct {
	// Format is chat, anthropic, responses or gemini.
	Format    string
	Model     string
	System    string
	Tools     []string
	Messages  []Message
	MaxOutput int
	// ServerTools are those that the provider is to run itself, by their types.
	ServerTools []string

	Path    string
	Header  http.Header
	Body    []byte
	Context context.Context
	// Arrived is when its last byte did, which is before the server has parsed and checked it.
	Arrived time.Time

	// prompt holds a running digest for the tools and system prompt, then for each item after them.
	prompt []uint64
}

// Message is a user's or assistant's message, or the result of one call.
type Message struct {
	// Role is user, assistant or tool.
	Role   string
	Text   string
	Calls  []ToolCall
	CallID string
	Images int

	seal   string // what stands for the reasoning in an assistant's message
	prefix uint64 // the digest of all that precedes it
}

// ToolCall is a call of a tool. In an answer, the server fills in an empty ID.
type ToolCall struct{ ID, Name, Args string }

// Last returns the text of all that follows the last assistant message.
func (r Request) Last() string {
	var texts []string
	for _, m := range r.Messages {
		if texts = append(texts, m.Text); m.Role == "assistant" {
			texts = nil
		}
	}
	return strings.Join(texts, "\n")
}

// PrefixBreaks counts the requests that do not begin with the whole of the one
// before, and so would miss a provider's cache.
func PrefixBreaks(requests []Request) int {
	breaks := 0
	for i := 1; i < len(requests); i++ {
		old, next := requests[i-1].prompt, requests[i].prompt
		if len(next) < len(old) || !slices.Equal(old, next[:len(old)]) {
			breaks++
		}
	}
	return breaks
}

// Answer is a model's reply, or a failure to give one.
type Answer struct {
	Text, Reasoning string
	Calls           []ToolCall
	// Cut ends the reply at the output limit.
	Cut bool
	// Input, of which Cached is a part, and Output are the tokens to report.
	// By default they are a quarter of the bytes of the request and of the reply.
	Input, Cached, Output int

	// Break closes the stream before the reply ends. Stall leaves it open and silent.
	Break, Stall bool

	// With a Status, the response is Header and Body as they are.
	Status int
	Header http.Header
	Body   string

	seal string
}

// Give answers with a.
func Give(a Answer) Step { return func(Request) Answer { return a } }

// Say answers with text.
func Say(text string) Step { return Give(Answer{Text: text}) }

// Call answers with a call of one tool.
func Call(name, argsJSON string) Step {
	return Give(Answer{Calls: []ToolCall{{Name: name, Args: argsJSON}}})
}

// Calls answers with the text and the calls of all the steps, in one reply.
func Calls(steps ...Step) Step {
	return func(r Request) (all Answer) {
		for _, step := range steps {
			a := step(r)
			all.Text, all.Calls = all.Text+a.Text, append(all.Calls, a.Calls...)
		}
		return all
	}
}

// Think adds reasoning to a step's answer. The server then insists on getting it back.
func Think(reasoning string, step Step) Step {
	return func(r Request) Answer {
		a := step(r)
		a.Reasoning = reasoning
		return a
	}
}

// Fail answers with an HTTP status and a body.
func Fail(status int, body string) Step { return Give(Answer{Status: status, Body: body}) }
