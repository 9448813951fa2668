package feishu

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/belay/belay/internal/surface/chat/channel"
)

// gap has no width. It keeps marks apart from each other, and from punctuation, beside which they would not count.
const gap = "\u200b"

// card makes a message's content, in version 2 of the cards' JSON. Only a card can gain or lose buttons.
func card(m channel.Outgoing) string {
	elements := []object{{"tag": "markdown", "content": markdown(m.Text)}}
	for _, b := range m.Buttons {
		elements = append(elements, object{
			"tag": "button", "type": "default", "text": object{"tag": "plain_text", "content": b.Label},
			"behaviors": []object{{"type": "callback", "value": object{"data": b.Data}}},
		})
	}
	return encode(object{"schema": "2.0", "config": object{"update_multi": true}, "body": object{"elements": elements}})
}

func markdown(text channel.Text) string {
	var out []byte
	fenced := false // the last line is a fence, which nothing may follow
	for _, s := range text {
		words := s.Text
		if s.Style == channel.Block {
			mark := ticks(words, 3)
			words = mark + "\n" + untag(words) + "\n" + mark
		} else {
			words = lines(s)
		}
		if n := len(out); fenced && words[0] != '\n' || s.Style == channel.Block && n > 0 && out[n-1] != '\n' {
			out = append(out, '\n')
		} else if n > 0 && out[n-1] == words[0] && (words[0] == '`' || words[0] == '*') {
			out = append(out, gap...)
		}
		out, fenced = append(out, words...), s.Style == channel.Block
	}
	return string(out)
}

// lines styles each line of a span by itself, since a line's start counts for more than a mark that is open.
func lines(s channel.Span) string {
	list := strings.Split(s.Text, "\n")
	for i, line := range list {
		switch {
		case line == "":
		case s.Style == channel.Bold:
			first, _ := utf8.DecodeRuneInString(line)
			last, _ := utf8.DecodeLastRuneInString(line)
			if list[i] = escape(line); strings.Contains(line, "://") || !unicode.In(first, unicode.L, unicode.N) || !unicode.In(last, unicode.L, unicode.N) {
				list[i] = gap + list[i] + gap
			}
			list[i] = "**" + list[i] + "**"
		case s.Style == channel.Code && strings.Contains(line, "`"):
			list[i] = gap + ticks(line, 1) + " " + untag(line) + " " + ticks(line, 1) // with the gap, it is no fence
		case s.Style == channel.Code:
			list[i] = "`" + untag(line) + "`"
		default:
			list[i] = escape(line)
		}
	}
	return strings.Join(list, "\n")
}

// ticks is a run of backticks that some code does not have.
func ticks(code string, least int) string {
	run := 0
	for i := range len(code) {
		if run++; code[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

var personTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<(at|person)\b`) })

// untag breaks the tags that call a person, in case Feishu finds them before it finds the code around them.
func untag(code string) string { return personTag().ReplaceAllString(code, "<"+gap+"$1") }

// escape writes a line's punctuation and its indentation as character references. An address becomes a link that shows itself.
func escape(line string) string {
	var out strings.Builder
	spell := func(words string) {
		for _, r := range words {
			if indents := out.Len() == 0 && (r == ' ' || r == '\t'); indents || strings.ContainsRune("!#$&()*+-.:<=>[\\]_`|~", r) {
				fmt.Fprintf(&out, "&#%d;", r)
			} else {
				out.WriteRune(r)
			}
		}
	}
	for line != "" {
		words, address, rest := channel.CutLink(line)
		if spell(words); address != "" {
			out.WriteString("[")
			spell(address)
			out.WriteString("](" + address + ")")
		}
		line = rest
	}
	return out.String()
}
