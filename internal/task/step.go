package task

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Replied holds one reply of the model, which begins a step.
type Replied struct {
	Reply
	// Context is the size of the request as the provider counted it. Usage may
	// be larger, since it has failed attempts too.
	Context int64 `json:"context,omitempty"`
}

// Type implements Fact.
func (Replied) Type() string { return "replied" }

func (f Replied) fold(s *State) {
	if s.Steps == 0 {
		s.stepEnds[0] = s.Seq - 1
	}
	s.Steps, s.stepBegan, s.interlude = s.Steps+1, s.Seq, false
	s.spend(f.Usage)
	s.stepCalls, s.reached, s.outages, s.overflows = len(f.Calls), true, 0, 0
	const mostScale = 4 // past that, the count is what is wrong
	s.meter.scale = min(float64(f.Context)/float64(s.meter.total), mostScale)
	m, reasoning := Message{Role: RoleAssistant, Text: f.Text, Calls: f.Calls, Native: f.Native}, 0
	if f.Native != nil {
		reasoning = min(max(0, int(f.Usage.Output)-m.tokens()), len(f.Native.Data))
	}
	s.add(m, reasoning)
	for i, c := range f.Calls {
		s.open = append(s.open, openCall{Call: c, key: fmt.Sprintf("%d.%d", s.Seq, i)})
	}
	if len(f.Calls) == 0 {
		s.endStep(s.Seq)
	}
	switch {
	case len(f.Calls) > 0:
		s.acted, s.begun, s.trail.cuts = true, "", 0
	case f.Cut:
		s.begun += f.Text
		if s.trail.cuts++; s.trail.cuts >= stopAfter {
			s.trail.stuck = fmt.Sprintf("%d replies in a row were cut off at the output limit; raise max_output in the settings, or use another model", stopAfter)
		}
		s.inbox = append(s.inbox, note("Your reply was cut off at the output limit. Go on from where it ended."))
	default:
		s.finished, s.Answer, s.begun, s.trail.cuts = true, s.begun+f.Text, "", 0
	}
}

// Called is the intent to run a call. It is journaled before the call runs.
type Called struct {
	Call string `json:"call"`
}

// Type implements Fact.
func (Called) Type() string { return "called" }

func (f Called) fold(s *State) {
	if i := s.openIndex(f.Call); i >= 0 {
		s.open[i].started, s.open[i].at, s.Tentative = true, s.Updated, s.Mode == Plan
	}
}

// Returned is the result of a call.
type Returned struct {
	Call   string  `json:"call"`
	Output string  `json:"output"`
	Failed bool    `json:"failed,omitempty"`
	Images []Image `json:"images,omitempty"`
	// Progress is set if the call waited on a command that is getting somewhere.
	Progress bool     `json:"progress,omitempty"`
	Process  *Process `json:"process,omitempty"`
	// Todos replaces the list, unless it is nil.
	Todos []Todo `json:"todos,omitzero"`
	// Untrusted is set if it came from outside. Links are the URLs that stand in a search result or a page.
	Untrusted bool   `json:"untrusted,omitempty"`
	Links     []Link `json:"links,omitempty"`
	// Rules names the folders whose AGENTS.md is part of the output.
	Rules []string `json:"rules,omitempty"`
}

// Type implements Fact.
func (Returned) Type() string { return "returned" }

func (f Returned) fold(s *State) {
	i := s.openIndex(f.Call)
	if i < 0 {
		return
	}
	call := s.open[i].Call
	s.open = slices.Delete(s.open, i, i+1)
	s.add(Message{Role: RoleTool, CallID: f.Call, Text: f.Output, Failed: f.Failed, Images: f.Images}, 0)
	s.observe(call, f)
	s.learn(f)
	if s.Script != nil {
		s.script.observe(f)
	}
	if last := len(s.Skills) - 1; last >= 0 && s.Skills[last].Call == f.Call {
		s.Skills[last].Text = f.Output
	}
	if len(s.open) == 0 {
		s.endStep(s.Seq)
	}
	if f.Process != nil {
		s.track(*f.Process)
	}
	if f.Todos != nil {
		s.Todos = f.Todos
	}
	for _, dir := range f.Rules {
		s.RulesRead[dir] = true
	}
	if s.Pending != nil && s.Pending.Call == f.Call {
		s.Pending = nil
	}
}

