package scheduler

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"
	"unicode/utf8"
)

const (
	// mostBytes of a reply fit a message on the bus, beside all else that a piece has.
	mostBytes = 500
	// answerWithin is how long the watchers of another process still count after a roll call.
	answerWithin = 5 * time.Second
)

// relay joins the stages that several processes have for one task. That which runs the task
// sends the reply in progress while any other has a watcher, and each of those keeps a copy.
type relay struct {
	name    string
	cancel  func()
	afar    map[string]presence
	copying string // the take that the stage has a copy of
	over    int64  // the last event that is known to have ended a reply
	lacking bool   // the whole take has been asked for
}

// call is a message between stages.
type call struct {
	From string
	// Roll asks who is watching.
	Roll     bool      `json:",omitempty"`
	Presence *presence `json:",omitempty"`
	Piece    *piece    `json:",omitempty"`
}

// presence is who watches in one process.
type presence struct {
	Seats, Deciders bool
	// Lacking asks for the reply from its start.
	Lacking bool

	until time.Time // it counts, if it has yet to answer a roll call
}

// piece is bytes of a take's text or reasoning. The first also says why the last take was given up.
type piece struct {
	Take  string
	Began int64
	// Text and Reasoning are how much of each comes before.
	Text, Reasoning int
	Thought         bool
	Data, Retry     []byte
}

func (s *Stage) topic() string { return filepath.Join(s.audience.Dir, s.id, "stage") }

func (s *Stage) tuneIn() {
	if bus := s.audience.Bus; bus != nil {
		s.name, s.afar = rand.Text()[:10], map[string]presence{}
		s.cancel = bus.Subscribe(s.topic(), s.hear)
	}
}

func (s *Stage) tuneOut() {
	if s.cancel != nil {
		s.cancel()
	}
}

func (s *Stage) send(c call) {
	if bus := s.audience.Bus; bus != nil {
		c.From = s.name
		text, _ := json.Marshal(c) // it is plain data
		bus.Publish(s.topic(), string(text))
	}
}

// callRoll also forgets, after a moment, those who do not answer.
func (s *Stage) callRoll() {
	for name, p := range s.afar {
		if p.until.IsZero() {
			p.until = time.Now().Add(answerWithin)
			s.afar[name] = p
		}
	}
	s.send(call{Roll: true})
}

// report says who watches here. A stage that has nothing of the reply asks for it.
func (s *Stage) report(lacking bool) {
	watched := len(s.seats) > 0
	s.send(call{Presence: &presence{Seats: watched, Deciders: s.attendedHere(), Lacking: watched && (lacking || s.blank())}})
}

func (s *Stage) watchedFromAfar() (seats, deciders bool) {
	for name, p := range s.afar {
		if !p.Seats || !p.until.IsZero() && time.Now().After(p.until) {
			delete(s.afar, name)
		} else {
			seats, deciders = true, deciders || p.Deciders
		}
	}
	return seats, deciders
}

func (s *Stage) hear(message string) {
	defer s.lock()()
	var c call
	missed := json.Unmarshal([]byte(message), &c) != nil // or a process has died
	switch {
	case missed && s.running:
		s.callRoll()
	case missed || c.Roll:
		s.report(true)
	case c.Presence != nil && s.running:
		if s.afar[c.From] = *c.Presence; c.Presence.Lacking && !s.blank() {
			s.broadcast(0, 0)
		}
	case c.Piece != nil && !s.running:
		s.copy(c.Piece)
	}
}

// broadcast sends the reply from the given offsets on, if anyone is there to get it.
func (s *Stage) broadcast(text, reasoning int) {
	if seats, _ := s.watchedFromAfar(); !seats {
		return
	}
	for more := true; more; more = text < len(s.text) || reasoning < len(s.reasoning) {
		p := piece{Take: fmt.Sprint(s.name, s.take), Began: s.began, Text: text, Reasoning: reasoning}
		if p.Thought = reasoning < len(s.reasoning); text+reasoning == 0 {
			p.Retry = head([]byte(s.retry), mostBytes/2)
		}
		rest, sent := s.text[text:], &text
		if p.Thought {
			rest, sent = s.reasoning[reasoning:], &reasoning
		}
		p.Data = head(rest, mostBytes-len(p.Retry))
		*sent += len(p.Data)
		s.send(call{Piece: &p})
	}
}

// head returns up to n bytes, and cuts no character in two.
func head(text []byte, n int) []byte {
	if len(text) <= n {
		return text
	}
	for least := n - utf8.UTFMax; n > least && !utf8.RuneStart(text[n]); {
		n--
	}
	return text[:n]
}

// copy adds what is new of a piece. If one before it was lost, it asks for them all again.
func (s *Stage) copy(p *piece) {
	if p.Began < s.over {
		return
	} else if p.Take != s.copying && p.Text+p.Reasoning == 0 {
		s.wipe()
		s.copying, s.began, s.retry = p.Take, p.Began, string(p.Retry)
	}
	have, at := &s.text, p.Text
	if p.Thought {
		have, at = &s.reasoning, p.Reasoning
	}
	if p.Take != s.copying || at > len(*have) {
		if !s.lacking {
			s.lacking = true
			s.report(true)
		}
		return
	}
	*have, s.lacking = append(*have, p.Data[min(len(*have)-at, len(p.Data)):]...), false
	s.ringSeats()
}

// sawEnd drops the copy of a reply that an event has ended, lest a later watcher be given it.
func (s *Stage) sawEnd(seq int64) {
	if s.audience.Bus == nil {
		return
	}
	defer s.lock()()
	if s.over = max(s.over, seq); !s.running && s.began < seq {
		s.wipe()
		s.copying = ""
	}
}
