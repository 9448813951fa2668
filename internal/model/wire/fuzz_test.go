package wire_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/belay/belay/internal/model/wire"
	"github.com/belay/belay/internal/task"
)

var formats = []wire.Format{wire.Chat, wire.Anthropic, wire.Responses, wire.Gemini}

// Whatever a server sends, one event a line, the outcome is an error or a reply
// that can be stored, and then sent to a model of any format.
func FuzzStream(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","text":"a"}],"tool_calls":[{"id":"a","x":{},"function":{"name":"f","arguments":"{\"a\":"}}]}}]}
{"choices":[{"delta":{"content":"b","tool_calls":[{"function":{"arguments":"1}"}}]},"finish_reason":"length"}],"usage":{"prompt_tokens":1,"cached_tokens":9,"cost":1}}`)
	f.Add(`{"type":"content_block_start","content_block":{"type":"thinking"}}
{"type":"content_block_delta","delta":{"thinking":"a","signature":"s"}}
{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","name":"f"}}
{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{}"}}
{"type":"message_stop","usage":{"input_tokens":1e30}}`)
	f.Add(`{"type":"response.output_text.delta","delta":"a"}
{"type":"response.completed","response":{"output":[{"type":"message","content":[{"text":"ab"}]},{"type":"function_call","name":"f"},{"type":"reasoning"}]}}`)
	f.Add(`{"candidates":[{"content":{"parts":[{"text":"a"},{"text":"b"},{"functionCall":{"id":"a","name":"f","args":{"a":null}},"thoughtSignature":"s"}]},"finishReason":"STOP"}]}`)
	f.Fuzz(func(t *testing.T, events string) {
		for i, format := range formats {
			var shown strings.Builder
			reply, err := feed(format, events, func(text, _ string) { shown.WriteString(text) })
			if err != nil {
				continue
			}
			u := reply.Usage
			if reply.Text != shown.String() || u.CachedInput+u.CacheWrite > u.Input || u.Output < 0 {
				t.Errorf("format %d showed %q and gave %+v", i, shown.String(), reply)
			}
			if _, err := json.Marshal(reply); err != nil {
				t.Errorf("format %d: %v", i, err)
			}
			for _, call := range reply.Calls {
				if call.Name == "" || call.Args[0] != '{' {
					t.Errorf("format %d gave the call %+v", i, call)
				}
			}
			replay(t, reply)
		}
	})
}

func feed(format wire.Format, events string, show func(text, reasoning string)) (task.Reply, error) {
	transcript := wire.NewTranscript(wire.Options{Format: format}, "", nil)
	transcript.Extend(nil, nil)
	s := transcript.Stream(show)
	for event := range strings.Lines(events) {
		if err := s.Feed(event); err != nil {
			return task.Reply{}, err
		}
	}
	return s.Reply()
}

func replay(t *testing.T, reply task.Reply) {
	for i, format := range formats {
		transcript := wire.NewTranscript(wire.Options{Format: format}, "", nil)
		transcript.Extend([]task.Message{{Role: task.RoleAssistant, Text: reply.Text, Calls: reply.Calls, Native: reply.Native}}, nil)
		pieces, err := transcript.Body(wire.Knobs{MaxOutput: 1})
		if body := bytes.Join(pieces, nil); err != nil || !json.Valid(body) {
			t.Errorf("format %d: %v: %s", i, err, body)
		}
	}
}
