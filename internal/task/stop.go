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
	s.unblock()
	s.Due, s.held, s.toApply = false, false, f.Apply
	s.Status, s.Reason, s.Limit, s.script.last.Failed = Running, "", "", false
	s.reroute()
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
}

// Type implements Fact.
func (Stopped) Type() string { return "stopped" }

func (f Stopped) fold(s *State) {
	s.Status, s.Reason, s.Limit = f.Status, f.Reason, f.Limit
	s.serve(f.Serving)
	s.held = s.held && f.Status == Paused
	s.Due, s.toApply = f.Status == Paused && !s.held, s.toApply && !f.Again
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
