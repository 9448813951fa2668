package task

import (
	"fmt"
	"slices"
)

// Loaded says that the result of a call is a skill's instructions.
type Loaded struct {
	Call   string `json:"call"`
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Tools and Hosts are what it declares that it needs, and nil if it does not say.
	Tools []string `json:"tools,omitzero"`
	Hosts []string `json:"hosts,omitzero"`
	// Commands, if there are any, are the patterns to which it narrows bash.
	Commands []string `json:"commands,omitempty"`
}

// Skill is one that the model has loaded.
type Skill struct {
	Loaded
	Text string
	// Holds is set until the user next speaks: so long the task keeps to what the skill declares.
	Holds bool
}

// Type implements Fact.
func (Loaded) Type() string { return "loaded" }

func (f Loaded) fold(s *State) {
	s.Skills = append(slices.DeleteFunc(s.Skills, func(k Skill) bool { return k.Name == f.Name }), Skill{Loaded: f, Holds: true})
}

// NoModel is the model of a task that has a Script.
const NoModel = "no model"

var unmanned = Route{Choice: Named, Model: NoModel, Window: 1 << 20}

// nextScripted stands in for the model of a task that has a script. It stops at
// a call that fails, and tries that again when it is resumed.
func (s *State) nextScripted() Action {
	reply := Reply{Model: unmanned.Model, Text: s.script.last.Output}
	if s.script.last.Failed {
		return Stop{Stopped{Status: Blocked, Reason: s.script.last.Output}}
	} else if s.script.done < len(s.Script) {
		reply.Text, reply.Calls = "", []Call{s.Script[s.script.done]}
		reply.Calls[0].ID = fmt.Sprint("s", s.Steps+1)
	}
	return Record{[]Fact{Replied{Reply: reply}}}
}

// script is how far a task has come with its Script.
type script struct {
	done int
	last Returned
}

func (p *script) observe(r Returned) {
	if p.last = r; !r.Failed {
		p.done++
	}
}
