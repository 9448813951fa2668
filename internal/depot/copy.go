package depot

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/tree"
)

// localCopy is this machine's copy of a folder. What is known of it lies in notes.
type localCopy struct {
	*Depot
	Folder
	name, notes string
}

func (d *Depot) copyOf(f Folder) localCopy {
	name, _ := filepath.Rel(d.data, f.Dir) // both are full paths
	name = filepath.ToSlash(name)
	return localCopy{d, f, name, filepath.Join(d.data, "depot", fmt.Sprintf("%.12x", sha256.Sum256([]byte(name))))}
}

func (c localCopy) note(name string) string { return filepath.Join(c.notes, name) }

// stored returns the folder's version in the database, or "".
func (c localCopy) stored(ctx context.Context, db store.Querier) (string, error) {
	versions, err := store.Query(ctx, db, store.Alone[string], `SELECT version FROM folders WHERE name = $1`, c.name)
	return strings.Join(versions, ""), err
}

// version is the one that the copy was last equal to.
func (c localCopy) version() string {
	text, _ := os.ReadFile(c.note("version"))
	return string(text)
}

// dirty reports whether an edit or a pull has begun and not ended.
func (c localCopy) dirty() bool {
	_, err := os.Stat(c.note("dirty"))
	return err == nil
}

func (c localCopy) soil() error { return os.WriteFile(c.note("dirty"), nil, 0o600) }

// entry is what is known of one file or folder of the copy.
type entry struct {
	Version, Digest string
	Mode            uint32
	// Changed is its change time when it had that digest, or 0 if that proves nothing.
	Changed int64
}

type index map[string]entry

func (c localCopy) load() index {
	known := index{}
	data, _ := os.ReadFile(c.note("index"))
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&known) != nil {
		return index{} // all is then fetched again
	}
	return known
}

// save ends a pull or an edit.
func (c localCopy) save(known index, version string) error {
	var data bytes.Buffer
	notes, err := os.OpenRoot(c.notes)
	if err != nil {
		return err
	}
	defer func() { _ = notes.Close() }()
	if err := errors.Join(gob.NewEncoder(&data).Encode(known), tree.Put(notes, "index", tree.TextMode, &data, false), tree.PutText(notes, "version", version)); err != nil {
		return err
	}
	if c.Only == nil { // for Sweep, which must leave alone a folder that has other things too
		err = tree.PutText(notes, "name", c.name)
	}
	return errors.Join(err, notes.RemoveAll("dirty"))
}

func stamp(info fs.FileInfo) int64 {
	if changed := tree.ChangeTime(info); !tree.Racy(changed) {
		return changed.UnixNano()
	}
	return 0
}

// survey describes the copy as it is. What is still as it was known keeps its version.
func (c localCopy) survey(root *os.Root, known index) (index, error) {
	now := index{}
	err := tree.Walk(root, ".", func(name string, info fs.FileInfo) error {
		e, was := entry{Mode: tree.Mode(info), Changed: stamp(info)}, known[name]
		switch shared := c.Only == nil || slices.ContainsFunc(c.Only, func(only string) bool { return tree.Within(name, only) }); {
		case !shared && slices.ContainsFunc(c.Only, func(only string) bool { return tree.Within(only, name) }):
			return nil
		case !shared, e.Mode == 0 && !info.IsDir():
			return fs.SkipDir
		case info.IsDir():
			e.Changed = 0
		case was.Changed != 0 && was.Changed == e.Changed:
			e.Digest = was.Digest
		default:
			r, err := tree.Open(root, name, e.Mode)
			if err != nil {
				return err
			}
			e.Digest, err = blob.Digest(r)
			if err := errors.Join(err, r.Close()); err != nil {
				return err
			}
		}
		if e.Digest == was.Digest && e.Mode == was.Mode {
			e.Version = was.Version
		}
		now[name] = e
		return nil
	})
	return now, err
}

func (c localCopy) open() (*os.Root, error) {
	perm := fs.FileMode(0o755)
	if c.Sealed {
		perm = 0o700
	}
	if err := os.MkdirAll(c.Dir, perm); err != nil {
		return nil, err
	}
	return os.OpenRoot(c.Dir)
}
