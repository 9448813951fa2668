package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/clipperhouse/displaywidth"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
)

func (a *app) ls() *cobra.Command {
	return &cobra.Command{
		Use: "ls", Short: "List the tasks, newest first", Args: arguments(0, 0),
		RunE: a.with(func(ctx context.Context, c belay.Client, _ []string) error {
			tasks, err := c.Tasks(ctx)
			return errors.Join(err, a.result(tasks, func() { a.table(tasks) }))
		}),
	}
}

func (a *app) table(tasks []belay.Task) {
	if len(tasks) == 0 {
		a.err.line("No tasks yet. Start one with `belay run PROMPT`, or try `belay demo`.")
		return
	}
	rows := [][]styled{{{dim, "ID"}, {dim, "STATE"}, {dim, "CHANGES"}, {dim, "UPDATED"}, {dim, "PROJECT"}, {dim, "PROMPT"}}}
	for _, t := range tasks {
		state, changes := verdict(t), count(len(t.Changes), "file")
		if t.Sandbox == belay.Unsandboxed {
			state.text += " (unsandboxed)"
		}
		if len(t.Changes) == 0 && len(t.Applied) > 0 {
			changes = "applied"
		} else if t.Branch != "" && !t.Unapplied {
			changes = "on a branch"
		}
		rows = append(rows, []styled{
			{bold, t.ID}, state, {"", changes}, {"", humanize.Time(t.Updated)}, {"", brief(filepath.Base(string(t.Project)), 20)}, {"", t.Prompt},
		})
	}
	a.out.table(rows)
}

// table aligns rows, and cuts the last column to the screen.
func (s *screen) table(rows [][]styled) {
	last := len(rows[0]) - 1
	widths, room := make([]int, last), s.width()
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], displaywidth.String(row[i].text)+2)
		}
		room -= widths[i]
	}
	for _, row := range rows {
		var cells []any
		for i, width := range widths {
			cells = append(cells, row[i], strings.Repeat(" ", width-displaywidth.String(row[i].text)))
		}
		s.line(strings.Repeat("%s", 2*last+1), append(cells, style(row[last].code, brief(row[last].text, room)))...)
	}
}

func (a *app) show() *cobra.Command {
	return &cobra.Command{
		Use: "show ID", Short: "Show how a task stands, with its receipt", Args: arguments(1, 1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			t, err := c.Task(ctx, args[0])
			if err != nil {
				return err
			}
			return a.result(t, func() { a.out.details(t) })
		}),
	}
}

func (s *screen) details(t belay.Task) {
	s.block("> ", cyan, t.Prompt)
	if s.line(""); t.Answer != "" {
		s.block("", "", t.Answer)
		s.line("")
	}
	s.report(t, math.MaxInt)
	s.field("Project", []string{name(t.Project)}, 1)
	s.field("Model", []string{t.Model + ", " + confinement(t.Sandbox)}, 1)
	s.field("Skills", t.Skills, math.MaxInt)
	var children []string
	for _, c := range t.Children {
		children = append(children, fmt.Sprintf("%s %s: %s", c.ID, cmp.Or(c.Status, "at work"), brief(c.Task, s.width()-40)))
	}
	s.field("Subagents", children, math.MaxInt)
	s.field("Protects", t.Goal.Protect, math.MaxInt)
	s.next(t)
	if r := t.Receipt; r != nil {
		s.line("\n%s %s", style(bold, "Receipt"), style(dim, fmt.Sprintf("snapshot %.12s, goal %.12s", r.Snapshot, r.Goal)))
		(&story{screen: s, full: true}).checks(*r)
	}
}

func (a *app) log() *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use: "log ID", Short: "Print all that happened in a task", Args: arguments(1, 1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			t, err := c.Task(ctx, args[0])
			if err != nil {
				return err
			}
			s := story{screen: a.out, full: true}
			for e, err := range c.Events(ctx, t.ID, 0, follow) {
				if err == nil {
					err = a.result(e, func() { s.tell(t.ID, e) })
				}
				if err != nil {
					return err
				}
			}
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing until the task stops")
	return cmd
}

func (a *app) diff() *cobra.Command {
	return &cobra.Command{
		Use: "diff ID", Short: "Print a task's unapplied changes, as a patch that git apply takes", Args: arguments(1, 1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			if !a.json && !a.out.interactive() {
				return c.Diff(ctx, args[0], os.Stdout)
			}
			t, err := c.Task(ctx, args[0])
			if err != nil {
				return err
			}
			var patch strings.Builder
			if err := c.Diff(ctx, t.ID, &patch); err != nil {
				return err
			}
			return a.result(map[string]any{"changes": t.Changes, "patch": patch.String()}, func() { a.out.patch(patch.String()) })
		}),
	}
}

// patch shows a patch to a person.
func (s *screen) patch(text string) {
	if text == "" {
		s.line("The task has no unapplied changes.")
	}
	for code, line := range words.Patch(text) {
		s.line("%s", style(code, line))
	}
}
