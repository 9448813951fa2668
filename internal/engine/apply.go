package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

// ApplyOptions say how changes are delivered.
type ApplyOptions struct {
	// DryRun only says what would happen.
	DryRun bool `json:"dry_run,omitempty"`
	// Commit also commits the changes, on the current branch. Branch commits
	// them to a new one instead, and leaves the user's files alone.
	Commit  bool   `json:"commit,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Message string `json:"message,omitempty"`
	// Consent allows changes to files that run or grant by themselves.
	Consent bool `json:"consent,omitempty"`
	// NoVerify skips the check that is due when the user's files have changed.
	NoVerify bool `json:"no_verify,omitempty"`
	// Unattended has a refusal journaled, since nobody sees the error.
	Unattended bool `json:"unattended,omitempty"`
}

// Delivery is what an apply or an unapply did, or would do.
type Delivery struct {
	Changes []task.FileChange `json:"changes"`
	Commit  *task.Commit      `json:"commit,omitempty"`
	// Verified is set if the checks passed on just this result, and Rechecked
	// if they were run again for it.
	Verified  bool `json:"verified"`
	Rechecked bool `json:"rechecked,omitempty"`
	// Potent lists the changes that need consent.
	Potent []task.Path `json:"needs_consent,omitempty"`
	// Blanked lists others that do: they put a placeholder where a secret was.
	Blanked   []task.Path         `json:"blanked,omitempty"`
	Conflicts workspace.Conflicts `json:"conflicts,omitempty"`
	// Ignored and Protected list what stays behind.
	Ignored   []task.Path `json:"ignored,omitempty"`
	Protected []task.Path `json:"protected,omitempty"`
	// KeptCommit is a commit that an unapply left, as others build on it.
	KeptCommit string `json:"kept_commit,omitempty"`
}

// Why an apply or an unapply changed nothing. Conflicts are an error of their own.
var (
	ErrNeedsConsent = errors.New("nothing was changed, because some of the changes need your yes")
	ErrCheckFailed  = errors.New("nothing was changed, because the checks fail on the result")
	ErrNotApplied   = errors.New("nothing of this task is applied")
)

// Apply merges the task's changes into the user's files, wholly or not at all.
func (s *Session) Apply(ctx context.Context, opts ApplyOptions) (Delivery, error) {
	return s.applyBy(ctx, opts, s.deliver)
}

// carrier is given a plan that has passed every test.
type carrier func(context.Context, task.Applying) error

func (s *Session) applyBy(ctx context.Context, opts ApplyOptions, carryOut carrier) (Delivery, error) {
	done, err := s.takeTurn(ctx)
	if err != nil {
		return Delivery{}, err
	}
	defer done()
	if !opts.DryRun {
		if err := s.Collect(ctx); err != nil {
			return Delivery{}, Explain(err)
		}
	}
	d, err := s.apply(ctx, opts, carryOut)
	if err != nil && opts.Unattended {
		return d, errors.Join(err, s.Append(ctx, task.Warned{Text: "It was not applied: " + err.Error()}))
	}
	d.Verified = d.Verified && s.ws.AsChecked(ctx, d.Commit)
	return d, err
}

func (s *Session) apply(ctx context.Context, opts ApplyOptions, carryOut carrier) (Delivery, error) {
	changes := s.ws.Deliverables(s.State)
	steps, conflicts, err := s.ws.Plan(ctx, changes)
	d := Delivery{
		Changes: task.Describe(steps), Conflicts: conflicts, Verified: s.State.Verified(),
		Ignored: s.State.Ignored.Sorted(), Protected: s.State.Protected.Sorted(),
	}
	if err != nil || len(changes) == 0 {
		return d, Explain(err)
	} else if len(conflicts) > 0 {
		return d, conflicts
	}
	if d.Potent, d.Blanked = s.ws.Potent(steps), s.blanked(ctx, steps); len(d.Potent)+len(d.Blanked) > 0 && !opts.Consent && !opts.DryRun {
		return d, ErrNeedsConsent
	}
	if d.Verified && len(s.State.Goal.Verify) > 0 { // only commands have seen the user's files
		fingerprint, err := s.ws.Fingerprint()
		if err != nil {
			return d, err
		}
		d.Verified = fingerprint == s.State.Receipt.Project
	}
	if opts.DryRun {
		return d, nil
	}

	plan := task.Applying{Steps: steps}
	if (opts.Commit || opts.Branch != "") && len(steps) > 0 {
		if err := s.ws.CheckFilters(s.State.Applies); err != nil {
			return d, err
		}
		if plan.Commit, err = s.ws.Commit(ctx, steps, opts.Branch, cmp.Or(opts.Message, s.commitMessage(s.State.Prompt))); err != nil {
			return d, err
		}
	}
	// A task that never claimed to be done is the user's to take as it is.
	if !d.Verified && !opts.NoVerify && s.State.Claimed() {
		d.Rechecked = true
		if err := s.recheck(ctx, steps); err != nil {
			return d, Explain(err)
		}
		d.Verified = true
	}
	plan.Unverified, d.Commit = !d.Verified, plan.Commit
	return d, carryOut(ctx, plan)
}

func (s *Session) takeTurn(ctx context.Context) (done func(), err error) {
	done, err = workspace.TakeTurn(ctx, s.engine.Journal.Site(), s.engine.Home.Data, s.ws.Path)
	if err == nil {
		if err = s.engine.PullProject(ctx, s.ws.Path); err != nil {
			done()
		}
	}
	return done, Explain(err)
}

func (s *Session) recheck(ctx context.Context, steps []task.Change) error {
	defer s.closeBox()
	receipt, err := s.judge(ctx, steps)
	if err != nil {
		return err
	}
	if waiting := s.State.Approvals; !receipt.Passed && len(waiting) > 0 {
		return fmt.Errorf("nothing was changed, because the checks need an approval: %s. Give it with `belay approve %s`", waiting[0].Summary, s.ID)
	}
	if goal := s.State.Goal; receipt.Passed && (len(goal.Review) > 0 || goal.SignOff) {
		if !s.State.Verified() {
			return fmt.Errorf("nothing was changed, because the task has moved on since it was judged; `belay resume %s` has it judged again", s.ID)
		}
		for _, c := range s.State.Receipt.Checks { // they were of the task's own files, which are the same
			if c.Kind == task.ByReview || c.Kind == task.ByPerson {
				receipt.Checks = append(receipt.Checks, c)
			}
		}
	}
	if err := s.Append(ctx, receipt); err != nil || receipt.Passed {
		return err
	}
	return ErrCheckFailed
}

func (s *Session) commitMessage(request string) string {
	message := fmt.Sprintf("%s\n\n%s\n\nBelay-Task: %s\n", task.Subject(request), strings.TrimSpace(s.State.Answer), s.ID)
	return strings.NewReplacer("\n\n\n\n", "\n\n", "\x00", "", "\x1b", "").Replace(message)
}

func (s *Session) unapplyOne(ctx context.Context) (Delivery, error) {
	done, err := s.takeTurn(ctx)
	if err != nil {
		return Delivery{}, err
	}
	defer done()
	d, plan, err := Undoing(ctx, s.ws, s.State.Applies[len(s.State.Applies)-1])
	if err != nil {
		return d, err
	}
	return d, s.deliver(ctx, plan)
}

// Undoing returns the plan that takes an apply back out of a workspace.
func Undoing(ctx context.Context, ws *workspace.Workspace, last task.Applying) (d Delivery, plan task.Applying, err error) {
	if plan.Undo = true; last.WritesFiles() {
		plan.Steps, d.Conflicts, err = ws.Plan(ctx, workspace.Reverse(last.Steps))
	}
	if d.Changes = task.Describe(plan.Steps); err != nil {
		return d, plan, Explain(err)
	} else if len(d.Conflicts) > 0 {
		return d, plan, d.Conflicts
	}
	if c := last.Commit; c != nil && ws.Repo != nil && ws.Repo.Retractable(ctx, *c) {
		plan.Commit, d.Commit = c, c
	} else if c != nil {
		d.KeptCommit = c.ID
	}
	return d, plan, nil
}

// deliver journals a plan and carries it out. Once begun it is not given up.
func (s *Session) deliver(ctx context.Context, plan task.Applying) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := s.AppendDurably(ctx, plan); err != nil {
		return Explain(err)
	}
	err := s.engine.EditProject(ctx, s.ws.Path, func() error { return s.ws.Perform(ctx, plan) })
	if err == nil {
		err = s.AppendDurably(ctx, task.Applied{})
	}
	if err == nil {
		return nil
	}
	if s.rollBack(ctx) != nil {
		return fmt.Errorf("%w; some files may be changed until you run this command again", Explain(err))
	}
	return fmt.Errorf("nothing was changed: %w", Explain(err))
}

func (s *Session) rollBack(ctx context.Context) error {
	if err := s.engine.EditProject(ctx, s.ws.Path, func() error { return s.ws.RollBack(ctx, *s.State.Applying) }); err != nil {
		return fmt.Errorf("take back an unfinished apply: %w", err)
	}
	return s.AppendDurably(ctx, task.RolledBack{})
}
