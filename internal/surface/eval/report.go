package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
)

// The files that a report is saved as.
const (
	JSONFile = "results.json"
	PageFile = "report.html"
)

// Report is how a run stands.
type Report struct {
	Version string    `json:"belay_version"`
	Time    time.Time `json:"time"`
	Dir     string    `json:"dir"`
	Models  []Score   `json:"models"`
	Tasks   []*Task   `json:"tasks"`
	Trials  []*Trial  `json:"trials"`
}

// Report sums the run up.
func (r *Run) Report(version string) Report {
	report := Report{Version: version, Time: time.Now().UTC().Truncate(time.Second), Dir: r.Dir, Trials: r.Trials}
	byModel, seen := map[string][]*Trial{}, map[*Task]bool{}
	var models []string
	for _, t := range r.Trials {
		if byModel[t.Model] = append(byModel[t.Model], t); len(byModel[t.Model]) == 1 {
			models = append(models, t.Model)
		}
		if !seen[t.task] {
			seen[t.task], report.Tasks = true, append(report.Tasks, t.task)
		}
	}
	for _, model := range models {
		report.Models = append(report.Models, score(byModel[model]))
	}
	return report
}

// Missing counts the trials that have not been judged.
func (r Report) Missing() (n int) {
	for _, s := range r.Models {
		n += s.Errors + s.Unfinished
	}
	return n
}

// Sandboxes names those that the trials ran in.
func (r Report) Sandboxes() string {
	var kinds []string
	for _, t := range r.Trials {
		if kind := words.Confinement(t.Sandbox); t.Sandbox != "" && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return strings.Join(kinds, " and ")
}

// Table has a head, and a row for each model.
func (r Report) Table() [][]string {
	rows := [][]string{{"Model", "Passed", "Rate", "95% interval", "Errors", "Steps", "Tokens in", "Tokens out", "Cost", "Time"}}
	for _, s := range r.Models {
		row := []string{s.Model, fmt.Sprintf("%d/%d", s.Passed, len(s.judged)), "-", "-", strconv.Itoa(s.Errors), "-", "-", "-", "-", "-"}
		if s.Rate != nil {
			row[2], row[3] = percent(*s.Rate), percent(s.Interval[0])+" to "+percent(s.Interval[1])
			copy(row[5:], []string{strconv.Itoa(s.Steps), words.Tokens(s.Usage.Input), words.Tokens(s.Usage.Output), cost(s.Usage), duration(s.Seconds)})
		}
		rows = append(rows, row)
	}
	return rows
}

// Row is how each model did at one task.
type Row struct {
	*Task
	Scores []Score
}

// Grid has a row for each task.
func (r Report) Grid() (rows []Row) {
	cells := map[[2]string][]*Trial{}
	for _, t := range r.Trials {
		at := [2]string{t.Task, t.Model}
		cells[at] = append(cells[at], t)
	}
	for _, t := range r.Tasks {
		row := Row{Task: t}
		for _, m := range r.Models {
			row.Scores = append(row.Scores, score(cells[[2]string{t.Name, m.Model}]))
		}
		rows = append(rows, row)
	}
	return rows
}

// Spending says what the trial has used.
func (t *Trial) Spending() string {
	return words.Spending(belay.Task{Steps: t.Steps, Seconds: t.Seconds, Usage: t.Usage})
}

// percent never rounds to all or none.
func percent(rate float64) string {
	n := math.Round(100 * rate)
	if rate > 1e-9 && rate < 1-1e-9 {
		n = min(max(n, 1), 99)
	}
	return fmt.Sprintf("%.0f%%", n)
}

func cost(u belay.Usage) string {
	if u.Cost == nil {
		return "unknown"
	}
	return words.Dollars(*u.Cost)
}

func duration(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	if d < time.Minute {
		return d.Round(10 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

// Save writes the report's files. A run on the same folder writes them again.
func (r Report) Save() error {
	var page bytes.Buffer
	data, err := json.MarshalIndent(r, "", "  ")
	if err := errors.Join(err, r.page(&page)); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(r.Dir, JSONFile), append(data, '\n'), 0o644), os.WriteFile(filepath.Join(r.Dir, PageFile), page.Bytes(), 0o644))
}
