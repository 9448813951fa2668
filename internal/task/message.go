package task

import "encoding/json"

// Role says who a message is from.
type Role string

// The system prompt is no message, so there is no role for it.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Message is one entry of the model's context. Each call of an assistant
// message is answered by one tool message before any other message follows.
type Message struct {
	Role Role
	Text string

	Calls  []Call  // assistant only
	Native *Native // assistant only

	CallID string  // tool only
	Failed bool    // tool only
	Images []Image // tool and user
}

// Call is the model's request to run a tool.
type Call struct {
	// ID is distinct within the conversation, whatever the provider sent.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Args is always a JSON object, so that the call can be replayed.
	Args json.RawMessage `json:"args"`
	// Fault says why the call must not run, such as arguments that were cut off.
	Fault string `json:"fault,omitempty"`
}

// Native is what a provider needs back with its reply: reasoning, signatures
// and fields that Belay does not know. No other provider is shown it.
type Native struct {
	Origin string          `json:"origin"`
	Data   json.RawMessage `json:"data"`
}

// Image is a picture among the task's blobs.
type Image struct {
	MediaType string `json:"media_type"`
	Blob      string `json:"blob"`
}

// ToolSpec is a tool as the model sees it.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// Reply is one whole answer of a model.
type Reply struct {
	Model  string  `json:"model"`
	Text   string  `json:"text,omitempty"`
	Calls  []Call  `json:"calls,omitempty"`
	Native *Native `json:"native,omitempty"`
	// Cut is set when the reply ended at the model's output limit.
	Cut   bool  `json:"cut,omitempty"`
	Usage Usage `json:"usage"`
}

// Usage counts tokens and their price.
type Usage struct {
	// Input includes the tokens read from and written to the cache.
	Input       int64 `json:"input_tokens"`
	CachedInput int64 `json:"cached_input_tokens"`
	CacheWrite  int64 `json:"cache_write_tokens,omitempty"`
	Output      int64 `json:"output_tokens"`
	// Cost is in US dollars, and nil when the price is unknown.
	Cost *float64 `json:"cost_usd"`
}

// Tokens is the input and the output together.
func (u Usage) Tokens() int64 { return u.Input + u.Output }

// Plus adds two usages. Tokens of unknown price make the sum's price unknown.
func (u Usage) Plus(v Usage) Usage {
	sum := Usage{
		Input:       u.Input + v.Input,
		CachedInput: u.CachedInput + v.CachedInput,
		CacheWrite:  u.CacheWrite + v.CacheWrite,
		Output:      u.Output + v.Output,
	}
	switch {
	case u.Cost != nil && v.Cost != nil:
		sum.Cost = new(*u.Cost + *v.Cost)
	case u == Usage{}:
		sum.Cost = v.Cost
	case v == Usage{}:
		sum.Cost = u.Cost
	}
	return sum
}
