package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/belay/belay"
)

// The parameters of the escape codes that are used.
const (
	bold   = "1"
	dim    = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

// screen writes lines to a terminal or a pipe. Whatever is put into a line is
// defused first, so text from a model or a file can move no cursor. On a
// terminal, a status line can stay below the lines.
type screen struct {
	file            *os.File
	terminal, color bool

	mu     sync.Mutex
	status string
	held   *strings.Builder // while a prompt has the terminal
	muted  bool
}

func newScreen(file *os.File) *screen {
	terminal := term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return &screen{file: file, terminal: terminal, color: terminal && os.Getenv("NO_COLOR") == ""}
}

// styled is text that a screen shows in a style.
type styled struct{ code, text string }

func style(code, text string) styled { return styled{code, text} }

func (s *screen) format(format string, args []any) string {
	for i, arg := range args {
		switch arg := arg.(type) {
		case styled:
			if args[i] = defuse(arg.text); s.color && arg.code != "" {
				args[i] = "\x1b[" + arg.code + "m" + defuse(arg.text) + "\x1b[0m"
			}
		case string:
			args[i] = defuse(arg)
		case belay.Path:
			args[i] = name(arg)
		}
	}
	return fmt.Sprintf(format, args...)
}

const eraseLine = "\r\x1b[K"

func (s *screen) line(format string, args ...any) {
	text := s.format(format, args) + "\n"
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.muted:
		return
	case s.held != nil:
		s.held.WriteString(text)
		return
	case s.status != "":
		text = eraseLine + text + s.status
	}
	_, _ = s.file.WriteString(text) // nowhere is left to complain
}

// block writes text with an indent before each of its lines.
func (s *screen) block(indent, code, text string) {
	for line := range strings.Lines(strings.TrimRight(text, "\n")) {
		s.line("%s%s", indent, style(code, strings.TrimRight(line, "\r\n")))
	}
}

// setStatus replaces the status line. An empty one removes it.
func (s *screen) setStatus(text string) {
	if text != "" {
		text = s.format("%s", []any{style(dim, brief(text, s.width()-1))})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.terminal && s.held == nil && !s.muted && text != s.status {
		s.status = text
		_, _ = s.file.WriteString(eraseLine + text)
	}
}

// hold clears the status line for a prompt, and keeps lines back until release is called.
func (s *screen) hold() (release func()) {
	s.setStatus("")
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = &strings.Builder{}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		_, _ = s.file.WriteString(s.held.String())
		s.held = nil
	}
}

func (s *screen) mute() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.muted = true
}

// width is how many columns a line has, or a generous number in a pipe.
func (s *screen) width() int {
	if s.terminal {
		if width, _, err := term.GetSize(int(s.file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return 160
}

// interactive reports whether a terminal of any kind shows the output.
func (s *screen) interactive() bool { return term.IsTerminal(int(s.file.Fd())) }
