package journal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// ErrOwned says that another process advances the task.
var ErrOwned = errors.New("the task is in use by another process")

// Owner is the one writer that may advance a task.
type Owner struct {
	ID string
	// State is the fold of the events that the owner has seen.
	State *task.State
	// Observe, if set, is given each event right after it is folded.
	Observe func(task.Event)
	// Cargo, if set, is a store whose held blobs are committed with the next events.
	Cargo *blob.Store

	// Epoch is higher than that of every earlier owner, or 0 on one machine.
	Epoch int64
	// Moved is set if the last owner was on another machine, so that what this one has of the task may be out of date.
	Moved bool

	j         *Journal
	lock      lock
	confirmed atomic.Pointer[time.Time]
}

// Reserve makes the folder of a new task and owns it. The task exists once the
// owner has appended task.Created.
func (j *Journal) Reserve(ctx context.Context) (*Owner, error) {
	for {
		// Hex, so that no prefix of an id is also a prefix of "last".
		var random [4]byte
		_, _ = rand.Read(random[:]) // never fails
		id := fmt.Sprintf("%x", random)
		if twins, _, err := j.list(ctx, `SELECT id, NULL FROM tasks WHERE id = $1`, id); err != nil {
			return nil, err
		} else if twins != nil { // whose folder is on another machine
			continue
		}
		if err := os.Mkdir(j.Dir(id), 0o700); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		return j.claim(ctx, id)
	}
}

// Own takes a task over, or fails with ErrOwned.
func (j *Journal) Own(ctx context.Context, id string) (*Owner, error) {
	o, err := j.claim(ctx, id)
	if err != nil {
		return nil, err
	}
	o.State, err = j.Load(ctx, id)
	if err == nil && o.State.Status == task.Running {
		err = o.Append(ctx, task.Orphaned{})
	}
	if err != nil {
		return nil, errors.Join(err, o.lock.Close())
	}
	return o, nil
}

// Visit follows a task that it does not own. What it appends counts as input, and it is not to be released.
func (j *Journal) Visit(ctx context.Context, id string) (*Owner, error) {
	state, err := j.Load(ctx, id)
	return &Owner{ID: id, State: state, j: j}, err
}

func (j *Journal) claim(ctx context.Context, id string) (*Owner, error) {
	lock, err := j.acquire(ctx, id, ownerFile)
	if err != nil {
		return nil, err
	} else if err := j.awaitLingerer(ctx, id); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	o := &Owner{ID: id, State: &task.State{}, Epoch: lock.Epoch(), j: j, lock: lock}
	if err := o.fence(ctx); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return o, nil
}

// fence shuts earlier owners out. A mark in the task's folder tells whether the last of them was on this machine.
func (o *Owner) fence(ctx context.Context) error {
	if o.Epoch == 0 {
		return nil
	}
	before, err := o.j.dialect.fence(ctx, o.ID, o.Epoch)
	if err != nil {
		return err
	}
	if o.Moved = o.j.movedSince(o.ID, before); o.Moved {
		return nil
	}
	return o.Arrived()
}

func (j *Journal) markFile(id string) string { return filepath.Join(j.Dir(id), "epoch") }

// Arrived says that this machine's files of a task that had moved are up to date.
func (o *Owner) Arrived() error {
	return os.WriteFile(o.j.markFile(o.ID), fmt.Append(nil, o.Epoch), 0o600)
}

// Confirm fails with ErrDeposed if another process has taken the task over.
func (o *Owner) Confirm(ctx context.Context) error {
	if o.Epoch == 0 {
		return nil
	}
	var later bool
	err := o.j.db.QueryRowContext(context.WithoutCancel(ctx),
		`SELECT NOT EXISTS (SELECT FROM heads JOIN tasks ON task = key WHERE id = $1 AND epoch = $2)`, o.ID, o.Epoch).Scan(&later)
	if later {
		return ErrDeposed
	}
	return err
}

