package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/evals"
	"github.com/belay/belay/internal/surface/eval"
	"github.com/belay/belay/internal/version"
)

// exitIncomplete says that some trials have no verdict.
const exitIncomplete = 3

const maxRepeats = 1000

type evalFlags struct {
	belay.Terms
	models, patterns  []string
	repeats, parallel int
	minRate           float64
	out, copyTo       string
	list, check       bool
}

func (a *app) eval() *cobra.Command {
	var flags evalFlags
	cmd := &cobra.Command{
		Use: "eval [FOLDER]", Short: "Measure models on a folder of tasks, or on the built-in ones", Args: arguments(0, 1),
		Long: `Give each model each task in FOLDER, or the built-in tasks, and report the pass rate,
tokens, cost and time as a table and as a page with plots.

Trials run on this machine, in a home of their own among the results. After Ctrl-C, a crash
or an error, the same command with --out goes on, and repeats no trial that was judged.

Exit status: 0 every trial was judged, 1 a model is below --min-rate or --check has found
a fault, 2 wrong usage or a faulty task, 3 some trials ended in an error, 130 interrupted.`,
		Example: `  belay eval --model anthropic/claude-sonnet-5 --model ollama/qwen3
  belay eval --task debugging --repeat 3 --parallel 4
  belay eval --copy-to my-tasks
  belay eval my-tasks --check`,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return flags.validate(cmd) },
		RunE:    func(cmd *cobra.Command, args []string) error { return a.evaluate(cmd.Context(), &flags, args) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringSliceVar(&flags.models, "model", nil, "a model to measure, as `PROVIDER/NAME`; repeatable")
	f.StringSliceVar(&flags.patterns, "task", nil, "take only the tasks with a name or a tag that matches `PATTERN`, such as 'git-*'; repeatable")
	f.IntVar(&flags.repeats, "repeat", 1, "give each model `N` trials of each task")
	f.IntVar(&flags.parallel, "parallel", 1, "run `N` trials at a time")
	f.StringVar(&flags.out, "out", "", "keep the results in `DIR`, and go on from those that it has; by default a new one in eval-results")
	f.Float64Var(&flags.minRate, "min-rate", 0, "exit with 1 if a model passes less than `PERCENT` of its trials")
	f.IntVar(&flags.MaxSteps, "max-steps", 0, "give each trial `N` replies of the model, in place of its task's limit")
	f.DurationVar(&flags.MaxTime, "max-time", 0, "give each trial `DURATION`, such as 30m")
	f.Int64Var(&flags.MaxTokens, "max-tokens", 0, "give each trial `N` tokens")
	f.Float64Var(&flags.MaxCost, "max-cost", 0, "give each trial `USD` to spend")
	f.StringVar((*string)(&flags.Effort), "effort", "", "how hard the models think: `LEVEL` is low, medium, high, max or default")
	f.StringVar(&flags.Sandbox, "sandbox", "", "where commands run: `KIND` is native, docker, or none for no sandbox")
	f.StringVar(&flags.Image, "image", "", "the `IMAGE` that the docker sandbox starts from")
	f.StringArrayVar(&flags.Allow, "allow", nil, "allow what `RULE` covers, as in host:example.org or registries; repeatable")
	f.BoolVar(&flags.list, "list", false, "only list the tasks")
	f.BoolVar(&flags.check, "check", false, "ask no model, but check that each task fails as it is and passes with its solution.sh")
	f.StringVar(&flags.copyTo, "copy-to", "", "only write the built-in tasks to `DIR`, as examples")
	cmd.MarkFlagsMutuallyExclusive("list", "check", "copy-to")
	for _, name := range []string{"model", "repeat", "out", "min-rate"} {
		cmd.MarkFlagsMutuallyExclusive("check", name)
	}
	cmd.MarkFlagsMutuallyExclusive("copy-to", "task")
	return cmd
}

func (e *evalFlags) validate(cmd *cobra.Command) error {
	if e.check && !cmd.Flags().Changed("parallel") {
		e.parallel = runtime.NumCPU()
	}
	switch {
	case e.repeats < 1 || e.repeats > maxRepeats:
		return fmt.Errorf("--repeat has to be from 1 to %d", maxRepeats)
	case e.parallel < 1:
		return errors.New("--parallel has to be above zero")
	case !(e.minRate == 0 || e.minRate > 1 && e.minRate <= 100):
		return errors.New("--min-rate is a percentage above 1, such as 80")
	}
	for i, model := range e.models {
		if e.models[i] = strings.TrimSpace(model); e.models[i] == "" || slices.Contains(e.models[:i], e.models[i]) {
			return fmt.Errorf("the model %q is empty or named twice; --repeat runs more trials", model)
		}
	}
	return aboveZero(cmd, "max-steps", "max-time", "max-tokens", "max-cost")
}

func (a *app) evaluate(ctx context.Context, flags *evalFlags, args []string) error {
	if flags.copyTo != "" {
		return a.copyTasks(flags.copyTo, args)
	}
	tasks, err := readTasks(args, flags.patterns)
	if err != nil {
		return eval.Refusal{Err: err}
	} else if flags.list {
		return a.result(tasks, func() { a.out.evalTasks(tasks) })
	}
	own, err := belay.Open(ctx, a.options)
	if err != nil {
		return err
	}
	defer func() { _ = own.Close() }()                      // nothing was written to it
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a reader that leaves must not end the trials
	flags.Sandbox = cmp.Or(flags.Sandbox, own.Settings(ctx, belay.Task{}).Sandbox)
	if flags.check {
		return a.rehearse(ctx, own, flags, tasks)
	}
	return a.measure(ctx, own, flags, tasks)
}

func readTasks(args, patterns []string) (tasks []*eval.Task, err error) {
	if len(args) == 0 {
		tasks, err = eval.Read(evals.Tasks(), "")
	} else {
		tasks, err = eval.Open(args[0])
	}
	if err != nil {
		return nil, err
	}
	return eval.Select(tasks, patterns)
}

func (a *app) copyTasks(dir string, args []string) error {
	if entries, _ := os.ReadDir(dir); len(args)+len(entries) > 0 {
		return eval.Refusal{Err: errors.New("--copy-to takes a new or an empty folder, and no other argument")}
	} else if err := os.CopyFS(dir, evals.Tasks()); err != nil {
		return err
	}
	return a.result(map[string]string{"dir": dir}, func() { a.out.line("Wrote the built-in tasks to %s.", dir) })
}

func (a *app) measure(ctx context.Context, own *belay.Local, flags *evalFlags, tasks []*eval.Task) error {
	if len(flags.models) == 0 {
		model, err := own.DefaultModel(ctx)
		if err != nil {
			return eval.Refusal{Err: err}
		}
		flags.models = []string{model}
	}
	dir := cmp.Or(flags.out, filepath.Join("eval-results", time.Now().Format("2006-01-02-150405")))
	run := &eval.Run{Dir: dir, Trials: eval.Plan(tasks, flags.models, flags.repeats, flags.Terms), Parallel: flags.parallel}
	if err := run.Admit(ctx, own); err != nil {
		return err
	}
	began, judged := false, 0
	run.Began = func(before int) {
		began, judged = true, before
		a.err.line("%s of %s on %s, %s, kept in %s", count(len(run.Trials), "trial"), count(len(flags.models), "model"), count(len(tasks), "task"), confinement(flags.Sandbox), dir)
		if before > 0 {
			a.err.line("An earlier run has judged %d of them.", before)
		}
	}
	run.Ended = func(t *eval.Trial) {
		judged++
		a.err.trial(judged, len(run.Trials), t)
	}
	stopped := run.Go(ctx, own)
	if !began {
		return stopped
	}
	report := run.Report(version.String())
	saved := report.Save()
	if err := errors.Join(a.result(report, func() { a.out.evalReport(report) }), saved); err != nil {
		return err
	}
	a.err.line("\nThe page is %s", filepath.Join(dir, eval.PageFile))
	if n := report.Missing(); n > 0 {
		a.err.line("%s To go on, run this command with --out %s", style(yellow, fmt.Sprintf("The figures leave out %s with no verdict.", count(n, "trial"))), dir)
		return cmp.Or[error](stopped, exitStatus(exitIncomplete))
	}
	for _, s := range report.Models {
		if float64(100*s.Passed) < flags.minRate*float64(s.Passed+s.Failed) {
			return fmt.Errorf("%s has passed %d of %d trials, which is less than %g%%", s.Model, s.Passed, s.Passed+s.Failed, flags.minRate)
		}
	}
	return nil
}

func (a *app) rehearse(ctx context.Context, own *belay.Local, flags *evalFlags, tasks []*eval.Task) error {
	dir, err := os.MkdirTemp("", "belay-eval-")
	if err != nil {
		return err
	}
	run, ended := &eval.Run{Dir: dir, Parallel: flags.parallel, Fleeting: true, Began: func(int) {}}, 0
	defer func() { _ = os.RemoveAll(dir) }()
	run.Ended = func(*eval.Trial) {
		ended++
		a.err.setStatus(fmt.Sprintf("%d of %s", ended, count(len(run.Trials), "trial")))
	}
	defer run.Rehearse(tasks, flags.Terms)()
	err = run.Go(ctx, own)
	if a.err.setStatus(""); err != nil {
		return err
	}
	proofs := run.Proofs()
	if err := a.result(proofs, func() { a.out.proofs(proofs) }); err != nil {
		return err
	} else if slices.ContainsFunc(proofs, func(p eval.Proof) bool { return p.Problem != "" }) {
		return exitStatus(exitFailure)
	}
	return nil
}
