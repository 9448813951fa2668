package cli

import (
	"fmt"
	"strings"

	"github.com/belay/belay/internal/surface/eval"
)

func outcomeColor(o eval.Outcome) string {
	switch o {
	case eval.Passed:
		return green
	case eval.Failed:
		return red
	}
	return yellow
}

func (s *screen) evalTasks(tasks []*eval.Task) {
	rows := [][]styled{{{dim, "TASK"}, {dim, "TAGS"}, {dim, "CHECKS"}, {dim, "PROMPT"}}}
	for _, t := range tasks {
		rows = append(rows, []styled{{"", brief(t.Name, 60)}, {"", brief(strings.Join(t.Tags, ", "), 40)}, {"", t.Judging()}, {dim, t.Prompt}})
	}
	s.table(rows)
}

func (s *screen) trial(n, of int, t *eval.Trial) {
	width := len(fmt.Sprint(of))
	s.line("%*d/%d %s %s %s", width, n, of, style(outcomeColor(t.Outcome), fmt.Sprintf("%-6s", t.Outcome)), brief(t.Task, 60), style(dim, t.Model+", "+t.Spending()))
	s.block(strings.Repeat(" ", 2*width+9), dim, t.Reason)
}

func (s *screen) evalReport(r eval.Report) {
	grid := [][]styled{{{dim, "TASK"}, {dim, "CHECKS"}}}
	for _, m := range r.Models {
		grid[0] = append(grid[0], style(dim, m.Model))
	}
	for _, row := range r.Grid() {
		cells := []styled{{"", brief(row.Name, 60)}, {dim, row.Judging()}}
		for _, score := range row.Scores {
			cells = append(cells, style(outcomeColor(score.Outcome()), score.Tally()))
		}
		grid = append(grid, cells)
	}
	var totals [][]styled
	for i, row := range r.Table() {
		var cells []styled
		for _, text := range row {
			if i == 0 {
				cells = append(cells, style(dim, strings.ToUpper(text)))
			} else {
				cells = append(cells, style("", text))
			}
		}
		totals = append(totals, cells)
	}
	for _, table := range [][][]styled{grid, totals} {
		for i := range table { // only the last column is cut to fit, and no figure may be
			table[i] = append(table[i], styled{})
		}
		s.line("")
		s.table(table)
	}
}

func (s *screen) proofs(proofs []eval.Proof) {
	for _, p := range proofs {
		if p.Problem == "" {
			solved := "passes with its solution"
			if p.Solved == "" {
				solved = "has no solution.sh to try"
			}
			s.line("%s %s %s", style(green, "ok  "), p.Task, style(dim, "fails as it is, and "+solved))
			continue
		}
		first, rest, _ := strings.Cut(p.Problem, "\n")
		s.line("%s %s: %s", style(red, "FAIL"), p.Task, first)
		s.block("     ", dim, rest)
	}
}
