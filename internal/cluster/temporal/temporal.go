// Package temporal is the belay.Fleet of a cluster. A workflow only decides when
// and where a task advances. It carries two ids and no content, and ends when the
// task stops, so a task that waits for a person holds nothing here.
package temporal

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/belay/belay"
)

// Options say how a Fleet is set up.
type Options struct {
	// Address is HOST:PORT. Namespace defaults to "default", and Queue to "belay".
	Address, Namespace, Queue string
	// TLS is nil for a plain connection.
	TLS    *tls.Config
	APIKey string
	// Lease is how long a worker may be silent before its tasks go to others.
	Lease time.Duration
	Log   *slog.Logger
}

// Fleet is one process's connection.
type Fleet struct {
	client client.Client
	opts   Options
}

var _ belay.Fleet = (*Fleet)(nil)

// Open connects when it is first used, so that the API is there while Temporal is not.
func Open(opts Options) (*Fleet, error) {
	opts.Queue = cmp.Or(opts.Queue, "belay")
	options := client.Options{HostPort: opts.Address, Namespace: opts.Namespace, Logger: log.NewStructuredLogger(opts.Log)}
	if options.ConnectionOptions.TLS = opts.TLS; opts.APIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(opts.APIKey)
	}
	c, err := client.NewLazyClient(options)
	if err != nil {
		return nil, fmt.Errorf("BELAY_TEMPORAL_ADDRESS: %w", err)
	}
	return &Fleet{c, opts}, nil
}

// Close ends the connection.
func (f *Fleet) Close() error {
	f.client.Close()
	return nil
}

// The names that Temporal knows. Workers of two versions share them during an upgrade.
const (
	workflowName = "task"
	activityName = "advance"
	signalName   = "wake"
	reminderName = "reminder"
)

const forever = 365 * 24 * time.Hour

// ref names a task.
type ref struct {
	Home, Task string
	Lease      time.Duration
}

// Wake implements belay.Fleet.
func (f *Fleet) Wake(ctx context.Context, home, id string) error {
	name := fmt.Sprintf("%s/%s/%s", f.opts.Queue, home, id)
	_, err := f.client.SignalWithStartWorkflow(ctx, name, signalName, nil,
		client.StartWorkflowOptions{ID: name, TaskQueue: f.opts.Queue, WorkflowTaskTimeout: f.opts.Lease}, workflowName, ref{home, id, f.opts.Lease})
	return err
}

// advancing advances a task, and again if it has been woken meanwhile.
func advancing(ctx workflow.Context, task ref) error {
	const turnsInOneHistory = 20
	woken := workflow.GetSignalChannel(ctx, signalName)
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: forever, HeartbeatTimeout: task.Lease,
		RetryPolicy:           &sdk.RetryPolicy{InitialInterval: 250 * time.Millisecond, BackoffCoefficient: 1.5, MaximumInterval: 3 * time.Second},
		DisableEagerExecution: true, // which would pass those that wait
	})
	for range turnsInOneHistory {
		for woken.Len() > 0 {
			woken.Receive(ctx, nil)
		}
		if err := workflow.ExecuteActivity(ctx, activityName, task).Get(ctx, nil); err != nil || woken.Len() == 0 {
			return err
		}
	}
	return workflow.NewContinueAsNewError(ctx, workflowName, task)
}

// Work implements belay.Fleet.
func (f *Fleet) Work(ctx context.Context, slots int, advance, ring func(home, name string) error) error {
	for warned := false; ; warned = true {
		failed := make(chan error, 1)
		w := worker.New(f.client, f.opts.Queue, worker.Options{
			MaxConcurrentActivityExecutionSize: slots, MaxConcurrentActivityTaskPollers: min(slots, 8), MaxConcurrentWorkflowTaskPollers: 4,
			// A workflow's next step waits for the worker that had the last, which may have died.
			StickyScheduleToStartTimeout: time.Second, MaxHeartbeatThrottleInterval: f.opts.Lease / 4,
			// Or the end of a task that has drained would go untold, and the next worker would wait out the lease.
			WorkerStopTimeout: forever,
			OnFatalError:      func(err error) { failed <- err },
		})
		w.RegisterWorkflowWithOptions(advancing, workflow.RegisterOptions{Name: workflowName})
		w.RegisterWorkflowWithOptions(reminding(ring), workflow.RegisterOptions{Name: reminderName})
		w.RegisterActivityWithOptions(func(ctx context.Context, task ref) error {
			return f.beating(ctx, func() error { return advance(task.Home, task.Task) })
		}, activity.RegisterOptions{Name: activityName})
		err := w.Start()
		if err == nil {
			select {
			case err = <-failed: // and it stops by itself
			case <-ctx.Done():
				w.Stop()
			}
		}
		if !warned && ctx.Err() == nil {
			f.opts.Log.Warn("Temporal does not answer, and is waited for; check BELAY_TEMPORAL_ADDRESS and the namespace", "error", err)
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return nil
		}
	}
}

// beating runs do, which Temporal cannot cancel: the journal says who owns a task, and a
// worker that Temporal has given up for lost may well be going on with it.
func (f *Fleet) beating(ctx context.Context, do func() error) error {
	done := make(chan error, 1)
	go func() { done <- do() }()
	for tick := time.Tick(f.opts.Lease / 4); ; {
		select {
		case <-tick:
			if ctx.Err() == nil { // or else Temporal has given it up
				activity.RecordHeartbeat(ctx)
			}
		case err := <-done:
			if errors.Is(err, belay.ErrBusy) {
				return sdk.NewApplicationErrorWithOptions("it has another owner", "busy", sdk.ApplicationErrorOptions{Category: sdk.ApplicationErrorCategoryBenign})
			} else if err != nil { // whose text may quote the task
				return sdk.NewApplicationError("see the worker's log", "failed")
			}
			return nil
		}
	}
}
