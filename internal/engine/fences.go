package engine

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/task"
)

// fences are the bounds of a task's actions. An action has to lie within each of the limits.
type fences struct {
	limits   []act.Limits
	broken   error
	forward  []int
	planning bool
}

// fences are the administrator's, the user's as they are now, and those that the task was given.
func (s *Session) fences() fences {
	f := fences{forward: s.State.Forward, planning: s.State.Mode == task.Plan}
	lists := append([][]string{s.engine.Settings.Only, s.State.ProjectOnly}, s.State.Only)
	if t := s.engine.Tenancy; t != nil {
		lists = slices.Insert(lists, 0, t.Ceiling().Only)
	}
	for _, rules := range lists {
		l, err := act.ParseLimits(rules)
		f.limits, f.broken = append(f.limits, l), cmp.Or(f.broken, err)
	}
	return f
}

func (f fences) check(a act.Action) error {
	// A file, or a page of the browser's own, would show its cookies.
	scheme, _, _ := strings.Cut(strings.ToLower(a.URL), ":")
	if _, web := act.HostOf(a.URL); a.Kind == act.Open && a.URL != "" && (!web || scheme == "blob") && a.URL != "about:blank" {
		return errors.New("only http and https URLs can be opened; serve a file from the sandbox, and open it at localhost")
	}
	if f.planning && f.outside(a) != "" && !a.Browses() {
		return errors.New("in plan mode, what lies outside the sandbox can only be looked at")
	}
	for _, l := range f.limits {
		if err := l.Check(a); err != nil {
			return err
		}
	}
	return f.broken
}

func (f fences) checkKind(kind act.Kind) (err error) {
	for _, l := range f.limits {
		err = cmp.Or(err, l.CheckKind(kind))
	}
	return err
}

func (f fences) reach(host policy.Action) bool {
	return f.broken == nil && !slices.ContainsFunc(f.limits, func(l act.Limits) bool { return !l.Reaches(host) })
}

// own reports whether a host is one of the task's own servers.
func (f fences) own(host policy.Action) bool {
	_, port := host.Target()
	return policy.Loopback(host) && !slices.Contains(f.forward, port)
}

// outside names the place outside the sandbox where an action may have an effect, or returns "".
func (f fences) outside(a act.Action) string {
	if a.Surface != act.Browser {
		return map[bool]string{true: "desktop"}[a.Host]
	}
	for _, page := range []string{a.URL, a.Site} {
		if host, ok := act.HostOf(page); ok && !f.own(host) {
			return cmp.Or(host.Subject, "unknown")
		}
	}
	if _, placed := act.HostOf(a.Site); placed || a.Kind == act.Open || a.Kind == act.Look {
		return ""
	}
	return "unknown" // a frame with no address may be any site's
}
