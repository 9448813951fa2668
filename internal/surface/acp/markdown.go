package acp

import (
	"strings"

	"github.com/belay/belay/internal/surface/words"
)

// maxShown is how much of an output or a patch the editor is given.
const maxShown = 64 << 10

func textBlock(text string) object { return object{"type": "text", "text": text} }

// plain keeps links, images and HTML out of text that goes into Markdown.
func plain(text string) string {
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "<", `\<`).Replace(words.Defuse(text))
}

// fenced makes a code block that nothing in the text can end.
func fenced(language, text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

// verbatim is a code block of the start of a text that may be anything.
func verbatim(language, text string) string {
	if len(text) > maxShown {
		text = strings.ToValidUTF8(text[:maxShown], "") + "\n[the rest is left out]"
	}
	return fenced(language, words.Defuse(text))
}

func listing(lines []string) string { return verbatim("", strings.Join(lines, "\n")) }

// note is Markdown as the content of a tool call.
func note(markdown string) object { return object{"type": "content", "content": textBlock(markdown)} }

func notes(markdown string) []object { return []object{note(markdown)} }
