package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/wait"
)

const (
	defaultAttempts  = 6
	stubbornAttempts = 3
	defaultBackoff   = 500 * time.Millisecond
	maxBackoff       = 30 * time.Second
	// maxRetryAfter is the longest wait that is sat out here. The caller is told of a longer one.
	maxRetryAfter = 2 * time.Minute
)

// WithRetry repeats a request that fails in a way that may pass.
func WithRetry(m Model, limits config.Retry) Model {
	return retrying{m, cmp.Or(limits.Attempts, defaultAttempts), cmp.Or(max(limits.Backoff, 0), defaultBackoff)}
}

type retrying struct {
	model    Model
	attempts int
	backoff  time.Duration
}

func (r retrying) Reply(ctx context.Context, req Request, stream func(Delta)) (task.Reply, error) {
	var wasted task.Usage
	backoff, stubborn := r.backoff, 0
	for attempt := 1; ; attempt++ {
		reply, err := r.model.Reply(ctx, req, stream)
		e, failed := errors.AsType[*Error](err)
		if !failed {
			reply.Usage = wasted.Plus(reply.Usage)
			return reply, err
		}
		wasted = wasted.Plus(e.Usage)
		if e.stubborn {
			stubborn++
		}
		passing := e.Kind == Transient || e.Kind == Unreachable
		if !passing || attempt >= r.attempts || stubborn >= stubbornAttempts || e.RetryAfter > maxRetryAfter {
			e.Usage = wasted
			return task.Reply{}, e
		}
		// Jitter keeps tasks that failed together from returning together.
		rest := max(backoff-rand.N(backoff/4+1), e.RetryAfter)
		backoff = min(2*backoff, maxBackoff)
		if stream != nil {
			stream(Delta{Retry: fmt.Sprintf("%s; trying again in %s", e.Cause, rest.Round(100*time.Millisecond)), Wasted: e.Usage})
		}
		if !wait.For(ctx, rest) {
			return task.Reply{Usage: wasted}, ctx.Err()
		}
	}
}
