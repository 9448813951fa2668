// Package cli is Belay's command line.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/version"
)

// Exit statuses, beside those of a task's states.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitNeedsInput  = 3
	exitBudget      = 4
	exitInterrupted = 130
)

// exitStatus ends the program with nothing more to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// app is one run of the program.
type app struct {
	out, err *screen
	json     bool
	edition  Edition
	options  belay.Options
	detached bool
	// started is set once cobra has accepted the command line.
	started bool
}

// MainWith is Main for any edition.
func MainWith(edition Edition) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once, which is safe too

	a := &app{edition: edition, out: newScreen(os.Stdout), err: newScreen(os.Stderr)}
	a.options.Notice = func(text string) { a.err.line("%s", style(dim, text)) }
	a.detached = os.Getenv(detachedVariable) != "" && os.Unsetenv(detachedVariable) == nil
	cmd, err := a.root().ExecuteContextC(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	} else if errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	a.err.line("%s %s", style(red, "belay:"), strings.TrimSpace(strings.TrimPrefix(err.Error(), belay.ErrInvalid.Error()+": ")))
	switch {
	case !a.started:
		a.err.line("See `%s --help`.", cmd.CommandPath())
	case errors.Is(err, belay.ErrNotFound):
		a.err.line("`belay ls` lists the tasks.")
	case !errors.Is(err, belay.ErrInvalid) && !errors.Is(err, belay.ErrSubagent):
		return exitFailure
	}
	return exitUsage
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   a.edition.Name,
		Short: "Give an AI agent a task, leave, and come back to a verified result",
		Long: `Give an AI agent a task, leave, and come back to a verified result.

With no command, Belay opens its terminal UI in this folder.
The agent works in a sandbox, on a copy of your files. They change only when you apply.
Wherever a command takes an ID, a unique prefix of it or "last" will do.`,
		Example: `  belay
  belay "explain this project" --mode plan
  belay --continue
  belay run "make the failing test pass" --verify 'go test ./...' --protect '*_test.go'
  belay diff last
  belay apply last`,
		Version: version.String(), SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.SetFlagErrorFunc(flagError)
	cobra.EnableCommandSorting = false
	if a.edition.Works {
		root.AddCommand(a.enlist(a.worker()))
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Work", []*cobra.Command{a.run(), a.resume(), a.send(), a.decide(true), a.decide(false), a.pause(), a.cancel(), a.schedule(), a.demo(), a.eval(), a.serve(), a.desktop(), a.acp()}},
		{"Review", []*cobra.Command{a.ls(), a.show(), a.log(), a.diff(), a.actions(), a.shell(), a.apply(), a.unapply(), a.rewind(), a.fork(), a.learn(), a.rm(), a.export(), a.importTasks()}},
		{"Set up", []*cobra.Command{a.init(), a.trust(), a.refresh(), a.models(), a.skills(), a.mcp(), a.permissions(), a.secret(), a.profiles(), a.memory(), a.chat(), a.login(), a.logout(), a.doctor()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID, cmd.SuggestFor = group.title, otherNames[cmd.Name()]
			root.AddCommand(a.enlist(cmd))
		}
	}
	return a.interactive(root)
}

// enlist gives a command and those below it what all have in common.
func (a *app) enlist(cmd *cobra.Command) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.started = true
		leave, err := a.edition.Join(cmd.Context(), &a.options)
		if err != nil {
			return err
		}
		defer func() { _ = leave() }() // all that matters was committed
		return run(cmd, args)
	}
	if cmd.ValidArgsFunction = cobra.NoFileCompletions; strings.Contains(cmd.Use, " ID") {
		cmd.ValidArgsFunction = a.completeID
	}
	for _, sub := range cmd.Commands() {
		a.enlist(sub)
	}
	return cmd
}

// action is a command's work, with the home open.
type action func(ctx context.Context, c belay.Client, args []string) error

func (a *app) with(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := belay.OpenOrConnect(cmd.Context(), a.options)
		if err != nil {
			return err
		}
		defer func() { _ = c.Close() }() // all that matters was committed
		return do(cmd.Context(), c, args)
	}
}

func (a *app) completeID(cmd *cobra.Command, args []string, prefix string) (ids []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 && cmd.Name() != "rm" {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	_ = a.with(func(ctx context.Context, c belay.Client, _ []string) error {
		tasks, err := c.Tasks(ctx)
		for _, t := range append([]belay.Task{{ID: "last", Prompt: "the newest task"}}, tasks...) {
			if strings.HasPrefix(t.ID, prefix) {
				ids = append(ids, t.ID+"\t"+brief(t.Prompt, 60))
			}
		}
		return err
	})(cmd, nil)
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// result prints v if JSON was asked for, and otherwise calls human.
func (a *app) result(v any, human func()) error {
	if !a.json {
		human()
		return nil
	}
	enc := json.NewEncoder(os.Stdout)
	enc.SetEscapeHTML(false)
	if _, event := v.(belay.Event); !event {
		enc.SetIndent("", "  ")
	}
	return enc.Encode(v)
}
