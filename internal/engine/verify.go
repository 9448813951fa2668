package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

const (
	// checkOutput is how much of a check's output its receipt holds.
	checkOutput = 12 << 10
	home        = "~"
)

// errNothingCarried says that a check would be the same as without the carried paths.
var errNothingCarried = errors.New("nothing to carry")

// verify judges the task when the model says that it has finished.
func (s *Session) verify(ctx context.Context, probe bool) error {
	had := s.box
	if err := s.takeStock(ctx); err != nil || s.box != had {
		return err
	}
	steps, conflicts, err := s.ws.Plan(ctx, s.ws.Deliverables(s.State))
	switch {
	case err != nil:
		return err
	case s.parent != nil: // the user's edits are for the root to meet
		steps = s.ws.Deliverables(s.State)
	case len(conflicts) > 0:
		s.closeBox() // a new turn settles them
		return nil
	}
	receipt, err := s.judge(ctx, steps)
	if err == nil && !receipt.Passed && len(s.State.Approvals) > 0 {
		return nil // it is run again once the user has decided
	}
	if failed := receipt.Failed(); err == nil && failed.Kind == task.ByCommand && probe && !s.probed && failed.Exit != timedOut {
		s.probed = true
		receipt.Needs, err = s.probe(ctx, steps)
	}
	var facts []task.Fact
	if err == nil && receipt.Passed && len(s.State.Goal.Review) > 0 {
		checks, joined, err := s.review(ctx, receipt)
		if errors.Is(err, errSuspended) {
			return s.awaitChildren(ctx)
		} else if err != nil {
			return err
		}
		receipt.Checks, facts = append(receipt.Checks, checks...), []task.Fact{joined}
		receipt.Passed = receipt.Failed().Exit == 0
	}
	if err != nil {
		return err
	} else if receipt.Passed && s.State.Goal.SignOff {
		receipt.Passed, receipt.Unsigned = false, true
	}
	return s.Append(ctx, append(facts, receipt)...)
}

// Grade gives a task that has stopped other commands as its verifiers, with uploads
// for them, and runs them. The model hears of neither unless the task goes on.
func (s *Session) Grade(ctx context.Context, commands, uploads []string) error {
	terms := s.State.Terms
	terms.Goal = task.Goal{Verify: commands, Protect: terms.Goal.Protect, Carry: terms.Goal.Carry, Budget: terms.Goal.Budget}
	if err := s.Amend(ctx, terms, uploads); err != nil {
		return err
	}
	steps, conflicts, err := s.ws.Plan(ctx, s.ws.Deliverables(s.State))
	if err != nil {
		return err
	} else if len(conflicts) > 0 {
		return conflicts
	}
	defer s.closeBox()
	receipt, err := s.judge(ctx, steps)
	if err != nil {
		return Explain(err)
	}
	return Explain(s.AppendDurably(ctx, receipt))
}

// judge runs the checks that need no judgement, on the user's files plus the steps.
func (s *Session) judge(ctx context.Context, steps []task.Change) (r task.Receipt, err error) {
	goal := s.State.Goal
	r = task.Receipt{Passed: true, Snapshot: s.State.Digest(), Goal: goal.Digest(), Review: s.ws.Review(goal, s.State.Work()), Carried: goal.Carry}
	s.visits.newCommand()
	if err := s.Append(ctx, task.Checking{}); err != nil {
		return r, err
	}
	if goal.Schema != nil {
		r.Checks = []task.Check{s.checkShape()}
		r.Passed = r.Checks[0].Exit == 0
	}
	if !r.Passed || len(goal.Verify) == 0 {
		return r, nil
	}
	if r.Project, err = s.ws.Fingerprint(); err != nil {
		return r, err
	}
	checks, passed, err := s.check(ctx, steps, nil)
	r.Checks, r.Passed = append(r.Checks, checks...), passed
	return r, err
}

