package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/belay/belay/internal/task"
)

// Chat is OpenAI's Chat Completions, as the many servers that copy it speak it.
var Chat Format = chat{}

type chat struct{}

// foreignSignature is what Gemini accepts on a call that it did not make.
const foreignSignature = "skip_thought_signature_validator"

func (chat) head(_ *Options, system string, tools []task.ToolSpec) (object, string, []object) {
	fields := object{}
	if len(tools) > 0 {
		fields["tools"] = each(tools, func(t task.ToolSpec) object {
			return object{"type": "function", "function": declare(t, "parameters")}
		})
	}
	if blank(system) {
		return fields, "messages", nil
	}
	return fields, "messages", []object{{"role": "system", "content": system}}
}

func declare(t task.ToolSpec, schemaKey string) object {
	return object{"name": t.Name, "description": t.Description, schemaKey: t.Schema}
}

func (chat) tail(o *Options, k Knobs) object {
	fields := object{"stream": true, "stream_options": object{"include_usage": true}}
	switch {
	case k.MaxOutput == 0:
	case o.CompletionTokens:
		fields["max_completion_tokens"] = k.MaxOutput
	default:
		fields["max_tokens"] = k.MaxOutput
	}
	if k.Effort != "" {
		fields["reasoning_effort"] = k.Effort
	}
	return fields
}

func (f chat) user(text string, images []image) object {
	if images == nil {
		return object{"role": "user", "content": text}
	}
	return object{"role": "user", "content": append(each(images, f.picture), textBlock(text))}
}

func (chat) picture(i image) object {
	return object{"type": "image_url", "image_url": object{"url": i.url()}}
}

func textBlock(text string) object { return object{"type": "text", "text": text} }

func (f chat) exchange(o *Options, x exchange) []object {
	message := x.native.Fields.with(object{"role": "assistant"})
	message["content"] = nil
	if !blank(x.text) {
		message["content"] = x.text
	}
	if o.PadReasoning && message.str("reasoning_content") == "" {
		message["reasoning_content"] = " " // an empty string counts as missing
	}
	items := []object{message}
	var calls []object
	for i, c := range x.calls {
		var call object
		if i < len(x.native.Parts) {
			call = x.native.Parts[i].Fields
		}
		if o.PadSignature && i == 0 && call["extra_content"] == nil {
			call = call.with(object{"extra_content": object{"google": object{"thought_signature": foreignSignature}}})
		}
		id := wireID(c.ID, 40, unicode.IsPrint)
		calls = append(calls, call.with(object{
			"id": id, "type": "function", "function": object{"name": c.Name, "arguments": string(c.Args)},
		}))
		message["tool_calls"] = calls
		items = append(items, object{"role": "tool", "tool_call_id": id, "content": c.result})
	}
	if pictures := x.pictures(textBlock, f.picture); len(pictures) > 0 {
		items = append(items, object{"role": "user", "content": pictures})
	}
	return items
}

func (f chat) read(s *Stream, event object) error {
	f.usage(s, event.obj("usage"))
	choices := event.list("choices")
	if len(choices) == 0 {
		return nil
	}
	choice := choices[0]
	f.usage(s, choice.obj("usage"))
	delta := choice.obj("delta")
	if delta == nil && choice.obj("message") != nil { // the server did not stream
		delta, s.whole = choice.obj("message"), true
	}
	s.emit("", cmp.Or(delta.str("reasoning_content"), delta.str("reasoning")))
	s.emit(delta.str("content")+delta.str("refusal"), "")
	for _, piece := range delta.list("content") {
		s.emit(piece.str("text"), "")
	}
	for _, call := range delta.list("tool_calls") {
		f.call(s, call)
	}
	for key, value := range delta.without("role", "content", "refusal", "tool_calls", "annotations", "index") {
		f.keep(s, key, value)
	}

	if failure := choice.obj("error"); failure != nil {
		return serverError(failure)
	}
	switch reason := choice.str("finish_reason"); reason {
	case "":
	case "error", "network_error", "insufficient_system_resource", "abort":
		return fmt.Errorf("the server gave up on the reply (%s)", reason)
	default:
		s.whole, s.cut, s.declined = true, reason == "length", reason == "content_filter"
	}
	return nil
}