// Holds is Confirm, but asks at most twice in the shortest lease. It may run beside the other methods.
func (o *Owner) Holds(ctx context.Context) error {
	now := time.Now()
	if last := o.confirmed.Load(); last != nil && now.Sub(*last) < time.Second/2 {
		return nil
	}
	err := o.Confirm(ctx)
	if err == nil {
		o.confirmed.Store(&now)
	}
	return err
}

// Lost is closed when another process turns out to have taken the task over.
func (o *Owner) Lost() <-chan struct{} { return o.lock.Lost() }

// Append commits facts together, and folds them after any input that came first.
func (o *Owner) Append(ctx context.Context, facts ...task.Fact) error {
	return o.append(ctx, false, facts)
}

// AppendDurably is Append for what must survive a power cut: a stop, or the
// intent of an effect outside the sandbox.
func (o *Owner) AppendDurably(ctx context.Context, facts ...task.Fact) error {
	return o.append(ctx, true, facts)
}

func (o *Owner) append(ctx context.Context, durable bool, facts []task.Fact) error {
	if len(facts) == 0 {
		return nil
	}
	var events []task.Event
	err := o.Cargo.Commit(func(blobs blob.Rows) (err error) {
		events, err = o.j.append(ctx, batch{id: o.ID, durable: durable, epoch: o.Epoch, blobs: blobs}, facts)
		return err
	})
	if err != nil {
		return err
	}
	if events[0].Seq != o.State.Seq+1 {
		return o.CatchUp(ctx)
	}
	o.fold(events)
	return nil
}

// CatchUp folds the input that others have appended.
func (o *Owner) CatchUp(ctx context.Context) error {
	events, err := o.j.Read(ctx, o.ID, o.State.Seq)
	o.fold(events)
	return err
}

func (o *Owner) fold(events []task.Event) {
	for _, e := range events {
		o.State.Fold(e)
		if o.Observe != nil {
			o.Observe(e)
		}
	}
}

// AwaitHalt returns true once someone asks for the task to stop or go back, after the given
// event, and false when the context ends. It may run beside the other methods.
func (o *Owner) AwaitHalt(ctx context.Context, after int64) bool {
	w := o.j.WatchTurns(o.ID)
	defer w.Close()
	for {
		var halted bool
		// A failure to read will stop the owner at its next append.
		_ = o.j.db.QueryRow(`
			SELECT coalesce(max(seq), $2), count(*) FILTER (WHERE type IN ($3, $4)) > 0 FROM events JOIN tasks ON task = key WHERE id = $1 AND seq > $2`,
			o.ID, after, task.Halted{}.Type(), task.Rewinding{}.Type()).Scan(&after, &halted)
		if halted || w.Wait(ctx) != nil {
			return halted
		}
	}
}

// Release lets go of the task.
func (o *Owner) Release() {
	if o.j.readings.Delete(o.ID); o.State.Status != task.Running {
		_, _ = o.j.remember(o.ID, o.State)
	}
	_ = o.lock.Close()
}

// Delete forgets a task and its subagents, deletes their folders and gives their space in the database
// back. It fails with ErrOwned if the task is in use. vacate runs under its lock.
func (j *Journal) Delete(ctx context.Context, id string, vacate func() error) error {
	o, err := j.claim(ctx, id)
	if err != nil {
		return err
	}
	if err := vacate(); err != nil {
		return errors.Join(err, o.lock.Close())
	}
	// The files go first, which makes room for the rest on a full disk.
	entries, err := os.ReadDir(j.Dir(id))
	children, listErr := j.Descendants(ctx, id)
	err = errors.Join(err, listErr, j.Blobs(id).DeleteFiles(ctx))
	for _, child := range children {
		err = errors.Join(err, tree.RemoveAll(j.Dir(child)))
	}
	for _, e := range entries {
		if name := filepath.Join(j.Dir(id), e.Name()); name != o.lock.file {
			err = errors.Join(err, tree.RemoveAll(name))
		}
	}
	if err == nil {
		_, err = j.db.ExecContext(ctx, `DELETE FROM tasks WHERE id = $1`, id)
	}
	if err := errors.Join(err, o.lock.Close()); err != nil {
		return err
	}
	return errors.Join(j.dialect.shrink(ctx), tree.RemoveAll(j.Dir(id)))
}
