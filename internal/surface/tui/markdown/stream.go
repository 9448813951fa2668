package markdown

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"

	"github.com/belay/belay/internal/surface/tui/paint"
)

// Stream renders a text that arrives in pieces. All that Settle has returned,
// followed by Rest, is what Render makes of the whole. It forgets what has
// settled, so a long text costs no more for each piece than a short one.
type Stream struct {
	open source
	seen int // how much of it Settle has looked at
}

// Write adds a piece.
func (st *Stream) Write(piece string) { st.open = append(st.open, piece...) }

// Rest renders what may still change.
func (st *Stream) Rest(width int) []paint.Line { return Render(string(st.open), width) }

// Settle returns the new lines that nothing to come can change: those before the
// last block or the last item of a list, and the whole lines of a fenced block.
func (st *Stream) Settle(width int) (lines []paint.Line) {
	whole := st.open[:bytes.LastIndexByte(st.open, '\n')+1]
	if len(whole) == st.seen {
		return nil
	}
	st.seen = len(whole)
	last := grammar().Parse(whole).LastChild()
	if last == nil {
		return nil
	}
	// A table may have been cut out of the paragraph before it, and be none without that.
	for last.Kind() == gfm.KindTable && last.PreviousSibling() != nil {
		last = last.PreviousSibling()
	}
	if _, isList := last.(*ast.List); isList && last.FirstChild() != last.LastChild() && width >= narrowest {
		last = last.LastChild()
	}
	var cut int
	if last.PreviousSibling() != nil {
		cut = whole.start(last)
		if lines = Render(string(whole[:cut]), width); whole.apart(last) {
			lines = append(lines, nil)
		}
	}
	if code, ok := last.(*ast.CodeBlock); ok && code.CodeBlockKind == ast.CodeBlockKindFenced && code.NextSibling() == nil {
		if content := code.Value.Segments(); len(content) > 0 { // the fences stay
			from, to := whole.lineStart(content[0].Start), content[len(content)-1].Stop
			lines = append(lines, whole.code(code)...)
			st.open, st.seen = slices.Concat(st.open[:from], st.open[to:]), st.seen-(to-from) // a copy, since the lines point into it
		}
	}
	st.open, st.seen = st.open[cut:], st.seen-cut
	return lines
}
