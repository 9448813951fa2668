package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Site is where an installation keeps its databases and its locks: on one machine,
// or in a database server that many share. Either way, each goes by the path that
// its file has, or would have, in the data folder.
type Site interface {
	// Open opens or creates a database, whose schema is in the folder "migrations" of some files.
	Open(ctx context.Context, file string, migrations fs.FS) (*sql.DB, error)
	// Extend keeps a further schema current in an open database. Its versions are counted apart, under its name.
	Extend(ctx context.Context, db *sql.DB, file, name string, migrations fs.FS) error
	// TryLock takes a lock, or fails with ErrLocked. The death of its holder releases it.
	TryLock(ctx context.Context, file string) (Lock, error)
	// Locked reports whether anyone holds a lock.
	Locked(file string) bool
	// Bus is nil on one machine, where a process can cheaply look for itself.
	Bus() Bus
}

// ErrLocked says that another holds a lock.
var ErrLocked = errors.New("it is locked")

// Lock is one that is held.
type Lock interface {
	// Epoch is higher than that of every earlier holder, or 0 if a lock cannot be taken from a living one.
	Epoch() int64
	// Lost is closed when it turns out that another has taken the lock, as after a long stall.
	Lost() <-chan struct{}
	Close() error
}

// Bus carries hints between the processes of a site, of which the sender hears none.
type Bus interface {
	// Publish never waits. A message has at most MaxMessage bytes.
	Publish(topic, message string)
	// Subscribe has hear called with each message, and with "" when some may have been
	// missed or a process has died. It must return at once.
	Subscribe(topic string, hear func(message string)) (cancel func())
}

// MaxMessage bounds a message on a Bus.
const MaxMessage = 1000

// Await takes a lock as soon as it is free, and tries again at an interval.
func Await(ctx context.Context, site Site, file string, every time.Duration) (Lock, error) {
	for {
		if lock, err := site.TryLock(ctx, file); !errors.Is(err, ErrLocked) {
			return lock, err
		}
		select {
		case <-time.After(every):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Local is the Site of one machine: SQLite, and locks on files.
type Local struct{}

// TryLock implements Site.
func (Local) TryLock(_ context.Context, file string) (Lock, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return nil, err
	}
	l := fileLock{flock.New(file)}
	if free, err := l.TryLock(); err != nil {
		return nil, err
	} else if !free {
		return nil, ErrLocked
	}
	return l, nil
}

// Locked implements Site. It holds the lock for an instant.
func (Local) Locked(file string) bool {
	probe := flock.New(file, flock.SetFlag(os.O_RDONLY))
	defer func() { _ = probe.Close() }()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// Bus implements Site.
func (Local) Bus() Bus { return nil }

type fileLock struct{ *flock.Flock }

func (fileLock) Epoch() int64          { return 0 }
func (fileLock) Lost() <-chan struct{} { return nil }
