package belay

import (
	"context"

	"github.com/belay/belay/internal/sandbox"
)

// counted tells of each sandbox that a back end has started.
type counted struct {
	sandbox.Backend
	started func()
}

func (c counted) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Box, error) {
	box, err := c.Backend.Start(ctx, spec)
	if err == nil {
		c.started()
	}
	return box, err
}

// Roams is that of the back end.
func (c counted) Roams() bool { return sandbox.Roams(c.Backend) }
