package editor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/belay/belay/internal/surface/words"
)

// chip stands for a long paste or an attached file. In a draft it is one
// private-use character, so that every key takes it as a whole.
type chip struct{ label, text, file string }

const firstChip = 0x108000

// A paste past either limit is folded.
const (
	mostLines = 8
	mostChars = 800
)

// clean gives text plain line ends, and takes out what would pass for a chip.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		} else if r >= firstChip {
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func (e *Editor) mint(c chip) string {
	i := slices.Index(e.chips, c)
	if i < 0 {
		i, e.chips = len(e.chips), append(e.chips, c)
	}
	return string(rune(firstChip + i))
}

func (e *Editor) chip(r rune) (chip, bool) {
	if i := int(r - firstChip); i >= 0 && i < len(e.chips) {
		return e.chips[i], true
	}
	return chip{}, false
}

// Drafted makes a draft of text, which is a chip if the text is long.
func (e *Editor) Drafted(text string) string {
	text = clean(text)
	lines, chars := strings.Count(strings.TrimRight(text, "\n"), "\n")+1, utf8.RuneCountInString(text)
	switch {
	case lines > mostLines:
		return e.mint(chip{label: fmt.Sprintf("[Pasted %d lines]", lines), text: text})
	case chars > mostChars:
		return e.mint(chip{label: fmt.Sprintf("[Pasted %d characters]", chars), text: text})
	}
	return text
}

// Paste inserts text, folded if it is long.
func (e *Editor) Paste(text string) { e.splice(e.at, e.at, e.Drafted(text), other) }

// PasteAs inserts a draft for text that was pasted. Undoing that gives the text itself.
func (e *Editor) PasteAs(text, draft string) {
	from := e.at
	e.splice(from, from, clean(text), other)
	e.splice(from, e.at, draft, other)
}

// Attachment makes a draft of a file.
func (e *Editor) Attachment(file string) string {
	name := filepath.Base(file)
	return e.mint(chip{label: "[" + words.Brief(name, 24) + "]", text: "[" + name + "]", file: file}) + " "
}

// Label is a draft as the editor shows it.
func (e *Editor) Label(draft string) string {
	var b strings.Builder
	for _, r := range draft {
		c, _ := e.chip(r)
		b.WriteString(cmp.Or(c.label, string(r)))
	}
	return b.String()
}

// Expand returns the message that a draft stands for.
func (e *Editor) Expand(draft string) (text string, files []string) {
	var b strings.Builder
	for _, r := range draft {
		c, ok := e.chip(r)
		if !ok {
			c.text = string(r)
		}
		if b.WriteString(c.text); c.file != "" && !slices.Contains(files, c.file) {
			files = append(files, c.file)
		}
	}
	return b.String(), files
}

// Refold replaces the draft with what its expansion was edited to. Chips that are still there stay chips.
func (e *Editor) Refold(text string) {
	text = clean(text)
	for _, r := range e.text {
		if c, ok := e.chip(r); ok {
			text = strings.Replace(text, c.text, string(r), 1)
		}
	}
	e.Set(text)
}
