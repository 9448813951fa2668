package words

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/task"
)

// Verdict is a task's state, in a word or three.
func Verdict(t belay.Task) string {
	switch {
	case t.State != belay.Done:
		return string(t.State)
	case t.Verified:
		return "done, verified"
	}
	return "done, not verified"
}

// CompactsLater answers a request to compact a task that has stopped midway.
const CompactsLater = "The conversation will be summarised when the task goes on."

// Remark is what is said of a fact that takes a line, or "".
func Remark(fact task.Fact) string {
	switch f := fact.(type) {
	case belay.Routed:
		if f.Reason != "" {
			return "Using " + f.Model + ": " + f.Reason
		}
	case belay.Offline:
		return "The model cannot be reached. The task goes on by itself when it can."
	case belay.Compacted:
		return "Compacted the context"
	case belay.Warned:
		return f.Text
	case belay.Reattached:
		return "The sandbox was still running, and has been taken over"
	case belay.TookOver:
		return cmp.Or(f.By, "A person") + " has taken control of the " + f.Surface
	case belay.HandedBack:
		return "The task has the " + f.Surface + " back"
	case belay.Rewound:
		return fmt.Sprint("Rewound to step ", f.Step)
	}
	return ""
}

// Result parts what a call has printed from why it failed, if it has.
func Result(f belay.Returned) (printed string, failure task.Failure) {
	if first, rest, _ := strings.Cut(f.Output, "\n"); f.Failed && json.Unmarshal([]byte(first), &failure) == nil {
		return rest, failure
	}
	return f.Output, task.Failure{}
}
