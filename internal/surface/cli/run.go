package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/near"
	"github.com/belay/belay/internal/saved"
	"github.com/belay/belay/internal/task"
)

// runFlags are those that run and resume share.
type runFlags struct {
	belay.Terms
	noVerify, apply, detach bool
	attempts                int
	schema, agent, repo     string
	cmd                     *cobra.Command
}

func goalFlags(cmd *cobra.Command, t *belay.Terms) {
	f := cmd.Flags()
	f.SortFlags = false
	f.StringArrayVar(&t.Verify, "verify", nil, "the task is done only if `COMMAND` passes in a fresh sandbox, or skill:NAME for a skill's check; repeatable")
	f.StringArrayVar(&t.Protect, "protect", nil, "discard changes to paths that match `PATTERN`, as in .gitignore; repeatable")
	f.IntVar(&t.MaxSteps, "max-steps", 0, "stop after `N` replies of the model, in all")
	f.DurationVar(&t.MaxTime, "max-time", 0, "stop after running for `DURATION` in all, such as 30m")
	f.Int64Var(&t.MaxTokens, "max-tokens", 0, "stop before using more than `N` tokens in all")
	f.Float64Var(&t.MaxCost, "max-cost", 0, "stop before spending more than `USD` in all")
}

func (r *runFlags) register(cmd *cobra.Command) *cobra.Command {
	goalFlags(cmd, &r.Terms)
	f := cmd.Flags()
	f.StringArrayVar(&r.Review, "review", nil, "an independent agent has to find `CRITERION` met; repeatable")
	f.BoolVar(&r.SignOff, "sign-off", false, "the task is done only when you accept it")
	f.StringVar(&r.schema, "schema", "", "the answer has to be JSON that fits the JSON Schema in `FILE`")
	f.BoolVar(&r.noVerify, "no-verify", false, "drop the checks that the settings name")
	f.StringArrayVar(&r.Carry, "carry", nil, "let the checks use `PATH` though it is not delivered: an ignored one, or '~'; repeatable")
	f.StringArrayVar(&r.Uploads, "upload", nil, "give the task a `FILE` or a folder; repeatable")
	f.StringVar(&r.Model, "model", "", "the model, as `PROVIDER/NAME`, or auto for two tiers")
	f.StringVar(&r.Fallback, "fallback", "", "the model that takes over if the first stays down, as `PROVIDER/NAME`")
	f.StringVar((*string)(&r.Effort), "effort", "", "how hard the model thinks: `LEVEL` is low, medium, high, max or default")
	f.StringVar((*string)(&r.Mode), "mode", "", "`MODE` is plan to only read and propose, live to apply each step's changes, or normal")
	f.IntVar(&r.ContextWindow, "context-window", 0, "the model's window in `TOKENS`, if Belay has it wrong")
	f.StringVar(&r.Sandbox, "sandbox", "", "where commands run: `KIND` is native, docker, or none for no sandbox")
	f.StringVar(&r.Image, "image", "", "the `IMAGE` that the docker sandbox starts from")
	f.StringArrayVar(&r.Allow, "allow", nil, "allow what `RULE` covers, as in host:example.org or registries; repeatable")
	f.StringArrayVar(&r.Only, "only", nil, "hold the browser and the desktop to `LIMIT`, as in domain:example.org or kind:click; repeatable")
	f.StringVar(&r.Profile, "profile", "", "begin the browser with the kept profile `NAME`")
	f.IntSliceVar(&r.Forward, "forward", nil, "let the task use `PORT` of this machine's loopback; repeatable")
	f.StringArrayVar(&r.Env, "env", nil, "pass the variable `NAME` in; repeatable")
	f.Var(&r.Memory, "memory", "limit the commands' memory to `SIZE`, such as 2GiB")
	f.Var(&r.Disk, "disk", "limit what they may write to `SIZE`")
	f.Float64Var(&r.CPUs, "cpus", 0, "limit them to `N` cores")
	f.IntVar(&r.Pids, "pids", 0, "limit them to `N` processes and threads")
	f.DurationVar(&r.CPUTime, "cpu-time", 0, "kill a command once it has computed for `DURATION`")
	f.BoolVar(&r.detach, "detach", false, "print the task's id, and leave it running in the background")
	f.BoolVar(&r.apply, "apply", false, "apply the changes if the task ends done")
	f.BoolVar(&r.PullRequest, "pr", false, "each time that the task is done, push its work and open or update a pull request")
	f.StringVar(&r.Push, "push", "", "push its work to `BRANCH`, with or without --pr")
	cmd.MarkFlagsMutuallyExclusive("verify", "no-verify")
	_ = cmd.RegisterFlagCompletionFunc("sandbox", cobra.FixedCompletions([]string{"native", belay.Docker, belay.Unsandboxed}, cobra.ShellCompDirectiveNoFileComp))
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.Changed("apply") && !r.apply { // which a server has to know, if it takes the task over
			r.Apply = new(false)
		}
		if r.noVerify {
			r.Verify, r.Review = []string{}, append([]string{}, r.Review...)
		}
		if r.schema != "" {
			data, err := os.ReadFile(r.schema)
			if err != nil {
				return fmt.Errorf("--schema names a file: %w", err)
			}
			r.Schema = saved.Text(data)
		}
		for _, name := range []string{"repo", "push"} {
			if f.Changed(name) && strings.TrimSpace(f.Lookup(name).Value.String()) == "" {
				return fmt.Errorf("--%s needs a name", name)
			}
		}
		return aboveZero(cmd, "max-steps", "max-time", "max-tokens", "max-cost", "context-window", "cpus", "pids", "cpu-time")
	}
	r.cmd = cmd
	return cmd
}

