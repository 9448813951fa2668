package task

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Auto is the model that stands for two tiers.
const Auto = "auto"

// Choice is a model to use: a tier of Auto, the task's own model, or its fallback.
type Choice string

// What a task's requests can be routed to.
const (
	Named    Choice = "named"
	Standard Choice = "standard"
	Flagship Choice = "flagship"
	Fallback Choice = "fallback"
)

// Route is the model that a task's requests go to.
type Route struct {
	Choice Choice `json:"choice"`
	Model  string `json:"model"`
	// Window is its context window, of which Output is kept free for a reply.
	Window int `json:"window"`
	Output int `json:"output"`
}

// Choose looks up the model for a choice.
type Choose struct {
	Choice Choice
	Reason string
}

// Routed records the choice of a model.
type Routed struct {
	Route
	Reason string `json:"reason,omitempty"`
}

// Type implements Fact.
func (Routed) Type() string { return "routed" }

func (f Routed) fold(s *State) { s.Route = s.Within(f.Route) }

// route says how to get to a model that may answer, or returns nil if the current one may.
func (s *State) route(now time.Time) Action {
	want := Choose{Choice: Named}
	if s.Model == Auto {
		want = s.tier()
	}
	if outage, down := s.down[want.Choice]; down {
		want = Choose{Fallback, outage.Model + " stays down"}
		if _, down := s.down[Fallback]; down || s.Fallback == "" {
			return s.allDown(outage, now)
		}
	}
	if s.Route.Choice != want.Choice {
		return want
	}
	if now.Before(s.retryAt) {
		return Wait{s.retryAt}
	}
	return nil
}

// hardWork are beginnings of words that mark a task as one for the flagship.
var hardWork = []string{
	"architect", "design", "redesign", "refactor", "rewrite", "migrat", "debug", "root cause", "race condition", "deadlock", "flaky",
	"concurren", "secur", "vulnerab", "audit", "prove ", "proof", "optimi", "research", "investigat",
	"架构", "设计", "重构", "迁移", "调试", "死锁", "并发", "安全", "证明", "优化", "调研",
}

// firstTier judges a task by its prompt, and returns why it is hard, or "".
func firstTier(prompt string) string {
	const long = 500
	if Tokens(prompt) > long {
		return "the task is long"
	}
	prompt = " " + strings.Join(strings.Fields(strings.ToLower(prompt)), " ")
	if i := slices.IndexFunc(hardWork, func(w string) bool {
		return strings.Contains(prompt, " "+w) || w[0] > 'z' && strings.Contains(prompt, w)
	}); i >= 0 {
		return fmt.Sprintf("the task speaks of hard work (%q)", strings.TrimSpace(hardWork[i]))
	}
	return ""
}

func (s *State) tier() Choose {
	if s.hard != "" {
		return Choose{Flagship, s.hard}
	}
	return Choose{Standard, "nothing marks the task as hard"}
}

// escalate keeps the first evidence that the standard model is not enough.
func (s *State) escalate(evidence string) {
	if s.hard == "" {
		s.hard = evidence
	}
}

// Fault says what can be done about a failed request.
type Fault string

// After any other fault the task is blocked until the user acts.
const (
	Overflow    Fault = "overflow"    // send less
	Down        Fault = "down"        // the provider kept failing: try another
	Unreachable Fault = "unreachable" // there was no connection: try another, or wait
	Blank       Fault = "blank"       // a summary had no text: try again, a few times
	Abandoned   Fault = "abandoned"   // the task was stopped midway
	Refused     Fault = "refused"     // a key, a quota or the request itself
)

// Failed records a request that gave no reply, with what it cost.
type Failed struct {
	Fault   Fault  `json:"fault"`
	Message string `json:"message,omitempty"`
	Model   string `json:"model"`
	// Summary is set if the request was for a compaction.
	Summary bool `json:"summary,omitempty"`
	// Limit is the window that an overflow stated.
	Limit int   `json:"limit,omitempty"`
	Usage Usage `json:"usage,omitzero"`
}

// Type implements Fact.
func (Failed) Type() string { return "failed" }

func (f Failed) fold(s *State) {
	s.spend(f.Usage)
	s.tidy = s.tidy && !f.Summary // the user can ask again
	switch {
	case f.Fault == Overflow:
		s.overflowed(f)
	case f.Fault == Abandoned:
	case f.Fault == Blank && s.blanks < 2:
		s.blanks++
	case f.Model != s.Route.Model: // the standard model, asked for a summary
		s.down[Standard] = f
	case f.Fault == Refused:
		s.refusal = f.Message
	default:
		s.down[s.Route.Choice] = f
	}
}

// IsDown reports whether a choice has failed in this run.
func (s *State) IsDown(c Choice) bool {
	_, down := s.down[c]
	return down
}

// Wait does nothing until a time.
type Wait struct{ Until time.Time }

// allDown waits for a network that was there earlier in this run. A model that
// never answered is more likely misconfigured, and one that fails may be for good.
func (s *State) allDown(outage Failed, now time.Time) Action {
	const longest = 30 * time.Second
	if outage.Fault != Unreachable || !s.reached {
		reason := outage.Message
		if f, ok := s.down[Fallback]; ok {
			reason += "\nThe fallback failed too: " + f.Message
		}
		return Stop{Stopped{Status: Blocked, Reason: reason}}
	}
	return Record{[]Fact{Offline{Until: now.Add(min(time.Second<<min(s.outages, 5), longest))}}}
}

// Offline says that no model can be reached, and when the task tries again.
type Offline struct {
	Until time.Time `json:"until"`
}

// Type implements Fact.
func (Offline) Type() string { return "offline" }

func (f Offline) fold(s *State) {
	clear(s.down)
	s.retryAt = f.Until
	s.outages++
}

// Warned is something that the user should know, and that stops nothing.
type Warned struct {
	Text string `json:"text"`
	// Unapplied says that a server has given up applying the task.
	Unapplied bool `json:"unapplied,omitempty"`
}

// Type implements Fact.
func (Warned) Type() string { return "warned" }

func (f Warned) fold(s *State) {
	s.Warnings, s.toApply = append(s.Warnings, f.Text), s.toApply && !f.Unapplied
}
