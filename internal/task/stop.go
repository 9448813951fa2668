package task

import "time"

// Resumed says that a new owner advances the task.
type Resumed struct {
	// IfDue is set by a server. It then counts for nothing if a pause or a cancel has come first.
	IfDue bool `json:"if_due,omitempty"`
	// Apply says that the server will apply the task if this run ends done.
	Apply bool `json:"apply,omitempty"`
}

// Type implements Fact.
func (Resumed) Type() string { return "resumed" }

func (f Resumed) fold(s *State) {
	if f.IfDue && !s.Due {
		return
	}
	tries := s.attempts
	if s.reroute(); f.IfDue && !s.Wakes.IsZero() { // after a timer it is the same run
		s.attempts = tries
	} else {
		s.unblock()
	}
	s.Due, s.Wakes, s.held, s.toApply = false, time.Time{}, false, f.Apply
	s.Status, s.Reason, s.Limit, s.script.last.Failed = Running, "", "", false
}

// unblock gives a task that someone goes on with new tries.
func (s *State) unblock() {
	s.delays, s.delayed = 0, time.Time{}
	if s.Status == Blocked {
		s.failures, s.trail = 0, trail{}
	}
}

// Stopped says that the owner let go of the task.
type Stopped struct {
	Status Status `json:"state"`
	Reason string `json:"reason,omitempty"`
	// Limit names the part of the budget that ran out: steps, time, tokens or cost.
	Limit string `json:"limit,omitempty"`
	// Again is set if the task was done before, and has only been compacted since. There is nothing new to apply or to tell.
	Again bool `json:"again,omitempty"`
	// Serving is what listened in the sandbox, which ends with the run.
	Serving []Service `json:"serving,omitempty"`
	// Until is when a pause that no person has asked for is to end.
	Until time.Time `json:"until,omitzero"`
}

// Type implements Fact.
func (Stopped) Type() string { return "stopped" }

func (f Stopped) fold(s *State) {
	s.Status, s.Reason, s.Limit = f.Status, f.Reason, f.Limit
	s.serve(f.Serving)
	s.held = s.held && f.Status == Paused
	s.Due, s.toApply = f.Status == Paused && !s.held, s.toApply && !f.Again
	if s.Wakes = (time.Time{}); s.Due && f.Until.After(s.Updated) { // the wait counts as it would on a worker, so the budget bounds an outage
		s.Wakes, s.worked = f.Until, s.worked+f.Until.Sub(s.Updated)
	}
	if f.Status == Done {
		s.interlude = s.tidy && !s.Owed()
	}
	switch {
	case s.halt == Cancelled && f.Status != Done:
		s.cancel()
	case f.Status == Done && (len(s.inbox) > 0 || s.tidy), f.Status == NeedsInput && len(s.Requests()) == 0:
		s.reopen() // input slipped in while the owner was stopping
	}
	s.halt, s.attached, s.toApply = "", false, s.Owed()
	s.Tentative = s.Tentative && s.Crashed // or else its sandbox has ended
}
