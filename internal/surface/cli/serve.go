package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/server"
	"github.com/belay/belay/internal/version"
)

// served is with for what only a server does: the one that the user is logged in to, or else the one that runs here.
func (a *app) served(do func(ctx context.Context, c *belay.Remote, args []string) error) func(*cobra.Command, []string) error {
	return a.with(func(ctx context.Context, c belay.Client, args []string) error {
		if remote, ok := c.(*belay.Remote); ok {
			return do(ctx, remote, args)
		}
		running := server.Find(c.(*belay.Local).Home().Data, os.Getenv("BELAY_TOKEN"))
		if running == nil {
			return fmt.Errorf("%w: this needs a server, and none is running; start `belay serve`, or use another with `belay login`", belay.ErrInvalid)
		}
		remote, err := running.Connect(a.options)
		if err != nil {
			return err
		}
		return do(ctx, remote, args)
	})
}

func (a *app) serve() *cobra.Command { return a.server(nil) }

func (a *app) worker() *cobra.Command {
	w := &server.Worker{Abandon: func() { os.Exit(0) }}
	cmd := a.server(w)
	cmd.Use, cmd.Short = "worker", "Run the tasks that Temporal hands out"
	cmd.Long = cmd.Short + ". It listens only for /healthz and /metrics.\nWhen it is stopped, each task ends its step and goes to another worker."
	f := cmd.Flags()
	f.IntVar(&w.Slots, "slots", 16, "run `N` tasks at a time, each with its subagents")
	f.DurationVar(&w.Grace, "grace", 25*time.Second, "once it is stopped, wait this `DURATION` for steps to end")
	for _, name := range []string{"url", "rate", "openapi"} {
		_ = f.MarkHidden(name)
	}
	return cmd
}

func (a *app) server(worker *server.Worker) *cobra.Command {
	var (
		listen  string
		openAPI bool
		level   slog.Level
		opts    = server.Options{Version: version.String(), Worker: worker}
	)
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve the workbench and the HTTP API, and run tasks in the background", Args: arguments(0, 0),
		Long: `Serve the workbench and the HTTP API, and run tasks in the background.
It prints a link to sign in with. BELAY_TOKEN, if set, is the owner's token.
Ctrl-C pauses the running tasks, which go on when it is started again.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if openAPI {
				document, err := server.OpenAPI("1")
				if err == nil {
					_, err = fmt.Printf("%s\n", document)
				}
				return err
			}
			if !(opts.Rate > 0 && opts.Rate <= 1e6) || opts.Belay.Pool < 0 {
				return fmt.Errorf("%w: --rate has to be above zero and up to a million, and --pool cannot be negative", belay.ErrInvalid)
			}
			if worker != nil && (a.options.Fleet == nil || worker.Slots < 1) {
				return fmt.Errorf("%w: a worker needs BELAY_TEMPORAL_ADDRESS, and --slots above zero", belay.ErrInvalid)
			}
			pool := opts.Belay.Pool
			opts.Belay = a.options
			opts.Belay.Pool = pool
			l, err := listenAt(listen)
			if err != nil {
				return cmp.Or(a.servingAlready(cmd.Context()), err)
			}
			defer func() { _ = l.Close() }()
			opts.Token, opts.Log = os.Getenv("BELAY_TOKEN"), slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
			if a.json {
				opts.Log = slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
			}
			return server.Serve(cmd.Context(), l, opts, func(url, link string) {
				_ = a.result(map[string]string{"url": url, "link": link}, func() {
					if worker == nil {
						a.out.line("Belay is at %s. Sign in with:\n\n  %s\n", url, link)
					}
					if worker == nil && !server.HasWorkbench() {
						a.err.line("%s", style(yellow, server.NoWorkbench))
					}
				})
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&listen, "listen", usualAddress, "listen at `ADDR`")
	f.StringVar(&opts.URL, "url", "", "the `URL` that users reach it at, if that has another name, as behind a proxy")
	f.IntVar(&opts.Belay.Pool, "pool", 2, "keep `N` containers ready, if the sandbox is docker or kubernetes")
	f.Float64Var(&opts.Rate, "rate", server.DefaultRate, "let each user make `N` requests a second")
	f.TextVar(&level, "log-level", slog.LevelInfo, "log from this `LEVEL` up: debug, info, warn or error")
	f.BoolVar(&openAPI, "openapi", false, "print the API's OpenAPI document, and serve nothing")
	return cmd
}

// servingAlready says so if this home has a server. The link that it printed works only once, so here is another.
func (a *app) servingAlready(ctx context.Context) error {
	home, _ := a.options.Locate() // with no home, no server is found
	if running := server.Find(home.Data, os.Getenv("BELAY_TOKEN")); running != nil {
		if link, err := running.SignInLink(ctx); err == nil {
			return fmt.Errorf("%w: your server is running already. Sign in to it with:\n\n  %s", belay.ErrInvalid, link)
		}
	}
	return nil
}
