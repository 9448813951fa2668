package scheduler

import (
	"sync"

	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// Audience keeps each running task's reply in progress, for watchers to take
// at their own pace. A task never waits for them. The zero value is ready for use.
type Audience struct {
	// Bus, if set, leads to the watchers and the tasks of other processes. Dir begins the names of its topics.
	Bus store.Bus
	Dir string

	mu     sync.Mutex
	stages map[string]*Stage
}

// Stage is a task's end. It lasts while the task runs or has a watcher.
type Stage struct {
	audience *Audience
	id       string
	running  bool
	seats    map[*Seat]bool

	seq             int64 // the task's last event
	take            int   // counts the replies that were begun
	began           int64 // the last event before this one
	text, reasoning []byte
	retry           string

	relay
}

// Seat is a watcher's end.
type Seat struct {
	// C has a value when there may be more to take.
	C <-chan struct{}

	ring      chan struct{}
	stage     *Stage
	canDecide bool
	// What the watcher has: this much of that take.
	take, text, reasoning int
	ended                 int64 // the last event that it has seen end a reply
}

// Draft is a piece of the reply in progress.
type Draft struct {
	// Reset says to drop all earlier pieces first.
	Reset     bool   `json:"reset,omitempty"`
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	// Retry says why the last attempt was given up.
	Retry string `json:"retry,omitempty"`

	began int64
}

func (a *Audience) stage(id string) *Stage {
	if a.stages == nil {
		a.stages = map[string]*Stage{}
	}
	if a.stages[id] == nil {
		a.stages[id] = &Stage{audience: a, id: id, seats: map[*Seat]bool{}, take: 1}
		a.stages[id].tuneIn()
	}
	return a.stages[id]
}

// Stage is for a task that begins to run after the given event.
func (a *Audience) Stage(id string, seq int64) *Stage {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.stage(id)
	s.running, s.seq = true, seq
	s.wipe() // of what another process has sent
	s.callRoll()
	return s
}

// Sit takes a seat.
func (a *Audience) Sit(id string, canDecide bool) *Seat {
	a.mu.Lock()
	defer a.mu.Unlock()
	ring := make(chan struct{}, 1)
	seat := &Seat{C: ring, ring: ring, stage: a.stage(id), canDecide: canDecide}
	seat.stage.seats[seat] = true
	seat.stage.report(false)
	return seat
}

func (s *Stage) lock() (unlock func()) {
	s.audience.mu.Lock()
	return s.audience.mu.Unlock
}

func (s *Stage) wipe() { s.take, s.text, s.reasoning, s.retry = s.take+1, nil, nil, "" }

func (s *Stage) blank() bool { return len(s.text)+len(s.reasoning)+len(s.retry) == 0 }

// Delta adds to the reply in progress.
func (s *Stage) Delta(d model.Delta) {
	defer s.lock()()
	if d.Retry != "" {
		s.wipe()
	}
	if s.blank() {
		s.began, s.retry = s.seq, d.Retry
	}
	text, reasoning := len(s.text), len(s.reasoning)
	s.text, s.reasoning = append(s.text, d.Text...), append(s.reasoning, d.Reasoning...)
	s.ringSeats()
	s.broadcast(text, reasoning)
}

func (s *Stage) ringSeats() {
	for seat := range s.seats {
		select {
		case seat.ring <- struct{}{}:
		default:
		}
	}
}

func endsReply(e task.Event) bool {
	switch e.Fact.(type) {
	case task.Replied, task.Failed, task.Offline, task.Compacted, task.Rewound, task.Stopped, task.Orphaned:
		return true
	}
	return false
}

// Event is given the task's events.
func (s *Stage) Event(e task.Event) {
	defer s.lock()()
	if s.seq = e.Seq; endsReply(e) {
		s.wipe()
	}
}

// Attended reports whether someone who can decide is watching.
func (s *Stage) Attended() bool {
	defer s.lock()()
	_, deciders := s.watchedFromAfar()
	return deciders || s.attendedHere()
}

func (s *Stage) attendedHere() bool {
	for seat := range s.seats {
		if seat.canDecide {
			return true
		}
	}
	return false
}

// Close says that the task has stopped.
func (s *Stage) Close() {
	defer s.lock()()
	s.running = false
	clear(s.afar)
	s.wipe()
	s.strike()
}

func (s *Stage) strike() {
	if !s.running && len(s.seats) == 0 {
		delete(s.audience.stages, s.id)
		s.tuneOut()
	}
}

// Take returns what is new of the reply in progress. Pass on the journal's new
// events next, each through Saw, and only then the draft, if it Stands.
func (s *Seat) Take() Draft {
	stage := s.stage
	defer stage.lock()()
	d := Draft{began: stage.began}
	if stage.blank() {
		return d
	} else if s.take != stage.take {
		d.Reset, d.Retry, s.text, s.reasoning = true, stage.retry, 0, 0
	}
	d.Text, d.Reasoning = string(stage.text[s.text:]), string(stage.reasoning[s.reasoning:])
	s.take, s.text, s.reasoning = stage.take, len(stage.text), len(stage.reasoning)
	return d
}

// Saw notes an event that the watcher has been given.
func (s *Seat) Saw(e task.Event) {
	if endsReply(e) {
		s.ended = e.Seq
		s.stage.sawEnd(e.Seq)
	}
}

// Stands reports whether a draft says anything, of a reply that no event has ended yet.
func (s *Seat) Stands(d Draft) bool { return d != Draft{began: d.began} && s.ended <= d.began }

// Leave gives the seat up.
func (s *Seat) Leave() {
	defer s.stage.lock()()
	delete(s.stage.seats, s)
	s.stage.report(false)
	s.stage.strike()
}
