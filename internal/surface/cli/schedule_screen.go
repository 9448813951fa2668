package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/belay/belay"
)

func (a *app) schedules(list []belay.Scheduled) {
	if len(list) == 0 {
		a.err.line("No schedules yet. Add one with `belay schedule add NAME CRON PROMPT`.")
		return
	}
	rows := [][]styled{{{dim, "NAME"}, {dim, "CRON"}, {dim, "NEXT"}, {dim, "LAST RUN"}, {dim, "PROMPT"}}}
	for _, s := range list {
		next, last := styled{"", humanize.Time(s.Next)}, styled{dim, "none"}
		if s.Paused {
			next = styled{yellow, "paused"}
		} else if time.Since(s.Next) > 0 {
			next = styled{yellow, "overdue"}
		}
		if len(s.Runs) > 0 {
			last = runOutcome(s.Last())
		}
		rows = append(rows, []styled{{bold, s.Name}, {"", s.Cron}, next, last, {"", s.Prompt}})
	}
	a.out.table(rows)
}

func runOutcome(r belay.ScheduledRun) styled {
	switch {
	case r.Error != "":
		return styled{red, "did not start"}
	case r.Task == "":
		return styled{yellow, "about to start"}
	case r.State == "":
		return styled{dim, "removed"}
	}
	return verdict(belay.Task{State: r.State, Verified: r.Verified})
}

// onItsClock writes a time in a schedule's zone.
func onItsClock(s belay.Scheduled, t time.Time) string {
	if zone, err := time.LoadLocation(s.Zone); err == nil {
		t = t.In(zone)
	}
	return t.Format("Mon 2006-01-02 15:04 MST")
}

func nextRun(s belay.Scheduled) string {
	when := onItsClock(s, s.Next)
	switch last := s.Last(); {
	case s.Paused:
		return "none, as it is paused"
	case time.Since(s.Next) < 0:
		return when + ", " + humanize.Time(s.Next)
	case !s.Free() && last.Task != "":
		return fmt.Sprintf("overdue since %s; it waits for task %s, which is %s", when, last.Task, last.State)
	}
	return "overdue since " + when
}

func (s *screen) schedule(one belay.Scheduled) {
	unless := func(text string) []string {
		return slices.DeleteFunc([]string{text}, func(t string) bool { return t == "" })
	}
	s.line("%s  %s  %s", style(bold, one.Name), one.Cron, one.Zone)
	s.field("Prompt", strings.Split(one.Prompt, "\n"), listed)
	s.field("Works in", []string{cmp.Or(string(one.Dir), one.Repository, "an empty folder")}, 1)
	s.field("Agent", unless(one.Agent), 1)
	var (
		terms map[string]json.RawMessage
		lines []string
	)
	_ = json.Unmarshal(one.Terms, &terms) // it is an object
	for _, name := range slices.Sorted(maps.Keys(terms)) {
		var value any
		_ = json.Unmarshal(terms[name], &value)
		values, isList := value.([]any)
		if _, isText := value.(string); isText {
			values = []any{value}
		} else if !isList {
			values = []any{strings.Join(strings.Fields(string(terms[name])), " ")}
		} else if len(values) == 0 {
			values = []any{"none"}
		}
		for _, v := range values {
			lines = append(lines, fmt.Sprint(strings.ReplaceAll(name, "_", "-"), ": ", v))
		}
	}
	s.field("Terms", lines, len(lines))
	s.field("Uploads", one.Files, listed)
	s.field("Posts to", unless(one.To), 1)
	s.field("Next", []string{nextRun(one)}, 1)
	if len(one.Runs) == 0 {
		return
	}
	rows := [][]styled{{{dim, "RUN"}, {dim, "DUE"}, {dim, "STATE"}, {dim, "TASK"}}}
	for _, r := range one.Runs[:min(len(one.Runs), 10)] {
		due := onItsClock(one, r.Due)
		if r.ByHand {
			due += ", by hand"
		}
		rows = append(rows, []styled{{"", fmt.Sprint(r.Number)}, {"", due}, runOutcome(r), {bold, r.Task}})
	}
	s.line("")
	s.table(rows)
	if failure := one.Last().Error; failure != "" {
		s.line("")
		s.block("", red, "The last run did not start: "+failure)
	}
}
