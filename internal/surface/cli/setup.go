package cli

import (
	"context"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/demo"
	"github.com/belay/belay/internal/surface/server"
)

func (a *app) init() *cobra.Command {
	var (
		t       belay.Terms
		replace bool
	)
	cmd := &cobra.Command{
		Use: "init", Short: "Save this project's usual checks and protected paths", Args: arguments(0, 0),
		Long: "Save this project's usual goal in " + config.ProjectFile + ". What no flag gives is proposed from its files.",
		RunE: func(*cobra.Command, []string) error {
			goal, file, err := belay.Init(".", belay.Goal{
				Verify: t.Verify, Protect: t.Protect, MaxSteps: t.MaxSteps, MaxTime: t.MaxTime, MaxTokens: t.MaxTokens, MaxCost: t.MaxCost,
			}, replace)
			if err != nil {
				return err
			}
			return a.result(map[string]any{"file": file, "verify": goal.Verify, "protect": goal.Protect}, func() {
				a.out.line("Saved %s, for every task in this project:", file)
				a.out.field("Verify", goal.Verify, math.MaxInt)
				a.out.field("Protect", goal.Protect, math.MaxInt)
				if len(goal.Protect) > 0 {
					a.out.line("For a task that should change those, add --protect '!*'.")
				}
			})
		},
	}
	goalFlags(cmd, &t)
	cmd.Flags().BoolVar(&replace, "force", false, "replace existing settings")
	return cmd
}

func (a *app) refresh() *cobra.Command {
	return &cobra.Command{
		Use: "refresh", Short: "Have this project's set-up command run again for the next task", Args: arguments(0, 0),
		RunE: a.with(func(_ context.Context, c belay.Client, _ []string) error {
			count, err := c.Refresh(".")
			if err != nil {
				return err
			}
			return a.result(map[string]int{"discarded": count}, func() {
				a.out.line("Base snapshots discarded: %d. If there is a `setup` setting, the next task runs it.", count)
			})
		}),
	}
}

func (a *app) models() *cobra.Command {
	return &cobra.Command{
		Use: "models", Short: "List the models that you can use, with their windows and prices", Args: arguments(0, 0),
		RunE: a.with(func(ctx context.Context, c belay.Client, _ []string) error {
			models, err := c.Models(ctx)
			if err != nil {
				return err
			}
			rows := [][]styled{{{dim, "MODEL"}, {dim, "WINDOW"}, {dim, "PRICE OF A MILLION TOKENS"}}}
			for _, m := range models {
				window, price := tokens(int64(m.ContextWindow)), "unknown"
				if m.Assumed {
					window += " (assumed)"
				}
				if p := m.Price; p != nil && p.Input+p.Output == 0 {
					price = "free"
				} else if p != nil {
					price = fmt.Sprintf("$%.4g in, $%.4g out", p.Input, p.Output)
				}
				rows = append(rows, []styled{{"", m.Ref}, {"", window}, {"", price}})
			}
			return a.result(append([]belay.ModelInfo{}, models...), func() { a.out.table(rows) })
		}),
	}
}

func (a *app) doctor() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check that tasks can run here", Args: arguments(0, 0),
		RunE: a.with(func(ctx context.Context, c belay.Client, _ []string) error {
			findings, status := c.Doctor(ctx, "."), exitStatus(0)
			if _, local := c.(*belay.Local); local && !server.HasWorkbench() {
				findings = append(findings, belay.Finding{Name: "workbench", OK: true, Detail: server.NoWorkbench})
			}
			for _, f := range findings {
				mark := style(green, "ok  ")
				if !f.OK {
					mark, status = style(red, "FAIL"), exitFailure
				}
				if first, rest, _ := strings.Cut(f.Detail, "\n"); !a.json {
					a.out.line("%s %s %s", mark, style(bold, fmt.Sprintf("%-9s", f.Name)), first)
					a.out.block("", "", rest) // unindented, as it may be there to paste
				}
			}
			if err := a.result(findings, func() {}); err != nil {
				return err
			}
			return status
		}),
	}
}

func (a *app) demo() *cobra.Command {
	flags := runFlags{Terms: belay.Terms{Model: "demo/scripted", Verify: []string{demo.Verify}, Protect: []string{demo.Protect}}}
	cmd := &cobra.Command{
		Use: "demo", Short: "Run a small real task with a scripted model; needs no key", Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := demo.Project()
			if err != nil {
				return err
			}
			url, stop := demo.Serve()
			defer stop()
			a.options.Environ = append(os.Environ(), "BELAY_SERVER=off") // the scripted model is in this process
			a.options.Configure = func(s *belay.Settings) {
				s.Goal, s.Fallback = config.Goal{}, ""
				s.Models = config.Models{Providers: map[string]config.Provider{"demo": {BaseURL: url}}}
			}
			a.err.line("%s", style(yellow, "The model's replies are scripted. The sandbox, the journal and the check are real."))
			a.err.line("In %s: belay run %q --verify '%s' --protect '%s'\n", dir, demo.Prompt, demo.Verify, demo.Protect)
			return a.with(func(ctx context.Context, c belay.Client, _ []string) error {
				return a.follow(ctx, c, &flags, func(w belay.Watcher) (belay.Task, error) {
					return c.Run(ctx, belay.Request{Prompt: demo.Prompt, Dir: dir, Terms: flags.Terms}, w)
				})
			})(cmd, args)
		},
	}
	flags.cmd = cmd
	cmd.Flags().StringVar(&flags.Sandbox, "sandbox", "", "where commands run: `KIND` is native, docker, or none for no sandbox")
	return cmd
}
