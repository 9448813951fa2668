package ghapi

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// MaxText is how many characters a description or a comment may have.
const MaxText = 65536

// MarkPrefix begins every mark.
const MarkPrefix = "<!-- belay "

// Mark is a comment that no reader sees, and that no inert text can forge.
func Mark(name string) string { return MarkPrefix + name + " -->" }

// joiner is not shown, and parts a sign from what would give it a meaning.
const joiner = "\u2060"

// triggers matches the first character of a mention, a reference, an entity, a tag, an image or an order to skip CI.
var triggers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)@[\w\\]|#\\?\d|\bgh\\?-\d|&#|&\w+;|<[!/?a-z]|!\[|\[(?:skip|ci skip|no ci|actions skip)|skip-checks:`)
})

// closers are the words that close an issue whose address follows.
var closers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)clos(?:e[sd]?)|fix|resolve`) })

// Inert returns text that reads the same on GitHub, but mentions nobody, closes
// nothing, loads nothing and hides nothing. It does so in code as well, so that
// it need not agree with GitHub on where code ends.
func Inert(text string) string {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, text)
	part := func(match string) string { return match[:1] + joiner + match[1:] }
	for range 2 { // a match may end on the start of the next
		text = triggers().ReplaceAllStringFunc(text, part)
	}
	if lower := strings.ToLower(text); strings.Contains(lower, "/issues") || strings.Contains(lower, "/pull") {
		text = closers().ReplaceAllStringFunc(text, part)
	}
	return text
}

// Quote makes Markdown inert, and keeps whatever it leaves open from reaching what follows.
func Quote(text string) string {
	return "> " + strings.ReplaceAll(Inert(strings.TrimSpace(text)), "\n", "\n> ")
}

// Code shows a line as it is.
func Code(text string) string {
	text = Inert(strings.Join(strings.Fields(text), " "))
	if ticks := fence(text, 1); len(ticks) > 1 {
		return ticks + " " + text + " " + ticks
	}
	return "`" + text + "`"
}

// Block shows lines as they are.
func Block(text string) string {
	text = Inert(strings.TrimRight(text, "\n"))
	ticks := fence(text, 3)
	return ticks + "\n" + text + "\n" + ticks
}

// fence returns more backticks than the text has in a row.
func fence(text string, least int) string {
	for ticks := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		least = max(least, len(ticks)+1)
	}
	return strings.Repeat("`", least)
}
