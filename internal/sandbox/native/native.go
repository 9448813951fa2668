// Package native sandboxes a guest with Linux namespaces and overlayfs.
//
// The host draws up a list of mounts and starts the guest as the first process
// of new user, mount, pid, network, ipc, uts and cgroup namespaces. The guest
// builds its root from that list, and nothing else of the host is in it.
package native

import (
	"strings"

	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/child"
	"github.com/belay/belay/internal/tree"
)

// Backend implements sandbox.Backend.
type Backend struct{ child.Folder }

// Paths implements sandbox.Backend.
func (Backend) Paths(spec sandbox.Spec) sandbox.Paths {
	return sandbox.Paths{
		Project: spec.Project, Uploads: "/mnt/user-data/uploads", Outputs: "/mnt/user-data/outputs",
		Skills: sandbox.Skills, Bundle: "/mnt/belay/certificates", Dependencies: "/mnt/belay/dependencies",
	}
}

// Folders of the sandbox's own. Each overlay has an upper and a work folder in its own.
const (
	projectDir = "project"
	coverDir   = "cover"
)

// Clone implements sandbox.Backend. It leaves out what the next start would throw away.
func (Backend) Clone(from, to sandbox.Spec) error {
	kept, above := map[string]bool{}, map[string]bool{}
	for _, name := range to.Kept {
		kept[name] = true
		for dir := range tree.Parents(name) {
			above[dir] = true
		}
	}
	return child.Clone(from, to, func(name string) bool {
		name, upper := strings.CutPrefix(name, projectDir+"/upper/")
		if !upper {
			return name == coverDir || name == projectDir+"/work"
		}
		for dir := range tree.Parents(name) {
			if kept[dir] {
				return false
			}
		}
		return !kept[name] && !above[name]
	})
}