func serverError(failure object) error {
	text, _ := encode(object{"error": failure}) // what was decoded can be encoded
	return ServerError(text)
}

// call takes a piece of a call. Servers reuse, omit and change both index and
// id, so only a name can start a call, and the others just point at one.
func (chat) call(s *Stream, delta object) {
	function := delta.obj("function")
	id, name, index := delta.str("id"), function.str("name"), delta.count("index")
	placed := func(b *block) bool { return delta["index"] == nil || b.index == index }
	same := func(b *block) bool { return id != "" && b.id == id }
	b := cmp.Or(s.latest(func(b *block) bool { return same(b) && placed(b) }), s.latest(same), s.latest(placed))
	switch n := len(s.blocks); {
	case b == nil && name == "" && n > 0 && !s.blocks[n-1].complete():
		b = s.blocks[n-1]
	case b == nil, name != "" && b.name != "" && (!placed(b) || !b.repeats(id, name, function)):
		b = s.open(&block{part: part{Call: true}, index: index}) // it is no call until it has a name
	}
	b.name = cmp.Or(b.name, name)
	b.id = cmp.Or(b.id, id)
	if args := function["arguments"]; args != nil && args != "" {
		if b.args.String() == "{}" { // a placeholder that some servers open with
			b.args.Reset()
		}
		b.addArgs(args)
	}
	if extra := delta.without("index", "id", "type", "function"); len(extra) > 0 {
		b.Fields, s.keep = b.Fields.with(extra), true
	}
}

// repeats reports whether a named piece goes on with b, as it does on servers
// that repeat the name in every piece.
func (b *block) repeats(id, name string, function object) bool {
	if name != b.name || id != "" && b.id != "" && id != b.id {
		return false
	}
	opens := function.obj("arguments") != nil || strings.HasPrefix(strings.TrimSpace(function.str("arguments")), "{")
	return !opens || !b.complete()
}

func (b *block) complete() bool {
	sofar := strings.TrimSpace(b.args.String())
	return sofar != "{}" && strings.HasSuffix(sofar, "}") && json.Valid([]byte(sofar))
}

// keep gathers a field of the message that must go back to the server.
func (chat) keep(s *Stream, key string, value any) {
	s.keep = true
	switch v := value.(type) {
	case string:
		if strings.Contains(key, "reasoning") || strings.Contains(key, "thinking") {
			s.fields.grow(key, v)
			return
		}
	case []any:
		list, _ := s.fields[key].([]any)
		for _, item := range v {
			if len(list) == 0 || !joinDetail(asObject(list[len(list)-1]), asObject(item)) {
				list = append(list, item)
			}
		}
		value = list
	}
	s.fields[key] = value
}

// joinDetail adds a fragment to the entry of reasoning_details that it
// continues. A signature is valid only beside the whole of its text.
func joinDetail(last, next object) bool {
	kind := next.str("type")
	if !slices.Contains([]string{"reasoning.text", "reasoning.summary"}, kind) ||
		kind != last.str("type") || next.count("index") != last.count("index") || last.str("signature") != "" {
		return false
	}
	key := strings.TrimPrefix(kind, "reasoning.")
	last.grow(key, next.str(key))
	for k, v := range next.without(key) {
		last[k] = v
	}
	return true
}

func (chat) usage(s *Stream, u object) {
	input, details := u.count("prompt_tokens"), u.obj("prompt_tokens_details")
	cached := max(details.count("cached_tokens"), u.count("prompt_cache_hit_tokens"), u.count("cached_tokens"))
	output := u.count("completion_tokens")
	if input > 0 { // some servers count reasoning only in the total
		output = max(output, u.count("total_tokens")-input)
	}
	s.tally(input, cached, details.count("cache_write_tokens"), output)
	if n, ok := u["cost"].(json.Number); ok && u["is_byok"] != true {
		if cost, err := n.Float64(); err == nil && cost >= 0 {
			s.usage.Cost = &cost
		}
	}
}
