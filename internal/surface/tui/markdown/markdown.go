// Package markdown renders Markdown for a terminal, whole or as it streams in.
package markdown

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"

	"github.com/belay/belay/internal/surface/tui/paint"
)

// grammar leaves out HTML, which is then shown as it was written, and underlined
// headings and links by reference, which would change lines that are on the screen already.
var grammar = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500)),
		parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser()))
})

// source is a text that is being rendered.
type source []byte

// Render lays a whole text out. Only lines of code may be wider than width:
// the terminal wraps those, and they can be copied whole.
func Render(text string, width int) []paint.Line {
	s := source(text)
	return s.blocks(grammar().Parse(s), width)
}

// narrowest is the width at which nesting is no longer shown.
const narrowest = 8

func (s source) blocks(parent ast.Node, width int) (lines []paint.Line) {
	for n := range parent.Children() {
		if n.PreviousSibling() != nil && s.apart(n) {
			lines = append(lines, nil)
		}
		lines = append(lines, s.block(n, width)...)
	}
	return lines
}

// apart reports whether an empty line goes before a block. It looks at nothing that follows.
func (s source) apart(n ast.Node) bool {
	if n.Parent().Kind() == ast.KindDocument {
		return true
	}
	start := s.start(n)
	return start > 0 && strings.Trim(string(s[s.lineStart(start-1):start]), "> \t\r\n") == ""
}

// start is where the line begins that a block begins on.
func (s source) start(n ast.Node) int {
	if p, ok := n.(*ast.Paragraph); ok { // its own Pos is lost once its text is parsed
		return s.lineStart(p.BaseBlock.Pos())
	}
	return s.lineStart(n.Pos())
}

func (s source) lineStart(at int) int {
	for at = min(at, len(s)); at > 0 && s[at-1] != '\n'; {
		at--
	}
	return max(at, 0)
}

func (s source) block(n ast.Node, width int) []paint.Line {
	if width < narrowest && n.HasChildren() {
		return s.inline(n, paint.Plain).Wrap(width)
	}
	switch n := n.(type) {
	case *ast.Heading:
		style := paint.Bold
		if n.Level <= 2 {
			style = style.And(paint.Underline)
		}
		return s.inline(n, style).Wrap(width)
	case *ast.ThematicBreak:
		return []paint.Line{paint.Text(paint.Dim, strings.Repeat("─", max(1, min(width, 40))))}
	case *ast.CodeBlock:
		return s.code(n)
	case *ast.Blockquote:
		bar := paint.Text(paint.Dim, "│ ")
		return paint.Hang(bar, bar, s.blocks(n, width-2))
	case *ast.List:
		return s.blocks(n, width)
	case *ast.ListItem:
		mark := s.marker(n)
		rows := s.blocks(n, width-mark.Width())
		if len(rows) == 0 {
			return []paint.Line{mark}
		}
		return append([]paint.Line{mark.Join(rows[0])}, paint.Indent(mark.Width(), rows[1:])...)
	case *gfm.Table:
		return s.table(n, width)
	}
	return s.inline(n, paint.Plain).Wrap(width)
}

// marker keeps an item's own number, which the text may refer to.
func (s source) marker(item *ast.ListItem) paint.Line {
	if !item.Parent().(*ast.List).IsOrdered() {
		return paint.Text(paint.Dim, "• ")
	}
	head := strings.TrimLeft(string(s[item.Pos():min(len(s), item.Pos()+16)]), " \t")
	return paint.Text(paint.Cyan, strings.TrimSuffix(head, strings.TrimLeft(head, "0123456789"))+". ")
}

func (s source) code(n *ast.CodeBlock) (lines []paint.Line) {
	language, _ := n.Language(s)
	for _, line := range n.Value.Segments() {
		lines = append(lines, highlight(strings.ToLower(language), strings.TrimRight(line.Str(s), "\r\n")))
	}
	return paint.Indent(2, lines)
}

func (s source) inline(parent ast.Node, style paint.Style) (line paint.Line) {
	add := func(more paint.Line) { line = append(line, more...) }
	for n := range parent.Children() {
		switch n := n.(type) {
		case *ast.Text:
			if add(paint.Text(style, n.Value.Value(s))); n.SoftLineBreak() || n.HardLineBreak() {
				add(paint.Text(paint.Plain, "\n"))
			}
		case *ast.CodeSpan:
			add(paint.Text(style.And(paint.Cyan), n.Value.Value(s)))
		case *ast.Emphasis:
			add(s.inline(n, with(style, paint.Italic)))
		case *ast.Strong:
			add(s.inline(n, with(style, paint.Bold)))
		case *gfm.Strikethrough:
			add(s.inline(n, with(style, paint.Struck)))
		case *ast.AutoLink:
			add(paint.Text(style.And(paint.Underline), n.Label.Value(s)))
		case *ast.Link:
			add(link(s.inline(n, with(style, paint.Underline)), n.Destination.Value(s)))
		case *ast.Image:
			add(link(s.inline(n, style), n.Destination.Value(s)))
		case *ast.CodeBlock:
			add(paint.Text(style, n.Value.Str(s)))
		default:
			add(s.inline(n, style).Add(paint.Plain, " "))
		}
	}
	return line
}

// with adds a style once, however deep the nesting.
func with(style, more paint.Style) paint.Style {
	if strings.Contains(string(style), string(more)) {
		return style
	}
	return style.And(more)
}

// link shows where it leads, since a label can lie.
func link(label paint.Line, target string) paint.Line {
	if label.String() == target {
		return label
	}
	return label.Add(paint.Dim, " ("+target+")")
}