// aboveZero refuses a zero for flags where it would mean that they were not given.
func aboveZero(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == flag.DefValue {
			return fmt.Errorf("--%s has to be above zero", name)
		}
	}
	return nil
}

// applies reports whether a task is to be applied if it ends done.
func (r *runFlags) applies(ctx context.Context, c belay.Client, t belay.Task) bool {
	return r.apply || !r.cmd.Flags().Changed("apply") && r.repo+t.Repository == "" && c.Settings(ctx, t).Apply
}

const exitHelp = `
The answer goes to stdout, and progress to stderr. With --json, stdout has the
journal's events instead, one a line. Ctrl-C pauses the task.

Exit status: 0 done, 1 blocked, 2 wrong usage, 3 needs input, 4 budget exhausted,
130 paused or cancelled.`

func (a *app) run() *cobra.Command {
	var flags runFlags
	cmd := flags.register(&cobra.Command{
		Use: "run PROMPT", Short: "Start a task in this folder, and follow it", Args: arguments(1, 1),
		Long: "Start a task in this folder, and follow it. A PROMPT of - is read from stdin.\n" + exitHelp,
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			prompt, err := readText(ctx, args[0])
			req := belay.Request{Prompt: a.expand(ctx, c, prompt), Agent: flags.agent, Repository: flags.repo, Terms: flags.Terms}
			if err = errors.Join(err, a.askTrustAgain(ctx, c)); err != nil {
				return err
			} else if flags.detach && !a.detached {
				return a.leave(ctx, c, &flags, prompt, func(r *belay.Remote, w belay.Watcher) (belay.Task, error) { return r.Start(ctx, req, w) })
			}
			return a.follow(ctx, c, &flags, func(w belay.Watcher) (belay.Task, error) {
				if flags.attempts == 1 {
					return c.Run(ctx, req, w)
				}
				return c.Attempt(ctx, req, flags.attempts, w)
			})
		}),
	})
	cmd.Flags().StringVar(&flags.repo, "repo", "", "work in a clone of `REPOSITORY`, and not here: OWNER/NAME on GitHub or a git URL, with #REF if need be")
	cmd.Flags().StringVar(&flags.agent, "agent", "", "give the task to the agent of this `NAME`")
	cmd.Flags().IntVar(&flags.attempts, "attempts", 1, "make `N` tries side by side, and keep the first that verifies")
	cmd.MarkFlagsMutuallyExclusive("attempts", "repo")
	cmd.MarkFlagsMutuallyExclusive("attempts", "detach") // which id would it print?
	return cmd
}

func (a *app) resume() *cobra.Command {
	var flags runFlags
	return flags.register(&cobra.Command{
		Use: "resume ID", Short: "Go on with a task, and follow it", Args: arguments(1, 1),
		Long: "Go on with a task, and follow it. Flags change its goal, limits or model.\n" + exitHelp,
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			if t, err := c.Task(ctx, args[0]); flags.detach && !a.detached && err == nil && t.State == belay.Running {
				return fmt.Errorf("task %s is running already", t.ID)
			} else if flags.detach && !a.detached {
				return a.leave(ctx, c, &flags, "", func(r *belay.Remote, w belay.Watcher) (belay.Task, error) {
					return r.Restart(ctx, args[0], flags.Terms, w)
				})
			}
			return a.follow(ctx, c, &flags, func(w belay.Watcher) (belay.Task, error) { return c.Resume(ctx, args[0], flags.Terms, w) })
		}),
	})
}