func (s *State) openIndex(id string) int {
	return slices.IndexFunc(s.open, func(c openCall) bool { return c.ID == id })
}

// Todo is one item of the model's plan.
type Todo struct {
	Text   string `json:"text"`
	Status string `json:"status"` // pending, in_progress or done
}

// Failure is a tool's error, in the form that the model reads.
type Failure struct {
	Code       string `json:"error_code"`
	Step       string `json:"failed_step"`
	Suggestion string `json:"recovery_suggestion"`
}

// Of makes the failure the result of a call, followed by what the call printed.
func (f Failure) Of(call Call, printed string) Returned {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(f) // strings always encode
	return Returned{Call: call.ID, Failed: true, Output: strings.TrimSuffix(out.String()+printed, "\n")}
}

// RequestKind says what a task waits for.
type RequestKind string

// A question takes a message as its answer; the others take a decision.
const (
	Question RequestKind = "question"
	Carry    RequestKind = "carry"
	Approval RequestKind = "approval"
	SignOff  RequestKind = "sign-off"
)

// Request is something that only a person can settle.
type Request struct {
	ID      string      `json:"id"`
	Kind    RequestKind `json:"kind"`
	Summary string      `json:"summary"`
	Options []string    `json:"options,omitempty"`
	Call    string      `json:"call,omitempty"`
	Act     *Act        `json:"act,omitempty"`
	// Picture shows the target of an action. Screen names the surface that a person is asked to take over.
	Picture *Image `json:"picture,omitempty"`
	Screen  string `json:"screen,omitempty"`

	refused bool // the act was turned away for want of an answer
}

// RequestID names the request that the event with this number made.
func RequestID(seq int64) string { return "r" + strconv.FormatInt(seq, 10) }

func (s *State) request(r Request) {
	r.ID = RequestID(s.Seq)
	s.Pending = &r
}

// Asked puts the model's question to the user. The answer is the call's result.
type Asked struct {
	Call     string   `json:"call"`
	Question string   `json:"question"`
	Options  []string `json:"options,omitempty"`
	// Screen is set if it asks them to take over that surface.
	Screen string `json:"screen,omitempty"`
}

// Type implements Fact.
func (Asked) Type() string { return "asked" }

func (f Asked) fold(s *State) {
	s.request(Request{Kind: Question, Summary: f.Question, Options: f.Options, Call: f.Call, Screen: f.Screen})
	if f.Screen != "" {
		s.use(f.Screen)
	}
}

// Noted is something that Belay has to tell the model.
type Noted struct {
	Text string `json:"text"`
	// Aside is set if it is no reason by itself to ask the model again.
	Aside bool `json:"aside,omitempty"`
	// Untrusted is set if it tells of files from outside.
	Untrusted bool `json:"untrusted,omitempty"`
	// Images are shown with it.
	Images []Image `json:"images,omitempty"`
}

// Type implements Fact.
func (Noted) Type() string { return "noted" }

func (f Noted) fold(s *State) {
	s.pictures = append(s.pictures, f.Images...)
	if s.Tainted = s.Tainted || f.Untrusted; f.Aside {
		s.asides = append(s.asides, note(f.Text))
	} else {
		s.inbox = append(s.inbox, note(f.Text))
	}
}

func note(text string) string { return "[Belay] " + text }

// Delivered moves the messages and notes that have arrived into the model's
// context. Being an event, it fixes their place for every later replay.
type Delivered struct{}

// Type implements Fact.
func (Delivered) Type() string { return "delivered" }

func (Delivered) fold(s *State) {
	for _, text := range s.spoken {
		s.words = append(s.words, word{text: text, at: len(s.Messages)})
		s.escalate(firstTier(text))
		for i := range s.Skills {
			s.Skills[i].Holds = false
		}
	}
	if news := s.modeNote(); news != "" {
		s.asides, s.planning = append(s.asides, news), s.Mode == Plan
	}
	s.add(Message{Role: RoleUser, Text: strings.Join(append(s.asides, s.inbox...), "\n\n"), Images: s.pictures}, 0)
	s.pictures = nil
	s.inbox, s.spoken, s.asides, s.finished, s.Answer, s.vouched = nil, nil, nil, false, "", ""
}
