package guest

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/belay/belay/internal/tree"
)

// look fills the new layer, and returns the part of the last that it has looked
// at again: the whole, or only what the watcher has heard of.
func (s *scanning) look(thorough bool) (stale layer, whole bool, err error) {
	changed, sure := s.watcher.drain()
	for name := range changed {
		sure = sure && path.Base(name) != ".gitignore"
	}
	if thorough || !sure || !s.watched {
		s.now = newLayer(len(s.last.files))
		s.watcher.add(s.changes, ".")
		return s.last, true, tree.Walk(s.changes, ".", s.entry)
	}
	for name, told := range s.last.ignored {
		if !told {
			changed[name] = true
		}
	}
	s.now, stale = newLayer(0), s.last.part(changed)
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		// A watch follows its folder, even to where it is ignored.
		if within(changed, name) || within(s.last.ignored, name) || !tree.Plain(s.changes, name) {
			continue
		}
		info, err := s.changes.Lstat(name)
		if err == nil {
			err = s.entry(name, info)
		}
		if err == nil && info.IsDir() {
			err = tree.Walk(s.changes, name, s.entry)
		}
		if err != nil && !errors.Is(err, fs.SkipDir) && !tree.Absent(err) {
			return stale, false, err
		}
	}
	return stale, false, nil
}

// unsee takes a dead guest's layer back to what the snapshot knows of it. A
// copy goes back to the files that it was sent.
func (t *tracker) unsee(r restore, sent ledger) {
	l, known, rules := t.last, map[string]bool{}, tree.IgnoreRules(t.project, t.excludes)
	clear(l.files)
	for name, c := range sent {
		if tree.Deliverable(name) && !rules.Ignored(name, false) {
			l.files[name] = version{mode: c.Mode, size: c.Size, changed: time.Unix(0, c.Changed)}
		}
	}
	for _, name := range r.Keep {
		l.files[string(name)], known[string(name)] = version{}, true
	}
	for _, name := range r.Deleted {
		delete(l.files, string(name))
		known[string(name)] = true
		for dir := range tree.Parents(string(name)) {
			known[dir] = true
		}
	}
	maps.DeleteFunc(l.covers, func(name string, _ bool) bool { return !known[name] })
}
