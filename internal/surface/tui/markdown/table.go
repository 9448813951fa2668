package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"

	"github.com/belay/belay/internal/surface/tui/paint"
)

const gutter = "  "

// table wraps the widest columns until all fit. If that leaves too little, each row becomes a list.
func (s source) table(n *gfm.Table, width int) (lines []paint.Line) {
	head := n.FirstChild()
	rows := [][]paint.Line{s.row(head, paint.Bold)}
	if body := head.NextSibling(); body != nil {
		for row := range body.Children() {
			rows = append(rows, s.row(row, paint.Plain))
		}
	}
	widths, total := make([]int, len(rows[0])), -len(gutter)
	for i := range widths {
		for _, row := range rows {
			widths[i] = min(max(widths[i], row[i].Width(), 2), width)
		}
		total += widths[i] + len(gutter)
	}
	for ; total > width; total-- {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest]--; widths[widest] < narrowest {
			return records(rows, width)
		}
	}
	var (
		right []bool
		rule  []paint.Line
	)
	for cell := range head.Children() {
		rule = append(rule, paint.Text(paint.Dim, strings.Repeat("─", widths[len(rule)])))
		right = append(right, cell.(*gfm.TableCell).Alignment == gfm.AlignRight)
	}
	for _, row := range slices.Insert(rows, 1, rule) {
		lines = append(lines, columns(row, widths, right)...)
	}
	return lines
}

func (s source) row(n ast.Node, style paint.Style) (cells []paint.Line) {
	for cell := range n.Children() {
		cells = append(cells, s.inline(cell, style))
	}
	return cells
}

func columns(row []paint.Line, widths []int, right []bool) (lines []paint.Line) {
	at := 0
	for i, width := range widths {
		for j, part := range row[i].Wrap(width) {
			if j == len(lines) {
				lines = append(lines, nil)
			}
			start := at
			if right[i] {
				start += width - part.Width()
			}
			lines[j] = lines[j].Pad(start).Join(part)
		}
		at += width + len(gutter)
	}
	return lines
}

func records(rows [][]paint.Line, width int) (lines []paint.Line) {
	head := rows[0]
	if len(rows) == 1 {
		rows = append(rows, make([]paint.Line, len(head)))
	}
	for i, row := range rows[1:] {
		if i > 0 {
			lines = append(lines, nil)
		}
		for j, label := range head {
			lines = append(lines, label.Add(paint.Plain, ": ").Join(row[j]).Wrap(width)...)
		}
	}
	return lines
}
