package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/desktop"
	"github.com/belay/belay/internal/surface/server"
	"github.com/belay/belay/internal/version"
)

func (a *app) desktop() *cobra.Command {
	var (
		listen          string
		companion, mute bool
	)
	cmd := &cobra.Command{
		Use: "app", Short: "Open the workbench in its own window, with a tray icon and notifications", Args: arguments(0, 0),
		Long: `Open the workbench in its own window, with a tray icon and notifications.
It starts the server unless one is running, and keeps the machine awake while a task runs.
It goes on when the window is closed. Ctrl-C, or Quit in the tray, ends it.`,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ctx, stop := context.WithCancel(cmd.Context())
			defer stop()
			c, err := belay.Open(ctx, a.options)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, c.Close()) }()
			find := func() *server.Running { return server.Find(c.Home().Data, os.Getenv("BELAY_TOKEN")) }
			started := find() == nil
			if started {
				ended, failure := serveBehind(ctx, listen, stop)
				if failure != nil {
					return failure
				}
				defer func() { stop(); err = errors.Join(err, <-ended) }()
			}
			d := &desktop.Desktop{Client: c, Notice: a.options.Notice, Link: func(ctx context.Context) (string, error) {
				if running := find(); running != nil {
					return running.SignInLink(ctx)
				}
				return "", errors.New("the server has stopped; run `belay app` again")
			}}
			if cmd.Flags().Changed("mute") {
				err = d.Mute(mute)
			}
			page := "/"
			if companion {
				page = desktop.Companion
			}
			if err = errors.Join(err, d.Open(ctx, page)); err != nil {
				return err
			}
			_ = a.result(map[string]bool{"started_server": started}, func() { a.out.line("Belay is open.") })
			elsewhere, err := d.Attend(ctx)
			if elsewhere && started { // that one needs the server
				<-ctx.Done()
			}
			return err
		},
	}
	f := cmd.Flags()
	f.StringVar(&listen, "listen", usualAddress, "if it has to start the server, listen at `ADDR`")
	f.BoolVar(&companion, "companion", false, "open only the small window with the most urgent state")
	f.BoolVar(&mute, "mute", false, "show no notifications, until --mute=false")
	return cmd
}

// serveBehind returns once a server answers. When that has ended, it calls stop and sends its error.
func serveBehind(ctx context.Context, listen string, stop func()) (ended <-chan error, err error) {
	l, err := listenAt(listen)
	if err != nil {
		return nil, err
	}
	opts := server.Options{Version: version.String(), Token: os.Getenv("BELAY_TOKEN"), Log: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))}
	ready, result := make(chan struct{}), make(chan error, 1)
	go func() {
		defer stop()
		defer func() { _ = l.Close() }()
		result <- server.Serve(ctx, l, opts, func(_, _ string) { close(ready) })
	}()
	select {
	case <-ready:
		return result, nil
	case err := <-result:
		return nil, errors.Join(err, ctx.Err())
	}
}

// usualAddress is where a server listens, unless it is told otherwise.
const usualAddress = "127.0.0.1:7420"

func listenAt(address string) (net.Listener, error) {
	l, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; name another address, as in --listen 127.0.0.1:8080", belay.ErrInvalid, err)
	}
	return l, nil
}
