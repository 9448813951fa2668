package wire

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/belay/belay/internal/task"
)

// Responses is OpenAI's Responses, with nothing stored on the server.
var Responses Format = responses{}

type responses struct{}

func (responses) head(_ *Options, system string, tools []task.ToolSpec) (object, string, []object) {
	// Requests with the same key are routed to the same cache.
	key := sha256.Sum256([]byte(system))
	fields := object{"prompt_cache_key": hex.EncodeToString(key[:16])}
	if !blank(system) {
		fields["instructions"] = system
	}
	if len(tools) > 0 {
		fields["tools"] = each(tools, func(t task.ToolSpec) object {
			// Strict mode would make every optional argument required.
			return declare(t, "parameters").with(object{"type": "function", "strict": false})
		})
	}
	return fields, "input", nil
}

func (responses) tail(o *Options, k Knobs) object {
	fields := object{"stream": true, "store": false}
	if k.MaxOutput > 0 {
		fields["max_output_tokens"] = max(k.MaxOutput, 16) // the least that the server takes
	}
	if o.Reasons {
		fields["reasoning"] = object{"summary": "auto"}
		fields["include"] = []string{"reasoning.encrypted_content"}
	}
	if k.Effort != "" {
		fields = fields.with(object{"reasoning": object{"effort": k.Effort}})
	}
	return fields
}

func (f responses) user(text string, images []image) object {
	return object{"role": "user", "content": f.content(text, images)}
}

func (responses) content(text string, images []image) any {
	if images == nil {
		return text
	}
	return append([]object{{"type": "input_text", "text": text}}, each(images, func(i image) object {
		return object{"type": "input_image", "image_url": i.url()}
	})...)
}

func (f responses) exchange(_ *Options, x exchange) []object {
	id := func(c answered) string { return wireID(c.ID, 64, word) }
	items := x.blocks(
		func(text string) object { return object{"role": "assistant", "content": text} },
		func(c answered, kept object) object {
			return kept.with(object{"type": "function_call", "call_id": id(c), "name": c.Name, "arguments": string(c.Args)})
		})
	for len(items) > 0 && items[len(items)-1].str("type") == "reasoning" {
		items = items[:len(items)-1] // refused without the item that it led to
	}
	return append(items, each(x.calls, func(c answered) object {
		return object{"type": "function_call_output", "call_id": id(c), "output": f.content(c.result, c.images)}
	})...)
}

func (f responses) read(s *Stream, event object) error {
	index := event.count("output_index")
	switch kind := strings.TrimPrefix(event.str("type"), "response."); kind {
	case "output_text.delta", "refusal.delta":
		s.emit(event.str("delta"), "")
	case "reasoning_summary_text.delta", "reasoning_text.delta":
		s.emit("", event.str("delta"))
	case "output_item.added", "output_item.done":
		f.item(s, index, event.obj("item"))
	case "function_call_arguments.delta":
		if b := s.at(index); b != nil {
			b.addArgs(event["delta"])
		}
	case "completed", "incomplete", "failed":
		return f.finish(s, event.obj("response"), kind == "failed")
	case "":
		if event.str("object") == "response" { // the server did not stream
			return f.finish(s, event, event.str("status") == "failed")
		}
	}
	return nil
}

// item takes an output item, in place of what was known of it.
func (responses) item(s *Stream, index int64, item object) {
	kind, id := item.str("type"), item.str("call_id")
	if kind == "" {
		return
	}
	b := s.at(index)
	if b == nil || b.Fields.str("type") != kind || b.id != "" && b.id != id {
		b = s.open(&block{index: index})
	}
	b.Fields, s.keep = item, true
	if b.Call = kind == "function_call"; b.Call {
		b.id, b.name = id, cmp.Or(item.str("name"), b.name)
		b.Fields = item.without("call_id", "name", "arguments", "status")
		if args := item["arguments"]; args != nil && args != "" {
			b.args.Reset()
			b.addArgs(args)
		}
	}
}

func (f responses) finish(s *Stream, response object, failed bool) error {
	u := response.obj("usage")
	details := u.obj("input_tokens_details")
	s.tally(u.count("input_tokens"), details.count("cached_tokens"), details.count("cache_write_tokens"), u.count("output_tokens"))
	if failed {
		return serverError(response.obj("error"))
	}
	if output := response.list("output"); len(output) > 0 {
		s.blocks = nil
		for i, item := range output[:min(len(output), maxBlocks+1)] {
			f.item(s, int64(i), item)
		}
	}
	var text strings.Builder
	for _, b := range s.blocks {
		for _, content := range b.Fields.list("content") {
			if b.Fields.str("type") == "message" {
				text.WriteString(content.str("text") + content.str("refusal"))
			}
		}
	}
	if rest, ok := strings.CutPrefix(text.String(), s.text.String()); ok {
		s.emit(rest, "")
	} else {
		s.keep = false // the items lack text that was streamed, so they cannot stand for the reply
	}
	reason := response.obj("incomplete_details").str("reason")
	s.cut, s.declined = reason == "max_output_tokens", reason == "content_filter"
	s.end()
	return nil
}
