package guest

import (
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/belay/belay/internal/ignore"
	"github.com/belay/belay/internal/tree"
)

// tracker finds what changed by comparing the folder that changes land in with
// how it last looked. Under an overlay, that folder holds nothing else.
type tracker struct {
	project, changes *os.Root
	overlay          bool

	mu       sync.Mutex
	watcher  *watcher // under an overlay, nil for as long as a walk is cheap
	excludes []string
	keep     map[string]bool // deliverables, and their folders, that are never ignored
	last     layer
	restored bool
	watched  bool      // the watcher has heard of all that differs from last
	since    time.Time // no command has changed a file that is older
	// undo takes back the scans of the latest snapshot, which is for this position of the journal.
	undo []func()
	at   int64
}

type version struct {
	mode    uint32
	size    int64
	changed time.Time
	// racy is set if a later change might not move the time.
	racy bool
}

func newTracker(project *os.Root, p Platform) *tracker {
	t := &tracker{project: project, changes: p.Changes, overlay: p.Overlay, keep: map[string]bool{}}
	if !p.Overlay {
		t.watcher = newWatcher()
	}
	return t
}

func (t *tracker) baseExcludes() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.excludes
}

// reset takes the files as they are as the start for scans. What is ignored is
// still reported by the next one.
func (t *tracker) reset(r restore, sent func() ledger) error {
	t.mu.Lock()
	t.excludes, t.since = r.Excludes, time.Now().Add(-tree.Tick)
	t.mu.Unlock()
	if !t.overlay {
		time.Sleep(tree.Tick) // or the files copied last would be racy, and pass for the task's
	}
	err := t.scan(scan{Keep: slices.Concat(r.Keep, r.Deleted), Thorough: true}, nil)
	t.mu.Lock()
	defer t.mu.Unlock()
	for name := range t.last.ignored {
		t.last.ignored[name] = false
	}
	if t.watched = !r.Salvage; r.Salvage {
		t.unsee(r, sent())
	}
	t.restored = err == nil
	return err
}

// fallBack forgets the latest scan unless the journal has its snapshot, since
// the owner may have died in between. It reports whether there was a Restore.
func (t *tracker) fallBack(committed int64) (restored bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.at != 0 && committed <= t.at {
		for _, undo := range slices.Backward(t.undo) {
			undo()
		}
		t.watched = false
	}
	t.undo, t.at = nil, 0
	return t.restored
}

// scan reports the differences from the last one to visit, if that is set.
func (t *tracker) scan(s scan, visit Visit) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.At != t.at || s.At == 0 {
		t.undo, t.at = nil, s.At
	}
	if send := visit; send != nil && !t.overlay {
		visit = func(touch Touch, content io.Reader) error {
			touch.Time = time.Time{}
			return send(touch, content)
		}
	}
	for _, name := range s.Keep {
		t.keep[string(name)] = true
		for dir := range tree.Parents(string(name)) {
			t.keep[dir] = true
		}
	}
	if t.watcher == nil && t.overlay && visit != nil && t.last.size() > worthWatching {
		t.watchUpper()
	}
	return t.pass(s, visit)
}

// worthWatching is the size of an upper layer from which a walk costs more than inotify, of which a user has only so much.
const worthWatching = 32

// watchUpper needs a file of the layer, to try whether this kernel tells of what is done to it through the overlay.
func (t *tracker) watchUpper() {
	for name, v := range t.last.files {
		if tree.Regular(v.mode) {
			t.watcher, t.watched = newUpperWatcher(t.changes, t.project, name), false
			return
		}
	}
}

