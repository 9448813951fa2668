package eval

import (
	"fmt"
	"math"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
)

// Score sums trials up. All but the counts are of those that were judged.
type Score struct {
	Model      string `json:"model"`
	Passed     int    `json:"passed"`
	Failed     int    `json:"failed"`
	Errors     int    `json:"errors"`
	Unfinished int    `json:"unfinished"`
	// Rate and its 95% interval are nil if no trial was judged.
	Rate     *float64    `json:"pass_rate"`
	Interval *[2]float64 `json:"pass_rate_interval"`
	Steps    int         `json:"steps"`
	Seconds  float64     `json:"seconds"`
	Usage    belay.Usage `json:"usage"`

	judged []*Trial
}

func (s *Score) counts() map[Outcome]*int {
	return map[Outcome]*int{Passed: &s.Passed, Failed: &s.Failed, Errored: &s.Errors, Unfinished: &s.Unfinished}
}

func (s Score) trials() int { return s.Passed + s.Failed + s.Errors + s.Unfinished }

func score(trials []*Trial) (s Score) {
	tasks, counts := map[string]bool{}, s.counts()
	for _, t := range trials {
		s.Model = t.Model
		if *counts[t.Outcome]++; t.Outcome.Judged() {
			tasks[t.Task], s.judged = true, append(s.judged, t)
			s.Steps, s.Seconds, s.Usage = s.Steps+t.Steps, s.Seconds+t.Seconds, s.Usage.Plus(t.Usage)
		}
	}
	if len(s.judged) > 0 {
		s.Rate = new(float64(s.Passed) / float64(len(s.judged)))
		// Repeats of one task are not independent, so they do not narrow it.
		s.Interval = new(wilson(*s.Rate, float64(len(tasks))))
	}
	return s
}

// wilson is the Wilson score interval, at 95%, of a rate among n.
func wilson(rate, n float64) [2]float64 {
	const z = 1.959964
	middle, half := rate+z*z/(2*n), z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	return [2]float64{max(0, (middle-half)/(1+z*z/n)), min(1, (middle+half)/(1+z*z/n))}
}

// Outcome is that of all the trials if they agree, and otherwise "".
func (s Score) Outcome() Outcome {
	for outcome, n := range s.counts() {
		if *n == s.trials() {
			return outcome
		}
	}
	return ""
}

// Tally counts the outcomes, in a few words.
func (s Score) Tally() string {
	if s.trials() == 1 {
		return string(s.Outcome())
	}
	var parts []string
	if len(s.judged) > 0 {
		parts = append(parts, fmt.Sprintf("%d/%d", s.Passed, len(s.judged)))
	}
	if s.Errors > 0 {
		parts = append(parts, words.Count(s.Errors, "error"))
	}
	if s.Unfinished > 0 {
		parts = append(parts, fmt.Sprintf("%d unfinished", s.Unfinished))
	}
	return strings.Join(parts, ", ")
}
