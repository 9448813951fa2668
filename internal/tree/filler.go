package tree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"time"
)

// Filler writes many files under a root. It stays in the folder that the last
// went to: the next is likely to, and each step of a path costs.
type Filler struct {
	Root *os.Root
	// Unseen is set if a file that is half written does no harm, so that a new one needs no other name first.
	Unseen bool

	folder *os.Root
	dir    string
}

// Put is the package's Put. A regular file gets the time of modification, unless that is zero.
func (f *Filler) Put(name string, mode uint32, content io.Reader, modified time.Time) error {
	err := f.enter(name)
	if err == nil {
		err = f.put(path.Base(name), mode, content)
	}
	if err != nil {
		return fmt.Errorf("in %s: %w", path.Dir(name), err)
	}
	if Regular(mode) && !modified.IsZero() { // build tools, Python and git go by this time
		_ = f.folder.Chtimes(path.Base(name), modified, modified)
	}
	return nil
}

func (f *Filler) put(base string, mode uint32, content io.Reader) error {
	if f.Unseen && Regular(mode) {
		if err := create(f.folder, base, mode, content, false); !errors.Is(err, fs.ErrExist) {
			inheritOwner(f.folder, base, ".")
			return err
		}
	}
	return Put(f.folder, base, mode, content, false)
}

// Lstat describes a file that is likely to lie beside the last.
func (f *Filler) Lstat(name string) (fs.FileInfo, error) {
	if f.folder != nil && f.dir == path.Dir(name) {
		return f.folder.Lstat(path.Base(name))
	}
	return f.Root.Lstat(name)
}

func (f *Filler) enter(name string) (err error) {
	if f.folder != nil && f.dir == path.Dir(name) {
		return nil
	}
	f.Leave()
	if err := makeParents(f.Root, name); err != nil {
		return err
	}
	f.dir = path.Dir(name)
	f.folder, err = f.Root.OpenRoot(f.dir)
	return err
}

// Leave must come at the end, and before a folder is removed.
func (f *Filler) Leave() {
	if f.folder != nil {
		_ = f.folder.Close()
		f.folder = nil
	}
}
