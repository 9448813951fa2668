// Package cluster picks the back ends that the environment names. Only
// belay-cluster links it, so that one machine pays nothing for them.
package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/cluster/kubernetes"
	"github.com/belay/belay/internal/cluster/postgres"
	"github.com/belay/belay/internal/cluster/s3"
	"github.com/belay/belay/internal/cluster/temporal"
	"github.com/belay/belay/internal/depot"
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
	home.Data = installation(home.Data)
	lease, err := lease()
	if err != nil {
		return nil, err
	}
	if url := os.Getenv("BELAY_DATABASE_URL"); url != "" {
		site, err := postgres.Open(ctx, postgres.Options{URL: url, Data: home.Data, Lease: lease})
		if err != nil {
			return nil, err
		}
		opts.Site, closers = site, append(closers, site.Close)
	}
	if url := os.Getenv("BELAY_BLOB_URL"); url != "" {
		bucket, err := s3.Open(ctx, url, home.Data)
		if err != nil {
			return nil, errors.Join(err, leave())
		}
		opts.Bucket = bucket
	}
	if opts.Site != nil && opts.Bucket != nil { // with both, machines need share no disk
		key := os.Getenv("BELAY_SEALING_KEY")
		if len(key) < shortestKey {
			return nil, errors.Join(errNoKey, leave())
		} else if opts.Depot, err = depot.Open(ctx, opts.Site, opts.Bucket, home.Data, key); err != nil {
			return nil, errors.Join(err, leave())
		}
		closers = append(closers, opts.Depot.Close)
	}
	if address := os.Getenv("BELAY_TEMPORAL_ADDRESS"); address != "" {
		fleet, err := openFleet(address, lease, opts.Site != nil)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%w: %w", belay.ErrInvalid, err), leave())
		}
		opts.Fleet, closers = fleet, append(closers, fleet.Close)
	}
	if os.Getenv(kubernetes.NamespaceVariable) != "" {
		pods, err := kubernetes.Open(os.Getenv, home.Data, func(text string) { fmt.Fprintln(os.Stderr, text) })
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%w: %w", belay.ErrInvalid, err), leave())
		}
		opts.Sandboxes, closers = map[string]belay.Sandbox{belay.Kubernetes: pods}, append(closers, pods.Close)
	}
	return leave, nil
}

// installation returns the data folder of the server that a user's or a room's lies in, or else that
// folder itself. So with BELAY_HOME set to theirs, the usual commands work on what is theirs.
func installation(data string) string {
	for dir := data; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "shared", "data", "tasks")); err == nil && filepath.Base(dir) == "team" {
			return filepath.Dir(dir)
		}
	}
	return data
}

func openFleet(address string, lease time.Duration, shared bool) (*temporal.Fleet, error) {
	if !shared {
		return nil, errors.New("workers need a journal that they share; set BELAY_DATABASE_URL beside BELAY_TEMPORAL_ADDRESS")
	}
	env := func(name string) string { return os.Getenv("BELAY_TEMPORAL_" + name) }
	opts := temporal.Options{
		Namespace: env("NAMESPACE"), Queue: env("QUEUE"), APIKey: env("API_KEY"), Lease: lease,
		Log: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	var secure bool
	if opts.Address, secure = strings.CutPrefix(address, "tls://"); secure {
		opts.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	if _, _, err := net.SplitHostPort(opts.Address); err != nil {
		return nil, errors.New("write BELAY_TEMPORAL_ADDRESS as HOST:PORT, or as tls://HOST:PORT")
	} else if env("CERT")+opts.APIKey != "" && !secure {
		return nil, errors.New("a certificate or a key for Temporal needs BELAY_TEMPORAL_ADDRESS to begin with tls://")
	} else if env("CERT") != "" {
		pair, err := tls.LoadX509KeyPair(env("CERT"), env("KEY"))
		if err != nil {
			return nil, fmt.Errorf("BELAY_TEMPORAL_CERT and BELAY_TEMPORAL_KEY: %w", err)
		}
		opts.TLS.Certificates = []tls.Certificate{pair}
	}
	return temporal.Open(opts)
}

const shortestKey = 32

var errNoKey = fmt.Errorf("%w: set BELAY_SEALING_KEY, which encrypts users' keys and secrets in the database, to what `openssl rand -hex 32` prints; "+
	"give every process the same, and keep it with your backups", belay.ErrInvalid)

func lease() (time.Duration, error) {
	text := os.Getenv("BELAY_WORKER_LEASE")
	d, err := time.ParseDuration(text)
	if text != "" && (err != nil || d < time.Second) {
		return 0, fmt.Errorf("%w: BELAY_WORKER_LEASE has to be a second or more, as in 10s", belay.ErrInvalid)
	}
	return cmp.Or(d, postgres.UsualLease), nil
}
