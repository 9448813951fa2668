package act

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/policy"
)

// Limits are allow lists. One that is nil allows all. Looking is always among the kinds.
type Limits struct {
	// Domains are written as in host rules. Windows and Fields are patterns for Matches.
	Domains, Windows, Fields []string
	Kinds                    []Kind
	Regions                  []Box
}

// ParseLimits reads rules such as domain:example.org. Those of one sort make one list.
func ParseLimits(rules []string) (l Limits, err error) {
	for _, rule := range rules {
		if bad := l.add(rule); bad != nil {
			err = errors.Join(err, fmt.Errorf("the limit %.80q: %w", rule, bad))
		}
	}
	return l, err
}

func (l *Limits) add(rule string) error {
	sort, value, _ := strings.Cut(rule, ":")
	switch sort, value = fold(sort), strings.TrimSpace(value); {
	case value == "":
	case sort == "domain":
		l.Domains = append(l.Domains, value)
		_, err := policy.ParsePattern(value)
		return err
	case sort == "kind":
		if l.Kinds = append(l.Kinds, Kind(fold(value))); !slices.Contains(Kinds(), Kind(fold(value))) {
			return fmt.Errorf("name one kind of %s", Kinds())
		}
		return nil
	case sort == "window":
		l.Windows = append(l.Windows, value)
		return nil
	case sort == "field":
		l.Fields = append(l.Fields, value)
		return nil
	case sort == "region":
		region, err := parseRegion(value)
		l.Regions = append(l.Regions, region)
		return err
	}
	return errors.New("write domain:NAME, kind:KIND, window:TITLE, field:LABEL or region:LEFT TOP RIGHT BOTTOM")
}

func parseRegion(text string) (Box, error) {
	var edges []float64
	for _, word := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		n, err := strconv.ParseFloat(word, 64)
		if edges = append(edges, n); err != nil || !(n >= 0 && n <= 1) {
			edges = nil
			break
		}
	}
	if len(edges) != 4 || edges[0] >= edges[2] || edges[1] >= edges[3] {
		return Box{}, errors.New("give the left, top, right and bottom edges, from 0 to 1, as in region:0 0 0.5 1")
	}
	return Box{edges[0], edges[1], edges[2] - edges[0], edges[3] - edges[1]}, nil
}

// Reaches reports whether a host is among the domains.
func (l Limits) Reaches(host policy.Action) bool { return l.Domains == nil || host.Among(l.Domains) }

// CheckKind is the part of Check that is about kinds.
func (l Limits) CheckKind(kind Kind) error {
	if l.Kinds != nil && kind != Look && !slices.Contains(l.Kinds, kind) {
		return fmt.Errorf("%s is not among the kinds of action that are allowed, %s", kind, l.Kinds)
	}
	return nil
}

// Check says which list an action is not on. What cannot be placed is on none.
func (l Limits) Check(a Action) error {
	if err := l.CheckKind(a.Kind); err != nil {
		return err
	}
	pages := []string{a.URL, a.Site}
	if a.Kind == Open { // one may always leave
		pages = pages[:1]
	}
	for _, page := range pages {
		if host, ok := HostOf(page); ok && !l.Reaches(host) {
			return fmt.Errorf("%s is not among the domains that are allowed, %s", host.Subject, l.Domains)
		}
	}
	switch {
	case l.Windows != nil && !l.inWindow(a):
		return fmt.Errorf("it is not in one of the windows that are allowed, %q", l.Windows)
	case l.Regions != nil && !l.inRegion(a):
		return errors.New("it is not in one of the regions that are allowed")
	case l.Fields != nil && a.edits() && !Matches(l.Fields, a.Target.Label, a.Target.Field),
		l.Fields != nil && a.Drop.takesText() && !Matches(l.Fields, a.Drop.Label, a.Drop.Field):
		return fmt.Errorf("it is not in one of the fields that are allowed, %q", l.Fields)
	}
	return nil
}

func (l Limits) inWindow(a Action) bool {
	if a.Surface == Browser || a.Window+a.Program == "" && (a.Kind == Look || a.Kind == Open) {
		return true
	}
	return Matches(l.Windows, a.Window, a.Program) && (a.Onto == nil || Matches(l.Windows, a.Onto...))
}

func (l Limits) inRegion(a Action) bool {
	at := a.Point
	if at == nil && !a.Target.Box.Empty() {
		at = new(a.Target.Box.Centre())
	}
	inside := func(p *Point) bool { return slices.ContainsFunc(l.Regions, func(b Box) bool { return b.Has(*p) }) }
	if a.Kind == Look {
		return true
	} else if at == nil {
		return a.Kind == Open || a.Kind == Scroll || a.Kind == Dialog
	}
	return inside(at) && (a.To == nil || inside(a.To))
}

// edits reports whether an action may change what a field holds.
func (a Action) edits() bool {
	switch a.Kind {
	case Type, Select, Upload, Script, Call:
		return true
	case Key:
		return a.Target.takesText() || a.Target.isChoice() || a.Target.Role == ""
	case Drag: // which moves text that is selected
		return a.Target.takesText() || a.Target.isChoice()
	case Scroll: // a desktop's wheel turns these
		return a.Surface == Computer && slices.Contains([]string{"combobox", "spinbutton", "slider"}, a.Target.Role)
	}
	// A field's context menu can cut and paste.
	return a.Kind == Click && (a.Target.isChoice() || a.Text == "right" && a.Target.takesText())
}

func (t Target) takesText() bool {
	return slices.Contains([]string{"textbox", "searchbox", "combobox", "spinbutton"}, t.Role) || t.Input == "password"
}

func (t Target) isChoice() bool {
	return slices.Contains([]string{"checkbox", "radio", "switch", "slider", "listbox", "option"}, t.Role)
}

// HostOf returns the host that a page is fetched from. One that is misspelt is a host that no rule names.
func HostOf(page string) (host policy.Action, ok bool) {
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(page, "blob:"), "://")
	port, ok := map[string]int{"http": 80, "https": 443}[strings.ToLower(scheme)]
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 { // a browser is less strict about the rest than net/url
		rest = rest[:end]
	}
	if u, err := url.Parse("//" + rest); err == nil && ok {
		if u.Port() != "" {
			port, _ = strconv.Atoi(u.Port())
		}
		host, _ = policy.HostAction(u.Hostname(), port)
	}
	return host, ok
}
