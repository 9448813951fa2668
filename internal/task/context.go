package task

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// meter keeps the size of the model's context, at a cost that does not grow with it.
type meter struct {
	resident int   // the system prompt and the tools
	sizes    []int // of each message
	total    int
	pictures int
	// scale corrects the estimates by what the provider last counted.
	scale float64
}

func (m *meter) real(estimate int) int { return int(float64(estimate) * max(m.scale, 1)) }

// word is something that the user said, and the message that holds it.
type word struct {
	text string
	at   int
	// asked is the model's question, if it is an answer.
	asked string
}

func (w word) String() string {
	if w.asked == "" {
		return w.text
	}
	return "(Asked: " + w.asked + ") " + w.text
}

func (s *State) add(m Message, hidden int) {
	size := m.tokens() + hidden
	s.Messages, s.meter.sizes = append(s.Messages, m), append(s.meter.sizes, size)
	s.meter.total += size
	s.meter.pictures += m.pictures()
}

// Context is how many tokens the next request would have.
func (s *State) Context() int { return s.meter.real(s.meter.total) }

// room is how many tokens a request may have, with space left for the reply.
func (r Route) room() int { return r.Window - r.Output }

// ResultLimit is how many tokens each result of the current step may have, so
// that the step as a whole always leaves room for the rest.
func (s *State) ResultLimit() int {
	const least = 64
	return max(least, s.free()/2/max(s.stepCalls, 2))
}

// Estimated converts a provider's count of tokens to what Tokens would estimate.
func (s *State) Estimated(tokens int) int { return int(float64(tokens) / max(s.meter.scale, 1)) }

// free is the room for messages, in estimated tokens.
func (s *State) free() int { return max(0, s.Estimated(s.Route.room())-s.meter.resident) }

// Compact replaces the messages before Keep with a recap.
type Compact struct{ Keep int }

// fit says how to make the next request fit, or returns nil if it does.
func (s *State) fit() Action {
	size, room := s.Context(), s.Route.room()
	refused := s.mustShrink
	if fits := !refused && size <= room*9/10; fits && s.crowded() { // the rest is for what estimates miss
		return Compact{max(s.cut(), s.stepAfter(1))}
	} else if fits {
		return nil
	}
	if s.overflows <= maxOverflows && s.meter.real(s.meter.resident) < room {
		keep := s.cut()
		if keep <= 1 && (refused || size > room) {
			keep = len(s.Messages)
		}
		if keep > 1 {
			return Compact{keep}
		} else if !refused && size <= room {
			return nil
		}
	}
	why := fmt.Sprintf("%s refuses the request as too large, though it has only about %d tokens", s.Route.Model, size)
	if size > room {
		why = fmt.Sprintf("the request does not fit the %d-token window of %s, of which %d are for the reply", s.Route.Window, s.Route.Model, s.Route.Output)
	}
	return Stop{Stopped{Status: Blocked, Reason: fmt.Sprintf(
		"%s: the system prompt with AGENTS.md and the tools takes about %d tokens, and the task's own text %d. "+
			"Shorten those, or use a model with a larger window (--model, --context-window)",
		why, s.meter.real(s.meter.resident), s.meter.real(s.meter.sizes[0]))}}
}

// tidyUp is the compaction that the user has asked for.
func (s *State) tidyUp(now time.Time) Action {
	if stop, ok := s.Affordable(); !ok {
		return Stop{stop}
	} else if action := s.route(now); action != nil {
		return action
	}
	for i, m := range slices.Backward(s.Messages) {
		if m.Role == RoleAssistant && i > 1 && !s.finished {
			return Compact{i} // the model has not seen the results of that step
		}
	}
	return Compact{len(s.Messages)}
}

// maxOverflows is how often in a row a request may be refused as too large.
const maxOverflows = 4

// cut finds where the messages that stay begin: never between a call and its
// result. The last step stays if it can, as the model has not seen its results.
func (s *State) cut() int {
	last, rest := s.free()*6/10, s.free()/5
	if s.mustShrink { // the estimates have just proved wrong
		last, rest = last>>(s.overflows-1), 0
	}
	keep, size, stepKept := len(s.Messages), 0, false
	for i := len(s.Messages) - 1; i > 0; i-- {
		size += s.meter.sizes[i]
		if size > last || stepKept && size > rest {
			break
		}
		if role := s.Messages[i].Role; role != RoleTool {
			keep, stepKept = i, stepKept || role == RoleAssistant
		}
	}
	return keep
}

// Recap is what a compaction has to carry over, beside a summary.
type Recap struct {
	// Words are what the user said in the messages that go, oldest first.
	Words []string
	// Current is set if the last of them is the last thing that the user said.
	Current bool
	// Room is how many tokens the recap should have at most.
	Room int
}

// Recap describes what must outlast the messages before keep.
func (s *State) Recap(keep int) (r Recap) {
	for _, w := range s.words {
		if r.Current = w.at < keep; r.Current {
			r.Words = append(r.Words, w.String())
		}
	}
	r.Current, r.Room = r.Current && !s.finished, s.free()*3/10
	return r
}

// Compacted replaces the start of the model's context. The journal keeps the originals.
type Compacted struct {
	// Keep is the index of the first message that stays.
	Keep int `json:"keep"`
	// Text takes the place of those before it. Summary is the part of it that a model wrote.
	Text    string `json:"text"`
	Summary string `json:"summary"`
	Model   string `json:"model"`
	Usage   Usage  `json:"usage"`
	// Bare is set if the messages that stay lose their pictures, but for the last step's.
	Bare bool `json:"bare,omitempty"`
}

// Type implements Fact.
func (Compacted) Type() string { return "compacted" }

func (f Compacted) fold(s *State) {
	s.spend(f.Usage)
	for _, m := range s.Messages[:f.Keep] {
		s.meter.pictures -= m.pictures()
	}
	messages, sizes := s.Messages[f.Keep:], s.meter.sizes[f.Keep:]
	s.Messages, s.meter.sizes, s.meter.total = nil, nil, s.meter.resident
	s.add(Message{Role: RoleUser, Text: f.Text}, 0)
	s.Messages, s.meter.sizes = slices.Concat(s.Messages, messages), slices.Concat(s.meter.sizes, sizes)
	for _, size := range sizes {
		s.meter.total += size
	}
	for i := range s.words {
		s.words[i].at = max(0, s.words[i].at-f.Keep+1)
	}
	if f.Bare {
		s.dropPictures()
	}
	clear(s.RulesRead) // the model has forgotten them
	s.Epoch++
	s.Gist, s.mustShrink, s.blanks, s.tidy, s.Focus = f.Summary, false, 0, false, ""
	if s.planning {
		s.asides = append(s.asides, planNote())
	}
}

// overflowed learns from a request that a provider refused as too large.
func (s *State) overflowed(f Failed) {
	s.overflows++
	const leastGuess = 8192
	limit := f.Limit
	if !f.Summary {
		s.mustShrink = true
		limit = cmp.Or(limit, max(s.Context(), leastGuess))
	}
	if known := s.windows[f.Model]; limit > 0 && (known == 0 || limit < known) {
		s.windows[f.Model] = limit
	}
	s.Route = s.Within(s.Route)
}

// Within narrows a route to the window that its model has proved to have.
func (s *State) Within(r Route) Route {
	if limit := s.windows[r.Model]; limit > 0 && limit < r.Window {
		r.Window, r.Output = limit, min(r.Output, limit/4)
	}
	return r
}

// Overflows counts the requests that were refused as too large since the last reply.
func (s *State) Overflows() int { return s.overflows }
