package journal

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/belay/belay/internal/store"
)

// The lock files in a task's folder.
const (
	ownerFile = "owner"
	dibsFile  = "dibs"
)

// lock is one of a task's. The site releases it when the process dies, so a crash needs no clean-up.
type lock struct {
	store.Lock
	j        *Journal
	id, file string
}

// acquire takes one of a task's locks, or fails with ErrOwned.
func (j *Journal) acquire(ctx context.Context, id, name string) (l lock, err error) {
	l = lock{j: j, id: id, file: filepath.Join(j.Dir(id), name)}
	if err := os.MkdirAll(j.Dir(id), 0o700); err != nil {
		return l, err
	}
	// A look at a lock may take it for an instant, and a stopped owner is about to drop it.
	for until := time.Now().Add(500 * time.Millisecond); ; time.Sleep(j.pace() / 5) {
		if l.Lock, err = j.tryLock(ctx, l.file); err == nil {
			break
		} else if err = cmp.Or(ctx.Err(), err); !errors.Is(err, store.ErrLocked) {
			return l, err
		} else if time.Now().After(until) {
			return l, ErrOwned
		}
	}
	j.bell.mu.Lock()
	defer j.bell.mu.Unlock()
	j.bell.held[l.file] = true
	delete(j.bell.foreign, l.file)
	return l, nil
}

// tryLock also refuses a lock that this process has lost and not yet closed, whose holder still uses the task's folder.
func (j *Journal) tryLock(ctx context.Context, file string) (store.Lock, error) {
	j.bell.mu.Lock()
	held := j.bell.held[file]
	if j.bell.mu.Unlock(); held {
		return nil, store.ErrLocked
	}
	return j.site.TryLock(ctx, file)
}

func (l lock) Close() error {
	defer l.j.announce(l.id, true)
	l.j.bell.mu.Lock()
	delete(l.j.bell.held, l.file)
	l.j.bell.mu.Unlock()
	return l.Lock.Close()
}

// taken reports whether some process holds one of a task's locks. If so, the task's watches hear when that ends.
func (j *Journal) taken(id, name string) bool {
	file := filepath.Join(j.Dir(id), name)
	if j.site.Bus() != nil { // which tells of every release
		return j.site.Locked(file)
	}
	j.bell.mu.Lock()
	defer j.bell.mu.Unlock()
	if j.bell.held[file] {
		return true
	} else if !j.site.Locked(file) {
		return false
	}
	j.bell.foreign[file] = id
	return true
}

// Owned reports whether some process owns the task now.
func (j *Journal) Owned(id string) bool { return j.taken(id, ownerFile) }

// CallDibs says that this process is about to resume a task, until release is called.
func (j *Journal) CallDibs(ctx context.Context, id string) (release func(), err error) {
	l, err := j.acquire(ctx, id, dibsFile)
	if err != nil {
		return nil, err
	}
	return func() { _ = l.Close() }, nil
}

// SpokenFor reports whether some process owns the task, or has called dibs on it.
func (j *Journal) SpokenFor(id string) bool { return j.taken(id, dibsFile) || j.Owned(id) }
