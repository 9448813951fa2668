package wire

import (
	"fmt"

	"github.com/belay/belay/internal/task"
)

// Gemini is Google's generateContent.
var Gemini Format = gemini{}

type gemini struct{}

func textPart(text string) object { return object{"text": text} }

func (gemini) head(_ *Options, system string, tools []task.ToolSpec) (object, string, []object) {
	fields := object{}
	if !blank(system) {
		fields["systemInstruction"] = object{"parts": []object{textPart(system)}}
	}
	if len(tools) > 0 {
		// Unlike "parameters", this field takes JSON Schema as it is.
		declarations := each(tools, func(t task.ToolSpec) object { return declare(t, "parametersJsonSchema") })
		fields["tools"] = []object{{"functionDeclarations": declarations}}
	}
	return fields, "contents", nil
}

func (gemini) tail(o *Options, k Knobs) object {
	config := object{}
	if k.MaxOutput > 0 {
		config["maxOutputTokens"] = k.MaxOutput
	}
	if o.Reasons {
		config["thinkingConfig"] = object{"includeThoughts": true}
	}
	if k.Effort != "" {
		config = config.with(object{"thinkingConfig": object{"thinkingLevel": k.Effort}})
	}
	return object{"generationConfig": config}
}

func (f gemini) user(text string, images []image) object {
	return object{"role": "user", "parts": append(each(images, f.picture), textPart(text))}
}

func (gemini) picture(i image) object {
	return object{"inlineData": object{"mimeType": i.mediaType, "data": i.base64}}
}

func (f gemini) exchange(_ *Options, x exchange) []object {
	var results []object
	parts := x.blocks(textPart, func(c answered, kept object) object {
		part := kept.with(object{"functionCall": object{"name": c.Name, "args": c.Args}})
		if len(results) == 0 && part.str("thoughtSignature") == "" {
			part["thoughtSignature"] = foreignSignature
		}
		key := "output"
		if c.failed {
			key = "error"
		}
		result := object{"name": c.Name, "response": object{key: c.result}}
		// Results are matched by order, and a server that gives no ids may refuse them.
		if call := part.obj("functionCall"); call["id"] != nil {
			call["id"], result["id"] = c.ID, c.ID
		}
		results = append(results, object{"functionResponse": result})
		return part
	})
	pictures := x.pictures(textPart, f.picture)
	items := []object{{"role": "model", "parts": parts}}
	for _, parts := range [][]object{results, pictures} {
		if len(parts) > 0 {
			items = append(items, object{"role": "user", "parts": parts})
		}
	}
	return items
}

func (f gemini) read(s *Stream, event object) error {
	u := event.obj("usageMetadata")
	s.tally(u.count("promptTokenCount"), u.count("cachedContentTokenCount"), 0,
		u.count("candidatesTokenCount")+u.count("thoughtsTokenCount"))
	if event.obj("promptFeedback").str("blockReason") != "" {
		return ErrDeclined
	}
	candidates := event.list("candidates")
	if len(candidates) == 0 {
		return nil
	}
	for _, p := range candidates[0].obj("content").list("parts") {
		f.part(s, p)
	}
	switch reason := candidates[0].str("finishReason"); reason {
	case "", "FINISH_REASON_UNSPECIFIED":
	case "STOP", "MAX_TOKENS":
		s.whole, s.cut = true, reason == "MAX_TOKENS"
	case "SAFETY", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR":
		return ErrDeclined
	default:
		return fmt.Errorf("the server gave up on the reply (%.40s)", reason)
	}
	return nil
}

func (gemini) part(s *Stream, p object) {
	text, signed := p.str("text"), p.str("thoughtSignature") != ""
	s.keep = s.keep || signed
	if call := p.obj("functionCall"); call != nil {
		p["functionCall"] = call.without("name", "args")
		b := s.open(&block{part: part{Call: true, Fields: p}, id: call.str("id"), name: call.str("name")})
		b.addArgs(call["args"])
		s.keep = s.keep || b.id != ""
		return
	}
	if p["thought"] == true {
		s.emit("", text)
		text = "" // a summary is for people
	}
	s.emit(text, "")
	// A signature stays on its own part. Other pieces of text are joined.
	switch n := len(s.blocks); {
	case signed:
		s.open(&block{part: part{Fields: p}})
	case text == "":
	case n > 0 && !s.blocks[n-1].Call && s.blocks[n-1].Fields["thoughtSignature"] == nil:
		s.blocks[n-1].Fields.grow("text", text)
	default:
		s.open(&block{part: part{Fields: textPart(text)}})
	}
}
