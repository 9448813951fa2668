package guest

import (
	"encoding/binary"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/belay/belay/internal/tree"
)

// maxFileWatches leaves most of a user's watches to their other programs.
const maxFileWatches = 1 << 14

// fileWatches hear of what a folder's watch may not: a write by another name. Many kernels
// keep a temporary one for a file that the overlay has copied up, as long as it is in use.
// Each watch ends with its first event. The methods take a nil receiver.
type fileWatches struct {
	names   map[int32][]string
	watched map[string]bool
	late    []string // files that changed just before their watch began
}

// newUpperWatcher is for the upper layer of an overlay, which has a file of that name. Older
// kernels say nothing there of files that are opened through the overlay, and it then is never sure.
func newUpperWatcher(upper, overlay *os.Root, file string) *watcher {
	w := newWatcher()
	w.upper = &fileWatches{names: map[int32][]string{}, watched: map[string]bool{}}
	if w.fd >= 0 && !w.hears(upper, overlay, file) {
		w.giveUp()
	}
	return w
}

func (w *watcher) hears(upper, overlay *os.Root, file string) bool {
	f, err := upper.OpenFile(file, unix.O_PATH, 0)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	if _, err := w.watch(f, unix.IN_CLOSE_NOWRITE|unix.IN_ONESHOT); err != nil {
		return false
	}
	if r, err := tree.Open(overlay, file, tree.TextMode); err != nil || r.Close() != nil {
		return false
	}
	n, _ := unix.Read(w.fd, w.buffer)
	return n > 0 && binary.NativeEndian.Uint32(w.buffer[4:])&unix.IN_CLOSE_NOWRITE != 0
}

// addFile must come before the file is read. Unless it differs from the last one of its name, a watch may be there.
func (w *watcher) addFile(root *os.Root, name string, seen fs.FileInfo, differs bool) {
	if w == nil || w.fd < 0 || w.upper.watched[name] && !differs {
		return
	}
	f, err := root.OpenFile(name, unix.O_PATH, 0)
	if err != nil {
		w.upper.late = append(w.upper.late, name)
		return
	}
	defer func() { _ = f.Close() }()
	id, err := w.watch(f, unix.IN_MODIFY|unix.IN_ATTRIB|unix.IN_CLOSE_WRITE|unix.IN_ONESHOT)
	if err != nil || len(w.upper.watched) >= maxFileWatches {
		w.giveUp()
		return
	}
	if names := w.upper.names[int32(id)]; !slices.Contains(names, name) {
		w.upper.names[int32(id)] = append(names, name)
	}
	w.upper.watched[name] = true
	if now, err := f.Stat(); err != nil || now.Size() != seen.Size() || !tree.ChangeTime(now).Equal(tree.ChangeTime(seen)) {
		w.upper.late = append(w.upper.late, name)
	}
}

// overtaken begins a set of changed paths with those of which no event will tell.
func (f *fileWatches) overtaken() map[string]bool {
	changed := map[string]bool{}
	if f != nil {
		for _, name := range f.late {
			changed[name] = true
		}
		f.late = nil
	}
	return changed
}

// takes adds to the changed paths if an event is a file's, and reports whether it has been dealt with.
func (f *fileWatches) takes(id int32, mask uint32, changed map[string]bool) bool {
	if f == nil {
		return false
	}
	names, ours := f.names[id]
	delete(f.names, id)
	for _, name := range names {
		changed[name] = true
		delete(f.watched, name)
	}
	// Each copy-up sets the times of its folder back, and no folder's mode bars the guest.
	return ours || mask == unix.IN_ATTRIB|unix.IN_ISDIR
}

// forget is for when events were lost, so that any watch may have ended.
func (f *fileWatches) forget() {
	if f != nil {
		clear(f.names)
		clear(f.watched)
	}
}
