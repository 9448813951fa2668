package console

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/belay/belay/internal/surface/tui/paint"
)

// Frame is the live part of the screen. Y and X place the cursor in it.
type Frame struct {
	Rows          []paint.Line
	Y, X          int
	Width, Height int
}

// Screen writes lines that stay, and below them a frame that it redraws. It moves
// only from where the cursor is, so all that came before stays in the scrollback.
type Screen struct {
	Out    io.Writer
	Styled bool
	shown  Frame
	rows   []string // as they were sent
}

const (
	// The terminal shows what comes between these at once, and with no cursor jumping about.
	beginFrame = "\x1b[?2026h\x1b[?25l"
	endFrame   = "\x1b[?25h\x1b[?2026l"
	eraseRow   = "\x1b[2K"
	// eraseBelow starts from the second column: from the top left corner, tmux would save a copy of the screen.
	eraseBelow = "\x1b[C\x1b[J\r" + eraseRow
)

// Send writes escape codes that move nothing.
func (s *Screen) Send(codes string) { _, _ = io.WriteString(s.Out, codes) } // the reader finds out if it is gone

// Forget has the next frame begin where the cursor is.
func (s *Screen) Forget() { s.shown, s.rows = Frame{}, nil }

// Clear empties the screen, but not the scrollback.
func (s *Screen) Clear() {
	s.Draw(nil, Frame{Width: s.shown.Width, Height: s.shown.Height})
	s.Send("\x1b[H\x1b[2J")
}

// Draw adds lines to the scrollback, and replaces the frame. Only rows that differ are sent.
func (s *Screen) Draw(lines []paint.Line, f Frame) {
	f = f.fitted()
	rows := make([]string, len(f.Rows))
	for i, row := range f.Rows {
		rows[i] = row.Encode(s.Styled)
	}
	afresh := len(lines) > 0 || f.Width != s.shown.Width || f.Height != s.shown.Height || len(rows) < len(s.rows)
	if !afresh && slices.Equal(rows, s.rows) && f.Y == s.shown.Y && f.X == s.shown.X {
		return
	}
	var b strings.Builder
	b.WriteString(beginFrame + "\r" + move(s.shown.above(f.Width), 'A'))
	if afresh {
		b.WriteString(eraseBelow)
		s.rows = nil
	}
	for _, line := range lines {
		b.WriteString(strings.ReplaceAll(line.Encode(s.Styled), "\n", "\r\n") + "\r\n")
	}
	for i, row := range rows {
		if i > 0 {
			b.WriteString("\r\n")
		}
		if i >= len(s.rows) || row != s.rows[i] {
			b.WriteString(eraseRow + row)
		}
	}
	s.Send(b.String() + "\r" + move(len(rows)-1-f.Y, 'A') + move(f.X, 'C') + endFrame)
	s.shown, s.rows = f, rows
}

func move(n int, direction byte) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", n, direction)
}

// fitted cuts a frame to the screen, since a row that has scrolled away cannot be redrawn.
func (f Frame) fitted() Frame {
	top := min(max(0, len(f.Rows)-f.Height), f.Y)
	f.Rows, f.Y = slices.Clone(f.Rows[top:min(len(f.Rows), top+f.Height)]), f.Y-top
	for i, row := range f.Rows {
		f.Rows[i] = row.Cut(f.Width)
	}
	f.X = min(f.X, f.Width-1)
	return f
}

// above counts the rows above the cursor, once the terminal has wrapped the frame to a new width.
func (f Frame) above(width int) int {
	if width >= f.Width {
		return f.Y
	}
	rows := f.X / width
	for _, row := range f.Rows[:f.Y] {
		rows += max(1, (row.Width()+width-1)/width)
	}
	return rows
}
