// Package version says which Belay this program is.
package version

import (
	"cmp"
	"runtime/debug"
)

// Module is the path of Belay's module.
const Module = "github.com/belay/belay"

// Releases is where the built programs are.
const Releases = "https://" + Module + "/releases"

// release is set by the linker, as .goreleaser.yaml says.
var release string

// String returns the release or, in any other build, what Go has recorded of Belay's module.
func String() string {
	if release != "" {
		return release
	}
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(Recorded(info).Version, "(devel)")
}

// Recorded finds Belay's module in a build, where it need not be the main one.
func Recorded(info *debug.BuildInfo) debug.Module {
	if info != nil {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == Module {
				return *m
			}
		}
	}
	return debug.Module{}
}
