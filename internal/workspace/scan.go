package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// Sightings are the times at which a sandbox last took a fresh look at the
// user's files, newest first.
type Sightings [2]time.Time

// before returns the last sighting before a change was made. If the user has
// saved the file since then, the change may be to an older version.
func (s Sightings) before(change time.Time) time.Time {
	for _, seen := range s {
		if change.IsZero() || !change.Before(seen) {
			return seen
		}
	}
	return time.Time{}
}

// touched is a guest's Touch, with its content stored.
type touched struct {
	guest.Touch
	file task.File
}

// scanning is one snapshot being taken.
type scanning struct {
	*Workspace
	state   *task.State
	touches map[task.Path]touched
	ignored map[task.Path]bool // what became ignored, or ceased to be
	existed task.PathSet       // files that the task changed, rather than made
}

// Scan asks a guest what has changed, and returns the step from the state's
// snapshot to the next. After an error the sandbox has to be started afresh.
func (w *Workspace) Scan(ctx context.Context, g *guest.Client, state *task.State, seen Sightings) (task.Changed, error) {
	s := scanning{w, state, map[task.Path]touched{}, map[task.Path]bool{}, task.PathSet{}}
	if err := s.collect(ctx, g, nil); err != nil {
		return task.Changed{}, err
	}
	if len(s.touches)+len(s.ignored) == 0 {
		return task.Changed{}, nil
	}
	// Git does not ignore a file that it tracks, and only the host has the user's index.
	var suspects []string
	for name := range s.ignored {
		if tree.Deliverable(string(name)) && tree.Plain(w.Root, string(name)) {
			suspects = append(suspects, string(name))
		}
	}
	tracked, err := s.Tracked(ctx, suspects)
	if err == nil && len(tracked) > 0 {
		err = s.collect(ctx, g, tracked)
	}
	if err == nil {
		err = s.expand(ctx)
	}
	if err == nil {
		err = s.noteTracked(ctx, seen)
	}
	if err != nil {
		return task.Changed{}, err
	}
	return s.compare(ctx, seen)
}

func (s *scanning) collect(ctx context.Context, g *guest.Client, keep []string) error {
	return g.At(s.state.Seq).Scan(ctx, keep, func(t guest.Touch, content io.Reader) (err error) {
		// A name that this system cannot hold is a conflict later, and no fault of the guest's.
		name, plain := task.Path(t.Path), tree.Plainly(string(t.Path))
		switch {
		case (t.Kind == guest.Ignored || t.Kind == guest.Unignored) && tree.Local(plain):
			s.ignored[name] = t.Kind == guest.Ignored
		case t.Kind == guest.Overwritten:
			if _, again := s.touches[name]; !again {
				s.existed[name] = true
			}
		case (t.Kind == guest.Gone || t.Kind == guest.Forgotten) && tree.Deliverable(plain):
			t.Covers = t.Covers || s.touches[name].Covers
			s.touches[name] = touched{Touch: t}
		case t.Kind == guest.Written && tree.Deliverable(plain) && tree.ValidMode(t.Mode):
			file := task.File{Mode: t.Mode}
			if t.Mode != task.ModeSymlink {
				file.Mode |= 0o400 // or no later apply or unapply could compare it
			}
			file.Blob, err = s.blobs.Put(ctx, content)
			if first, again := s.touches[name]; again && first.Kind == guest.Written {
				t.Covers, t.Blind = first.Covers, first.Blind
			}
			s.touches[name] = touched{t, file}
		default:
			return fmt.Errorf("%w: it reported %q as %s", guest.ErrLost, name, t.Kind)
		}
		return err
	})
}

// expand turns each deleted or replaced folder into the files that it holds now.
func (s *scanning) expand(ctx context.Context) error {
	rules := s.IgnoreRules()
	for _, t := range slices.Collect(maps.Values(s.touches)) {
		if !t.Covers {
			continue
		}
		var skipped []string
		names, err := s.filesAt(string(t.Path), func(name string, info fs.FileInfo) bool {
			if !tree.Deliverable(info.Name()) {
				return true
			} else if !rules.Ignored(name, info.IsDir()) {
				return false
			}
			skipped = append(skipped, name)
			return true
		})
		if err != nil {
			return err
		}
		tracked, err := s.Tracked(ctx, skipped)
		if err != nil {
			return err
		}
		for _, name := range append(names, tracked...) {
			_, known := s.state.Files[task.Path(name)]
			if _, ok := s.touches[task.Path(name)]; !ok && !known {
				s.touches[task.Path(name)] = touched{Touch: guest.Touch{Kind: guest.Gone, Time: t.Time}}
			}
		}
	}
	return nil
}

