package discord

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/belay/belay/internal/surface/chat/channel"
)

const (
	maxContent = 2000
	maxEmbed   = 4096
	// noPreviews is the flag SUPPRESS_EMBEDS.
	noPreviews = 1 << 2
	// gap has no width, and keeps two marks from being read as one.
	gap = "\u200b"
)

// shown is what people see of a message, but for its files.
type shown struct {
	Content    string      `json:"content"`
	Embeds     []embed     `json:"embeds"`
	Components []component `json:"components"`
}

type embed struct {
	Description string `json:"description"`
}

// component is a row, or a button in one.
type component struct {
	Type       int         `json:"type"`
	Components []component `json:"components,omitempty"`
	Style      int         `json:"style,omitempty"`
	Label      string      `json:"label,omitempty"`
	Data       string      `json:"custom_id,omitempty"`
}

// looks is the same for two messages that people cannot tell apart.
func (s shown) looks() string {
	return strings.Join(strings.Fields(fmt.Sprint(s.Content, s.Embeds, s.Components)), "")
}

type payload struct {
	shown
	Flags        int    `json:"flags"`
	Mentions     object `json:"allowed_mentions"`
	Nonce        string `json:"nonce,omitempty"`
	EnforceNonce bool   `json:"enforce_nonce,omitempty"`
}

// render makes a message's payload. A text that its escapes make too long goes
// into an embed, which holds one with every character escaped, if not its styles too.
func render(m channel.Outgoing) payload {
	p := payload{shown: shown{markup(m.Text), []embed{}, []component{}}, Flags: noPreviews, Mentions: object{"parse": []string{}}}
	if text := p.Content; channel.Units(text) > maxContent {
		if channel.Units(text) > maxEmbed {
			text = escape(m.Text.String())
		}
		p.Content, p.Embeds, p.Flags = "", []embed{{text}}, 0
	}
	const row, button, grey = 1, 2, 2
	var buttons []component
	for _, b := range m.Buttons {
		buttons = append(buttons, component{Type: button, Style: grey, Label: b.Label, Data: b.Data})
	}
	if buttons != nil {
		p.Components = []component{{Type: row, Components: buttons}}
	}
	return p
}

func markup(text channel.Text) string {
	var out strings.Builder
	for i, s := range text {
		if i > 0 && s.Style != channel.Plain && text[i-1].Style != channel.Plain {
			out.WriteString(gap)
		}
		switch {
		case s.Style == channel.Bold:
			out.WriteString("**" + escape(s.Text) + "**")
		case s.Style == channel.Block: // code has no escapes
			out.WriteString("```\n" + apart(s.Text) + "\n```")
		case s.Style == channel.Code && strings.Contains(s.Text, "`"):
			out.WriteString("``" + gap + apart(s.Text) + gap + "``")
		case s.Style == channel.Code:
			out.WriteString("`" + s.Text + "`")
		default:
			out.WriteString(escape(s.Text))
		}
	}
	return out.String()
}

// apart leaves no two backticks together. One pass would miss every other pair.
func apart(code string) string {
	return strings.ReplaceAll(strings.ReplaceAll(code, "``", "`"+gap+"`"), "``", "`"+gap+"`")
}

// special finds a call to everybody, or ends with a character that may be markup: anywhere, in a list's mark, or before an emoji's name.
var special = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)[\\*_~|\x60<>\[\]#]|^ *(?:-|\d+\.)|:\b|@(?:everyone|here|$)`)
})

func escape(text string) string {
	var out strings.Builder
	for text != "" {
		words, address, rest := channel.CutLink(text)
		out.WriteString(special().ReplaceAllStringFunc(words, func(found string) string {
			if found[0] == '@' { // no backslash stops @everyone from standing out
				return "@" + gap + found[1:]
			}
			return found[:len(found)-1] + `\` + found[len(found)-1:]
		}))
		if text = rest; address != "" { // in which a backslash would be part of the address
			out.WriteString("<" + address + ">")
		}
	}
	return out.String()
}
