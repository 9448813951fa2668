//go:build !linux

package guest

import (
	"io/fs"
	"os"
)

func isWhiteout(fs.FileInfo) bool { return false }

func isOpaque(*os.Root, string) bool { return false }

func hasOtherNames(fs.FileInfo) bool { return false }
