// Package policy decides whether an action is allowed, needs a yes or is denied,
// and which addresses a sandbox may reach. It does no I/O.
//
// A rule covers what it names and no more:
//
//	host:example.org       that name, on any port
//	host:example.org:8443  that name and port
//	host:*.example.org     every name under it, but not itself
//	host:192.0.2.0/24      addresses that a request spells out; also host:[2001:db8::1]:443
//	host:*                 every host
//	registries             the common public package registries
//	research               searches, and fetches of URLs that the model did not compose
//	tool:bash              that tool; a name with odd characters goes in double quotes
//	tool:github/*          every tool of that server
//	tool:*                 every tool
//	action:pay             paying, in a browser or on a desktop; also delete, send, sign-in, upload and *
//	action:send@example.org  that deed, at those hosts
//	window:Calculator      a window of the user's own desktop
package policy

import (
	"net"
	"slices"
	"strconv"
	"strings"
)

// Kind is a sort of action, and the prefix of the rules about it.
type Kind string

// The kinds of action.
const (
	Host Kind = "host"
	Tool Kind = "tool"
	// Doing is a Deed at a place.
	Doing Kind = "action"
	// Research has no subject.
	Research Kind = "research"
)

// Action is something that a task is about to do.
type Action struct {
	Kind Kind
	// Subject is a host:port from HostAction, or a tool's name, such as bash or github/create_issue.
	Subject string
	// Risky says that the action crosses the sandbox's boundary, as a host always does.
	Risky bool
}

// HostAction is the action of connecting to host. Every spelling of one host
// gives the same action, and what is no host name gives an error.
func HostAction(host string, port int) (Action, error) {
	host, err := normalise(host)
	if err == nil {
		port, err = parsePort(strconv.Itoa(port))
	}
	if err != nil {
		return Action{}, err
	}
	return Action{Kind: Host, Subject: net.JoinHostPort(host, strconv.Itoa(port)), Risky: true}, nil
}

// Target returns the host, without brackets, and the port of an action from HostAction.
func (a Action) Target() (host string, port int) {
	host, digits, _ := net.SplitHostPort(a.Subject)
	port, _ = strconv.Atoi(digits)
	return host, port
}

// Rule returns the narrowest rule that covers a.
func (a Action) Rule() string {
	subject := a.Subject
	if a.Kind == Research {
		return string(Research)
	} else if a.Kind == Tool && !isToolName(subject) {
		// A server names its own tools, and must not win a wildcard by calling one "*".
		subject = strconv.Quote(subject)
	}
	return string(a.Kind) + ":" + subject
}

// ActionOf returns the action whose Rule is the given one.
func ActionOf(rule string) Action {
	kind, subject, _ := strings.Cut(rule, ":")
	if name, err := strconv.Unquote(subject); err == nil {
		subject = name
	}
	return Action{Kind: Kind(kind), Subject: subject}
}

// Among reports whether a's subject is among some, each written as in a rule of its kind.
func (a Action) Among(subjects []string) bool {
	return slices.ContainsFunc(subjects, func(subject string) bool {
		r, err := parse(string(a.Kind) + ":" + subject)
		return err == nil && r.covers(a)
	})
}

// Verdict is what a policy says of an action.
type Verdict string

// The verdicts.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Deny  Verdict = "deny"
)

// Policy is three lists of rules. A malformed rule covers nothing; Check finds those.
type Policy struct {
	Allow, Ask, Deny []string
}

// Decide returns the verdict on a and the rule that gave it. Deny beats ask, which
// beats allow. With no rule, a risky action asks and any other is allowed.
func (p Policy) Decide(a Action) (v Verdict, rule string) {
	for _, list := range []struct {
		verdict Verdict
		rules   []string
	}{{Deny, p.Deny}, {Ask, p.Ask}, {Allow, p.Allow}} {
		for _, text := range list.rules {
			if r, err := parse(text); err == nil && r.covers(a) {
				return list.verdict, text
			}
		}
	}
	if a.Risky || a.Kind != Tool {
		return Ask, ""
	}
	return Allow, ""
}

// Names reports whether an allow rule covers a's host by its name, address or
// range, rather than by a wildcard. That is what Reachable means by named.
func (p Policy) Names(a Action) bool {
	return slices.ContainsFunc(p.Allow, func(text string) bool {
		r, err := parse(text)
		hosts, ok := r.(Pattern)
		return err == nil && ok && !hosts.wild() && r.covers(a)
	})
}
