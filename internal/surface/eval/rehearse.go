package eval

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/model/modeltest"
)

// The scripted models that try the tasks themselves: one does nothing, and one runs the solution of the task with that number.
const (
	scripted = "scripted"
	idle     = "idle"
	solver   = "solver-"
)

// Rehearse gives a run the trials that show whether tasks can be failed and passed, and starts their models.
func (r *Run) Rehearse(tasks []*Task, terms belay.Terms) (stop func()) {
	server := modeltest.Serve()
	server.Always(func(req modeltest.Request) modeltest.Answer {
		n, err := strconv.Atoi(strings.TrimPrefix(req.Model, solver))
		if i := slices.IndexFunc(req.Messages, func(m modeltest.Message) bool { return m.Role == "tool" }); i >= 0 {
			return modeltest.Answer{Text: "The solution printed: " + req.Messages[i].Text}
		} else if err != nil || n < 0 || n >= len(tasks) {
			return modeltest.Answer{Text: "I have changed nothing."}
		}
		t := tasks[n]
		args, _ := json.Marshal(map[string]any{"command": t.solution, "timeout": int(t.terms.MaxTime.Seconds()) + 1}) // a string and a number
		return modeltest.Answer{Calls: []modeltest.ToolCall{{Name: "bash", Args: string(args)}}}
	})
	r.Configure = func(s *belay.Settings) {
		s.Models = config.Models{Providers: map[string]config.Provider{scripted: {BaseURL: server.URL + "/v1"}}}
	}
	for n, t := range tasks {
		r.Trials = append(r.Trials, t.trial(scripted+"/"+idle, 1, terms))
		if t.solution != "" {
			r.Trials = append(r.Trials, t.trial(scripted+"/"+solver+strconv.Itoa(n), 1, terms))
		}
	}
	for _, t := range r.Trials { // a script's tokens mean nothing, and have no price
		t.terms.MaxTokens, t.terms.MaxCost = 0, 0
	}
	return server.Close
}

// Proof is what a rehearsal has shown of a task.
type Proof struct {
	Task string `json:"task"`
	// Untouched is the outcome with no change, and Solved that with the solution, if there is one.
	Untouched Outcome `json:"untouched"`
	Solved    Outcome `json:"solved,omitempty"`
	// Problem is empty if the task is sound.
	Problem string `json:"problem,omitempty"`
}

// Proofs judges the tasks of a rehearsal.
func (r *Run) Proofs() (proofs []Proof) {
	for _, t := range r.Trials {
		solving := t.Model != scripted+"/"+idle
		if !solving {
			proofs = append(proofs, Proof{Task: t.Task, Untouched: t.Outcome})
		}
		p := &proofs[len(proofs)-1]
		if solving {
			p.Solved = t.Outcome
		}
		switch {
		case p.Problem != "":
		case !t.Outcome.Judged():
			p.Problem = "it could not be tried: " + t.Reason
		case !solving && t.Outcome == Passed:
			p.Problem = "it passes with no work done"
		case solving && t.Outcome == Failed:
			p.Problem = strings.Join([]string{"its solution fails: " + t.Reason, strings.TrimSpace(t.Output), t.Answer}, "\n")
		}
	}
	return proofs
}