// probe returns undelivered paths with which the checks pass, if there are any.
func (s *Session) probe(ctx context.Context, steps []task.Change) ([]string, error) {
	var ignored []string
	for _, name := range s.State.Ignored.Sorted() {
		ignored = append(ignored, string(name))
	}
	// The home nearly always holds something, so it is named only if it matters.
	var needs []string
	for _, paths := range [][]string{append(slices.Clone(ignored), home), ignored} {
		paths = slices.DeleteFunc(paths, func(name string) bool { return slices.Contains(s.State.Goal.Carry, name) })
		if len(paths) == 0 || len(paths) == len(needs) {
			break
		}
		_, passed, err := s.check(ctx, steps, paths)
		if err != nil && !errors.Is(err, errNothingCarried) {
			return nil, err
		} else if !passed {
			break
		}
		needs = paths
	}
	return needs, nil
}

// timedOut is the exit status of a check that was killed, as in timeout(1).
const timedOut = 124

// forCheck turns the spec of a task's sandbox into that of a fresh one.
func forCheck(spec sandbox.Spec) sandbox.Spec {
	spec.Dir, spec.Kept, spec.Volumes = filepath.Join(filepath.Dir(spec.Dir), "check"), nil, nil
	spec.Outputs = spec.Dir + "-outputs"
	return spec
}

// inFresh lends use a sandbox that has nothing of the task's but a copy of its outputs.
func (s *Session) inFresh(ctx context.Context, fill func(context.Context, *guest.Client) error, use func(*box) error) error {
	outputs, spec := s.spec().Outputs, forCheck(s.spec())
	spec.Spare = filepath.Join(s.engine.Home.Data, "spare")
	lay := func() error { return workspace.CopyPath(spec.Outputs, outputs) }
	return s.borrow(ctx, &box{}, spec, []string{spec.Dir, spec.Outputs}, lay, fill, use)
}

// check runs the verifiers in a fresh sandbox, up to the first that fails.
// Beside what the goal carries, it gets the extra paths from the task's sandbox.
func (s *Session) check(ctx context.Context, steps []task.Change, extra []string) (checks []task.Check, passed bool, err error) {
	base, commands, err := s.checkStart(ctx, steps)
	if err != nil {
		return nil, false, err
	}
	fill := func(ctx context.Context, g *guest.Client) error { return s.onBase(base, steps)(ctx, g.Untracked()) }
	err = s.inFresh(ctx, fill, func(fresh *box) error {
		if _, err := s.carry(ctx, fresh, s.State.Goal.Carry); err != nil {
			return err
		}
		if n, err := s.carry(ctx, fresh, extra); err != nil {
			return err
		} else if n == 0 && extra != nil {
			return errNothingCarried
		}
		for _, command := range commands {
			check, err := s.runVerifier(ctx, fresh, command)
			if checks = append(checks, check); err != nil || check.Exit != 0 {
				return err
			}
		}
		passed = true
		return nil
	})
	return checks, passed, err
}

func (s *Session) runCheck(ctx context.Context, fresh *box, command string) (_ task.Check, err error) {
	var o guest.Outcome
	timeout := s.engine.Settings.VerifyTimeout
	s.waiting(func() {
		o, err = fresh.Guest().Run(ctx, guest.Run{Command: command, Timeout: timeout, Limit: checkOutput})
	})
	if err != nil || ctx.Err() != nil {
		return task.Check{}, errors.Join(ctx.Err(), err)
	}
	if o.End == guest.TimedOut {
		o.Exit, o.Output = timedOut, fmt.Sprintf("%s\n[Killed after %s, which is the verify_timeout.]", o.Output, timeout)
	}
	for _, b := range o.Breaches {
		o.Output += "\n" + breach(b)
	}
	for _, refusal := range s.visits.untold {
		o.Output += "\n" + refusal
	}
	if s.visits.untold = nil; o.End != guest.Exited && o.Exit == 0 {
		o.Exit = 1
	}
	return task.Check{Kind: task.ByCommand, Command: command, Exit: o.Exit, Output: s.redact(o.Output)}, nil
}

func (s *Session) carry(ctx context.Context, to *box, paths []string) (int, error) {
	if len(paths) == 0 {
		return 0, nil
	}
	if s.box == nil {
		if err := s.openBox(ctx); err != nil {
			return 0, err
		}
	}
	if err := s.box.filled(); err != nil {
		return 0, err
	}
	// Deliverables are there already, merged with the user's edits.
	skip := s.ws.ProtectPatterns(s.State.Goal)
	for name := range s.State.Files {
		skip = append(skip, workspace.Literal(string(name)))
	}
	return s.box.Guest().Carry(ctx, to.Guest(), paths, skip)
}
