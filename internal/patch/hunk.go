package patch

import (
	"iter"
	"slices"
)

// A Hunk is a run of changes with the lines around them.
type Hunk struct {
	// The starts are counted from 1.
	OldStart int `json:"old_start"`
	OldLines int `json:"old_lines"`
	NewStart int `json:"new_start"`
	NewLines int `json:"new_lines"`
	// Lines begin with a space, - or +, and keep their line ends.
	Lines []string `json:"lines" nullable:"false"`
}

// Hunks compares two texts.
func Hunks(before, after []byte) []Hunk { return slices.Collect(hunks(lines(before), lines(after))) }

func hunks(a, b []string) iter.Seq[Hunk] {
	return func(yield func(Hunk) bool) {
		for changes := diff(a, b); len(changes) > 0; {
			n := 1
			for n < len(changes) && changes[n].Start-changes[n-1].End <= 2*contextLines {
				n++
			}
			first, last := changes[0], changes[n-1]
			above, below := min(contextLines, first.Start), min(contextLines, len(a)-last.End)
			at := first.Start - above
			h := Hunk{
				OldStart: at + 1, OldLines: last.End + below - at,
				NewStart: first.ReplStart - above + 1, NewLines: last.ReplEnd + below - first.ReplStart + above,
			}
			for _, c := range changes[:n] {
				h.add(" ", a[at:c.Start])
				h.add("-", a[c.Start:c.End])
				h.add("+", b[c.ReplStart:c.ReplEnd])
				at = c.End
			}
			if h.add(" ", a[at:at+below]); !yield(h) {
				return
			}
			changes = changes[n:]
		}
	}
}

func (h *Hunk) add(mark string, lines []string) {
	for _, line := range lines {
		h.Lines = append(h.Lines, mark+line)
	}
}

// Stat counts the lines that hunks add and remove.
func Stat(hunks []Hunk) (added, removed int) {
	for _, h := range hunks {
		for _, line := range h.Lines {
			switch line[0] {
			case '+':
				added++
			case '-':
				removed++
			}
		}
	}
	return added, removed
}
