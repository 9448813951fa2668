package belay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/belay/belay/internal/copies"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/task"
)

// This file is a server's end of what a Remote does with a folder of its own machine.

type (
	// CopyPart is "files" or "history".
	CopyPart = copies.Part
	// Offer is an apply or an unapply for another machine to carry out.
	Offer = engine.Offer
	// Commit is a git commit that delivers changes.
	Commit = task.Commit
)

// ErrStale says that an offer was not recorded, and never will be.
var ErrStale = engine.ErrStale

func (c *Local) copies() copies.Store {
	return copies.Store(filepath.Join(filepath.Dir(c.OwnFolders()), "copies"))
}

// Copies is the folder that the copies of other machines' folders lie in.
func (c *Local) Copies() string { return string(c.copies()) }

// Fetch brings this machine up to date on the copy or the own folder that a path lies in, if other machines share those.
func (c *Local) Fetch(ctx context.Context, path string) error { return c.engine.PullProject(ctx, path) }

// share is Fetch for a task that is about to be made, in an own folder that other machines may not have yet.
func (c *Local) share(ctx context.Context, dir string) error {
	if c.engine.Depot != nil && c.isOwn(dir) {
		return c.engine.EditProject(ctx, dir, func() error { return nil })
	}
	return c.Fetch(ctx, dir)
}

// CopiesSize is how many bytes they take.
func (c *Local) CopiesSize() int64 { return c.copies().Size() }

// SurveyCopy writes what a part of a copy holds. The copy need not exist.
func (c *Local) SurveyCopy(ctx context.Context, key, name string, part CopyPart, to io.Writer) error {
	at, err := c.copies().At(key, name)
	if err != nil {
		return invalid(err)
	} else if err := c.Fetch(ctx, at.Path); err != nil {
		return err
	}
	return at.Survey(part, to)
}

// UpdateCopy carries out the differences to a survey, as long as all copies stay
// within limit bytes. It returns the copy's path, for tasks to work in.
func (c *Local) UpdateCopy(ctx context.Context, key, name string, part CopyPart, differences io.Reader, limit int64) (Path, error) {
	at, err := c.copies().At(key, name)
	if err == nil {
		err = c.engine.EditProject(ctx, at.Path, func() error { return at.Take(ctx, part, differences, limit) })
	}
	if errors.Is(err, copies.ErrRefused) {
		return "", invalid(err)
	}
	return Path(at.Path), engine.Explain(err)
}

// inPlace refuses to apply a task to a copy, where the next differences would wipe that out.
func (c *Local) inPlace(s *engine.Session, command string) error {
	if !c.copies().Holds(string(s.State.Project)) {
		return nil
	}
	return invalid(fmt.Errorf("the folder of task %s was sent from another machine; run `belay %s %[1]s` there", s.ID, command))
}

// Offer plans an apply, or with undo set an unapply, of a task that works in a
// copy. It fails as Apply does. Nothing has changed until Record is called.
func (c *Local) Offer(ctx context.Context, id string, opts ApplyOptions, undo bool) (Offer, error) {
	return owning(ctx, c, id, func(s *engine.Session) (Offer, error) {
		if !c.copies().Holds(string(s.State.Project)) {
			return Offer{}, invalid(fmt.Errorf("task %s works in a folder of the server's, and is applied there", s.ID))
		}
		return s.Offer(ctx, opts, undo)
	})
}

// Offered writes the new files of an offer as a tar archive, each under its digest.
func (c *Local) Offered(ctx context.Context, id, key string, to io.Writer) error {
	id, state, err := c.load(ctx, id)
	if err != nil {
		return err
	}
	return c.engine.Offered(ctx, id, state, key, to)
}

// Record notes that an offer has been carried out, with a commit unless that is
// nil. It may be repeated until it succeeds or fails with ErrStale.
func (c *Local) Record(ctx context.Context, id, key string, commit *Commit) error {
	t, err := c.Task(ctx, id)
	if err != nil {
		return err
	} else if taken, err := c.engine.Taken(ctx, t.ID, key); taken || err != nil {
		return err
	} else if t.State == Running {
		return ErrStale
	}
	_, err = owning(ctx, c, t.ID, func(s *engine.Session) (any, error) { return nil, s.Record(ctx, key, commit) })
	return err
}