// noteTracked finds written files that the user may just have deleted: git
// tracks them, yet they are missing from a folder that changed meanwhile.
func (s *scanning) noteTracked(ctx context.Context, seen Sightings) error {
	var suspects []string
	for name, t := range s.touches {
		if _, known := s.state.Files[name]; known || t.Kind != guest.Written || tree.Plain(s.Root, string(name)) {
			continue
		}
		for dir := string(name); dir != "."; {
			dir = path.Dir(dir)
			if info, err := s.Root.Lstat(dir); err == nil {
				if !tree.ChangeTime(info).Before(seen.before(t.Time)) {
					suspects = append(suspects, string(name))
				}
				break
			}
		}
	}
	tracked, err := s.Tracked(ctx, suspects)
	for _, name := range tracked {
		s.existed[task.Path(name)] = true
	}
	return err
}

// forget drops the new files of earlier turns that have become ignored unseen.
func (s *scanning) forget() {
	if len(s.ignored) == 0 {
		return
	}
	for name := range s.state.Files {
		for dir := string(name); dir != "."; dir = path.Dir(dir) {
			if s.ignored[task.Path(dir)] {
				s.touches[name] = touched{Touch: guest.Touch{Kind: guest.Forgotten}}
			}
		}
	}
}

func (s *scanning) deletions() deletions {
	gone := deletions{}
	for name, c := range s.state.Files {
		if !c.New.Exists() {
			gone.add(name)
		}
	}
	for name, t := range s.touches {
		if t.Kind == guest.Gone {
			gone.add(name)
		}
	}
	return gone
}

func (s *scanning) compare(ctx context.Context, seen Sightings) (changed task.Changed, err error) {
	s.forget()
	protected, gone := s.protected(s.state.Goal), sync.OnceValue(s.deletions)
	for _, name := range slices.Sorted(maps.Keys(s.touches)) {
		t := s.touches[name]
		old, known := s.state.Files[name]
		c := old
		c.Path, c.New = name, t.file
		if !known && t.Kind != guest.Forgotten && (!tree.Plain(s.Root, string(name)) || !s.respelled(name, gone())) {
			if c.Base, c.Unsure, err = s.base(ctx, name, t.Touch, seen); err != nil {
				return changed, err
			}
			c.Unsure = c.Unsure && c.Base != c.New // then the sandbox has the user's latest
		}
		switch {
		case t.Kind == guest.Forgotten, !c.Base.Exists() && !c.New.Exists():
			if known {
				changed.Drop = append(changed.Drop, name)
			}
		case protected.Match(string(name), false):
			if c.New != c.Base && !s.state.Protected[name] {
				changed.Protected = append(changed.Protected, name)
			}
		case c != old:
			changed.Set = append(changed.Set, c)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.ignored)) {
		if ignored := s.ignored[name]; ignored && !s.state.Ignored[name] {
			changed.Ignored = append(changed.Ignored, name)
		} else if !ignored && s.state.Ignored[name] {
			changed.Unignored = append(changed.Unignored, name)
		}
	}
	return changed, nil
}

// base returns the version of a file that the task started from.
func (s *scanning) base(ctx context.Context, name task.Path, t guest.Touch, seen Sightings) (base task.File, unsure bool, err error) {
	if t.Blind || s.IsWithheld(string(name)) {
		return base, false, nil
	}
	base, saved, err := s.users(name, s.storing(ctx))
	if errors.Is(err, fs.ErrPermission) {
		return base, false, nil // like a secret, it is never deleted or overwritten
	} else if !base.Exists() {
		return base, s.existed[name], err
	}
	return base, !saved.Before(seen.before(t.Time)), err
}
