package engine

import (
	"archive/tar"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/task"
)

// Offer is an apply or an unapply that is planned on a copy of the user's files,
// for their own machine to carry out.
type Offer struct {
	Delivery Delivery `json:"delivery"`
	// Key names it. It is empty if there is nothing to carry out.
	Key   string        `json:"key,omitempty"`
	Steps []task.Change `json:"steps,omitempty"`
	// Message is for a commit, and Dir is the task's working folder.
	Message string    `json:"message,omitempty"`
	Dir     task.Path `json:"dir"`
	// Applies counts those that are in force.
	Applies int `json:"applies"`
}

// ErrStale says that an offer was not recorded, and never will be.
var ErrStale = errors.New("the task has changed meanwhile; try again")

// standing is the offer that a task has made last.
type standing struct {
	Key  string
	Plan task.Applying
	// Seq and Snapshot are the task's at the time.
	Seq      int64
	Snapshot string
}

const offerName = "offer.json"

func (e *Engine) offerFile(id string) string { return filepath.Join(e.Journal.Dir(id), offerName) }

func (e *Engine) standing(ctx context.Context, id, key string) (o standing, err error) {
	if err := e.Depot.Pull(ctx, e.belongings(id)); err != nil {
		return o, err
	}
	data, err := os.ReadFile(e.offerFile(id))
	if err == nil {
		err = json.Unmarshal(data, &o)
	}
	if errors.Is(err, os.ErrNotExist) || err == nil && o.Key != key {
		err = ErrStale
	}
	return o, err
}

// Offer does all that Apply does, or with undo set Unapply, short of writing and committing.
func (s *Session) Offer(ctx context.Context, opts ApplyOptions, undo bool) (o Offer, err error) {
	o = Offer{Message: s.commitMessage(s.State.Prompt), Dir: s.State.Dir, Applies: len(s.State.Applies)}
	stand := func(ctx context.Context, plan task.Applying) error {
		o.Key, o.Steps = rand.Text(), plan.Steps
		return Explain(s.engine.Depot.Edit(ctx, s.engine.belongings(s.ID), func() error {
			return secret.Rewrite(s.engine.offerFile(s.ID), func() ([]byte, error) {
				return json.Marshal(standing{o.Key, plan, s.State.Seq, s.State.Digest()})
			})
		}))
	}
	if !undo {
		opts.Commit, opts.Branch = false, ""
		o.Delivery, err = s.applyBy(ctx, opts, stand)
		return o, err
	} else if o.Applies == 0 {
		return o, ErrNotApplied
	} else if err := s.Collect(ctx); err != nil {
		return o, Explain(err)
	}
	last := s.State.Applies[o.Applies-1]
	if !last.WritesFiles() {
		last.Steps = nil
	}
	last.Commit = nil // it is another machine's
	// That machine judges the conflicts too: the copy lacks the files that have become ignored.
	d, plan, err := Undoing(ctx, s.ws, last)
	if err != nil && len(d.Conflicts) == 0 {
		return o, err
	}
	err = stand(ctx, plan)
	return o, err
}

// Offered writes the new files of an offer as a tar archive, each under its digest.
func (e *Engine) Offered(ctx context.Context, id string, state *task.State, key string, to io.Writer) error {
	o, err := e.standing(ctx, id, key)
	if err != nil {
		return err
	}
	blobs, archive, sent := e.Journal.Blobs(state.Store(id)), tar.NewWriter(to), map[string]bool{}
	for _, step := range o.Plan.Steps {
		if !step.New.Exists() || sent[step.New.Blob] {
			continue
		}
		sent[step.New.Blob] = true
		r, size, err := blobs.Open(ctx, step.New.Blob)
		if err != nil {
			return err
		}
		if err = archive.WriteHeader(&tar.Header{Name: step.New.Blob, Size: size, Mode: 0o600}); err == nil {
			_, err = io.Copy(archive, r)
		}
		if err := errors.Join(err, r.Close()); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Taken reports whether an offer has been recorded.
func (e *Engine) Taken(ctx context.Context, id, key string) (bool, error) {
	o, err := e.standing(ctx, id, key)
	if err != nil {
		return false, err
	}
	events, err := e.Journal.Read(ctx, id, o.Seq)
	for _, event := range events {
		if _, ok := event.Fact.(task.Applied); ok {
			return true, nil
		}
	}
	return false, err
}

// Record journals that an offer has been carried out, with a commit unless that is nil.
// It may be repeated.
func (s *Session) Record(ctx context.Context, key string, commit *task.Commit) error {
	if taken, err := s.engine.Taken(ctx, s.ID, key); taken || err != nil {
		return err
	}
	o, err := s.engine.standing(ctx, s.ID, key)
	if err != nil {
		return err
	} else if o.Snapshot != s.State.Digest() || s.State.Crashed {
		return ErrStale
	}
	// The next turn may begin in a page, with nobody to bring the copy up to date.
	if o.Plan.Commit = commit; o.Plan.WritesFiles() {
		if err := s.engine.EditProject(ctx, s.ws.Path, func() error { return s.ws.Follow(ctx, o.Plan.Steps) }); err != nil {
			return Explain(err)
		}
	}
	return Explain(s.AppendDurably(ctx, o.Plan, task.Applied{})) // at once, so there is never a plan to take back
}
