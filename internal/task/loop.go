package task

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
)

// A step, or a cycle of up to maxCycle steps, that comes again with the same
// results draws a warning the third time and blocks the task the fifth.
const (
	maxCycle  = 5
	warnAfter = 3
	stopAfter = 5
)

// trail is what the last steps did.
type trail struct {
	steps   [][sha256.Size]byte
	current []byte // the calls and results of the step under way
	moving  bool   // one of them waited on something that makes progress
	cuts    int    // replies in a row that were cut off
	// stuck says what is being repeated, once that has gone on for too long.
	stuck string
}

// observe adds a call's result, and judges the step if it was the last.
func (s *State) observe(call Call, result Returned) {
	t := &s.trail
	output := sha256.Sum256([]byte(withoutSpool(result.Output)))
	t.current = append(append(t.current, digest([]any{call.Name, plain(call.Args), result.Images})...), output[:]...)
	if t.moving = t.moving || result.Progress; len(s.open) > 0 {
		return
	}
	if t.moving {
		*t = trail{}
		return
	}
	t.steps = append(t.steps[max(0, len(t.steps)-maxCycle*stopAfter):], sha256.Sum256(t.current))
	t.current = nil

	for period := 1; period <= maxCycle; period++ {
		what := "the same " + call.Name + " call"
		if period > 1 {
			what = fmt.Sprintf("the same %d steps", period)
		}
		switch run := t.periodic(period); {
		case run >= stopAfter*period:
			t.stuck = fmt.Sprintf("the model is in a loop: %s, with the same result, %d times", what, stopAfter)
		case run == warnAfter*period:
			s.escalate("the model repeats itself")
			s.inbox = append(s.inbox, note(fmt.Sprintf("You are repeating yourself: %s, with the same result, %d times. "+
				"Do something different, or say what stops you. This loop ends the task the fifth time.", what, warnAfter)))
		case run < warnAfter*period:
			continue
		}
		return
	}
}

// plain decodes arguments, so that their order and spacing no longer count.
func plain(raw json.RawMessage) (args any) {
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()
	_ = dec.Decode(&args)
	return args
}

// periodic counts the last steps that repeat with the given period.
func (t *trail) periodic(period int) int {
	n := len(t.steps)
	i := n - 1
	for i >= period && t.steps[i] == t.steps[i-period] {
		i--
	}
	return min(n, n-1-i+period)
}

// withoutSpool drops the name of the file that holds a long output, which is new each time.
func withoutSpool(output string) string {
	before, rest, _ := strings.Cut(output, " bytes left out; ")
	_, after, _ := strings.Cut(rest, "\n")
	return before + after
}
