package task

import (
	"fmt"
	"iter"
	"maps"
	"slices"
)

// timeline is the part of a state that a rewind takes back: the conversation
// and the files. What was spent, allowed or done outside is no part of it.
type timeline struct {
	Agent  Agent
	Skills []Skill
	// Messages is the model's context. It only grows while Epoch stays the same.
	Messages []Message
	Gist     string // the summary of what compactions have taken out
	Answer   string
	Todos    []Todo
	Pending  *Request
	// RulesRead holds the folders whose AGENTS.md the model was shown midway.
	RulesRead map[string]bool

	Files     Snapshot
	Protected PathSet // protected paths that the task tried to change
	Outputs   []Output
	Receipt   *Receipt

	open      []openCall // calls of the last reply that have no result yet
	stepCalls int
	inbox     []string // text for the model that waits for the step to end
	spoken    []string // those of the inbox's entries that are the user's
	pictures  []Image  // that go with the inbox
	planning  bool     // the model was last told that it is in plan mode
	words     []word
	meter     meter
	begun     string // of an answer that was cut off
	acted     bool   // a call has run since the last check
	finished  bool   // the model's last word was a final answer
	vouched   string // the digest that the receipt stands for
	assigned  string // the model that a handoff has brought in
	script    script
	atWork    map[string]string    // children, by the key of their call
	invoked   map[string]*Returned // scripts' calls; nil while one has no result
	failures  int                  // failed checks in a row with no change between them
}

func (t timeline) clone() timeline {
	t.Messages, t.open, t.words = slices.Clone(t.Messages), slices.Clone(t.open), slices.Clone(t.words)
	t.inbox, t.spoken, t.meter.sizes = slices.Clone(t.inbox), slices.Clone(t.spoken), slices.Clone(t.meter.sizes)
	t.RulesRead, t.Files, t.Protected = maps.Clone(t.RulesRead), maps.Clone(t.Files), maps.Clone(t.Protected)
	t.pictures = slices.Clone(t.pictures)
	t.Skills, t.atWork, t.invoked = slices.Clone(t.Skills), maps.Clone(t.atWork), maps.Clone(t.invoked)
	return t
}

// mark is the past that some rewind returns to.
type mark struct {
	timeline
	applies []Applying
}

// Replay folds a whole journal. Unlike Fold it can take a Rewound, because it
// knows beforehand which moments to remember.
func Replay(events []Event) *State {
	var moments []int64
	for _, e := range events {
		if r, ok := e.Fact.(Rewound); ok {
			moments = append(moments, r.To)
		}
	}
	return ReplaySeq(slices.Values(events), moments)
}

// ReplaySeq is Replay for events that are not held together. moments are those that their rewinds go to.
func ReplaySeq(events iter.Seq[Event], moments []int64) *State {
	s := &State{marks: map[int64]*mark{}}
	for _, to := range moments {
		s.marks[to] = nil
	}
	for e := range events {
		s.Fold(e)
		if _, wanted := s.marks[e.Seq]; wanted {
			s.marks[e.Seq] = s.mark()
		}
	}
	s.marks = nil
	return s
}

func (s *State) mark() *mark { return &mark{s.clone(), slices.Clone(s.Applies)} }

// Recall lets Fold take a Rewound to an earlier state of the same task, until forget is called.
func (s *State) Recall(past *State) (forget func()) {
	s.marks = map[int64]*mark{past.Seq: past.mark()}
	return func() { s.marks = nil }
}

// Moment is a point in a task's past.
type Moment struct {
	// To is the last event that counts. Step is the step that had ended by then.
	To   int64 `json:"to"`
	Step int   `json:"step"`
}

// endStep notes that the latest step has all its results.
func (s *State) endStep(at int64) {
	if len(s.stepEnds) == s.Steps {
		s.stepEnds = append(s.stepEnds, at)
	}
}

// After returns the moment at which a step ended. Step 0 is the start.
func (s *State) After(step int) (Moment, error) {
	if last := len(s.stepEnds) - 1; step < 0 || step > last {
		return Moment{}, fmt.Errorf("there is no finished step %d; name one from 0 to %d", step, last)
	}
	return Moment{s.stepEnds[step], step}, nil
}

// Latest returns the last moment at which no step was under way.
func (s *State) Latest() Moment {
	if len(s.open) == 0 || s.Pending != nil {
		return Moment{s.Seq, s.Steps}
	}
	return Moment{s.stepBegan - 1, s.Steps - 1}
}

// BeforeRewind returns the moment that the last rewind left, if there was one.
func (s *State) BeforeRewind() (Moment, bool) { return s.left, s.left != Moment{} }

// Effect is something that a task did outside its sandbox.
type Effect struct {
	seq  int64
	text string
}

func (s *State) affect(format string, args ...any) {
	s.effects = append(s.effects, Effect{s.Seq, fmt.Sprintf(format, args...)})
}

