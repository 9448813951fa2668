package task

import (
	"slices"
	"time"
)

// Point is a place on a screen, from 0 to 1 across and down.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Area is a part of a screen, in the units of Point.
type Area struct {
	Point
	W float64 `json:"w"`
	H float64 `json:"h"`
}

// Acting is the intent of an action in a browser or on a desktop. It is journaled with its call's.
type Acting struct {
	// Key is the call's, and joins it to Acted and Pictured.
	Key     string `json:"key"`
	Call    string `json:"call"`
	Surface string `json:"surface"`
	Kind    string `json:"kind"`
	Summary string `json:"summary"`
	Role    string `json:"role,omitempty"`
	Label   string `json:"label,omitempty"`
	Site    string `json:"site,omitempty"`
	Window  string `json:"window,omitempty"`
	// Point and Box are on the screen as it was before the action.
	Point *Point `json:"point,omitempty"`
	Box   *Area  `json:"box,omitempty"`
	// Outside is set if it may have an effect outside the sandbox.
	Outside bool `json:"outside,omitempty"`
}

// Type implements Fact.
func (Acting) Type() string { return "acting" }

func (f Acting) fold(s *State) { s.use(f.Surface) }

func (s *State) use(surface string) {
	if !slices.Contains(s.Screens, surface) {
		s.Screens = append(s.Screens, surface)
	}
}

// Outcome is what has come of an action.
type Outcome string

// An action that was refused has had no effect. One whose outcome is unknown may have, and is not repeated.
const (
	OutcomeRunning Outcome = "running"
	OutcomeDone    Outcome = "done"
	OutcomeRefused Outcome = "refused"
	OutcomeUnknown Outcome = "unknown"
)

// Acted says how an action ended.
type Acted struct {
	Key     string  `json:"key"`
	Outcome Outcome `json:"outcome"`
	Why     string  `json:"why,omitempty"`
}

// Type implements Fact.
func (Acted) Type() string { return "acted" }

func (Acted) fold(*State) {}

// Pictured is the screen after some actions, of which the last is the latest.
type Pictured struct {
	Keys    []string `json:"keys"`
	Picture Image    `json:"picture"`
}

// Type implements Fact.
func (Pictured) Type() string { return "pictured" }

func (Pictured) fold(*State) {}

// TookOver says that a person has taken control of a screen. What they do there is not journaled.
type TookOver struct {
	Surface string `json:"surface"`
	By      string `json:"by,omitempty"`
}

// Type implements Fact.
func (TookOver) Type() string { return "took-over" }
func (TookOver) input()       {}

func (TookOver) fold(*State) {}

// HandedBack says that they have given it up.
type HandedBack struct {
	Surface string `json:"surface"`
	By      string `json:"by,omitempty"`
	// Left is set if they only went away, which answers nothing.
	Left bool `json:"left,omitempty"`
	// Profile is the name that they have kept the browser's profile under.
	Profile string `json:"profile,omitempty"`
}

// Type implements Fact.
func (HandedBack) Type() string { return "handed-back" }
func (HandedBack) input()       {}

func (f HandedBack) fold(s *State) {
	text := note("The user has had control of the " + f.Surface + ", and has handed it back. Look at it again. What they typed is hidden from you.")
	if s.Pending == nil || s.Pending.Screen != f.Surface {
		if !slices.Contains(s.asides, text) {
			s.asides = append(s.asides, text)
		}
	} else if !f.Left {
		s.Approvals = slices.DeleteFunc(s.Approvals, func(r Request) bool { return r.Act.Detail == "" }) // hosts that they did without
		Returned{Call: s.Pending.Call, Output: text}.fold(s)
		s.reopen()
	}
}

// ActionReceipt is all that is known of one action.
type ActionReceipt struct {
	Seq  int64     `json:"seq"`
	Time time.Time `json:"time"`
	Acting
	Outcome Outcome `json:"outcome"`
	Why     string  `json:"why,omitempty"`
	// Picture is the screen after it or, if Late is set, after others that followed at once.
	Picture *Image `json:"picture,omitempty"`
	Late    bool   `json:"late,omitempty"`
}

// Actions folds a task's events into receipts. Those that a rewind has passed over stay, as they have happened.
type Actions struct {
	Receipts []ActionReceipt
	byKey    map[string]int
	open     []int
}

// Fold takes the next event.
func (a *Actions) Fold(e Event) {
	switch f := e.Fact.(type) {
	case Acting:
		if a.byKey == nil {
			a.byKey = map[string]int{}
		}
		a.byKey[f.Key], a.open = len(a.Receipts), append(a.open, len(a.Receipts))
		a.Receipts = append(a.Receipts, ActionReceipt{Seq: e.Seq, Time: e.Time, Acting: f, Outcome: OutcomeRunning})
	case Acted:
		if i, ok := a.byKey[f.Key]; ok {
			a.Receipts[i].Outcome, a.Receipts[i].Why = f.Outcome, f.Why
		}
	case Pictured:
		for n, key := range f.Keys {
			if i, ok := a.byKey[key]; ok {
				a.Receipts[i].Picture, a.Receipts[i].Late = &f.Picture, n < len(f.Keys)-1
			}
		}
	case Orphaned, Stopped, Replied:
		for _, i := range a.open {
			if r := &a.Receipts[i]; r.Outcome == OutcomeRunning {
				r.Outcome, r.Why = OutcomeUnknown, "it was interrupted"
			}
		}
		a.open = nil
	}
}
