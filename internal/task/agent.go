package task

import (
	"slices"
	"time"
)

// Agent is who the model is in a task. It changes only with a handoff, which
// keeps the provider's cache warm.
type Agent struct {
	// Name is that of its definition, if it has one.
	Name   string     `json:"agent,omitempty"`
	System string     `json:"system"`
	Tools  []ToolSpec `json:"tools"`
	// May, unless it is nil, lists all the tools that it may call, as rules name them, and Barred those that it may not.
	May    []string `json:"may,omitzero"`
	Barred []string `json:"barred,omitempty"`
	// Commands, unless it is nil, has patterns for all that it may run with bash.
	Commands []string `json:"commands,omitempty"`
}

// Has reports whether the model was given a tool.
func (a Agent) Has(tool string) bool {
	return slices.ContainsFunc(a.Tools, func(t ToolSpec) bool { return t.Name == tool })
}

// become starts the model's context afresh, with a first message.
func (s *State) become(a Agent, text string) {
	s.Agent, s.Messages, s.Gist, s.meter = a, nil, "", meter{resident: Tokens(a.System)}
	for _, tool := range a.Tools {
		s.meter.resident += tool.Tokens()
	}
	s.meter.total, s.planning = s.meter.resident, false
	s.add(Message{Role: RoleUser, Text: text}, 0)
}

// Handover is what an agent says to the one that takes its task over.
type Handover struct {
	To        string   `json:"to"`
	Goal      string   `json:"goal"`
	Facts     []string `json:"facts,omitempty"`
	Questions []string `json:"questions,omitempty"`
}

// Standing is what Belay adds to a handover, from the journal.
type Standing struct {
	// Checks are those of the last receipt, if the files are still as they were then.
	Checks []Check `json:"checks,omitempty"`
	// Pending lists commands that still run and changes that wait for an apply,
	// and Effects what has been done outside the sandbox.
	Pending   []string `json:"pending,omitempty"`
	Effects   []string `json:"effects,omitempty"`
	Approvals []Grant  `json:"approvals,omitempty"`
	Remaining Budget   `json:"remaining"`
}

// Standing says how the task stands.
func (s *State) Standing(now time.Time) Standing {
	st := Standing{Effects: s.EffectsSince(Moment{}), Approvals: slices.Clone(s.Grants), Remaining: s.remaining(now), Pending: s.running()}
	for i, command := range st.Pending {
		st.Pending[i] = "the background command " + command
	}
	for _, c := range Describe(s.Files.Changes()) {
		st.Pending = append(st.Pending, c.Kind+" "+string(c.Path))
	}
	if s.Receipt != nil && s.Receipt.Snapshot == s.Digest() {
		st.Checks = s.Receipt.Checks
	}
	return st
}

// HandedOff passes the task to another agent. The files, the checks, the
// budget and the approvals stay; the conversation does not.
type HandedOff struct {
	Handover
	Standing
	Agent
	// Text is the new agent's first message. Model is set if it has its own.
	Text  string `json:"text"`
	Model string `json:"model,omitempty"`
}

// Type implements Fact.
func (HandedOff) Type() string { return "handed-off" }

func (f HandedOff) fold(s *State) {
	s.endOpenCalls("the task was handed off")
	s.endStep(s.Seq)
	if s.stepEnds[s.Steps] == s.Seq-1 { // the call that asked for this ended the step
		s.stepEnds[s.Steps] = s.Seq
	}
	s.become(f.Agent, f.Text)
	for i := range s.words {
		s.words[i].at = 0
	}
	for i := range s.Skills {
		s.Skills[i].Text = "" // it still holds the task to what it declared
	}
	clear(s.RulesRead)
	s.Epoch++
	if s.Handoffs++; f.Model != "" {
		s.assign(f.Model)
	}
}

// assign moves the task to a handoff's model or, with none, back to the user's.
func (s *State) assign(model string) {
	if s.assigned, s.Model, s.Window = model, model, 0; model == "" {
		s.Model, s.Window = s.chosen.Model, s.chosen.Window
	}
	s.reroute()
}

// Reassigned reports whether the task's model is a handoff's.
func (s *State) Reassigned() bool { return s.Model != s.chosen.Model }
