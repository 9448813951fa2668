package guest

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// isWhiteout recognises overlayfs's mark for a deleted path.
func isWhiteout(info fs.FileInfo) bool {
	return info.Mode()&fs.ModeCharDevice != 0 && info.Sys().(*syscall.Stat_t).Rdev == 0
}

func hasOtherNames(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

// isOpaque reports whether a folder of the upper layer replaces the one below.
func isOpaque(upper *os.Root, dir string) bool {
	f, err := upper.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	var value [1]byte
	n, _ := unix.Fgetxattr(int(f.Fd()), "user.overlay.opaque", value[:])
	return n == 1 && value[0] == 'y'
}
