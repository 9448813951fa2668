package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/surface/acp"
	"github.com/belay/belay/internal/version"
)

func (a *app) acp() *cobra.Command {
	return &cobra.Command{
		Use: "acp", Short: "Be an editor's agent, by the Agent Client Protocol", Args: arguments(0, 0),
		Long: `Speak the Agent Client Protocol on stdin and stdout.
An editor such as Zed or a JetBrains IDE runs this; add it there as a custom agent.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.attended() {
				a.err.line("Waiting for an editor's messages. See `belay acp --help`; Ctrl-C ends this.")
			}
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // tasks are paused when the editor goes, and not killed
			return acp.Serve(cmd.Context(), os.Stdin, os.Stdout, acp.Options{Belay: a.options, Version: version.String()})
		},
	}
}
