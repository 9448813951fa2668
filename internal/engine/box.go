package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/mcp"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
	"github.com/belay/belay/internal/workspace"
)

// headStart keeps the filling of a sandbox, unless that is waited for, out of the way of the request to the model.
const headStart = 8 * time.Millisecond

// box is a running sandbox with a task's files in it.
type box struct {
	sandbox.Box
	// filled waits until the files are in, which goes on while the model thinks.
	filled func() error
	seen   workspace.Sightings
	paths  sandbox.Paths
	// only, unless it is nil, lists all the hosts that it may reach, and for which nobody is asked.
	only []string
	// servers is nil until an MCP server is needed.
	servers    *mcp.Hub
	disconnect func()
	lost       atomic.Bool
	// shelf is the folder that it has its skills from.
	shelf string
}

// start starts a sandbox on the user's files, and has fill put the task's in.
// It outlives a crash for the time of the lease.
func (s *Session) start(ctx context.Context, spec sandbox.Spec, lease time.Duration, fill func(context.Context, *guest.Client) error) (*box, error) {
	b := &box{}
	if err := s.launch(ctx, b, spec, lease, fill); err != nil {
		return nil, err
	}
	return b, nil
}

func (s *Session) launch(ctx context.Context, b *box, spec sandbox.Spec, lease time.Duration, fill func(context.Context, *guest.Client) error) error {
	backend, spec, err := s.prepare(spec)
	if err == nil && sandbox.Roams(backend) { // starting one ends the last, which may be a new owner's
		err = s.Confirm(ctx)
	}
	if err == nil {
		err = s.connect(&spec, backend)
	}
	if err != nil {
		return err
	}
	b.paths = backend.Paths(spec)
	spec.Extra = append(spec.Extra, "BELAY_SKILLS="+b.paths.Skills, "BELAY_UPLOADS="+b.paths.Uploads)
	stocked := s.shelf().stocked
	b.shelf = spec.Skills
	b.Box, err = backend.Start(ctx, spec)
	// A guest that is killed as it starts can look like any failure. A back end that roams tries again by itself.
	if err != nil && ctx.Err() == nil && !sandbox.Roams(backend) {
		b.Box, err = backend.Start(ctx, spec)
	}
	if err != nil {
		return fmt.Errorf("the sandbox cannot start: %w", err)
	}
	b.disconnect = s.relay(b)
	ctx = context.WithoutCancel(ctx) // Stop ends it
	b.filled = sync.OnceValue(func() error {
		var group errgroup.Group
		if spec.Git != nil {
			group.Go(spec.Git.Seed)
		}
		_, err := stocked()
		if err == nil {
			err = b.Populate()
		}
		if err != nil {
			return errors.Join(err, group.Wait())
		}
		group.Go(b.Withhold) // no command runs until all three are done
		if err := errors.Join(fill(ctx, b.Guest()), group.Wait()); err != nil {
			return err
		}
		_, err = b.Guest().Claim(ctx, guest.Claim{Lease: lease, Epoch: spec.Epoch})
		return err
	})
	time.AfterFunc(headStart, func() { _ = b.filled() })
	return nil
}

// borrow lends use a sandbox that ends with it. Its folders are wiped before lay makes them anew, and afterwards.
func (s *Session) borrow(ctx context.Context, b *box, spec sandbox.Spec, folders []string, lay func() error, fill func(context.Context, *guest.Client) error, use func(*box) error) error {
	wipe := func() error {
		err := s.engine.Backends[s.State.Sandbox].Discard(ctx, spec)
		for _, dir := range folders {
			err = errors.Join(err, tree.RemoveAll(dir))
		}
		return err
	}
	defer func() { _ = wipe() }()
	if err := errors.Join(wipe(), lay()); err != nil {
		return err
	} else if err := s.launch(ctx, b, spec, 0, fill); err != nil {
		return err
	}
	defer s.close(b)
	if err := b.filled(); err != nil {
		return err
	}
	return use(b)
}

// restoring is the fill that puts changes in.
func (s *Session) restoring(changes []task.Change) func(context.Context, *guest.Client) error {
	return func(ctx context.Context, g *guest.Client) error { return s.ws.Restore(ctx, g, changes) }
}

func (s *Session) close(b *box) {
	servers, roams := b.servers, s.roams()
	s.waiting(func() {
		if roams && errors.Is(s.Confirm(context.Background()), journal.ErrDeposed) {
			_ = b.Guest().Close() // it is the new owner's, and the back end sees that from this
		}
		if servers != nil {
			servers.Close()
		}
		_ = b.Stop() // it is gone either way
		_ = b.filled()
		b.disconnect()
	})
}

func (s *Session) closeBox() {
	if s.shutStages(); s.box != nil {
		s.close(s.box)
		s.box, s.strayed = nil, nil
	}
}
