package workspace

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/filelock"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// usualInputs are what a set-up command depends on, unless the settings say.
var usualInputs = []string{
	"*.lock", "*.lockb", "*-lock.json", "*-lock.yaml", "package.json", "go.mod", "go.sum", "Cargo.toml",
	"pyproject.toml", "requirements*.txt", "Gemfile", "composer.json", "pom.xml", "build.gradle*",
}

// keptBases is how many a project has at most, so that going back to a branch costs nothing.
const keptBases = 4

// Key is a short digest of some texts.
func Key(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

func orUsual(inputs []string) []string {
	if len(inputs) == 0 {
		return usualInputs
	}
	return inputs
}

// IsInput reports whether a file matches one of the globs of a set-up's inputs.
func IsInput(inputs []string, name string) bool {
	return slices.ContainsFunc(orUsual(inputs), func(glob string) bool {
		matches, _ := path.Match(glob, name)
		return matches
	})
}

// BaseKey is a digest of the user's files that match the globs, and of more.
func (w *Workspace) BaseKey(inputs []string, more ...string) string {
	for _, glob := range orUsual(inputs) {
		names, _ := fs.Glob(w.Root.FS(), glob) // the settings have been checked
		for _, name := range names {
			f, _, _ := w.users(task.Path(name), blob.Digest) // no sandbox sees what cannot be read
			more = append(more, name, f.Blob)
		}
	}
	return Key(more...)
}

// Bases is the folder of one project's base snapshots.
type Bases string

// Base is what a set-up command left in the home and in ignored paths.
type Base struct {
	// ID differs each time that the command is run.
	ID string
	// Paths are those of the project.
	Paths []string

	file string
}

// Lock makes tasks take turns, so that only the first runs the command.
func (b Bases) Lock(ctx context.Context, key string) (unlock func(), err error) {
	return filelock.Take(ctx, filepath.Join(string(b), key+".lock"))
}

func (b Bases) file(key string) string { return filepath.Join(string(b), key, "files") }

// Find returns the base of a key, or nil.
func (b Bases) Find(key string) *Base {
	f, err := os.Open(b.file(key) + ".index")
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	base := Base{file: b.file(key)}
	if gob.NewDecoder(f).Decode(&base) != nil {
		return nil
	}
	now := time.Now()
	_ = os.Chtimes(filepath.Dir(base.file), now, now) // the least used go first
	return &base
}

// Save keeps what a guest has made since its Restore, but for deliverables.
func (b Bases) Save(ctx context.Context, key string, g *guest.Client) error {
	var ignored []string
	if err := g.Thorough().Scan(ctx, nil, func(t guest.Touch, _ io.Reader) error {
		if t.Kind == guest.Ignored && tree.Deliverable(string(t.Path)) {
			ignored = append(ignored, string(t.Path))
		}
		return nil
	}); err != nil {
		return err
	}
	return b.Keep(ctx, key, g, "~", ignored...)
}

// Keep keeps what a guest has in a folder of its home, and in some paths of the project.
func (b Bases) Keep(ctx context.Context, key string, g *guest.Client, home string, paths ...string) (err error) {
	base := &Base{ID: rand.Text(), Paths: paths, file: b.file(key)}
	if err = os.MkdirAll(filepath.Dir(base.file), 0o700); err == nil {
		err = writeDurably(base.file, func(w io.Writer) error { return g.Save(ctx, append(slices.Clone(paths), home), w) })
	}
	if err == nil { // without its index it does not count
		err = writeDurably(base.file+".index", func(w io.Writer) error { return gob.NewEncoder(w).Encode(base) })
	}
	return cmp.Or(err, b.keep(keptBases))
}

func writeDurably(name string, write func(io.Writer) error) error {
	f, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Sync(), f.Close())
}

// Read passes on what guest.Client.Save wrote.
func (b *Base) Read(use func(io.Reader) error) error {
	f, err := os.Open(b.file)
	if err != nil {
		return err
	}
	return errors.Join(use(f), f.Close())
}

// Extract writes a folder of the home out beside the base, once, and returns where.
func (b *Base) Extract(ctx context.Context, folder string) (dir string, err error) {
	key := filepath.Dir(b.file)
	unlock, err := Bases(filepath.Dir(key)).Lock(ctx, filepath.Base(key))
	if err != nil {
		return "", err
	}
	defer unlock()
	dir = filepath.Join(key, b.ID)
	if _, err := os.Stat(dir + ".whole"); err == nil {
		return dir, nil
	} else if err := cmp.Or(tree.RemoveAll(dir), os.Mkdir(dir, 0o755)); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	if err := cmp.Or(b.Read(func(r io.Reader) error { return guest.Extract(r, folder, root) }), tree.SyncAll(root)); err != nil {
		return "", err
	}
	return dir, os.WriteFile(dir+".whole", nil, 0o600)
}

// Discard removes them all, and says how many there were.
func (b Bases) Discard() (int, error) { return len(b.list()), b.keep(0) }

// list has the latest used first.
func (b Bases) list() (all []fs.FileInfo) {
	entries, _ := os.ReadDir(string(b))
	for _, e := range entries {
		if info, err := e.Info(); err == nil && e.IsDir() {
			all = append(all, info)
		}
	}
	slices.SortFunc(all, func(x, y fs.FileInfo) int { return y.ModTime().Compare(x.ModTime()) })
	return all
}

func (b Bases) keep(count int) (err error) {
	all := b.list()
	for _, info := range all[min(count, len(all)):] {
		err = errors.Join(err, os.RemoveAll(b.file(info.Name())+".index"), os.RemoveAll(filepath.Join(string(b), info.Name())))
	}
	return err
}
