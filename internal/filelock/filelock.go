// Package filelock makes the processes of one machine take turns.
package filelock

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// poll is how often a waiter tries again. A blocking lock could not be given up.
const poll = 10 * time.Millisecond

// Take waits for a file's lock for as long as the context lasts. It makes the file, and its folders, if need be.
func Take(ctx context.Context, file string) (release func(), err error) {
	lock := flock.New(file)
	if err = os.MkdirAll(filepath.Dir(file), 0o700); err == nil {
		_, err = lock.TryLockContext(ctx, poll)
	}
	return func() { _ = lock.Close() }, err
}