// expand turns /NAME into the prompt that it stands for, and leaves any other text as it is.
func (a *app) expand(ctx context.Context, c belay.Client, text string) string {
	if !strings.HasPrefix(text, "/") {
		return text
	}
	commands, warnings, err := c.Commands(ctx, ".")
	if err != nil {
		warnings = append(warnings, err.Error())
	}
	prompt, known := belay.Expand(commands, text)
	if name := strings.TrimPrefix(strings.Fields(text)[0], "/"); !known && !strings.ContainsAny(name, "/.") { // or it is a path
		var names []string
		for _, command := range commands {
			names = append(names, command.Name)
		}
		meant, likely := near.Word(name, names)
		warnings = append(warnings, fmt.Sprintf("there is no command or skill /%s, so the prompt goes as it is", name)+when(likely, "; perhaps you meant /"+meant))
	}
	for _, warning := range warnings {
		if !known { // it may be why
			a.err.line("%s %s", style(yellow, "warning:"), warning)
		}
	}
	return prompt
}

// readText returns an argument, or standard input if that is "-".
func readText(ctx context.Context, arg string) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	var (
		data []byte
		read = make(chan error, 1)
	)
	go func() { // so that Ctrl-C need not wait for the end of the input
		// Twice the limit, so that too much UTF-16 is still too much as UTF-8.
		var err error
		data, err = io.ReadAll(saved.Reader(io.LimitReader(os.Stdin, 2*belay.MaxText+4)))
		read <- err
	}()
	select {
	case err := <-read:
		return strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// follow shows a task until it stops, settles what it asks if a person is
// there, and reports.
func (a *app) follow(ctx context.Context, c belay.Client, flags *runFlags, advance func(belay.Watcher) (belay.Task, error)) error {
	// Without this, a reader that leaves, as head does, would kill the task.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	var t belay.Task
	for again, rivals := true, flags.attempts > 1; again; rivals = false {
		p := a.newProgress(ctx, c, rivals)
		w := p.watcher()
		if a.detached {
			w = a.announce()
		}
		stopped, err := advance(w)
		if p.stop(); err != nil {
			if stopped.State == belay.Running {
				err = fmt.Errorf("%w\nNothing is lost: `belay resume %s` goes on", err, stopped.ID)
			}
			return err
		}
		if t = stopped; rivals { // whose events those are was not known until now
			t.Seq = 0
			err = a.catchUp(context.WithoutCancel(ctx), c, &t)
		}
		if again = err == nil && t.State == belay.NeedsInput && a.attended(); again {
			if awaitsSignOff(t) { // nobody is to sign what they have not seen
				a.err.line("")
				a.err.block("", "", t.Answer)
				a.err.report(t, listed)
			}
			again, err = a.settle(ctx, c, t.ID, t.Pending[0])
		}
		if err != nil {
			return err
		}
		advance = func(w belay.Watcher) (belay.Task, error) { return c.Resume(ctx, t.ID, belay.Terms{}, w) }
	}

	ended := t.State // another process may take the task up again
	var applyErr error
	if t.State == belay.Done && t.Mode != belay.Plan && len(t.Changes) > 0 && flags.applies(ctx, c, t) {
		_, applyErr = a.deliver(ctx, c, t.ID, belay.ApplyOptions{Unattended: a.detached})
		if err := a.catchUp(context.WithoutCancel(ctx), c, &t); err != nil {
			return err
		}
	}
	if !a.json {
		if a.err.line(""); (t.State == belay.Done || awaitsSignOff(t)) && t.Answer != "" {
			a.out.block("", "", t.Answer)
			a.err.line("")
		}
	}
	a.err.report(t, listed)
	a.err.next(t)
	if removed, _ := c.Prune(ctx); len(removed) > 0 { // it is tried again after the next run
		a.err.line("Removed %s past the retention period.", count(len(removed), "task"))
	}
	if applyErr != nil {
		return applyErr
	}
	return map[belay.Status]error{
		belay.Blocked: exitStatus(exitFailure), belay.NeedsInput: exitStatus(exitNeedsInput), belay.BudgetExhausted: exitStatus(exitBudget),
		belay.Paused: exitStatus(exitInterrupted), belay.Cancelled: exitStatus(exitInterrupted), belay.Running: exitStatus(exitInterrupted),
	}[ended]
}

func awaitsSignOff(t belay.Task) bool { return len(t.Pending) > 0 && t.Pending[0].Kind == task.SignOff }

// catchUp brings t up to date and, with --json, prints the events in between.
func (a *app) catchUp(ctx context.Context, c belay.Client, t *belay.Task) (err error) {
	if a.json {
		for e, err := range c.Events(ctx, t.ID, t.Seq, false) {
			if err := errors.Join(err, a.result(e, nil)); err != nil {
				return err
			}
		}
	}
	*t, err = c.Task(ctx, t.ID)
	return err
}
