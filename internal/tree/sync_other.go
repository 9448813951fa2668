//go:build !linux

package tree

import (
	"errors"
	"os"
)

// SyncAll has no system call here.
func SyncAll(*os.Root) error { return errors.ErrUnsupported }
