package guest

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/belay/belay/internal/tree"
)

// watcher hears from inotify which entries of some folders have changed. The
// kernel queues that until a scan asks, so it costs nothing in between.
type watcher struct {
	fd      int // -1 once the kernel has refused a watch
	folders map[int32]string
	buffer  []byte
	upper   *fileWatches // set for an overlay's layer
}

func newWatcher() *watcher {
	fd, _ := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	return &watcher{fd: fd, folders: map[int32]string{}, buffer: make([]byte, 64<<10)}
}

func (w *watcher) watch(f *os.File, events uint32) (int, error) {
	return unix.InotifyAddWatch(w.fd, "/proc/self/fd/"+strconv.Itoa(int(f.Fd())), events)
}

// giveUp leaves the watches to the user's other programs.
func (w *watcher) giveUp() {
	_ = unix.Close(w.fd)
	w.fd = -1
}

// add must come before the folder is read. A folder that has moved gets its new name.
func (w *watcher) add(root *os.Root, dir string) {
	if w == nil || w.fd < 0 {
		return
	}
	f, err := root.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if tree.Absent(err) || errors.Is(err, fs.ErrPermission) {
		return // the folder above hears when that changes
	} else if err == nil {
		defer func() { _ = f.Close() }()
		const events = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE
		var id int
		if id, err = w.watch(f, events); err == nil {
			w.folders[int32(id)] = dir
			return
		}
	}
	w.giveUp()
}

// drain returns the paths that have changed since the last call. If it is not sure, any other may have too.
func (w *watcher) drain() (changed map[string]bool, sure bool) {
	if w == nil || w.fd < 0 {
		return nil, false
	}
	changed, sure = w.upper.overtaken(), true
	for range 64 { // more than the queue holds: a busy writer must not hold the scan up
		n, err := unix.Read(w.fd, w.buffer)
		if err != nil {
			return changed, sure && errors.Is(err, unix.EAGAIN)
		}
		for events := w.buffer[:n]; len(events) > 0; {
			id, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			name := unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end])
			switch events = events[end:]; {
			case mask&unix.IN_Q_OVERFLOW != 0:
				sure = false
				w.upper.forget()
			case w.upper.takes(id, mask, changed):
			case name == "" && w.folders[id] == ".":
				sure = false
			case mask&unix.IN_IGNORED != 0:
				delete(w.folders, id)
			case name != "":
				changed[path.Join(w.folders[id], name)] = true
			}
		}
	}
	return changed, false
}
