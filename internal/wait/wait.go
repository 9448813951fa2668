// Package wait sleeps for as long as a context lasts.
package wait

import (
	"context"
	"time"
)

// For waits, and reports whether the context has lasted.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
