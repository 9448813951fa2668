package wire

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/belay/belay/internal/task"
)

// Transcript is a conversation in one format. It encodes each message once,
// and never changes a byte that it has handed out.
type Transcript struct {
	options Options
	tools   []task.ToolSpec
	encoded []byte    // the body, up to the end of the last message
	digest  hash.Hash // of encoded
	count   int       // messages taken
	items   int       // items in the list
	prompts [2]int    // where the items before the last two replies end
	toModel bool      // the last item is one that a model can answer
	images  int       // bytes of encoded that are pictures
	natives bool
	err     error
}

// NewTranscript starts a conversation.
func NewTranscript(o Options, system string, tools []task.ToolSpec) *Transcript {
	t := &Transcript{options: o, tools: tools, digest: sha256.New()}
	tools = slices.Clone(tools)
	for i := range tools {
		if len(tools[i].Schema) == 0 {
			tools[i].Schema = json.RawMessage(`{"type":"object","properties":{}}`)
		}
	}
	fields, list, first := o.Format.head(&o, system, tools)
	head := strings.TrimSuffix(t.encode(fields), "}")
	if len(fields) > 0 {
		head += ","
	}
	t.write(head + `"` + list + `":[`)
	t.add(first...)
	return t
}

// Len is the number of messages that the transcript has taken.
func (t *Transcript) Len() int { return t.count }

// tokens estimates the size of the request.
func (t *Transcript) tokens() int64 { return int64(len(t.encoded)-t.images) / 4 }

// HasImages reports whether the request holds a picture.
func (t *Transcript) HasImages() bool { return t.images > 0 }

// HasNative reports whether the request holds native parts of earlier replies.
func (t *Transcript) HasNative() bool { return t.natives }

// Extend takes the messages past [Transcript.Len]. Whatever they are, the
// result is a valid request: each call has one result, nothing is empty, and
// a model's message neither opens nor ends it.
func (t *Transcript) Extend(messages []task.Message, blob func(digest string) ([]byte, error)) {
	for t.count < len(messages) {
		m, end := messages[t.count], t.count+1
		for end < len(messages) && messages[end].Role == task.RoleTool {
			end++
		}
		switch {
		case blank(m.Text) && len(m.Calls) == 0:
		case m.Role == task.RoleUser:
			t.say(t.attach(m.Text, m.Images, blob))
		case m.Role == task.RoleAssistant:
			t.prompt()
			t.prompts[0] = len(t.encoded)
			t.add(t.options.Format.exchange(&t.options, t.exchange(m, messages[t.count+1:end], blob))...)
			t.toModel = len(m.Calls) > 0
		}
		t.count = end
	}
	t.prompt()
	t.prompts[1] = len(t.encoded)
}

// Body returns the request in pieces, which share the transcript's memory.
func (t *Transcript) Body(k Knobs) ([][]byte, error) {
	var pieces [][]byte
	from := 0
	if t.options.Format == Anthropic {
		// The earlier mark finds the last request's cache, however many blocks were added since.
		for _, end := range t.prompts {
			if at := end - len(afterLastBlock); at > from {
				pieces, from = append(pieces, t.encoded[from:at], []byte(cacheMark)), at
			}
		}
	}
	tail := "]}"
	if fields := t.options.Format.tail(&t.options, k).with(t.options.Extra); len(fields) > 0 {
		tail = "]," + strings.TrimPrefix(t.encode(fields), "{")
	}
	return append(pieces, t.encoded[from:], []byte(tail)), t.err
}

func (t *Transcript) prompt() {
	if !t.toModel {
		t.say("Continue.", nil)
	}
}

func (t *Transcript) say(text string, images []image) {
	t.add(t.options.Format.user(text, images))
	t.toModel = true
}

func (t *Transcript) exchange(m task.Message, results []task.Message, blob func(string) ([]byte, error)) exchange {
	x := exchange{text: m.Text}
	if n := m.Native; n != nil && n.Origin == t.options.Origin && t.count >= t.options.Forget {
		if decode(string(n.Data), &x.native) != nil {
			x.native = native{} // the message is valid without it
		}
		x.inPlace, t.natives = x.native.Prefix == t.prefix(), true
	}
	for _, call := range m.Calls {
		c := answered{Call: call, result: "The call was interrupted.", failed: true}
		c.Name = toolName(c.Name)
		c.Args = json.RawMessage("{}")
		if args, ok := arguments(string(call.Args)); ok {
			c.Args = args
		}
		if i := slices.IndexFunc(results, func(r task.Message) bool { return r.CallID == call.ID }); i >= 0 {
			c.failed = results[i].Failed
			c.result, c.images = t.attach(results[i].Text, results[i].Images, blob)
		}
		if blank(c.result) {
			c.result += "(no text)"
		}
		x.calls = append(x.calls, c)
	}
	return x
}

// attach loads a message's images. One that cannot be sent becomes a note,
// because an error here would recur in every later request.
func (t *Transcript) attach(text string, images []task.Image, blob func(string) ([]byte, error)) (_ string, loaded []image) {
	for _, img := range images {
		if t.count < t.options.Blind || blob == nil {
			text += "\n[An image is left out: it cannot be shown to this model.]"
			continue
		}
		data, err := blob(img.Blob)
		if err != nil {
			text += "\n[An image is left out: it could not be loaded.]"
			continue
		}
		loaded = append(loaded, image{img.MediaType, base64.StdEncoding.EncodeToString(data)})
		t.images += base64.StdEncoding.EncodedLen(len(data))
	}
	return text, loaded
}

// toolName makes a name that a model invented legal to send back.
func toolName(name string) string {
	name = strings.Map(func(r rune) rune {
		if word(r) {
			return r
		}
		return '_'
	}, name)
	return cmp.Or(name[:min(len(name), 64)], "unnamed")
}

func (t *Transcript) prefix() string { return hex.EncodeToString(t.digest.Sum(nil)[:8]) }

func (t *Transcript) add(items ...object) {
	for _, item := range items {
		if t.items++; t.items > 1 {
			t.write(",")
		}
		t.write(t.encode(item))
	}
}

func (t *Transcript) write(s string) {
	t.encoded = append(t.encoded, s...)
	t.digest.Write(t.encoded[len(t.encoded)-len(s):])
}

func (t *Transcript) encode(o object) string {
	s, err := encode(o)
	if err != nil && t.err == nil {
		t.err = fmt.Errorf("encode the request: %w", err)
	}
	return s
}
