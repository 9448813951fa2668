// Package sandbox is the seam between Belay and the places where a guest can
// run. Each back end is a folder below it, and passes the suite in sandboxtest.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path"
	"path/filepath"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/tree"
)

// Backend starts and dials guests.
type Backend interface {
	// Paths says where commands find things, before any guest has started.
	Paths(Spec) Paths
	// Start starts a guest that sees the user's files as they are now, and of
	// earlier changes only Spec.Kept. The error says how to mend its cause.
	Start(context.Context, Spec) (Box, error)
	// Dial connects to a guest that some process has started.
	Dial(Spec) (*guest.Client, error)
	// Attach takes over a guest that has outlived the process that started it.
	Attach(Spec) (Box, error)
	// Evict ends such a guest, if there is one.
	Evict(context.Context, Spec) error
	// Discard removes what a sandbox has outside its folder, before that is deleted.
	Discard(context.Context, Spec) error
	// Remains returns what the call of a key printed before its guest died, and
	// whether the files are as it left them, which a power cut puts in doubt.
	Remains(spec Spec, key string) (printed string, intact bool)
	// Clone copies what outlasts a guest to the folder of another sandbox.
	Clone(from, to Spec) error
}

// Roams reports whether a back end's guests run apart from the machine that has started
// them, so that any other can dial them and take them over.
func Roams(b Backend) bool {
	r, ok := b.(interface{ Roams() bool })
	return ok && r.Roams()
}

// Pooled is a back end that can start sandboxes before they are asked for.
type Pooled interface {
	// Warm begins to keep so many like this one ready. If it cannot, the first Start says why.
	Warm(spec Spec, count int)
}

// Box is a running sandbox.
type Box interface {
	Guest() *guest.Client
	// Populate returns once the host's folders are in. It has to come before all
	// else, and may take long; Stop interrupts it. A later call brings over what
	// has changed in Spec.Skills.
	Populate() error
	// Withhold takes account of what Spec.Withheld says now. It must be called
	// before each command or file tool.
	Withhold() error
	// Collect brings Spec.Outputs up to date, if commands write to a copy of it.
	Collect(context.Context) error
	// Live reports whether the user's edits show without a restart.
	Live() bool
	// Enforcement says, in a line for each limit, how large it is and what holds it.
	Enforcement() []string
	// Stop ends the guest and all its commands. Its files stay.
	Stop() error
}

// Spec describes a sandbox. Its paths are the host's.
type Spec struct {
	// Dir belongs to the sandbox, and holds what outlasts its guest.
	Dir string
	// Epoch is that of the task's owner, or 0. A back end that roams leaves the guest of a later one alone.
	Epoch int64
	// Project is the user's folder, which the sandbox never changes. WorkDir
	// is the working folder, relative to it.
	Project, WorkDir string
	Uploads, Outputs string
	// Skills, if set, is shown read-only. It exists at Start, and is filled by Populate.
	Skills string
	// Dependencies is shown read-only too, if it exists at Start and the back end need not copy it.
	Dependencies string
	// Kept lists the paths of the project whose changes survive a restart.
	Kept []string
	// Spare, if set, is a folder in which Discard may leave the copy of a large
	// project, for the next sandbox with the same Spare to mend by differences.
	Spare string
	// Salvage keeps all the changes of the last guest instead.
	Salvage bool
	// Withheld lists the files of the project that commands must not see, each
	// with the content to show instead, or nil for none.
	Withheld func() (map[string][]byte, error)
	// Git is nil if the project is no repository.
	Git *Git
	// Private lists folders that stay out of reach wherever they lie.
	Private []string
	// Mounts lists more folders to show, read-only.
	Mounts  []string
	Volumes []Volume
	// Image and Runtime are for containers. In Kubernetes, the second is a runtime class.
	Image, Runtime string
	// Environ is the user's environment. Only what locates toolchains gets in.
	Environ []string
	// Extra is added to the environment of commands, as NAME=value.
	Extra []string
	// Ports are the only ways out: see guest.Config. Bundle, if set, is a folder
	// of certificates to show. A back end that confines nothing has neither.
	Ports  []int
	Bundle string
	Limits guest.Limits
}

// Git is the task's own git directory.
type Git struct {
	Dir string
	// At is where git looks for it from the project.
	At string
	// Objects maps Dir itself (".") and each submodule's directory in it to the
	// user's object folders that it borrows: its own, then their alternates.
	Objects map[string][]string
	// Seed fills Dir. A back end that copies that has to wait for it.
	Seed func() error
}

// Borrow points each repository in the directory at the user's objects, which
// commands find at the path that locate gives.
func (g *Git) Borrow(locate func(repo, objects string) string) error {
	root, err := os.OpenRoot(g.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for repo, folders := range g.Objects {
		list := filepath.ToSlash(locate(repo, folders[0])) + "\n"
		// This fails only if the task has wrecked its git directory, which is its own loss.
		_ = tree.PutText(root, path.Join(repo, "objects/info/alternates"), list)
	}
	return nil
}

// Where a back end that confines has Spec.Skills, and the socket of guest.Platform.Calls.
const (
	Skills = "/mnt/skills"
	Socket = "/run/belay/socket"
)

// Listen opens Socket, for any user, in the sandbox whose root is at a path.
func Listen(root string) (net.Listener, error) {
	name := path.Join(root, Socket)
	if err := os.MkdirAll(path.Dir(name), 0o755); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", name)
	return listener, cmp.Or(err, os.Chmod(name, 0o666))
}

// Paths are the places that the model is told about.
type Paths struct {
	Project, Uploads, Outputs, Skills, Bundle string
	// Dependencies is empty if the back end never shows them.
	Dependencies string
	// Mounts holds Spec.MountsByName, unless each is at its own path.
	Mounts string
	// Image says that the system's folders are an image's, and not the host's.
	Image bool
}

// Deposed reports whether a client has lost its guest to another owner, and must then leave it alone.
func Deposed(client *guest.Client, dial func() (*guest.Client, error)) bool {
	if client == nil || !client.Closed() {
		return false
	}
	visitor, err := dial()
	if err != nil {
		return false
	}
	defer func() { _ = visitor.Close() }()
	return visitor.Owned()
}

// OwnDir makes a folder that outlasts a guest, or undoes a command's chmod of it.
func OwnDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.Chmod(dir, 0o700)
}

// Renew empties dir of all but the kept paths, and gives it the mode of the
// project's folder. The folders above a kept path are made anew.
func Renew(dir string, spec Spec) error {
	old := dir + ".old"
	if err := tree.RemoveAll(old); err != nil {
		return err
	}
	if err := os.Rename(dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := MirrorDir(spec.Project, dir, "."); err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Dir(dir))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, name := range spec.Kept {
		from := path.Join(filepath.Base(old), name)
		if !tree.Plain(root, from) {
			continue
		}
		// What is kept is a cache. A part that cannot be moved is just lost.
		if MirrorDir(spec.Project, dir, path.Dir(name)) == nil {
			_ = root.Rename(from, path.Join(filepath.Base(dir), name))
		}
	}
	return tree.RemoveAll(old)
}

// MirrorDir makes a folder of the project, and those above it, in a layer that
// will lie over the project. They get the modes that the user's have.
func MirrorDir(project, layer, name string) error {
	dir := filepath.Join(layer, name)
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		return nil
	}
	if name != "." {
		if err := MirrorDir(project, layer, path.Dir(name)); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	if info, err := os.Lstat(filepath.Join(project, name)); err == nil && info.IsDir() {
		return os.Chmod(dir, info.Mode().Perm()|0o700)
	}
	return nil
}
