// Package depot lets many machines share folders of their data: a user's memory, a
// project, a task's uploads. The database and the bucket hold the folder, and each
// machine has a copy at the same place in its own data folder. So the code that
// works on those files is the same as on one machine, where the depot is nil and does nothing.
package depot

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/tree"
)

//go:embed migrations
var migrations embed.FS

// Depot is one process's access to the shared folders.
type Depot struct {
	site   store.Site
	bucket blob.Bucket
	db     *sql.DB
	data   string
	seal   cipher.AEAD
}

// Folder is one that is shared.
type Folder struct {
	Dir string
	// Only, if set, lists the paths in it that are shared. A Dir always has the same.
	Only []string
	// Sealed keeps its files encrypted, and out of the bucket.
	Sealed bool
}

// Open opens the depot of a data folder. The key seals folders, and has to be the same on every machine.
func Open(ctx context.Context, site store.Site, bucket blob.Bucket, data, key string) (_ *Depot, err error) {
	d, sum := &Depot{site: site, bucket: bucket, data: data}, sha256.Sum256([]byte(key))
	block, err := aes.NewCipher(sum[:])
	if err == nil {
		d.seal, err = cipher.NewGCMWithRandomNonce(block)
	}
	if err == nil {
		err = os.MkdirAll(filepath.Join(data, "depot"), 0o700)
	}
	if err == nil {
		d.db, err = site.Open(ctx, filepath.Join(data, "depot.db"), migrations)
	}
	return d, err
}

// Close releases the database.
func (d *Depot) Close() error { return d.db.Close() }

// Pull brings this machine's copies of some folders up to date. If they are, that takes one query.
// A folder that was never stored is left as it is.
func (d *Depot) Pull(ctx context.Context, folders ...Folder) error {
	if d == nil || len(folders) == 0 {
		return nil
	}
	copies, names := make([]localCopy, len(folders)), make([]any, len(folders))
	for i, f := range folders {
		copies[i] = d.copyOf(f)
		names[i] = copies[i].name
	}
	versions, err := d.versions(ctx, `WHERE name IN `+places(1, len(names)), names...)
	if err != nil {
		return err
	}
	for _, c := range copies {
		if versions[c.name] != c.version() || c.dirty() && !(store.Local{}).Locked(c.note("lock")) {
			err = errors.Join(err, c.alone(ctx, func() error { return c.pull(ctx) }))
		}
	}
	return err
}

// versions are those of the stored folders that a condition picks, by name.
func (d *Depot) versions(ctx context.Context, where string, args ...any) (map[string]string, error) {
	rows, err := store.Query(ctx, d.db, func(r *[2]string) []any { return []any{&r[0], &r[1]} }, `SELECT name, version FROM folders `+where, args...)
	versions := make(map[string]string, len(rows))
	for _, r := range rows {
		versions[r[0]] = r[1]
	}
	return versions, err
}

// alone keeps the other processes of this machine off the copy.
func (c localCopy) alone(ctx context.Context, do func() error) error {
	lock, err := store.Await(ctx, store.Local{}, c.note("lock"), turn)
	if err != nil {
		return err
	}
	return errors.Join(do(), lock.Close())
}

// turn is how often a lock is tried.
const turn = 20 * time.Millisecond

// Edit runs change on an up-to-date copy while no other process edits the folder, and then
// stores all that it has changed in one step, even if it failed. Edits of one folder do not nest.
func (d *Depot) Edit(ctx context.Context, f Folder, change func() error) error {
	if d == nil {
		return change()
	}
	c := d.copyOf(f)
	everywhere, err := store.Await(ctx, d.site, c.note("turn"), turn)
	if err != nil {
		return err
	}
	defer func() { _ = everywhere.Close() }()
	here, err := store.Await(ctx, store.Local{}, c.note("lock"), turn)
	if err != nil {
		return err
	}
	defer func() { _ = here.Close() }()
	if err := c.pull(ctx); err != nil {
		return err
	} else if err := c.soil(); err != nil {
		return err
	}
	err = change()
	if pushErr := c.push(context.WithoutCancel(ctx)); pushErr != nil {
		return errors.Join(err, fmt.Errorf("the change was not stored: %w", pushErr))
	}
	return err
}

// Forget deletes what is stored of a folder. This machine's copy is the caller's
// to delete, and other machines lose theirs when they next pull.
func (d *Depot) Forget(ctx context.Context, dir string) error {
	if d == nil {
		return nil
	}
	c := d.copyOf(Folder{Dir: dir})
	if _, err := d.db.ExecContext(ctx, `DELETE FROM folders WHERE name = $1`, c.name); err != nil {
		return err
	}
	return errors.Join(d.bucket.Delete(ctx, c.note("objects")), os.RemoveAll(c.notes))
}

// ErrOvertaken says that another process has changed a folder under an edit that had stalled.
var ErrOvertaken = errors.New("another process has changed it meanwhile; try again")

// Holds reports whether a path lies where it can be shared.
func (d *Depot) Holds(path string) bool { return d != nil && tree.Within(path, d.data) }
