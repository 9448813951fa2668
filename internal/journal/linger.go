package journal

import (
	"context"
	"errors"
	"path/filepath"
	"time"
)

// Errand is why a process lingers at a task that has stopped. It names a lock file.
type Errand string

// Only one of them goes on at a time.
const (
	Preview  Errand = "preview"
	Terminal Errand = "terminal"
)

// ErrWanted is the cause that ends an errand: the task has a new owner.
var ErrWanted = errors.New("the sandbox was needed for something else, such as a resume or an apply")

// leaving is how long a new owner waits for one who lingers. That may have a last snapshot to take.
const leaving = time.Minute

// Linger leaves the task free for any process to own, yet o stays its one writer:
// whoever comes waits for Release. The context that it returns ends when one does.
func (o *Owner) Linger(ctx context.Context, errand Errand) (context.Context, context.CancelFunc, error) {
	lock, err := o.j.acquire(ctx, o.ID, string(errand))
	if err != nil {
		return nil, nil, err
	}
	_ = o.lock.Close()
	o.lock = lock
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for tick := time.Tick(o.j.pace()); !o.j.site.Locked(filepath.Join(o.j.Dir(o.ID), ownerFile)); {
			select {
			case <-tick:
			case <-ctx.Done():
				return
			}
		}
		cancel(ErrWanted)
	}()
	return ctx, func() { cancel(nil) }, nil
}

// pace is how often a lock may be looked at.
func (j *Journal) pace() time.Duration {
	if j.site.Bus() != nil {
		return 10 * glance
	}
	return glance
}

// Lingering reports whether some process is at a task on an errand.
func (j *Journal) Lingering(id string, errand Errand) bool {
	return j.site.Locked(filepath.Join(j.Dir(id), string(errand)))
}

// awaitLingerer is for one who has just taken the owner's lock.
func (j *Journal) awaitLingerer(ctx context.Context, id string) error {
	for began := time.Now(); j.Lingering(id, Preview) || j.Lingering(id, Terminal); time.Sleep(j.pace() / 5) {
		if ctx.Err() != nil {
			return ctx.Err()
		} else if time.Since(began) > leaving {
			return ErrOwned
		}
	}
	return nil
}
