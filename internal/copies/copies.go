// Package copies keeps a server's copies of folders that lie on a user's own
// machines. All that it is sent may be hostile.
package copies

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/filelock"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/tree"
)

// Part is one of the two halves of a copy, which are sent apart.
type Part string

// Files are the project's, and History is its git directory.
const (
	Files   Part = "files"
	History Part = "history"
)

// KeySize is the number of hexadecimal digits in a copy's key.
const KeySize = 16

// ErrRefused marks what is the sender's fault.
var ErrRefused = errors.New("the server refuses the folder")

func refused(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrRefused, fmt.Sprintf(format, args...))
}

// Store is the folder of one user's copies. In it, KEY/NAME is a project, and
// what is known of that lies beside it, in files whose names begin with a dot.
type Store string

// Holds reports whether a project is one of the copies.
func (s Store) Holds(project string) bool { return filepath.Dir(filepath.Dir(project)) == string(s) }

// Copy is one project.
type Copy struct {
	store Store
	// Path is its root.
	Path string
}

// At returns a copy, which need not exist. The sender makes up its key, and names its folder.
func (s Store) At(key, name string) (Copy, error) {
	if len(key) != KeySize || strings.Trim(key, "0123456789abcdef") != "" {
		return Copy{}, refused("its key has to be %d hexadecimal digits", KeySize)
	} else if !FitName(name) {
		return Copy{}, refused("%q is no name for it", name)
	}
	return Copy{s, filepath.Join(string(s), key, name)}, nil
}

// FitName reports whether a copy's folder may have a name.
func FitName(name string) bool {
	return tree.Deliverable(name) && name[0] != '.' && len(name) <= 100 && !strings.ContainsAny(name, `/\:,`) && tree.Unfit(name) == ""
}

func (c Copy) dir(part Part) string {
	if part == History {
		return filepath.Join(c.Path, ".git")
	}
	return c.Path
}

func (c Copy) ledger(part Part) string { return filepath.Base(c.Path) + "." + string(part) }

// open lends use the mirror of a part, with its folder and the one that has its ledger.
func (c Copy) open(part Part, use func(m *guest.Mirror, root, beside *os.Root) error) error {
	root, err := os.OpenRoot(c.dir(part))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	beside, err := os.OpenRoot(filepath.Dir(c.Path))
	if err != nil {
		return err
	}
	defer func() { _ = beside.Close() }()
	return use(guest.OpenMirror(root, beside, c.ledger(part)), root, beside)
}

// Survey writes what a part holds.
func (c Copy) Survey(part Part, to io.Writer) error {
	if _, err := os.Lstat(c.dir(part)); tree.Absent(err) {
		return (*guest.Mirror)(nil).Survey(to)
	}
	return c.open(part, func(m *guest.Mirror, _, _ *os.Root) error { return m.Survey(to, ".git") })
}

// Take carries out the differences to a survey, as long as all of the store stays
// within limit bytes. What it has taken stays, so a second try sends only the rest.
func (c Copy) Take(ctx context.Context, part Part, differences io.Reader, limit int64) error {
	done, err := c.store.lock(ctx)
	if err != nil {
		return err
	}
	defer done()
	g := gate{ctx: ctx, part: part, limit: limit, room: limit - c.store.Size()}
	if _, err := os.Lstat(c.Path); err != nil && g.room < overhead {
		return g.full()
	} else if err := os.MkdirAll(c.dir(part), 0o755); err != nil {
		return err
	}
	if part == History {
		defer func() { _ = os.Remove(c.dir(part)) }() // if the folder is no repository
	}
	return c.open(part, func(m *guest.Mirror, root, beside *os.Root) error {
		g.root = root
		taken, err := m.Take(differences, g.admit)
		if errors.Is(err, guest.ErrGarbled) {
			err = refused("%v", err)
		}
		if _, unweighed := beside.Lstat(sizeFile); taken > 0 || unweighed != nil {
			return cmp.Or(err, m.Save(beside, c.ledger(part)), weigh(beside))
		}
		return err
	})
}

// lock keeps senders apart, lest each be given the same room.
func (s Store) lock(ctx context.Context) (done func(), err error) {
	return filelock.Take(ctx, filepath.Join(string(s), ".lock"))
}

const (
	sizeFile = ".size"
	// overhead is what even an empty file or folder counts for.
	overhead = 4 << 10
)

func weigh(beside *os.Root) error {
	var size int64
	err := tree.Walk(beside, ".", func(_ string, info fs.FileInfo) error {
		if size += overhead; !info.IsDir() {
			size += info.Size()
		}
		return nil
	})
	return cmp.Or(err, tree.PutText(beside, sizeFile, strconv.FormatInt(size, 10)))
}

// Size is the bytes of all copies, as they were last sent.
func (s Store) Size() (total int64) {
	keys, _ := os.ReadDir(string(s))
	for _, key := range keys {
		text, _ := os.ReadFile(filepath.Join(string(s), key.Name(), sizeFile))
		size, _ := strconv.ParseInt(string(text), 10, 64)
		total += size
	}
	return total
}

// Drop deletes a project that the store holds.
func (s Store) Drop(ctx context.Context, project string) error {
	done, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer done()
	return tree.RemoveAll(filepath.Dir(project))
}
