package sandbox

import "context"

// Counted is a back end that tells of each sandbox that it has started.
func Counted(b Backend, started func()) Backend { return counted{b, started} }

type counted struct {
	Backend
	started func()
}

func (c counted) Start(ctx context.Context, spec Spec) (Box, error) {
	box, err := c.Backend.Start(ctx, spec)
	if err == nil {
		c.started()
	}
	return box, err
}

// Roams is that of the back end.
func (c counted) Roams() bool { return Roams(c.Backend) }
