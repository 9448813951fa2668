// Package cluster picks the back ends that the environment names. Only
// belay-cluster links it, so that one machine pays nothing for them.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/cluster/postgres"
)

// Join connects to the back ends, and puts them into the options. leave closes them again.
func Join(ctx context.Context, opts *belay.Options) (leave func() error, err error) {
	var closers []func() error
	leave = func() (err error) {
		for i := len(closers) - 1; i >= 0; i-- {
			err = errors.Join(err, closers[i]())
		}
		return err
	}
	home, err := opts.Locate()
	if err != nil {
		return nil, err
	}
	if url := os.Getenv("BELAY_DATABASE_URL"); url != "" {
		lease, err := lease()
		if err != nil {
			return nil, err
		}
		site, err := postgres.Open(ctx, postgres.Options{URL: url, Data: home.Data, Lease: lease})
		if err != nil {
			return nil, err
		}
		opts.Site, closers = site, append(closers, site.Close)
	}
	return leave, nil
}

func lease() (time.Duration, error) {
	text := os.Getenv("BELAY_WORKER_LEASE")
	d, err := time.ParseDuration(text)
	if text != "" && (err != nil || d < time.Second) {
		return 0, fmt.Errorf("%w: BELAY_WORKER_LEASE has to be a second or more, as in 10s", belay.ErrInvalid)
	}
	return d, nil
}
