package paint

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Cell is what is never split: a character with its accents, or an emoji.
type Cell struct {
	Style Style
	Text  string
	Width int
}

// cells takes a line apart, as far as limit columns if that is not negative.
func (l Line) cells(limit int) (cells []Cell) {
	used := 0
	for _, s := range l {
		for g := displaywidth.StringGraphemes(s.text); g.Next() && (limit < 0 || used <= limit); used += g.Width() {
			cells = append(cells, Cell{s.style, g.Value(), g.Width()})
		}
	}
	return cells
}

// Of joins cells to a line.
func Of(cells []Cell) (l Line) {
	for len(cells) > 0 {
		var run strings.Builder
		style := cells[0].Style
		for ; len(cells) > 0 && cells[0].Style == style; cells = cells[1:] {
			run.WriteString(cells[0].Text)
		}
		l = append(l, Text(style, run.String())...)
	}
	return l
}

// Fit says how many of the cells make the next row. That ends with a line break, after a
// space or beside a wide character, and otherwise where it is full. One space may overhang.
func Fit(cells []Cell, width int) int {
	used, best, worded := 0, 0, false
	for i, c := range cells {
		if c.Text == "\n" {
			return i + 1
		}
		if worded && (c.Width > 1 || cells[i-1].Width > 1 || cells[i-1].Text == " ") && !strings.ContainsAny(c.Text, "，。、：；！？）」』》") {
			best = i
		}
		if used += c.Width; used > width && c.Text == " " {
			return i + 1
		} else if used > width && best > 0 {
			return best
		} else if used > width {
			return max(i, 1)
		}
		worded = worded || c.Text != " "
	}
	return len(cells)
}

// Wrap breaks a line into rows of at most width columns, of which there is at least one.
func (l Line) Wrap(width int) (rows []Line) {
	width = max(width, 2)
	for cells := l.cells(-1); len(cells) > 0 || rows == nil; {
		n := Fit(cells, width)
		row := cells[:n]
		for len(row) > 0 && (row[len(row)-1].Text == " " || row[len(row)-1].Text == "\n") {
			row = row[:len(row)-1]
		}
		rows, cells = append(rows, Of(row)), cells[n:]
	}
	return rows
}

// Cut ends a line at a width or at its first break, and marks that it goes on.
func (l Line) Cut(width int) Line {
	cells, used, keep := l.cells(max(width, 0)), 0, 0
	for i, c := range cells {
		if used < width {
			keep = i
		}
		if used += c.Width; used > width || c.Text == "\n" {
			return Of(cells[:keep]).Add(Dim, "…")
		}
	}
	return l
}
