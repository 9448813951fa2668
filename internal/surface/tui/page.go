package tui

import (
	"fmt"
	"strings"

	"github.com/belay/belay/internal/surface/tui/paint"
)

// page collects the lines that go into the scrollback with the next frame.
type page struct {
	width int
	lines []paint.Line
	blank bool // the last line was
	// folded has what was shown in part, the latest last.
	folded []fold
}

type fold struct {
	title string
	lines func() []paint.Line
}

// margin is how far text stands in from the marks before it.
const margin = 2

func (p *page) print(lines ...paint.Line) {
	if len(lines) > 0 {
		p.lines, p.blank = append(p.lines, lines...), len(lines[len(lines)-1]) == 0
	}
}

func (p *page) take() (lines []paint.Line) {
	lines, p.lines = p.lines, nil
	return lines
}

// gap sets what follows apart.
func (p *page) gap() {
	if !p.blank {
		p.print(nil)
	}
}

func (p *page) say(style paint.Style, text string) { p.print(paint.Text(style, text).Wrap(p.width)...) }

// marked prints a paragraph with a mark in the margin.
func (p *page) marked(style paint.Style, mark string, line paint.Line) {
	p.gap()
	p.print(paint.Beside(paint.Text(style, mark+" "), line, p.width)...)
}

// note is a word from Belay.
func (p *page) note(style paint.Style, text string) {
	mark := "·"
	if style == paint.Red || style == paint.Yellow {
		mark = "!"
	}
	p.marked(style, mark, paint.Text(style, strings.TrimSpace(text)))
}

// under prints text that belongs to the line above.
func (p *page) under(style paint.Style, text string) {
	if text != "" {
		p.print(paint.Indent(margin, paint.Text(style, text).Wrap(p.width-margin))...)
	}
}

// list prints a few of some items, and leaves the rest to Ctrl-O.
func (p *page) list(style paint.Style, items []string) {
	const most = 12
	if len(items) > most {
		defer p.more(len(items)-most, "The whole list", func() []paint.Line { return quoted(strings.Join(items, "\n")) })
	}
	p.under(style, strings.Join(items[:min(len(items), most)], "\n"))
}

// excerpt prints the last lines of an output.
func (p *page) excerpt(title, output string, most int) {
	lines := strings.Split(strings.TrimRight(output, "\r\n"), "\n")
	whole, cut := func() []paint.Line { return quoted(output) }, false
	if hidden := len(lines) - most; hidden > 1 {
		p.more(hidden, title, whole)
		lines, whole = lines[hidden:], nil
	}
	for _, line := range quoted(strings.Join(lines, "\n")) {
		cut = cut || line.Width() > p.width
		p.print(line.Cut(p.width))
	}
	if cut && whole != nil {
		p.fold(title, whole)
	}
}

func quoted(output string) (lines []paint.Line) {
	for line := range strings.Lines(output) {
		lines = append(lines, paint.Text(paint.Dim, "  │ "+strings.TrimRight(line, "\r\n")))
	}
	return lines
}

func (p *page) more(hidden int, title string, whole func() []paint.Line) {
	p.print(paint.Text(paint.Dim, fmt.Sprintf("  … %d more (ctrl+o)", hidden)))
	p.fold(title, whole)
}

func (p *page) fold(title string, whole func() []paint.Line) {
	const kept = 100
	p.folded = append(p.folded[max(0, len(p.folded)-kept):], fold{title, whole})
}

// unfold prints in full the latest thing that was not, and reports whether there was one.
func (p *page) unfold() bool {
	n := len(p.folded)
	if n == 0 {
		return false
	}
	p.marked(paint.Dim, "▾", paint.Text(paint.Bold, p.folded[n-1].title))
	p.print(p.folded[n-1].lines()...)
	p.folded = p.folded[:n-1]
	return true
}
