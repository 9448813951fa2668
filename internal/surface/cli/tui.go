package cli

import (
	"context"
	"errors"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui"
)

// interactive has the program open the terminal UI when it is given no command.
func (a *app) interactive(root *cobra.Command) *cobra.Command {
	var (
		flags runFlags
		opts  tui.Options
	)
	f := flags.register(root).Flags()
	f.StringVar(&flags.agent, "agent", "", "give tasks to the agent of this `NAME`")
	f.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true }) // `belay run --help` has them
	f.BoolVarP(&opts.Continue, "continue", "c", false, "open the terminal UI on this project's latest task")
	f.StringVar(&opts.Task, "task", "", "open it on the task `ID`; it also takes the flags of run")
	root.MarkFlagsMutuallyExclusive("continue", "task")
	root.Use, root.Args, root.SuggestionsMinimumDistance = a.edition.Name+" [PROMPT]", openingPrompt, 2
	root.ValidArgsFunction = cobra.NoFileCompletions
	root.RunE = func(cmd *cobra.Command, args []string) error {
		switch usable := a.attended() && a.out.terminal; {
		case !usable && len(args)+f.NFlag() == 0:
			return cmd.Help()
		case !usable:
			return errors.New("the terminal UI needs a terminal; without one, use `belay run` or `belay resume`")
		case flags.detach:
			return errors.New("--detach is for `belay run` and `belay resume`")
		}
		a.started, opts.Request = true, belay.Request{Prompt: strings.Join(args, " "), Agent: flags.agent, Terms: flags.Terms}
		notices := make(chan string, 16)
		opts.Notices, a.options.Notice = notices, func(text string) {
			select {
			case notices <- text:
			default: // the UI has ended
			}
		}
		return a.with(func(ctx context.Context, c belay.Client, _ []string) error {
			home, err := a.options.Locate()
			if err = errors.Join(err, a.askTrustAgain(ctx, c)); err != nil {
				return err
			}
			opts.Client, opts.Data, opts.Wording = c, home.Data, wording()
			opts.Applies = func(t belay.Task) bool { return flags.applies(ctx, c, t) }
			return tui.Run(ctx, opts)
		})(cmd, args)
	}
	return root
}

// openingPrompt takes a bare word for a mistyped command, lest that be sent to a model.
func openingPrompt(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || cmd.ArgsLenAtDash() == 0 {
		return nil
	} else if strings.HasPrefix(args[0], "/") || strings.ContainsFunc(args[0], func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII }) {
		return arguments(1, 1)(cmd, args)
	}
	return unknownCommand(cmd, args[0])
}

// wording lends the UI what the commands print, as plain text.
func wording() tui.Wording {
	written := func(s *screen, write func()) string {
		s.held = &strings.Builder{}
		write()
		return s.held.String()
	}
	return tui.Wording{
		Story: func() func(string, belay.Event) string {
			s := &story{screen: &screen{file: os.Stdout}}
			return func(id string, e belay.Event) string { return written(s.screen, func() { s.tell(id, e) }) }
		},
		Details: func(t belay.Task) string {
			s := &screen{file: os.Stdout}
			return written(s, func() { s.details(t) })
		},
	}
}
