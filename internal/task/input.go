package task

import "slices"

// Said is a message from the user: steering, an answer or a next request.
type Said struct {
	Text string `json:"text"`
	// Key, if set, makes a repeat of the message count for nothing.
	Key string `json:"key,omitempty"`
}

// Type implements Fact.
func (Said) Type() string { return "said" }
func (Said) input()       {}

// Got reports whether the task has had the message of a key.
func (s *State) Got(key string) bool { return s.keys[key] }

func (f Said) fold(s *State) {
	if s.Got(f.Key) {
		return
	} else if f.Key != "" {
		s.keys[f.Key] = true
	}
	if s.Status != Running {
		s.turn++
	}
	if s.Rewind != nil {
		s.sinceRewind = append(s.sinceRewind, f.Text)
	}
	for len(s.Approvals) > 0 && s.Status != Running { // saying something else is a no
		s.decide(Decided{Request: s.Approvals[0].ID, By: "a message"})
	}
	s.failures, s.trail = 0, trail{}
	if s.Pending != nil && s.Pending.Kind == Question {
		s.words = append(s.words, word{f.Text, len(s.Messages), s.Pending.Summary})
		Returned{Call: s.Pending.Call, Output: f.Text}.fold(s)
	} else {
		if s.Pending != nil {
			Decided{Request: s.Pending.ID}.fold(s)
		}
		s.inbox, s.spoken = append(s.inbox, f.Text), append(s.spoken, f.Text)
	}
	s.reopen()
}

// Uploaded says that the user has given the task more files.
type Uploaded struct {
	Names []string `json:"names"`
	// Note tells the model where they are.
	Note   string  `json:"note"`
	Images []Image `json:"images,omitempty"`
}

// Type implements Fact.
func (Uploaded) Type() string { return "uploaded" }
func (Uploaded) input()       {}

func (f Uploaded) fold(s *State) {
	s.LastUpload = s.Seq
	Noted{Text: f.Note, Aside: true, Untrusted: true, Images: f.Images}.fold(s)
}

// Decided approves or denies the pending request.
type Decided struct {
	Request  string `json:"request"`
	Approved bool   `json:"approved"`
	Scope    Scope  `json:"scope,omitempty"`
	By       string `json:"by,omitempty"`
}

// Type implements Fact.
func (Decided) Type() string { return "decided" }
func (Decided) input()       {}

func (f Decided) fold(s *State) {
	if s.Pending == nil || s.Pending.ID != f.Request || s.Pending.Kind == Question {
		s.decide(f)
		return
	}
	switch {
	case s.Pending.Kind == SignOff:
		s.sign(f)
	case f.Approved:
		s.Goal.Carry = slices.Concat(s.Goal.Carry, s.Receipt.Needs)
	default:
		s.noCarry = true
		s.inbox = append(s.inbox, s.Receipt.feedback(s))
	}
	s.Pending = nil
	s.reopen()
}

// Halted asks for the task to be paused or cancelled.
type Halted struct {
	Status Status `json:"state"`
	// Shutdown is set if no person asks, but a server that is stopping.
	Shutdown bool `json:"shutdown,omitempty"`
}

// Type implements Fact.
func (Halted) Type() string { return "halted" }
func (Halted) input()       {}

func (f Halted) fold(s *State) {
	switch {
	case s.Status == Running && s.halt != Cancelled:
		s.halt, s.held = f.Status, s.held || !f.Shutdown
	case s.Due && f.Status == Paused && !f.Shutdown:
		s.Reason, s.Due, s.held = "paused by the user", false, true
	case s.Status != Running && s.Status != Done && f.Status == Cancelled:
		s.cancel()
	}
}

// Amended replaces the task's terms.
type Amended struct{ Terms }

// Type implements Fact.
func (Amended) Type() string { return "amended" }
func (Amended) input()       {}

func (f Amended) fold(s *State) {
	if f.Goal.Digest() != s.Goal.Digest() {
		s.failures = 0
		if s.Pending != nil && s.Pending.Kind != Question {
			s.Pending = nil // the new goal gets a check of its own
		}
	}
	if f.Window != s.Window {
		clear(s.windows) // the user knows better
	}
	if f.Sandbox != s.Sandbox {
		s.Crashed = false
	}
	if f.Model != s.Model {
		s.chosen = f.Terms
	}
	s.Terms, s.interlude = f.Terms, false
	s.reroute()
}

// Orphaned says that the task's owner died without stopping it.
type Orphaned struct{}

// Type implements Fact.
func (Orphaned) Type() string { return "orphaned" }
func (Orphaned) input()       {}

func (Orphaned) fold(s *State) {
	s.Crashed = true
	for i := range s.Approvals {
		s.Approvals[i].refused = s.Approvals[i].Act.Detail == "" // a request that was held is lost
	}

	Stopped{Status: Paused, Reason: "its process ended unexpectedly"}.fold(s)
}

// reopen marks a stopped task as having something to go on with.
func (s *State) reopen() {
	if s.Status != Running && (s.Status != NeedsInput || len(s.Requests()) == 0) {
		s.Status, s.Reason, s.Limit, s.Due = Paused, "it has new input", "", !s.held
	}
}

func (s *State) cancel() {
	s.Status, s.Reason, s.Due, s.held = Cancelled, "cancelled by the user", false, false
	s.endOpenCalls("the task was cancelled")
	s.giveUpChildren()
	s.Pending, s.Approvals, s.Crashed = nil, nil, false
}

func (s *State) endOpenCalls(why string) {
	for _, f := range s.abandon(why) {
		f.fold(s)
	}
}
