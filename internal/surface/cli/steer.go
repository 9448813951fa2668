package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/task"
)

func (a *app) send() *cobra.Command {
	return &cobra.Command{
		Use: "send ID TEXT", Short: "Steer a task, answer its question, or give it more to do", Args: arguments(2, 2),
		Long: `Steer a running task, answer its question, or give a finished one more to do.
A TEXT of - is read from stdin. A running task gets it at its next step, and any other when you resume it.`,
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			text, err := readText(ctx, args[1])
			if err != nil {
				return err
			}
			if t, err := c.Task(ctx, args[0]); err == nil && t.State != belay.Running {
				for _, p := range t.Pending {
					if p.Kind != task.Question {
						a.err.line("%s a message is a no to this request; a yes is `belay approve`: %s", style(yellow, "note:"), p.Summary)
					}
				}
			}
			return a.recorded(c.Send(ctx, args[0], a.expand(ctx, c, text)))
		}),
	}
}

func (a *app) decide(approve bool) *cobra.Command {
	var forTask, always bool
	cmd := &cobra.Command{
		Use: "deny ID [REQUEST]", Short: "Say no to what a task asks for", Args: arguments(1, 2),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			answer := belay.No
			switch {
			case always:
				answer = belay.Always
			case forTask:
				answer = belay.ForTask
			case approve:
				answer = belay.Once
			}
			return a.recorded(c.Decide(ctx, args[0], append(args, "")[1], answer))
		}),
	}
	if approve {
		cmd.Use, cmd.Short = "approve ID [REQUEST]", "Say yes to what a task asks for, once"
		cmd.Flags().BoolVar(&forTask, "task", false, "for the rest of this task")
		cmd.Flags().BoolVar(&always, "always", false, "for every task, until you revoke it")
		cmd.MarkFlagsMutuallyExclusive("task", "always")
	}
	return cmd
}

func (a *app) recorded(t belay.Task, err error) error {
	if err != nil {
		return err
	}
	return a.result(t, func() {
		switch t.State {
		case belay.Running:
			a.out.line("Recorded. Task %s gets it at its next step.", t.ID)
		case belay.NeedsInput:
			a.out.line("Recorded. Task %s has more to ask:", t.ID)
			a.out.requests(t)
		default:
			a.out.line("Recorded. Go on with: belay resume %s", t.ID)
		}
	})
}

func (a *app) pause() *cobra.Command {
	return a.halt("pause ID", "Stop a task, so that it can be resumed", belay.Client.Pause)
}

func (a *app) cancel() *cobra.Command {
	return a.halt("cancel ID", "Give a task up; its changes stay until you remove it", belay.Client.Cancel)
}

func (a *app) halt(use, short string, halt func(belay.Client, context.Context, string) (belay.Task, error)) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: arguments(1, 1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			t, err := halt(c, ctx, args[0])
			if err != nil {
				return err
			}
			return a.result(t, func() { a.out.line("Task %s: %s", t.ID, verdict(t)) })
		}),
	}
}

func (a *app) rm() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use: "rm ID...", Short: "Delete tasks, and all that they stored", Args: arguments(1, -1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			var removed []string
			for _, arg := range args {
				id, err := c.Remove(ctx, arg, force)
				if errors.Is(err, belay.ErrUnapplied) && a.confirm(ctx, "task "+id+" has unapplied changes or outputs; delete them?") {
					id, err = c.Remove(ctx, id, true)
				}
				if errors.Is(err, belay.ErrUnapplied) {
					return fmt.Errorf("%w. See `belay show %s`, or delete them with `belay rm %[2]s --force`", err, id)
				} else if err != nil {
					return err
				}
				if removed = append(removed, id); !a.json {
					a.out.line("Removed %s.", id)
				}
			}
			return a.result(map[string][]string{"removed": removed}, func() {})
		}),
	}
	cmd.Flags().BoolVarP(&force, "force", "f", false, "delete unapplied changes and outputs too")
	return cmd
}
