package temporal

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// reminder is a timer. One that is no longer wanted is left to ring, which does no harm.
type reminder struct {
	Home, Name string
	At         time.Time
}

// Remind implements belay.Fleet.
func (f *Fleet) Remind(ctx context.Context, home, name string, at time.Time) error {
	_, err := f.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: fmt.Sprintf("%s/%s/%s@%d", f.opts.Queue, home, name, at.UnixMilli()), TaskQueue: f.opts.Queue, WorkflowTaskTimeout: f.opts.Lease,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, reminderName, reminder{home, name, at})
	return err
}

// reminding rings in a local activity, which needs none of the slots that tasks may fill.
func reminding(ring func(home, name string) error) func(workflow.Context, reminder) error {
	return func(ctx workflow.Context, r reminder) error {
		if err := workflow.Sleep(ctx, max(0, r.At.Sub(workflow.Now(ctx)))); err != nil {
			return err
		}
		ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
			StartToCloseTimeout: time.Minute, RetryPolicy: &sdk.RetryPolicy{MaximumAttempts: 10}, // and then it is left to the leader's rounds
		})
		return workflow.ExecuteLocalActivity(ctx, ring, r.Home, r.Name).Get(ctx, nil)
	}
}
