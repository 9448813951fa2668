package task

import (
	"cmp"
	"slices"
)

// Mode says what becomes of the changes that a task makes.
type Mode string

const (
	// Normal keeps them until the user applies them. Terms hold it as "".
	Normal Mode = "normal"
	// Plan allows none: the model reads, and proposes what to do.
	Plan Mode = "plan"
	// Live applies them after each step.
	Live Mode = "live"
)

// Effort is how hard a model is asked to think.
type Effort string

// UsualEffort leaves that to the provider. Terms hold it as "".
const UsualEffort Effort = "default"

// Manner is how a task works, which the user may change at any time.
type Manner struct {
	Mode   Mode   `json:"mode,omitempty"`
	Effort Effort `json:"effort,omitempty"`
}

// Over lays what m names over another manner.
func (m Manner) Over(base Manner) Manner {
	if m.Mode = cmp.Or(m.Mode, base.Mode); m.Mode == Normal {
		m.Mode = ""
	}
	if m.Effort = cmp.Or(m.Effort, base.Effort); m.Effort == UsualEffort {
		m.Effort = ""
	}
	return m
}

// Tuned changes how a task works from its next step on. What it leaves out stays as it is.
type Tuned struct {
	Manner
	Model string `json:"model,omitempty"`
	// Compact asks for a compaction, and Focus says what its summary is to keep.
	Compact bool   `json:"compact,omitempty"`
	Focus   string `json:"focus,omitempty"`
}

// Type implements Fact.
func (Tuned) Type() string { return "tuned" }
func (Tuned) input()       {}

func (f Tuned) fold(s *State) {
	s.Manner = f.Over(s.Manner)
	if f.Model != "" && f.Model != s.Model {
		s.Model, s.Window = f.Model, 0
		s.chosen = s.Terms
		route := s.Route // calls that are under way still go by its window
		s.reroute()
		s.Route.Model, s.Route.Window, s.Route.Output = route.Model, route.Window, route.Output
	}
	if f.Compact && len(s.Messages) > 1 {
		if s.tidy, s.Focus = true, f.Focus; s.Status == Done {
			s.interlude = !s.Owed()
			s.reopen()
		}
	}
}

// modeNote is what the model has yet to hear of the mode, or "".
func (s *State) modeNote() string {
	switch {
	case s.planning == (s.Mode == Plan):
		return ""
	case s.planning:
		return note("Plan mode is over, so you may change files now.")
	}
	return planNote()
}

func planNote() string {
	return note("Plan mode: read and investigate, but change nothing. Edits are refused, and what a command changes in the project is undone. " +
		"End with a short, concrete plan for the user to accept.")
}

// Planned reports whether the task's answer is a plan that waits to be accepted.
func (s *State) Planned() bool { return s.Mode == Plan && s.planning && s.Status == Done }

// Work lists the task's changes together with those that it has applied as it went.
func (s *State) Work() []Change {
	return net(slices.DeleteFunc(slices.Clone(s.Applies), func(a Applying) bool { return !a.Live || a.abandoned }), s.Files.Changes())
}

// net joins some applies, and the changes after them, into one list.
func net(applies []Applying, then []Change) []Change {
	all := Snapshot{}
	for _, a := range append(slices.Clip(applies), Applying{Steps: then}) {
		for _, c := range a.Steps {
			if earlier, ok := all[c.Path]; ok {
				c.Base = earlier.Base
			}
			all[c.Path] = c
		}
	}
	return all.Changes()
}

// lastApplies returns what an unapply takes back: one apply, or the live ones of one turn.
func (s *State) lastApplies() []Applying {
	first := len(s.Applies) - 1
	for first > 0 && s.Applies[first].Live && s.Applies[first-1].Live && s.Applies[first].turn == s.Applies[first-1].turn {
		first--
	}
	return s.Applies[max(first, 0):]
}

// Undoable counts the applies that an unapply takes back.
func (s *State) Undoable() int { return len(s.lastApplies()) }

// LiveSince reports whether the last apply is a live one that came after a moment.
func (s *State) LiveSince(m Moment) bool {
	n := len(s.Applies)
	return n > 0 && s.Applies[n-1].Live && s.Applies[n-1].seq > m.To
}

// settle makes what a live apply delivered the new base. A file that the sandbox
// holds as it was delivered stays in the snapshot, so the sandbox can go on.
func (s *State) settle(plan Applying) {
	for _, c := range s.Files.Changes() {
		s.Files[c.Path] = Change{Path: c.Path, Base: c.New, New: c.New}
	}
	for _, step := range plan.Steps {
		if s.Files[step.Path].New != step.New {
			delete(s.Files, step.Path)
		}
	}
	s.failures = 0 // the snapshot no longer shows that anything has changed
}

// Merges reports whether some of the steps deliver something else than the task wrote.
func (s *State) Merges(steps []Change) bool {
	return slices.ContainsFunc(steps, func(step Change) bool { return s.Files[step.Path].New != step.New })
}