// EffectsSince lists what a return to a moment cannot take back.
func (s *State) EffectsSince(m Moment) (list []string) {
	for _, e := range s.effects {
		if e.seq > m.To && !slices.Contains(list, e.text) {
			list = append(list, e.text)
		}
	}
	for _, a := range s.Applies {
		if a.seq > m.To {
			list = append(list, fmt.Sprintf("applied %d changes to your project, which `belay unapply` takes back", len(a.Steps)))
		}
	}
	return list
}

// Rewinding asks the task's owner for a rewind.
type Rewinding struct{ Moment }

// Type implements Fact.
func (Rewinding) Type() string { return "rewinding" }
func (Rewinding) input()       {}

func (f Rewinding) fold(s *State) { s.Rewind = &f.Moment }

// Rewind takes the task back to a moment, and gives up what is under way.
type Rewind struct{ Moment }

// Rewound puts the conversation and the files back as they were at a moment.
// Steps go on being counted, so every step stays within reach.
type Rewound struct {
	Moment
	// Effects are those that it could not take back.
	Effects []string `json:"effects,omitempty"`
}

// Type implements Fact.
func (Rewound) Type() string { return "rewound" }

func (f Rewound) fold(s *State) {
	past := s.marks[f.To]
	if past == nil {
		return // a reader replays the journal when it meets this
	}
	s.endStep(s.Seq - 1) // as far as it got
	s.interlude = false
	if past.assigned != s.assigned {
		s.assign(past.assigned)
	}
	s.left, s.timeline = Moment{s.Seq - 1, s.Steps}, past.clone()
	if s.Pending == nil {
		s.endOpenCalls("the task was rewound")
	}
	s.giveUpChildren() // their work went on past that moment
	s.reconcile(past.applies)
	s.Epoch++
	s.Rewind, s.Approvals, s.trail, s.Crashed, s.OutputsStale, s.tidy = nil, nil, trail{}, false, true, false
	if len(f.Effects) > 0 {
		s.asides = append(s.asides, note(fmt.Sprintf("The user took this task back to here. An abandoned attempt had outside effects, which remain: %q", f.Effects)))
	}
	for _, text := range s.sinceRewind {
		Said{Text: text}.fold(s)
	}
	if s.sinceRewind = nil; s.Status != Running && s.Status != Cancelled {
		s.rest(fmt.Sprintf("rewound to step %d", f.Step))
	}
}

// rest gives a task that nobody has stopped the status that fits it.
func (s *State) rest(reason string) {
	switch s.Limit, s.Due, s.toApply = "", false, false; {
	case s.Pending != nil:
		s.Status, s.Reason = NeedsInput, s.Pending.Summary
	case s.complete() && !s.pushDue():
		s.Status, s.Reason = Done, ""
	default:
		s.Status, s.Reason = Paused, reason
	}
}

// reconcile squares a past snapshot with the applies and unapplies since.
func (s *State) reconcile(then []Applying) {
	among := func(list []Applying, a Applying) bool {
		return slices.ContainsFunc(list, func(b Applying) bool { return a.seq == b.seq })
	}
	for i, a := range s.Applies {
		s.Applies[i].abandoned = !among(then, a) || a.abandoned && then[i].abandoned
	}
	for _, a := range slices.Backward(then) {
		if !among(s.Applies, a) && a.seq > s.forkedAt { // a parent's applies are not this task's to undo
			s.reclaim(a)
		}
	}
}

// Forked makes the events so far the past of a new task.
type Forked struct {
	From string `json:"from"`
	Moment
	// Grants are the answers that hold in the other task now.
	Grants []Grant `json:"grants,omitempty"`
}

// Type implements Fact.
func (Forked) Type() string { return "forked" }
func (Forked) input()       {} // no time has been worked since the event before

func (f Forked) fold(s *State) {
	s.ForkedFrom, s.Started, s.forkedAt = f.From, s.Updated, s.Seq
	s.Usage, s.lastRequest, s.spent, s.worked = Usage{}, Usage{}, 0, 0
	s.Push, s.pushes = Push{}, pushes{pulledAt: s.pulledAt} // the branch stays with the other task
	s.Children, s.ChildSteps = nil, 0                       // they stay with the other task
	clear(s.childByID)
	clear(s.atWork)
	s.Applies, s.Applying, s.Approvals, s.Rewind, s.halt = nil, nil, nil, nil, ""
	s.Grants = slices.DeleteFunc(slices.Clone(f.Grants), func(g Grant) bool { return g.Approved && g.Scope != ForTask })
	s.Crashed, s.OutputsStale, s.Ignored, s.held, s.Tentative = false, true, PathSet{}, false, false
	if s.Pending == nil {
		s.endOpenCalls("the task was forked")
	}
	s.rest(fmt.Sprintf("forked from %s at step %d", f.From, f.Step))
}
