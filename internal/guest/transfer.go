package guest

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/internal/ignore"
	"github.com/belay/belay/internal/tree"
)

func (s *Server) restore(w *wire, r restore) error {
	if err := s.change(w, tree.Filler{Root: s.project, Unseen: true}); err != nil || r.Untracked {
		return err
	}
	return s.tracker.reset(r, s.sent)
}

func (s *Server) put(w *wire, folder string) error {
	if tree.Within(folder, "~") {
		folder = s.config.Home + folder[1:]
	}
	_ = os.MkdirAll(folder, 0o755) // opening it says why not
	root, err := os.OpenRoot(folder)
	if err != nil {
		return receive(w, func(Touch, io.Reader) error { return err })
	}
	defer func() { _ = root.Close() }()
	return s.change(w, tree.Filler{Root: root})
}

// change carries out Touches. The working folder stays, though it be empty.
func (s *Server) change(w *wire, files tree.Filler) error {
	defer files.Leave()
	dir, _ := filepath.Rel(s.config.Project, s.config.Dir) // it lies in the project
	return receive(w, func(t Touch, content io.Reader) error {
		if t.Kind == Gone {
			files.Leave()
			return tree.Remove(files.Root, string(t.Path), filepath.ToSlash(dir))
		}
		return files.Put(string(t.Path), t.Mode, content, time.Time{})
	})
}

// sent has the files that a copy of the project got from the user's folder.
func (s *Server) sent() ledger {
	if s.platform.Overlay {
		return nil
	}
	return readLedger(s.platform.Store, s.config.Copy)
}

// linked reports whether a path of the home lies in a volume.
func (s *Server) linked(name string) bool {
	for at := range s.config.Links {
		if tree.Within(name, at) {
			return true
		}
	}
	return false
}

// receive reads to the end of the list even after an error, because the host
// listens only once it has sent everything.
func receive(w *wire, visit Visit) error {
	var first error
	if err := w.getTouches(func(t Touch, content io.Reader) error {
		if first == nil {
			first = visit(t, content)
		}
		return nil
	}); err != nil {
		return err
	}
	return first
}

// In a pack, each path begins with the place that it belongs to.
const (
	inHome    = "h"
	inProject = "p"
)

func (s *Server) pack(p pack, visit Visit) error {
	protected, sent := ignore.Compile(p.Protect), s.sent()
	for _, name := range p.Paths {
		root, place := s.platform.Changes, inProject
		if tree.Within(name, "~") {
			root, place, name = s.platform.Home, inHome, "."+name[1:]
		}
		name = path.Clean(name)
		send := func(name string, info fs.FileInfo) error {
			mode := tree.Mode(info)
			if place == inProject && protected.Match(name, info.IsDir()) {
				return fs.SkipDir
			} else if c := sent[name]; mode == 0 || place == inProject && c == copiedAs(c.Stamp, info) || place == inHome && s.linked(name) {
				return nil
			}
			content, err := tree.Open(root, name, mode)
			if err != nil {
				return nil //nolint:nilerr // the check shows whether it was needed
			}
			defer func() { _ = content.Close() }()
			return visit(Touch{Kind: Written, Path: []byte(place + name), Mode: mode, Time: info.ModTime()}, content)
		}
		info, err := root.Lstat(name)
		switch {
		case err != nil:
			continue // the task has not made it
		case info.IsDir():
			err = tree.Walk(root, name, send)
		case place == inHome || !protected.Match(name, false):
			err = send(name, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) unpack(w *wire) error {
	home, err := os.OpenRoot(s.config.Home)
	if err != nil {
		return err
	}
	defer func() { _ = home.Close() }()
	homes, projects := tree.Filler{Root: home}, tree.Filler{Root: s.project}
	defer homes.Leave()
	defer projects.Leave()
	return receive(w, func(t Touch, content io.Reader) error {
		if name, ok := strings.CutPrefix(string(t.Path), inHome); ok {
			// The raw home has empty files where something read-only is mounted.
			if _, err := homes.Lstat(name); err == nil || s.linked(name) {
				return nil
			}
			return homes.Put(name, t.Mode, content, t.Time)
		}
		return projects.Put(strings.TrimPrefix(string(t.Path), inProject), t.Mode, content, time.Time{})
	})
}

// point makes a link in the home, or if its target is not to be had here, takes any old link away.
func (s *Server) point(p pointer) (bool, error) {
	name := filepath.Join(s.config.Home, p.Name)
	if _, err := os.Stat(p.Target); err == nil {
		return true, link(Config{Home: s.config.Home, Links: map[string]string{p.Name: p.Target}})
	} else if _, err := os.Readlink(name); err == nil {
		return false, os.Remove(name)
	}
	return false, nil
}

// link makes Config.Links, in place of whatever is there.
func link(config Config) error {
	for name, target := range config.Links {
		name = filepath.Join(config.Home, name)
		if err := cmp.Or(os.RemoveAll(name), os.MkdirAll(filepath.Dir(name), 0o755), os.Symlink(target, name)); err != nil {
			return fmt.Errorf("put %s at %s: %w", target, name, err)
		}
	}
	return nil
}
