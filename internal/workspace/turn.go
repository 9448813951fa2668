package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"time"

	"github.com/belay/belay/internal/store"
)

// TakeTurn waits until no other task of a data folder is being applied to a project,
// so that each merges with, and is checked on, what the one before has written.
func TakeTurn(ctx context.Context, site store.Site, data, project string) (done func(), err error) {
	lock, err := store.Await(ctx, site, filepath.Join(data, "projects", fmt.Sprintf("%x", sha256.Sum256([]byte(project)))), 10*time.Millisecond)
	if err != nil {
		return func() {}, err
	}
	return func() { _ = lock.Close() }, nil
}
