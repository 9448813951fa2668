package engine

import (
	"context"
	"time"

	"github.com/belay/belay/internal/task"
)

// longWait is one that is worth a new sandbox, to have the worker free meanwhile.
const longWait = 10 * time.Second

// waitUntil waits for a service that is down or, where a timer can wake the task, stops it for as long.
func (s *Session) waitUntil(ctx context.Context, until time.Time, service string) error {
	if s.Timed && time.Until(until) > longWait {
		return s.stop(context.WithoutCancel(ctx), task.Stopped{Status: task.Paused, Reason: "it waits for " + service, Until: until})
	}
	wait, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	s.waiting(func() { <-wait.Done() })
	return nil
}
