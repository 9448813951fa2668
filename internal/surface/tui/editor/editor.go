// Package editor is the text that the user is writing, with readline's keys. It does no I/O.
package editor

import (
	"strings"
	"unicode"

	"github.com/clipperhouse/displaywidth"
)

// Editor holds a draft and a cursor. The zero value is empty.
type Editor struct {
	place
	past   []place
	killed string
	chips  []chip
	// last is the kind of the last change. Typing is undone by the word, and kills in a row are yanked as one.
	last action
}

type place struct {
	text string
	at   int
}

type action int

const (
	other action = iota
	typing
	killing
)

const undoDepth = 200

// Draft is the text, with one character for each chip. It means something only to this editor.
func (e *Editor) Draft() string { return e.text }

// Before is the part of the draft before the cursor.
func (e *Editor) Before() string { return e.text[:e.at] }

// Set replaces the draft, and puts the cursor at its end.
func (e *Editor) Set(draft string) { e.splice(0, len(e.text), draft, other) }

// Take empties the editor, and returns the draft.
func (e *Editor) Take() string {
	draft := e.text
	e.place, e.past, e.last = place{}, nil, other
	return draft
}

// Type inserts text at the cursor.
func (e *Editor) Type(text string) {
	if text == " " {
		e.last = other
	}
	e.splice(e.at, e.at, clean(text), typing)
}

// Replace puts text in the place of the n bytes before the cursor.
func (e *Editor) Replace(n int, text string) { e.splice(e.at-n, e.at, clean(text), other) }

func (e *Editor) splice(from, to int, text string, kind action) {
	if from == to && text == "" {
		return
	} else if kind == other || kind != e.last {
		e.past = append(e.past[max(0, len(e.past)-undoDepth):], e.place)
	}
	e.text, e.at, e.last = e.text[:from]+text+e.text[to:], from+len(text), kind
}

// Press does what a key does, by its name, and reports whether it does anything.
func (e *Editor) Press(key string) bool {
	start, end := e.lineStart(), e.lineEnd()
	switch key {
	case "left", "ctrl+b":
		e.move(e.left())
	case "right", "ctrl+f":
		e.move(e.right())
	case "alt+b", "alt+left", "ctrl+left":
		e.move(e.wordLeft(inWord))
	case "alt+f", "alt+right", "ctrl+right":
		e.move(e.wordRight())
	case "home", "ctrl+a":
		e.move(start)
	case "end", "ctrl+e":
		e.move(end)
	case "ctrl+home", "alt+<":
		e.move(0)
	case "ctrl+end", "alt+>":
		e.move(len(e.text))
	case "backspace", "shift+backspace", "ctrl+h":
		e.splice(e.left(), e.at, "", other)
	case "delete", "ctrl+d":
		e.splice(e.at, e.right(), "", other)
	case "ctrl+w":
		e.kill(e.wordLeft(func(r rune) bool { return !unicode.IsSpace(r) }), e.at)
	case "alt+backspace", "ctrl+backspace":
		e.kill(e.wordLeft(inWord), e.at)
	case "alt+d", "alt+delete", "ctrl+delete":
		e.kill(e.at, e.wordRight())
	case "ctrl+u":
		e.kill(min(start, e.left()), e.at)
	case "ctrl+k":
		e.kill(e.at, max(end, e.right()))
	case "ctrl+y":
		e.splice(e.at, e.at, e.killed, other)
	case "ctrl+_", "ctrl+/", "ctrl+-", "ctrl+shift+-":
		if n := len(e.past); n > 0 {
			e.place, e.past, e.last = e.past[n-1], e.past[:n-1], other
		}
	case "ctrl+j", "alt+enter", "shift+enter", "ctrl+enter":
		e.splice(e.at, e.at, "\n", other)
	default:
		return false
	}
	return true
}

func (e *Editor) move(to int) { e.at, e.last = to, other }

func (e *Editor) kill(from, to int) {
	switch cut := e.text[from:to]; {
	case cut == "":
	case e.last != killing:
		e.killed = cut
	case from < e.at:
		e.killed = cut + e.killed
	default:
		e.killed += cut
	}
	e.splice(from, to, "", killing)
}

func (e *Editor) lineStart() int { return strings.LastIndexByte(e.Before(), '\n') + 1 }

func (e *Editor) lineEnd() int {
	line, _, _ := strings.Cut(e.text[e.at:], "\n")
	return e.at + len(line)
}

// left and right step over a whole character, with its accents.
func (e *Editor) left() int {
	to, start := max(0, e.at-1), e.lineStart()
	for g := displaywidth.StringGraphemes(e.text[start:e.at]); g.Next(); {
		to, start = start, start+len(g.Value())
	}
	return to
}

func (e *Editor) right() int {
	if g := displaywidth.StringGraphemes(e.text[e.at:]); g.Next() {
		return e.at + len(g.Value())
	}
	return e.at
}

func inWord(r rune) bool {
	return unicode.In(r, unicode.L, unicode.N, unicode.M) || r == '_' || r >= firstChip
}

func (e *Editor) wordLeft(in func(rune) bool) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(e.Before(), func(r rune) bool { return !in(r) }), in))
}

func (e *Editor) wordRight() int {
	return len(e.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(e.text[e.at:], func(r rune) bool { return !inWord(r) }), inWord))
}
