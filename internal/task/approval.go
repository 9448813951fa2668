package task

import (
	"fmt"
	"slices"
)

// Act is something that a task wants to do, and that a policy has a say in.
type Act struct {
	// Rule is the narrowest rule that covers it, as in host:example.org:443.
	Rule string `json:"rule"`
	// Detail is the rest of it, word for word: a call's arguments.
	Detail string `json:"detail,omitempty"`
	// Lasting is set if the act is a kind of work, so that any yes holds for the whole task.
	Lasting bool `json:"lasting,omitempty"`
}

// Digest identifies exactly this act.
func (a Act) Digest() string { return digest(a) }

// Scope is how far an answer reaches.
type Scope string

// Once is one call of a tool, or one run of the checks. Always is kept outside
// the task, where it can be revoked for all; within the task it counts as Once.
const (
	Once    Scope = "once"
	ForTask Scope = "task"
	Always  Scope = "always"
)

// Grant is a person's answer that still holds. A no holds for the whole task.
type Grant struct {
	Request  string `json:"request"`
	Approved bool   `json:"approved"`
	Scope    Scope  `json:"scope"`
	By       string `json:"by,omitempty"`
	Act
}

// Grant returns the answer that covers an act, if there is one.
func (s *State) Grant(a Act) (Grant, bool) {
	for _, g := range slices.Backward(s.Grants) {
		if g.Act == a || g.Approved && g.Scope == ForTask && g.Rule == a.Rule {
			return g, true
		}
	}
	return Grant{}, false
}

// Awaiting reports whether a person has yet to decide on an act.
func (s *State) Awaiting(a Act) bool {
	return slices.ContainsFunc(s.Approvals, func(r Request) bool { return *r.Act == a })
}

// Requests lists all that waits for a person.
func (s *State) Requests() []Request {
	list := append([]Request{}, s.Approvals...)
	if s.Pending != nil {
		list = append(list, *s.Pending)
	}
	return list
}

// Requested asks a person to approve an act.
type Requested struct {
	Act
	Digest  string `json:"digest"`
	Summary string `json:"summary"`
	// Picture shows the target of an action in a browser or on a desktop.
	Picture *Image `json:"picture,omitempty"`
}

// Type implements Fact.
func (Requested) Type() string { return "requested" }

func (f Requested) fold(s *State) {
	s.Approvals = append(s.Approvals, Request{ID: RequestID(s.Seq), Kind: Approval, Summary: f.Summary, Act: &f.Act, Picture: f.Picture})
}

// decide turns a request for approval into a grant.
func (s *State) decide(f Decided) {
	i := slices.IndexFunc(s.Approvals, func(r Request) bool { return r.ID == f.Request })
	if i < 0 {
		return
	}
	r := s.Approvals[i]
	s.Approvals = slices.Delete(s.Approvals, i, i+1)
	if r.Act.Lasting && f.Scope == Once {
		f.Scope = ForTask
	}
	s.Grants = append(s.Grants, Grant{Request: r.ID, Approved: f.Approved, Scope: f.Scope, By: f.By, Act: *r.Act})
	if r.refused && !s.finished { // otherwise what waits for the answer gets it
		text := "The user has denied " + r.Act.Rule + ". Do without it."
		if f.Approved {
			text = "The user has allowed " + r.Act.Rule + ". Try again."
		}
		s.asides = append(s.asides, note(text))
	}
	if s.Status != Done { // else it was for a check before an apply
		s.reopen()
	}
}

// Permitted records who let an act happen. It is journaled before the act.
type Permitted struct {
	Act
	// By names the rule or the person. Request is set if it was their answer.
	By      string `json:"by"`
	Request string `json:"request,omitempty"`
	// Outside is set if the act has effects that no rewind can take back.
	Outside bool `json:"outside,omitempty"`
}

// Type implements Fact.
func (Permitted) Type() string { return "permitted" }

func (f Permitted) fold(s *State) {
	s.Grants = slices.DeleteFunc(s.Grants, func(g Grant) bool { return g.Request == f.Request && g.Scope != ForTask })
	s.Approvals = slices.DeleteFunc(s.Approvals, func(r Request) bool { return *r.Act == f.Act })
	if f.Outside {
		s.affect("used %s", f.Rule)
		s.Tainted = true
	}
}

// Forbidden records that an act was refused, for good or for want of an answer.
type Forbidden struct {
	Act
	Why string `json:"why"`
}

// Type implements Fact.
func (Forbidden) Type() string { return "forbidden" }

func (f Forbidden) fold(s *State) {
	for i, r := range s.Approvals {
		s.Approvals[i].refused = r.refused || *r.Act == f.Act
	}
}

// Withdrawn drops a request that the rules have come to settle.
type Withdrawn struct {
	Request string `json:"request"`
}

// Type implements Fact.
func (Withdrawn) Type() string { return "withdrawn" }

func (f Withdrawn) fold(s *State) {
	for _, r := range s.Approvals {
		if r.ID == f.Request && r.refused && !s.finished {
			s.asides = append(s.asides, note(fmt.Sprintf("The rules for %s have changed. Try again.", r.Act.Rule)))
		}
	}
	s.Approvals = slices.DeleteFunc(s.Approvals, func(r Request) bool { return r.ID == f.Request })
}

// Revoked takes back a person's answer.
type Revoked struct {
	Request string `json:"request"`
	By      string `json:"by,omitempty"`
}

// Type implements Fact.
func (Revoked) Type() string { return "revoked" }
func (Revoked) input()       {}

func (f Revoked) fold(s *State) {
	s.Grants = slices.DeleteFunc(s.Grants, func(g Grant) bool { return g.Request == f.Request })
}

// Hooked records that one of the user's hooks is about to run on the host.
type Hooked struct {
	Command string `json:"command"`
}

// Type implements Fact.
func (Hooked) Type() string { return "hooked" }

func (f Hooked) fold(s *State) { s.affect("ran the hook `%s` on your machine", f.Command) }
