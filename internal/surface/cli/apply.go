package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay"
)

func (a *app) apply() *cobra.Command {
	var opts belay.ApplyOptions
	cmd := &cobra.Command{
		Use: "apply ID", Short: "Merge a task's changes into your files", Args: arguments(1, 1),
		Long: `Merge a task's changes into your files as they are now: all of them, or on a conflict none.
If your files have changed since the checks passed, the checks run again first.`,
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			t, err := c.Task(ctx, args[0])
			if err != nil {
				return err
			}
			d, err := a.deliver(ctx, c, t.ID, opts)
			if err != nil && !a.json {
				return err
			}
			return errors.Join(a.result(d, func() { a.out.delivery(t, d, opts) }), err)
		}),
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.BoolVar(&opts.DryRun, "dry-run", false, "only say what would change")
	f.BoolVar(&opts.Commit, "commit", false, "also commit the changes, on the current branch")
	f.StringVar(&opts.Branch, "branch", "", "commit the changes to a new branch `NAME`, and leave your files alone")
	f.StringVarP(&opts.Message, "message", "m", "", "the commit's message")
	f.BoolVarP(&opts.Consent, "yes", "y", false, "allow changes to files that run or grant by themselves, such as .envrc")
	f.BoolVar(&opts.NoVerify, "no-verify", false, "do not run the checks again")
	cmd.MarkFlagsMutuallyExclusive("commit", "branch")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.Changed("branch") && opts.Branch == "" {
			return errors.New("--branch needs a name")
		}
		return nil
	}
	return cmd
}

// deliver applies a task, asks for consent if need be, and gives each refusal its cure.
func (a *app) deliver(ctx context.Context, c belay.Client, id string, opts belay.ApplyOptions) (belay.Delivery, error) {
	a.err.setStatus("applying")
	d, err := c.Apply(ctx, id, opts)
	a.err.setStatus("")
	if _, conflict := errors.AsType[belay.Conflicts](err); conflict {
		return d, fmt.Errorf("%w\nTo have the task redo its part on your version: belay send %s \"go on\" && belay resume %[2]s", err, id)
	}
	switch {
	case errors.Is(err, belay.ErrCheckFailed):
		if t, err := c.Task(ctx, id); err == nil {
			(&story{screen: a.err}).checks(*t.Receipt)
		}
		return d, fmt.Errorf("%w\nHave the task mend that with `belay resume %s`, or apply as it is with --no-verify", err, id)
	case errors.Is(err, belay.ErrNeedsConsent):
		a.err.line("These changes need your yes:")
		a.err.block("  ", yellow, strings.Join(needingConsent(d), "\n"))
		if opts.Consent = a.confirm(ctx, "apply them?"); opts.Consent {
			return a.deliver(ctx, c, id, opts)
		}
		a.err.line("Nothing was changed. Read them with `belay diff %s`, then run `belay apply %[1]s --yes`.", id)
		return d, exitStatus(exitNeedsInput)
	}
	return d, err
}

func (s *screen) delivery(t belay.Task, d belay.Delivery, opts belay.ApplyOptions) {
	lines := changeLines(d.Changes, "")
	files, state := count(len(lines), "file"), style(yellow, "not verified")
	if d.Verified {
		state = style(green, "verified")
	}
	switch {
	case len(lines) == 0:
		s.line("Task %s has nothing to apply.", t.ID)
	case opts.DryRun:
		s.line("Would change %s in %s:", files, t.Project)
	case opts.Branch != "":
		s.line("Committed %s to the new branch %s, as %.10s (%s):", files, opts.Branch, d.Commit.ID, state)
	case opts.Commit:
		s.line("Applied %s to %s, and committed %.10s (%s):", files, t.Project, d.Commit.ID, state)
	default:
		s.line("Applied %s to %s (%s):", files, t.Project, state)
	}
	s.block("  ", "", strings.Join(lines, "\n"))
	if d.Rechecked {
		s.line("The checks ran again, on your files as they are now.")
	}
	if opts.DryRun {
		s.field("Needs -y", needingConsent(d), math.MaxInt)
	}
	s.field("Left out", append(pathLines(d.Protected, " (protected)"), pathLines(d.Ignored, " (ignored)")...), listed)
	if s.field("Outputs", pathLines(t.Outputs, ""), listed); len(t.Outputs) > 0 {
		s.line("Outputs are not applied. Copy out those that you want to keep, as they go with the task.")
	}
	if len(lines) > 0 && !opts.DryRun {
		s.line("To undo: belay unapply %s", t.ID)
	}
}

func (a *app) unapply() *cobra.Command {
	return &cobra.Command{
		Use: "unapply ID", Short: "Take a task's last apply back out of your files", Args: arguments(1, 1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			d, err := c.Unapply(ctx, args[0])
			if err != nil {
				return err
			}
			return a.result(d, func() {
				if lines := changeLines(d.Changes, ""); len(lines) > 0 || d.Commit == nil {
					a.out.line("Restored %s:", count(len(lines), "file"))
					a.out.block("  ", "", strings.Join(lines, "\n"))
				}
				if d.Commit != nil {
					a.out.line("Took commit %.10s off %s.", d.Commit.ID, strings.TrimPrefix(d.Commit.Ref, "refs/heads/"))
				} else if d.KeptCommit != "" {
					a.out.line("Commit %.10s stays, as it was pushed, checked out or built on.", d.KeptCommit)
				}
			})
		}),
	}
}
