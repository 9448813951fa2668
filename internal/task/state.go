package task

import (
	"slices"
	"strings"
	"time"
)

// Status is where a task stands.
type Status string

// A task is running, or stopped in one of the other ways.
const (
	Running         Status = "running"
	Done            Status = "done"
	Blocked         Status = "blocked"
	NeedsInput      Status = "needs-input"
	BudgetExhausted Status = "budget-exhausted"
	Paused          Status = "paused"
	Cancelled       Status = "cancelled"
)

// Waits reports whether a task has stopped in the middle of its work, until a person lets it go on.
func (s Status) Waits() bool { return s == NeedsInput || s == Paused || s == BudgetExhausted }

// State is the fold of a task's events. The zero value precedes the first one.
type State struct {
	Charter // with the terms as last amended

	Seq              int64
	Started, Updated time.Time
	Status           Status
	Reason, Limit    string

	// Due is set on a paused task that a server is to go on with: it is queued, has
	// new input or has lost its owner. One that a person has paused is held instead.
	Due, held bool
	// Wakes is set if it is not due before then, as it waits for a service that is down.
	Wakes   time.Time
	toApply bool // see Owed

	// LastUpload is the last Uploaded event.
	LastUpload int64

	// Tentative is set if the sandbox's latest call began in plan mode, so that what it changes does not count.
	Tentative bool
	// Focus is what the user wants a summary to keep, while tidy says that they have asked for one.
	Focus string
	tidy  bool
	// interlude is set while a task whose end has been dealt with runs only for that summary.
	interlude bool
	turn      int             // counts the messages that found the task stopped
	keys      map[string]bool // of all messages

	ForkedFrom string
	// Relocated is set if an import has changed the project's path.
	Relocated bool
	// Start is what a child began with.
	Start Inherited
	// Children are those that the task itself has started. ChildSteps counts their own children's too.
	Children   []*Child
	childByID  map[string]*Child
	ChildSteps int
	Handoffs   int
	// Tainted is set once the task has read anything from outside the project and the user's words.
	Tainted bool
	links   map[Link]bool

	timeline
	Epoch    int
	Route    Route
	Warnings []string
	Steps    int
	Usage    Usage
	Ignored  PathSet  // what the task made that is no deliverable
	asides   []string // notes that can wait until the model is asked anyway
	halt     Status   // the stop that someone asked for
	passed   bool     // some receipt has
	forkedAt int64
	noCarry  bool // the user refused to count undelivered files
	trail    trail

	// Applying is an apply that began and has not ended; Applies can be undone.
	Applying *Applying
	Applies  []Applying
	pushes

	// Screens lists the surfaces that the task has acted on.
	Screens []string

	Approvals []Request
	Grants    []Grant

	// Crashed is set while the sandbox of an owner that died may still be as
	// the journal has it, running or not. LastChange is the last Changed event.
	Crashed    bool
	LastChange int64
	attached   bool              // the guest is the one that open calls were given to
	background map[string]string // commands by id
	// Served has the ports that were open when the task stopped, the latest last.
	Served []Service

	// Rewind is the rewind that someone asked for. OutputsStale is set from a
	// rewind until the folder of the outputs has followed it.
	Rewind       *Moment
	OutputsStale bool
	sinceRewind  []string // what the user has said since asking
	stepBegan    int64
	stepEnds     []int64
	left         Moment
	effects      []Effect
	marks        map[int64]*mark

	chosen  Terms          // those in which the user last named a model
	hard    string         // why the task needs the flagship model
	windows map[string]int // by model, as overflows have shown them
	attempts

	lastRequest Usage
	spent       float64 // on requests whose price is known

	worked time.Duration // time under an owner, up to tick
	tick   time.Time
}

// attempts is how requests have fared under the current owner and terms.
type attempts struct {
	down       map[Choice]Failed
	refusal    string
	reached    bool // some model has answered
	outages    int  // in a row, as are overflows
	overflows  int
	blanks     int
	mustShrink bool // the context was refused, and has not been compacted since
	retryAt    time.Time
}

// reroute forgets the model, which may have changed or come back.
func (s *State) reroute() {
	s.Route, s.attempts = Route{}, attempts{down: map[Choice]Failed{}}
	if s.Script != nil {
		s.Route = unmanned
	}
}

type openCall struct {
	Call
	key     string
	started bool
	at      time.Time // when it did
}

// Fold advances the state by one event, in place.
func (s *State) Fold(e Event) {
	s.Seq, s.Updated = e.Seq, e.Time
	switch e.Fact.(type) {
	case Input: // may arrive long after a crash, so it says nothing of time worked
	case Created, Resumed:
		s.tick = e.Time
	default:
		s.worked, s.tick = s.Worked(e.Time), e.Time
	}
	e.Fact.fold(s)
}

// Worked is how long owners have advanced the task, if one still does at now.
func (s *State) Worked(now time.Time) time.Duration {
	if s.Status != Running || now.Before(s.tick) {
		return s.worked
	}
	return s.worked + now.Sub(s.tick)
}

// Halting reports whether a stop was asked for, and has not happened yet.
func (s *State) Halting() bool { return s.halt != "" }

// Answered reports whether the model has given its final answer to all that was said.
func (s *State) Answered() bool { return s.finished && len(s.inbox) == 0 }

// Claimed reports whether the task has been done at some time, so that the user
// may be counting on its checks.
func (s *State) Claimed() bool {
	return s.Goal.Checked() && (s.passed || s.Status == Done)
}

// Heard reports whether a note is in the model's context, or on its way there.
func (s *State) Heard(text string) bool {
	has := func(in string) bool { return strings.Contains(in, text) }
	return slices.ContainsFunc(s.inbox, has) || slices.ContainsFunc(s.asides, has) ||
		slices.ContainsFunc(s.Messages, func(m Message) bool { return m.Role == RoleUser && has(m.Text) })
}

// complete reports whether nothing is left to do.
func (s *State) complete() bool {
	return s.Answered() && (s.planning || !s.Goal.Checked() || s.Verified())
}
