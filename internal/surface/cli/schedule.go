package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/server"
)

func (a *app) schedule() *cobra.Command {
	type change func(belay.Client, context.Context, string) (belay.Scheduled, error)
	one := func(use, short string, do change, human func(belay.Scheduled), aliases ...string) *cobra.Command {
		return &cobra.Command{Use: use + " NAME", Short: short, Aliases: aliases, Args: arguments(1, 1), RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			s, err := do(c, ctx, args[0])
			if err != nil {
				return err
			} else if use != "rm" && !s.Paused {
				defer a.needsServer(c)
			}
			return a.result(s, func() { human(s) })
		})}
	}
	return withList(&cobra.Command{
		Use: "schedule", Aliases: []string{"schedules"}, Short: "Run tasks by the clock, and deliver their results to a chat", Args: arguments(0, 0),
		RunE: a.with(func(ctx context.Context, c belay.Client, _ []string) error {
			list, err := c.Schedules(ctx)
			if err != nil {
				return err
			} else if len(list) > 0 {
				defer a.needsServer(c)
			}
			return a.result(list, func() { a.schedules(list) })
		}),
	},
		a.addSchedule(),
		one("show", "Describe a schedule and its last runs", belay.Client.Scheduled, a.out.schedule),
		&cobra.Command{Use: "run NAME", Short: "Start a run now", Args: arguments(1, 1), RunE: a.with(a.runSchedule)},
		one("pause", "Keep a schedule from coming due", belay.Client.PauseSchedule, func(s belay.Scheduled) {
			a.out.line("Paused %s. `belay schedule resume %s` lets it go on.", s.Name, s.Name)
		}),
		one("resume", "Let it come due again, from now on", belay.Client.ResumeSchedule, func(s belay.Scheduled) { a.out.line("Resumed %s. Next: %s", s.Name, nextRun(s)) }),
		one("rm", "Delete a schedule, and leave its tasks", belay.Client.RemoveSchedule, func(s belay.Scheduled) { a.out.line("Removed %s.", s.Name) }, "remove"),
	)
}

func (a *app) addSchedule() *cobra.Command {
	var (
		flags runFlags
		req   belay.ScheduleRequest
		empty bool
	)
	cmd := &cobra.Command{
		Use: "add NAME CRON PROMPT", Short: "Have a task started in this folder, again and again", Args: arguments(3, 3),
		Long: `Have a task started in this folder, again and again, while ` + "`belay serve`" + ` runs.
CRON is minute, hour, day, month and weekday, in quotes, or @hourly, @daily, @weekly, @monthly or @yearly.
A PROMPT of - is read from stdin. Runs do not overlap, and times that were missed make one run.`,
		Example: `  belay schedule add deps "0 7 * * mon" "update the dependencies" --verify 'go test ./...' --allow registries
  belay schedule add news @daily "sum up yesterday's Go news" --no-folder --to telegram`,
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) (err error) {
			req.Name, req.Cron, req.Terms = args[0], args[1], flags.Terms
			if flags.apply {
				req.Apply = &flags.apply
			}
			if req.Zone == "" {
				req.Zone = belay.OwnZone()
			}
			prompt, err := readText(ctx, args[2])
			if req.Prompt = a.expand(ctx, c, prompt); !empty && req.Repository == "" {
				req.Dir, err = ".", errors.Join(err, a.askTrustAgain(ctx, c))
			}
			if err != nil {
				return err
			}
			s, err := c.AddSchedule(ctx, req, belay.Watcher{Warning: func(text string) { a.err.block("", yellow, text) }})
			if err != nil {
				return err
			}
			defer a.needsServer(c)
			if _, local := c.(*belay.Local); local && s.To != "" {
				defer a.err.line("The server checks at each run that you may post to %s. `belay schedule run %s` tries that now.", s.To, s.Name)
			}
			return a.result(s, func() { a.out.schedule(s) })
		}),
	}
	f := cmd.Flags()
	f.StringVar(&req.Zone, "zone", "", "read CRON in the time `ZONE`, such as Europe/Berlin, and not in this machine's")
	f.StringVar(&req.To, "to", "", "deliver each result to `CHANNEL`: slack:C0123, or just telegram for your direct messages")
	f.BoolVar(&empty, "no-folder", false, "give each run an empty folder, in place of this one")
	f.StringVar(&req.Repository, "repository", "", "give each run a fresh clone of `URL`, or of URL#REF, in place of this folder")
	f.BoolVar(&req.Replace, "replace", false, "replace the schedule of this name, and keep its runs")
	f.StringVar(&req.Agent, "agent", "", "give each run to the agent of this `NAME`")
	_ = flags.register(cmd).Flags().MarkHidden("detach") // every run is
	return cmd
}

// unserved reports whether nothing runs the client's schedules.
func unserved(c belay.Client) bool {
	local, ok := c.(*belay.Local)
	return ok && server.Find(local.Home().Data, "") == nil
}

func (a *app) needsServer(c belay.Client) {
	if unserved(c) {
		a.err.line("%s", style(yellow, "No server is running, so nothing will start. Schedules run only while `belay serve` or `belay app` does."))
	}
}

// runSchedule waits until the run has a task, if a server is there to give it one.
func (a *app) runSchedule(ctx context.Context, c belay.Client, args []string) error {
	s, err := c.RunSchedule(ctx, args[0])
	a.err.setStatus("starting")
	for err == nil && s.Last().Unstarted() && !unserved(c) {
		time.Sleep(200 * time.Millisecond)
		s, err = c.Scheduled(ctx, s.ID)
	}
	a.err.setStatus("")
	switch run := s.Last(); {
	case err != nil:
		return err
	case run.Error != "":
		return fmt.Errorf("%s did not start: %s", s.Name, run.Error)
	case run.Task == "":
		defer a.needsServer(c)
		return a.result(run, func() { a.err.line("A run of %s waits for the server.", s.Name) })
	default:
		defer a.err.line("It runs on the server. Follow it with: belay log %s --follow", run.Task)
		return a.result(run, func() { a.out.line("%s", run.Task) })
	}
}
