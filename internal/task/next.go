package task

import (
	"fmt"
	"time"
)

// Action is what the owner of a task has to do next.
type Action interface{ action() }

type (
	// CallModel asks the model for its next reply.
	CallModel struct{}
	// RunTools runs calls side by side. There are several only if all just read, or all delegate.
	RunTools struct{ Calls []Call }
	// Verify runs the verifiers. With Probe, a failure is tried again with
	// the files that are not delivered.
	Verify struct{ Probe bool }
	// Record appends facts that follow from the state alone.
	Record struct{ Facts []Fact }
	// Stop lets go of the task.
	Stop struct{ Stopped }
)

func (CallModel) action() {}
func (RunTools) action()  {}
func (Verify) action()    {}
func (Record) action()    {}
func (Choose) action()    {}
func (Compact) action()   {}
func (Rewind) action()    {}
func (Recover) action()   {}
func (Wait) action()      {}
func (Stop) action()      {}

// maxFailures is how often the checks may fail with no change in between.
const maxFailures = 3

// Next decides what a running task does next. The owner calls it only when
// nothing is in flight, so a call that started and has no result was cut off.
func Next(s *State, now time.Time) Action {
	blocked := func(reason string) Action { return Stop{Stopped{Status: Blocked, Reason: reason}} }
	_, cutOff := s.CutOff()
	switch limit := s.Goal.Budget.Time; {
	case s.Rewind != nil:
		return Rewind{*s.Rewind}
	case s.halt == Paused && !s.held:
		return s.breakOff(Stopped{Status: Paused, Reason: "the server was stopped"})
	case s.Halting():
		return s.breakOff(Stopped{Status: s.halt, Reason: string(s.halt) + " by the user"})
	case len(s.open) > 0 && s.Route == Route{} && s.Pending == nil: // results are cut to the model's window
		return s.route(now)
	case cutOff && !s.attached:
		return Recover{}
	case cutOff:
		return s.nextCalls() // the guest has the result, or will have
	case len(s.Approvals) > 0 || s.Pending != nil:
		return Stop{Stopped{Status: NeedsInput, Reason: s.Requests()[0].Summary}}
	case s.tidy && len(s.open) == 0:
		return s.tidyUp(now)
	case s.complete() && !s.pushDue():
		return Stop{Stopped{Status: Done, Again: s.interlude}}
	case limit > 0 && s.Worked(now) >= limit:
		return s.breakOff(exhausted("time", limit.String()))
	case s.complete():
		return Publish{s.delayed}
	case len(s.open) > 0:
		return s.nextCalls()
	case s.Answered():
		if stop, ok := s.Affordable(); !ok && len(s.Goal.Review) > 0 {
			return Stop{stop}
		}
		return Verify{Probe: !s.noCarry}
	case s.failures >= maxFailures:
		return blocked(fmt.Sprintf("%s failed %d times with no change in between", s.Receipt.Failed(), s.failures))
	case s.trail.stuck != "":
		return blocked(s.trail.stuck)
	case s.refusal != "":
		return blocked(s.refusal)
	}
	return s.nextRequest(now)
}

// nextRequest does all that has to come before a call of the model.
func (s *State) nextRequest(now time.Time) Action {
	if stop, ok := s.Affordable(); !ok {
		return Stop{stop}
	}
	if len(s.inbox)+len(s.asides) > 0 || s.modeNote() != "" {
		return Record{[]Fact{Delivered{}}}
	}
	if s.Script != nil {
		return s.nextScripted()
	}
	if action := s.route(now); action != nil {
		return action
	}
	if action := s.fit(); action != nil {
		return action
	}
	return CallModel{}
}
