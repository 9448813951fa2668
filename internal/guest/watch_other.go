//go:build !linux

package guest

import (
	"io/fs"
	"os"
)

// watcher is never sure here, so each scan walks.
type watcher struct{}

func newWatcher() *watcher { return nil }

func newUpperWatcher(_, _ *os.Root, _ string) *watcher { return nil }

func (*watcher) add(*os.Root, string) {}

func (*watcher) addFile(*os.Root, string, fs.FileInfo, bool) {}

func (*watcher) drain() (changed map[string]bool, sure bool) { return nil, false }
