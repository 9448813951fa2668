package tui

import (
	"fmt"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/paint"
	"github.com/belay/belay/internal/surface/words"
)

func (p *page) receipt(r belay.Receipt) {
	for _, c := range r.Checks {
		if c.Exit == 0 {
			p.marked(paint.Green, "✓", paint.Text(paint.Green, "passed ").Add(paint.Plain, words.Verifier(c)))
		} else {
			p.marked(paint.Red, "✗", paint.Text(paint.Red, "failed ").Add(paint.Plain, words.Outcome(c)))
			p.excerpt(words.Verifier(c), c.Output, 8)
		}
	}
	if len(r.Carried) > 0 {
		p.under(paint.Yellow, "with undelivered files: "+strings.Join(r.Carried, ", "))
	}
	p.list(paint.Yellow, words.ReviewLines(&r, "review "))
}

func verdictStyle(t belay.Task) paint.Style {
	switch {
	case t.State == belay.Done && t.Verified:
		return paint.Green
	case t.State == belay.Blocked:
		return paint.Red
	case t.State == belay.Running:
		return paint.Cyan
	}
	return paint.Yellow
}

// conclusion ends a turn.
func (p *page) conclusion(t belay.Task) {
	style, text, next := verdictStyle(t), words.Verdict(t), "Send a message, or /continue."
	switch t.State {
	case belay.Done:
		if next = ""; t.Mode == belay.Plan {
			style, text = paint.Cyan, "planned"
		}
	case belay.BudgetExhausted:
		next = "To raise the limit, leave and run: belay --task " + t.ID + words.Raised(t)
	case belay.Cancelled:
		next = ""
	}
	p.marked(style, "■", paint.Text(style, text).Add(paint.Dim, " · "+words.Spending(t)))
	if t.State != belay.Paused || t.Reason != "paused by the user" {
		p.under(paint.Plain, t.Reason)
	}
	p.list(paint.Plain, words.ChangeLines(t.Changes, ""))
	p.list(paint.Plain, words.PathLines(t.Outputs, ""))
	p.under(paint.Plain, t.Upstream.PullRequest)
	p.under(paint.Dim, next)
}

// edits prints the start of each file's diff.
func (p *page) edits(diffs []belay.FileDiff) {
	const mostFiles, mostLines = 6, 16
	for _, d := range diffs[:min(len(diffs), mostFiles)] {
		lines := diffLines(d, mostLines+1)
		p.print(diffTitle(d, p.width)...)
		for _, line := range lines[:min(len(lines), mostLines)] {
			p.print(line.Cut(p.width))
		}
		if hidden := diffLength(d) - mostLines; hidden > 0 {
			p.more(hidden, words.Name(d.Path), func() []paint.Line { return diffLines(d, diffLength(d)) })
		}
	}
	if hidden := len(diffs) - mostFiles; hidden > 0 {
		p.under(paint.Dim, "… and "+words.Count(hidden, "more file")+" (/diff)")
	}
}

func diffTitle(d belay.FileDiff, width int) []paint.Line {
	title := paint.Text(paint.Plain, words.ChangeLines([]belay.FileChange{d.FileChange}, "")[0])
	if d.Added > 0 {
		title = title.Add(paint.Green, fmt.Sprintf(" +%d", d.Added))
	}
	if d.Removed > 0 {
		title = title.Add(paint.Red, fmt.Sprintf(" -%d", d.Removed))
	}
	if d.Binary {
		title = title.Add(paint.Dim, " (binary)")
	}
	if d.NewMode != "" && d.OldMode != "" {
		title = title.Add(paint.Dim, " (mode "+d.NewMode+")")
	}
	return paint.Indent(margin, title.Wrap(width-margin))
}

func diffLength(d belay.FileDiff) int {
	n := len(d.Hunks) - 1
	for _, h := range d.Hunks {
		n += len(h.Lines)
	}
	return n
}

// diffLines numbers up to most lines of a diff: a removed one as it was, and others as they are.
func diffLines(d belay.FileDiff, most int) (lines []paint.Line) {
	for i, h := range d.Hunks {
		if i > 0 {
			lines = append(lines, paint.Text(paint.Dim, "     ⋮"))
		}
		before, after := h.OldStart, h.NewStart
		for _, line := range h.Lines {
			if len(lines) >= most {
				return lines
			}
			number, style := after, paint.Plain
			switch line[0] {
			case '-':
				number, style, before = before, paint.Red, before+1
			case '+':
				style, after = paint.Green, after+1
			default:
				before, after = before+1, after+1
			}
			lines = append(lines, paint.Text(paint.Dim, fmt.Sprintf("%6d ", number)).Add(style, line[:1]+" "+strings.TrimRight(line[1:], "\r\n")))
		}
	}
	return lines
}
