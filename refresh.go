package belay

import (
	"context"

	"github.com/belay/belay/internal/project"
)

// Refresh discards the base snapshots of the project that dir lies in, so that
// its set-up command runs again for the next task, and what skills have installed.
// It says how many snapshots there were.
func (c *Local) Refresh(dir string) (int, error) {
	root, _, err := project.Locate(dir)
	if err != nil {
		return 0, invalid(err)
	}
	return c.engine.Refresh(context.Background(), root)
}