func (t *tracker) pass(s scan, visit Visit) error {
	pass := scanning{tracker: t, visit: visit, began: time.Now(), rules: tree.IgnoreRules(t.project, t.excludes)}
	stale, whole, err := pass.look(s.Thorough || len(s.Keep) > 0)
	if t.watched = err == nil; err != nil {
		return err
	}
	fresh := pass.now
	if whole {
		t.last, t.undo = fresh, append(t.undo, func() { t.last = stale })
	} else {
		t.last.replace(stale, fresh)
		t.undo = append(t.undo, func() { t.last.replace(fresh, stale) })
	}
	if visit == nil {
		return nil
	}
	for _, touch := range append(fresh.losses(stale, pass.began), pass.missing(s.Keep)...) {
		if err := visit(touch, nil); err != nil {
			return err
		}
	}
	if pass.linked && !whole {
		return t.pass(scan{Thorough: true}, visit) // for the file's other names
	}
	return nil
}

// scanning is one scan under way.
type scanning struct {
	*tracker
	visit Visit
	began time.Time
	rules *ignore.Tree
	now   layer
	// linked is set once a file of the upper layer has changed that has several names.
	linked bool
}

// missing lists the files to keep that were deleted while they were ignored.
// Under an overlay, whiteouts say that.
func (s *scanning) missing(keep [][]byte) (touches []Touch) {
	for _, name := range keep {
		if !s.overlay && !tree.Plain(s.changes, string(name)) {
			touches = append(touches, Touch{Kind: Gone, Path: name})
		}
	}
	return touches
}

func (s *scanning) entry(name string, info fs.FileInfo) error {
	if name == ".git" && !s.overlay && !info.IsDir() {
		return nil // the way to the task's git directory
	}
	mode, whiteout := tree.Mode(info), s.overlay && isWhiteout(info)
	if mode == 0 && !whiteout && !info.IsDir() {
		return nil // a socket or a FIFO
	}
	touch := Touch{Kind: Gone, Path: []byte(name), Mode: mode, Time: tree.ChangeTime(info)}
	// A whiteout may stand for a file or for a folder.
	ignored := s.rules.Ignored(name, info.IsDir()) || whiteout && s.rules.Ignored(name, true)
	if ignored && !s.keep[name] || !tree.Deliverable(info.Name()) {
		return s.ignore(touch)
	}
	if s.overlay && (!info.IsDir() || isOpaque(s.changes, name)) {
		s.now.covers[name] = true
		touch.Blind = s.last.covers[name] || within(s.last.covers, name)
		touch.Covers = !touch.Blind
	}
	if info.IsDir() {
		s.now.folders[name] = true
		s.watcher.add(s.changes, name)
	}
	if mode == 0 {
		if !touch.Covers || s.visit == nil {
			return nil
		}
		return s.visit(touch, nil)
	}

	v := version{mode: mode, size: info.Size(), changed: touch.Time}
	last, had := s.last.files[name]
	same := last == v
	v.racy = s.began.Sub(v.changed) < tree.Tick
	if s.overlay && tree.Regular(mode) && v.changed.After(s.since) {
		s.watcher.addFile(s.changes, name, info, !same)
		s.linked = s.linked || !same && hasOtherNames(info)
	}
	if same || s.visit == nil {
		s.now.files[name] = v
		return nil
	}
	content, err := tree.Open(s.changes, name, mode)
	if tree.Absent(err) {
		return nil
	} else if err != nil {
		return s.ignore(touch) // what cannot be read cannot be delivered
	}
	defer func() { _ = content.Close() }()
	if had && !s.overlay {
		if err := s.visit(Touch{Kind: Overwritten, Path: touch.Path}, nil); err != nil {
			return err
		}
	}
	s.now.files[name], touch.Kind = v, Written
	// A file that keeps growing must not hold the scan up.
	return s.visit(touch, io.LimitReader(content, max(v.size, 4096)))
}

func (s *scanning) ignore(touch Touch) error {
	name := string(touch.Path)
	s.now.ignored[name] = true
	if !s.last.ignored[name] && s.visit != nil {
		if err := s.visit(Touch{Kind: Ignored, Path: touch.Path}, nil); err != nil {
			return err
		}
	}
	return fs.SkipDir
}
