package channel

import (
	"strings"
	"unicode"
	"unicode/utf16"
)

// Style is how a span is shown. None of them hides anything: there are no links under other words.
type Style string

// The styles. A Block is code on lines of its own, and the spans around it have the line ends.
const (
	Plain Style = ""
	Bold  Style = "bold"
	Code  Style = "code"
	Block Style = "block"
)

// Span is text in one style, to be shown letter for letter.
type Span struct {
	Style Style  `json:"style,omitempty"`
	Text  string `json:"text"`
}

// Text is what a message says. Add keeps it free of empty spans.
type Text []Span

// Add appends words, made valid and without the characters that control a screen or turn its direction.
func (t Text) Add(style Style, words string) Text {
	words = strings.Map(func(r rune) rune {
		if r == '\r' {
			return -1
		} else if unicode.IsControl(r) && r != '\n' && r != '\t' || r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069' {
			return unicode.ReplacementChar
		}
		return r
	}, words)
	if words == "" {
		return t
	}
	return append(t, Span{style, words})
}

// Say is a text of plain words.
func Say(words string) Text { return Text{}.Add(Plain, words) }

func (t Text) String() string {
	var all strings.Builder
	for _, s := range t {
		all.WriteString(s.Text)
	}
	return all.String()
}

// Len is the Units of all its spans.
func (t Text) Len() int { return Units(t.String()) }

// Units counts in UTF-16, as the strictest services do.
func Units(s string) (n int) {
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// Head returns as much of s as fits in some units.
func Head(s string, units int) string {
	for i, r := range s {
		if units -= utf16.RuneLen(r); units < 0 {
			return s[:i]
		}
	}
	return s
}

// Markdown keeps the code, the bold words and the headings of a model's text as styles. All else stays as it was written.
func Markdown(source string) (t Text) {
	var plain, block strings.Builder
	add := func(style Style, words string) {
		t = t.Add(Plain, plain.String()).Add(style, words)
		plain.Reset()
	}
	fence := ""
	for line := range strings.Lines(source) {
		bare := strings.TrimSpace(line)
		ticks := bare[:len(bare)-len(strings.TrimLeft(bare, "`"))]
		ending := line[len(strings.TrimRight(line, "\r\n")):]
		switch title := strings.TrimLeft(bare, "#"); {
		case fence != "" && bare == ticks && len(ticks) >= len(fence):
			add(Block, strings.TrimRight(block.String(), "\r\n"))
			block.Reset()
			plain.WriteString(ending)
			fence = ""
		case fence != "":
			block.WriteString(line)
		case len(ticks) >= 3 && !strings.Contains(bare[len(ticks):], "`"):
			fence = ticks
		case line[0] == '#' && strings.HasPrefix(title, " "):
			add(Bold, title[1:])
			plain.WriteString(ending)
		default:
			for line != "" {
				before, style, words, after := styled(line)
				if plain.WriteString(before); words != "" {
					add(style, words)
				}
				line = after
			}
		}
	}
	add(Block, strings.TrimRight(block.String(), "\r\n"))
	return t
}

// styled cuts a line at its first mark. If that encloses nothing, it is part of before.
func styled(line string) (before string, style Style, words, after string) {
	at := strings.IndexAny(line, "`*")
	if at < 0 {
		return line, Plain, "", ""
	}
	rest := strings.TrimLeft(line[at:], line[at:at+1])
	mark := line[at : len(line)-len(rest)]
	if style = Code; mark[0] == '*' {
		style = Bold
	}
	if mark == "**" || mark == "`" || mark == "``" {
		words, after, closed := strings.Cut(rest, mark)
		if closed && (style == Code || words == strings.TrimSpace(words)) {
			return line[:at], style, words, after
		}
	}
	return line[:at+len(mark)], Plain, "", rest
}

// Split cuts a text into messages of up to limit units, between lines or words where it can. None is blank.
func (t Text) Split(limit int) (parts []Text) {
	var part Text
	room := limit
	flush := func() {
		if strings.TrimSpace(part.String()) != "" {
			parts = append(parts, part)
		}
		part, room = nil, limit
	}
	for _, s := range t {
		for rest := s.Text; rest != ""; {
			head := Head(rest, room)
			if len(head) < len(rest) {
				head = head[:breakAt(head, room < limit/2)]
			}
			if head != "" {
				part, room = append(part, Span{s.Style, head}), room-Units(head)
			}
			if rest = rest[len(head):]; rest != "" || len(part) == MaxSpans {
				flush()
			}
		}
	}
	flush()
	return parts
}

// breakAt says where to end a message in the words that still fit. If it is full enough, that may be before them all.
func breakAt(head string, full bool) int {
	for _, gap := range []byte{'\n', ' '} {
		if at := strings.LastIndexByte(head, gap) + 1; full || at > len(head)/2 {
			return at
		}
	}
	return len(head)
}
