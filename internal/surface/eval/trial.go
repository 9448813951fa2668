package eval

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// Outcome is how a trial has ended.
type Outcome string

// Only the first two say anything about the model.
const (
	Passed     Outcome = "passed"
	Failed     Outcome = "failed"
	Errored    Outcome = "error"
	Unfinished Outcome = "unfinished"
)

// Judged reports whether the outcome counts towards a model's figures.
func (o Outcome) Judged() bool { return o == Passed || o == Failed }

// Trial is one try of one model at one task.
type Trial struct {
	Task    string  `json:"task"`
	Model   string  `json:"model"`
	Repeat  int     `json:"repeat"`
	Outcome Outcome `json:"outcome"`
	// Reason says why it has not passed, and Output is that of the check that failed.
	Reason string `json:"reason,omitempty"`
	Output string `json:"output,omitempty"`
	Answer string `json:"answer,omitempty"`
	// ID is that of its task in the results' home.
	ID      string      `json:"id,omitempty"`
	Sandbox string      `json:"sandbox,omitempty"`
	Steps   int         `json:"steps"`
	Seconds float64     `json:"seconds"`
	Usage   belay.Usage `json:"usage"`

	task  *Task
	terms belay.Terms
}

// Plan lists the trials in the order in which they are run, so that a run that is
// cut short has tried all models alike. What the terms set overrides each task's own.
func Plan(tasks []*Task, models []string, repeats int, terms belay.Terms) (trials []*Trial) {
	for repeat := range repeats {
		for _, t := range tasks {
			for _, model := range models {
				trials = append(trials, t.trial(model, repeat+1, terms))
			}
		}
	}
	return trials
}

func (t *Task) trial(model string, repeat int, terms belay.Terms) *Trial {
	own := t.terms
	terms.Model, terms.Verify, terms.Protect = model, own.Verify, own.Protect
	terms.MaxSteps, terms.MaxTime = cmp.Or(terms.MaxSteps, own.MaxSteps), cmp.Or(terms.MaxTime, own.MaxTime)
	terms.MaxTokens, terms.MaxCost = cmp.Or(terms.MaxTokens, own.MaxTokens), cmp.Or(terms.MaxCost, own.MaxCost)
	return &Trial{Task: t.Name, Model: model, Repeat: repeat, Outcome: Unfinished, task: t, terms: terms}
}

// key finds the trial's task again in a later run, unless something has changed that could change its result.
func (t *Trial) key() string {
	data, _ := json.Marshal([]any{t.Task, t.task.Digest, t.Repeat, t.terms, t.terms.MaxTime}) // the terms have been checked
	return fmt.Sprintf("eval-%x", sha256.Sum256(data))
}

// findHidden begins each command that grades.
const findHidden = `export HIDDEN="$BELAY_UPLOADS/` + hiddenDir + `"; `

func graded(t belay.Task) bool {
	return t.Receipt != nil && t.Receipt.Goal == t.Goal.Digest() && len(t.Goal.Verify) > 0 && strings.HasPrefix(t.Goal.Verify[0], findHidden)
}

// settle makes the trial say what its task's journal does.
func (t *Trial) settle(ctx context.Context, c belay.Client, now belay.Task) error {
	t.ID, t.Sandbox, t.Answer = now.ID, now.Sandbox, now.Answer
	t.Steps, t.Seconds, t.Usage = now.Steps+now.ChildSteps, now.Seconds, now.Usage
	t.Outcome, t.Reason, t.Output = Unfinished, "", ""
	var failed task.Check
	if now.Receipt != nil {
		failed = now.Receipt.Failed()
	}
	switch now.State {
	case belay.Done:
		if t.task.Hidden && !graded(now) {
			break
		} else if t.Outcome = Passed; !now.Verified {
			t.Outcome, t.Output = Failed, failed.Output
			t.Reason = fmt.Sprintf("`%s` exited with status %d", words.Brief(strings.TrimPrefix(failed.Command, findHidden), 80), failed.Exit)
		}
	case belay.Cancelled:
		t.Outcome, t.Reason = Errored, now.Reason
	case belay.Blocked, belay.BudgetExhausted:
		fault, err := outsideFault(ctx, c, now)
		if err != nil {
			return err
		} else if t.Outcome, t.Reason = Errored, fault; fault == "" {
			t.Outcome, t.Reason, t.Output = Failed, now.Reason, failed.Output
		}
	}
	return nil
}

// outsideFault says what has stopped a task short, unless that was its model's own doing.
func outsideFault(ctx context.Context, c belay.Client, t belay.Task) (string, error) {
	var (
		state  task.State
		outage string // since the last reply
		ruled  bool   // a rule stopped the task, and no failure of the machine
	)
	for e, err := range c.Events(ctx, t.ID, 0, false) {
		if err != nil {
			return "", err
		}
		switch f := e.Fact.(type) {
		case belay.Replied:
			outage = ""
		case belay.Failed:
			if f.Fault != task.Abandoned && f.Fault != task.Overflow {
				outage = f.Message
			}
		case belay.Stopped:
			_, ruled = task.Next(&state, e.Time).(task.Stop)
		}
		state.Fold(e)
	}
	switch {
	case outage != "":
		return outage, nil
	case t.State == belay.Blocked && (!ruled || t.Steps == 0):
		return t.Reason, nil
	case t.Steps == 0:
		return "the model gave no reply before " + t.Reason, nil
	}
	return "", nil
}
