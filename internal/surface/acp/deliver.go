package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// offerPlan asks whether to carry out the plan that a task has answered with.
func (t *turn) offerPlan(ctx context.Context, now belay.Task) error {
	mode := t.offer(ctx, "Carry out this plan", "switch_mode", notes(now.Answer),
		option{string(belay.Normal), "Go ahead", "allow_once"},
		option{string(belay.Live), "Go ahead, and apply live", "allow_always"},
		option{string(belay.Plan), "Keep planning", "reject_once"})
	if mode == "" || mode == string(belay.Plan) {
		return nil
	} else if err := t.tune(ctx, belay.Tuning{Mode: belay.Mode(mode)}); err != nil {
		return err
	} else if _, err := t.client.Send(ctx, now.ID, "Go ahead."); err != nil {
		return err
	}
	return t.resume(ctx, belay.Terms{})
}

// offerChanges ends a turn that has left changes, by applying them if the user wants that.
func (t *turn) offerChanges(ctx context.Context, now belay.Task) error {
	if len(now.Changes) == 0 {
		return nil
	} else if t.current().Mode != belay.Live && !t.client.Settings(ctx, now).Apply {
		patch, err := t.patch(ctx)
		title := "Apply " + words.Count(len(words.ChangeLines(now.Changes, "")), "file") + " (" + words.Verdict(now) + ")"
		if err != nil || t.offer(ctx, title, "edit", notes(patch), option{"apply", "Apply", "allow_once"}, option{"keep", "Not now", "reject_once"}) != "apply" {
			return err
		}
		// A yes is for the changes that were shown.
		if again, err := t.client.Task(ctx, now.ID); err != nil || again.Steps != now.Steps {
			t.say("The task has gone on elsewhere meanwhile, so nothing was applied. See `/diff`.")
			return cmp.Or(err, t.refresh(ctx))
		}
	}
	return t.apply(ctx, belay.ApplyOptions{})
}

// head keeps the start of what is written to it: enough to tell that there is more than is shown.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxShown+1-len(*h))]...)
	return len(p), nil
}

// patch shows the changes that are not applied.
func (t *turn) patch(ctx context.Context) (string, error) {
	var patch head
	if err := t.client.Diff(ctx, t.taskID(), &patch); err != nil || len(patch) == 0 {
		return "There is nothing to apply.", err
	}
	return verbatim("diff", string(patch)), nil
}

// apply delivers the changes, asks for consent if need be, and gives each refusal its cure.
func (t *turn) apply(ctx context.Context, opts belay.ApplyOptions) error {
	d, err := t.client.Apply(ctx, t.taskID(), opts)
	if err := t.refresh(ctx); err != nil {
		return err
	}
	_, conflict := errors.AsType[belay.Conflicts](err)
	switch {
	case conflict:
		t.say("%s\n\nTell the task to go on, and it redoes its part on your version.", verbatim("", err.Error()))
	case errors.Is(err, belay.ErrCheckFailed):
		t.say("%s\n\n`/continue` has the task mend that, and `/apply unverified` applies it as it is.", plain(err.Error()))
	case errors.Is(err, belay.ErrNeedsConsent):
		yes, no := option{"apply", "Apply these too", "allow_once"}, option{"keep", "Apply nothing", "reject_once"}
		if opts.Consent = t.offer(ctx, "Some changes need your yes", "edit", notes(listing(words.NeedingConsent(d))), yes, no) == yes.ID; opts.Consent {
			return t.apply(ctx, opts)
		}
	case err != nil:
		return err
	case len(d.Changes) == 0:
		t.say("There is nothing to apply.")
	default:
		if left := append(words.PathLines(d.Protected, " (protected)"), words.PathLines(d.Ignored, " (ignored)")...); left != nil {
			t.say("Left out:\n%s", listing(left))
		}
		t.say("`/undo` takes that back.")
	}
	return nil
}

func (t *turn) undo(ctx context.Context, _ string) error {
	if _, err := t.client.Unapply(ctx, t.taskID()); err != nil {
		return err
	} else if err := t.refresh(ctx); err != nil || t.current().Mode != belay.Live {
		return err
	}
	return t.tune(ctx, belay.Tuning{Mode: belay.Normal}) // or the next turn would apply it all again
}

// delivered says what an apply or an unapply has done, wherever it was asked for.
func delivered(plan belay.Applying) string {
	lines := words.ChangeLines(task.Describe(plan.Steps), "")
	files := words.Count(len(lines), "file")
	switch c := plan.Commit; {
	case plan.Undo && len(lines) == 0:
		return "Took the commit back."
	case plan.Undo:
		files = "Restored " + files
	case c == nil:
		files = "Applied " + files
	default:
		files = fmt.Sprintf("Committed %s to %s, as %.10s", files, plain(strings.TrimPrefix(c.Ref, "refs/heads/")), c.ID)
	}
	return files + ":\n" + listing(lines)
}
