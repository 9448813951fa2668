package native

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// isForeign reports whether a folder has something that the user may change, but not through an overlay.
// An ordinary user's namespace knows one owner and one group, and the kernel copies up no file of any other.
// It goes by a few entries at the top, since whole trees are given away and a walk would slow each start.
func isForeign(dir string) bool {
	const sample = 32
	f, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	names, _ := f.Readdirnames(sample)
	uid, gid := os.Geteuid(), os.Getegid()
	return slices.ContainsFunc(names, func(name string) bool {
		var st unix.Stat_t
		name = filepath.Join(dir, name)
		return unix.Lstat(name, &st) == nil && (int(st.Uid) != uid || int(st.Gid) != gid) && unix.Access(name, unix.W_OK) == nil
	})
}
