package tree

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// SyncAll returns once all that lies under a root is on the disk.
func SyncAll(root *os.Root) error {
	f, err := root.Open(".")
	if err != nil {
		return err
	}
	return errors.Join(unix.Syncfs(int(f.Fd())), f.Close())
}
