package policy

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

const maxRule = 1024

// A matcher is a parsed rule.
type matcher interface {
	covers(Action) bool
}

// Check says what is wrong with a rule that a user typed and how to mend it, or returns nil.
func Check(rule string) error {
	if _, err := parse(rule); err != nil {
		return fmt.Errorf("rule %.80q: %w", rule, err)
	}
	return nil
}

func parse(rule string) (matcher, error) {
	kind, subject, _ := strings.Cut(rule, ":")
	switch {
	case len(rule) > maxRule:
		return nil, fmt.Errorf("it is longer than %d bytes", maxRule)
	case rule == "registries" || rule == "host:registries":
		return registries{}, nil
	case Kind(rule) == Research:
		return research{}, nil
	case Kind(kind) == Host:
		return ParsePattern(subject)
	case Kind(kind) == Tool:
		return parseTools(subject)
	case Kind(kind) == Doing:
		return parseDeeds(subject)
	case kind == "window":
		return parseWindow(subject)
	}
	if host := hostOfURL(rule); host != "" {
		return nil, fmt.Errorf("a rule names a host, not a URL: write host:%s", host)
	}
	if _, err := ParsePattern(rule); err == nil && (strings.Contains(rule, ".") || kind == "localhost") {
		return nil, fmt.Errorf("it does not say its kind: write host:%s", rule)
	}
	if _, err := parseTools(rule); err == nil && kind == rule {
		return nil, fmt.Errorf("it does not say its kind: write tool:%s for a tool, or host:NAME for a host", rule)
	}
	return nil, errors.New("write host:NAME, tool:NAME, registries or research")
}

type research struct{}

func (research) covers(a Action) bool { return a.Kind == Research }

// tools is one tool, or all whose names start alike.
type tools struct {
	name   string
	prefix bool
}

func parseTools(text string) (tools, error) {
	if name, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return tools{name: name}, nil
	}
	server, all := strings.CutSuffix(text, "/*")
	switch {
	case text == "*":
		return tools{prefix: true}, nil
	case !isToolName(server):
		return tools{}, errors.New("name one tool, as in tool:bash, or all of one server's, as in tool:github/*")
	case all:
		return tools{name: server + "/", prefix: true}, nil
	}
	return tools{name: text}, nil
}

func (t tools) covers(a Action) bool {
	return a.Kind == Tool && (a.Subject == t.name || t.prefix && strings.HasPrefix(a.Subject, t.name))
}

func isToolName(name string) bool {
	return name != "" && !strings.HasSuffix(name, "/") && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:", r)
	})
}
