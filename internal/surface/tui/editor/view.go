package editor

import (
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"github.com/belay/belay/internal/surface/tui/paint"
)

// row is one row of the screen. Each cell has its place in the draft.
type row struct {
	cells []paint.Cell
	at    []int
}

// layout wraps the draft, and finds the cursor. Every row ends in a cell that the cursor can be on.
func (e *Editor) layout(width int) (rows []row, y, x int) {
	width = max(width-1, 2)
	var all row
	at := 0
	for g := displaywidth.StringGraphemes(e.text); g.Next(); at += len(g.Value()) {
		shown, style := paint.Text(paint.Plain, g.Value()), paint.Plain
		first, _ := utf8.DecodeRuneInString(g.Value())
		if c, ok := e.chip(first); ok {
			shown, style = paint.Text(paint.Plain, c.label).Cut(width), paint.Cyan
		}
		all.cells, all.at = append(all.cells, paint.Cell{Style: style, Text: shown.String(), Width: shown.Width()}), append(all.at, at)
	}
	all.cells, all.at = append(all.cells, paint.Cell{Text: "\n"}), append(all.at, at)
	for len(all.cells) > 0 {
		n, column := paint.Fit(all.cells, width), 0
		for i, c := range all.cells[:n] {
			if all.at[i] <= e.at {
				y, x = len(rows), column
			}
			column += c.Width
		}
		rows, all = append(rows, row{all.cells[:n], all.at[:n]}), row{all.cells[n:], all.at[n:]}
	}
	return rows, y, x
}

// View returns up to height rows around the cursor, and the cursor's row and column.
func (e *Editor) View(width, height int) (lines []paint.Line, y, x int) {
	rows, y, x := e.layout(width)
	top := max(0, min(y-height/2, len(rows)-height))
	for _, r := range rows[top:min(len(rows), top+height)] {
		if last := len(r.cells) - 1; r.cells[last].Text == "\n" {
			r.cells = r.cells[:last]
		}
		lines = append(lines, paint.Of(r.cells))
	}
	return lines, y - top, x
}

// Climb moves the cursor down by some rows of the screen, or up, and reports whether there is such a row.
func (e *Editor) Climb(by, width int) bool {
	rows, y, x := e.layout(width)
	if y += by; y < 0 || y >= len(rows) {
		return false
	}
	for i, c := range rows[y].cells {
		if x >= 0 {
			e.move(rows[y].at[i])
		}
		x -= c.Width
	}
	return true
}
