package wire

import (
	"slices"

	"github.com/belay/belay/internal/task"
)

// Anthropic is Anthropic's Messages.
var Anthropic Format = anthropic{}

type anthropic struct{}

// A cache mark moves with each request, so it is spliced into the last block
// of a user's message, which always ends in the same way.
const (
	cacheMark      = `,"cache_control":{"type":"ephemeral"}`
	afterLastBlock = `}],"role":"user"}`
)

func (anthropic) head(_ *Options, system string, tools []task.ToolSpec) (object, string, []object) {
	fields := object{}
	if !blank(system) {
		fields["system"] = []object{textBlock(system).with(object{"cache_control": object{"type": "ephemeral"}})}
	}
	if len(tools) > 0 {
		fields["tools"] = each(tools, func(t task.ToolSpec) object { return declare(t, "input_schema") })
	}
	return fields, "messages", nil
}

func (anthropic) tail(o *Options, k Knobs) object {
	fields := object{"stream": true, "max_tokens": k.MaxOutput}
	if o.Reasons {
		fields["thinking"] = object{"type": "adaptive", "display": "summarized"}
	}
	if k.Effort != "" {
		fields["output_config"] = object{"effort": k.Effort}
	}
	return fields
}

func (f anthropic) user(text string, images []image) object {
	return object{"role": "user", "content": append(each(images, f.picture), textBlock(text))}
}

func (anthropic) picture(i image) object {
	return object{"type": "image", "source": object{"type": "base64", "media_type": i.mediaType, "data": i.base64}}
}

func (f anthropic) exchange(o *Options, x exchange) []object {
	if !x.inPlace && !o.PadReasoning {
		// A thinking block is signed together with all that came before it, and
		// the server refuses it after a compaction or any other change.
		x.native = native{}
	}
	id := func(c answered) string { return wireID(c.ID, 64, word) }
	content := x.blocks(textBlock, func(c answered, kept object) object {
		return kept.with(object{"type": "tool_use", "id": id(c), "name": c.Name, "input": c.Args})
	})
	content = slices.DeleteFunc(content, func(b object) bool { return b.str("type") == "text" && blank(b.str("text")) })
	items := []object{{"role": "assistant", "content": content}}
	if len(x.calls) == 0 {
		return items
	}
	return append(items, object{"role": "user", "content": each(x.calls, func(c answered) object {
		result := object{"type": "tool_result", "tool_use_id": id(c), "content": c.result}
		if len(c.images) > 0 {
			result["content"] = append([]object{textBlock(c.result)}, each(c.images, f.picture)...)
		}
		if c.failed {
			result["is_error"] = true
		}
		return result
	})})
}

func (f anthropic) read(s *Stream, event object) (err error) {
	switch event.str("type") {
	case "message": // the server did not stream
		for i, content := range event.list("content") {
			f.start(s, int64(i), content)
		}
		err = f.stop(s, event.str("stop_reason"))
		s.end()
	case "message_start":
		event = event.obj("message")
	case "content_block_start":
		f.start(s, event.count("index"), event.obj("content_block"))
	case "content_block_delta":
		f.add(s, event.count("index"), event.obj("delta"))
	case "message_delta":
		err = f.stop(s, event.obj("delta").str("stop_reason"))
	case "message_stop":
		s.end()
	}
	f.usage(s, event.obj("usage"))
	return err
}

func (anthropic) start(s *Stream, index int64, content object) *block {
	b := s.open(&block{index: index})
	if content.str("type") == "tool_use" {
		b.Call, b.id, b.name = true, content.str("id"), content.str("name")
		b.Fields = content.without("type", "id", "name", "input")
		if input := content.obj("input"); len(input) > 0 {
			b.addArgs(input)
		}
		return b
	}
	b.Fields = object{"type": "text"}.with(content)
	s.keep = s.keep || b.Fields.str("type") != "text"
	s.emit(content.str("text"), content.str("thinking"))
	return b
}

func (f anthropic) add(s *Stream, index int64, delta object) {
	b := s.at(index)
	if delta.str("type") == "input_json_delta" {
		if b == nil || !b.Call {
			b = s.latest(func(b *block) bool { return b.Call })
		}
		if b != nil {
			b.addArgs(delta["partial_json"])
		}
		return
	}
	if b == nil || b.Call {
		b = f.start(s, index, nil)
	}
	for _, key := range []string{"text", "thinking", "signature"} {
		if more := delta.str(key); more != "" {
			b.Fields.grow(key, more)
		}
	}
	s.emit(delta.str("text"), delta.str("thinking"))
}

func (anthropic) stop(s *Stream, reason string) error {
	switch reason {
	case "":
	case "model_context_window_exceeded":
		return serverError(object{"message": reason})
	default:
		s.whole, s.cut, s.declined = true, reason == "max_tokens", reason == "refusal"
	}
	return nil
}

// usage reads counts in which the cached tokens are apart from the input.
func (anthropic) usage(s *Stream, u object) {
	fresh := s.usage.Input - s.usage.CachedInput - s.usage.CacheWrite
	if n := u.count("input_tokens"); n > 0 {
		fresh = n // gateways open with an estimate and correct it at the end
	}
	s.tally(0, u.count("cache_read_input_tokens"), u.count("cache_creation_input_tokens"), u.count("output_tokens"))
	s.usage.Input = fresh + s.usage.CachedInput + s.usage.CacheWrite
}
