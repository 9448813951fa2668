package guest

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"

	"github.com/belay/belay/internal/tree"
)

// keptStamp stands for a path that the original must leave alone.
const keptStamp = "kept"

// Mirror is a copy of a folder that lies at the other end of a connection. It
// tells the Original what it holds, and gets only the differences.
type Mirror struct {
	root   *os.Root
	ledger ledger
	filler tree.Filler
}

// NewMirror takes a folder for a copy, of whose files nothing is known yet.
func NewMirror(root *os.Root) *Mirror { return &Mirror{root, ledger{}, tree.Filler{Root: root}} }

// ledger has an entry for each file that a Mirror was sent.
type ledger map[string]copied

// copied is the original's stamp, and how the copy looked when it was new.
type copied struct {
	Stamp                   string
	Mode                    uint32
	Size, Changed, Modified int64
}

func copiedAs(stamp string, info fs.FileInfo) copied {
	return copied{stamp, tree.Mode(info), info.Size(), tree.ChangeTime(info).UnixNano(), info.ModTime().UnixNano()}
}

// LedgerName is the file in which a guest notes what it was sent of a folder.
func LedgerName(folder string) string {
	return path.Join(path.Dir(folder), "."+path.Base(folder)+".ledger")
}

// readLedger returns an empty one for one that is damaged: all is then sent again.
func readLedger(store *os.Root, folder string) ledger {
	l := ledger{}
	data, _ := tree.ReadFile(store, LedgerName(folder), math.MaxInt32)
	if len(data) == 0 || gob.NewDecoder(bytes.NewReader(data)).Decode(&l) != nil {
		return ledger{}
	}
	return l
}

// follow brings a folder of the guest's store up to date with the host's.
func (s *Server) follow(w *wire, p push) error {
	store := s.platform.Store
	if err := tree.Reclaim(store, p.Folder); err != nil {
		return err
	}
	root, err := store.OpenRoot(p.Folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	m := OpenMirror(root, store, p.Folder)
	defer m.leave()
	if err := errors.Join(m.survey(p, w.putTouch), w.finish(nil)); err != nil {
		return err
	}
	taken := 0
	if err := receive(w, func(t Touch, content io.Reader) error {
		taken++
		if err := m.take(t, content); !p.Seed { // what the task has wrecked of a seed is its own loss
			return err
		}
		return nil
	}); err != nil || taken == 0 {
		return err
	}
	return m.Save(store, p.Folder)
}

// Save keeps the ledger in store, under a name.
func (m *Mirror) Save(store *os.Root, name string) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(m.ledger); err != nil {
		return err
	}
	return tree.PutText(store, LedgerName(name), data.String())
}

// survey lists what the copy holds. A file that was changed here has no stamp.
func (m *Mirror) survey(p push, visit Visit) error {
	held := func(name, stamp string) error { return visit(Touch{Kind: Held, Path: []byte(name), Stamp: stamp}, nil) }
	if p.Seed {
		for name, c := range m.ledger {
			if err := held(name, c.Stamp); err != nil {
				return err
			}
		}
		return nil
	}
	kept, found := map[string]bool{}, ledger{}
	for _, name := range p.Kept {
		kept[string(name)] = true
	}
	defer func() { m.ledger = found }()
	return tree.Walk(m.root, ".", func(name string, info fs.FileInfo) error {
		switch c := m.ledger[name]; {
		case kept[name]:
			return cmp.Or(held(name, keptStamp), fs.SkipDir)
		case info.IsDir():
			if info.Mode()&0o700 != 0o700 { // or what is in it could be neither seen nor removed
				_ = m.root.Chmod(name, info.Mode().Perm()|0o700)
			}
			return held(name, folderStamp(info))
		case c == copiedAs(c.Stamp, info):
			found[name] = c
			return held(name, c.Stamp)
		}
		return held(name, "")
	})
}

// take carries out one difference.
func (m *Mirror) take(t Touch, content io.Reader) error {
	name := string(t.Path)
	switch {
	case !tree.Local(name):
	case t.Kind == Gone:
		m.leave()
		delete(m.ledger, name)
		_ = m.root.Remove(name) // a folder stays if something in it is kept
		return nil
	case t.Kind == Folder:
		return errors.Join(m.root.MkdirAll(name, 0o700), m.root.Chmod(name, fs.FileMode(t.Mode).Perm()|0o700))
	case t.Kind == Written && tree.ValidMode(t.Mode):
		return m.write(name, t, content)
	}
	return lost(fmt.Errorf("%q was sent as %s", name, t.Kind))
}

func (m *Mirror) write(name string, t Touch, content io.Reader) error {
	if err := m.filler.Put(name, t.Mode, content, t.Time); err != nil {
		return err
	}
	info, err := m.filler.Lstat(name)
	if err == nil {
		m.ledger[name] = copiedAs(t.Stamp, info)
	}
	return err
}

func (m *Mirror) leave() { m.filler.Leave() }
