package native

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/tree"
)

// plan is all that the guest needs to build its sandbox.
type plan struct {
	Config guest.Config
	// Mounts is in order: a folder comes before what lies in it.
	Mounts []mount
	// Shifted is set if Belay runs as root; see shift_linux.go.
	Shifted bool
}

type kind int

const (
	readOnly    kind = iota // Source, through an overlay, which also cuts off its sockets
	live                    // Source, read-only, with each change to it shown at once
	copyOnWrite             // Source, with changes kept in Own
	writable                // Source, or else Own, as it is
	hidden                  // an empty folder or file
	symlink                 // to Source
)

type mount struct {
	Kind   kind
	Target string
	Source string
	// Own is a folder of the sandbox's, relative to Spec.Dir.
	Own string
	// Users is set if commands need the user's rights to Source.
	Users bool
	// Optional mounts are left out if they fail.
	Optional bool
}

// The sandbox's other folders.
const (
	homeDir = "home"
	// With no overlay, the project is a copy in the store.
	storeDir   = "store"
	copyDir    = storeDir + "/" + projectDir
	objectsDir = "/mnt/belay/objects"
	copyGit    = "/mnt/belay/git"
)

var systemDirs = []string{
	"/usr", "/etc", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store",
	"/var/lib/dpkg", "/var/cache/fontconfig", "/sys/devices/system/cpu",
}

// planner draws up the list of mounts.
type planner struct {
	spec        sandbox.Spec
	home        string
	realHome    string
	mountPoints []string // the host's
	secrets     []string // the host's real paths of what stays hidden
	mounts      []mount
	copied      bool
}

func newPlan(spec sandbox.Spec, shifted, copied bool) (plan, error) {
	p := planner{spec: spec, copied: copied, home: filepath.Clean(spec.Getenv("HOME")), secrets: append([]string{"/etc/environment"}, spec.Private...)}
	if !filepath.IsAbs(p.home) || p.home == "/" {
		p.home = "/home/belay"
	}
	p.realHome, _ = filepath.EvalSymlinks(p.home)
	p.realHome = cmp.Or(p.realHome, p.home)
	infos, err := mountinfo.GetMounts(nil)
	if err != nil {
		return plan{}, err
	}
	for _, info := range infos {
		p.mountPoints = append(p.mountPoints, info.Mountpoint)
	}
	if below := p.mountBelow(spec.Project); below != "" && !copied {
		return plan{}, fmt.Errorf("%s: it cannot span the mount at %s", stepOverlay, below)
	} else if !copied && !shifted && !spec.Salvage && isForeign(spec.Project) {
		return plan{}, fmt.Errorf("%s: it cannot change the files of another owner or group", stepOverlay)
	}

	for _, dir := range systemDirs {
		p.show(dir, dir)
	}
	if os.Geteuid() == 0 && !shifted {
		p.hideRootOnly("/etc")
	}
	p.showToolchains()
	p.overlayCaches(shifted)
	paths := Backend{}.Paths(spec)
	p.add(mount{Kind: writable, Target: "/tmp", Own: "tmp"})
	p.add(mount{Kind: writable, Target: "/var/tmp", Own: "vartmp"})
	p.add(mount{Kind: writable, Target: p.home, Own: homeDir})
	if p.realHome != p.home && p.shown(p.realHome) {
		p.add(mount{Kind: hidden, Target: p.realHome})
	}
	if copied {
		p.add(mount{Kind: writable, Target: spec.Project, Own: copyDir})
	} else {
		p.add(mount{Kind: copyOnWrite, Target: spec.Project, Source: spec.Project, Own: projectDir, Users: true})
	}
	p.add(mount{Kind: symlink, Target: "/mnt/user-data/workspace", Source: spec.Project})
	p.add(mount{Kind: readOnly, Target: paths.Uploads, Source: spec.Uploads, Users: true})
	p.add(mount{Kind: writable, Target: paths.Outputs, Source: spec.Outputs, Users: true})
	for _, v := range spec.Volumes {
		p.add(mount{Kind: writable, Target: filepath.Join(guest.Volumes, v.Name), Source: v.Dir, Users: true})
		// It takes the place of the user's cache.
		p.mounts = slices.DeleteFunc(p.mounts, func(m mount) bool { return m.Optional && tree.Within(m.Target, filepath.Join(p.home, v.At)) })
	}
	if spec.Skills != "" {
		p.add(mount{Kind: live, Target: paths.Skills, Source: spec.Skills, Users: true})
	}
	if isDir(spec.Dependencies) {
		p.add(mount{Kind: live, Target: paths.Dependencies, Source: spec.Dependencies, Users: true, Optional: true})
	}
	if spec.Bundle != "" {
		p.add(mount{Kind: readOnly, Target: paths.Bundle, Source: spec.Bundle, Users: true})
	}
	if err := p.addGit(); err != nil {
		return plan{}, err
	}
	p.hideSecrets()
	slices.SortStableFunc(p.mounts, func(a, b mount) int { return cmp.Compare(a.Target, b.Target) })
	p.dropRedundant()

	config := guest.Config{
		Project: spec.Project, Dir: filepath.Join(spec.Project, spec.WorkDir), Home: p.home, Spool: "/tmp/belay",
		Env: spec.Env("native", p.home), Ports: spec.Ports, Copy: projectDir, Links: spec.Links(),
		// A sandbox around this one must not take these commands for its own.
		Clan: guest.Clan(rand.Uint32()),
	}
	return plan{config, p.mounts, shifted}, nil
}

func (p *planner) add(m mount) { p.mounts = append(p.mounts, m) }

// dropRedundant leaves out the read-only mounts that the one above them shows already.
func (p *planner) dropRedundant() {
	var kept []mount
	for _, m := range p.mounts {
		var above mount
		for _, earlier := range kept {
			if tree.Within(m.Target, earlier.Target) {
				above = earlier
			}
		}
		alike := m.Kind == readOnly && m.Optional && above.Kind == readOnly && above.Source != "" && m.Users == above.Users
		if !alike || m.Source != above.Source+m.Target[len(above.Target):] {
			kept = append(kept, m)
		}
	}
	p.mounts = kept
}

func (p *planner) addGit() error {
	git := p.spec.Git
	if git == nil {
		return nil
	}
	target := git.At
	if p.copied {
		target = copyGit
	}
	p.add(mount{Kind: writable, Target: target, Source: git.Dir, Users: true})
	return git.Borrow(func(repo, objects string) string {
		at := fmt.Sprintf("%s/%d", objectsDir, len(p.mounts))
		p.add(mount{Kind: readOnly, Target: at, Source: objects, Users: true, Optional: p.copied})
		for _, alternate := range git.Objects[repo][1:] {
			p.add(mount{Kind: readOnly, Target: alternate, Source: alternate, Users: true, Optional: true})
		}
		return at
	})
}

// shown reports whether the host's own file appears at a path.
func (p *planner) shown(name string) bool {
	return slices.ContainsFunc(p.mounts, func(m mount) bool { return m.Source != "" && p.reaches(m, name) })
}

// reaches reports whether a path lies in a mount. What is in the home does not,
// just because the home lies in a folder that does.
func (p *planner) reaches(m mount, name string) bool {
	return tree.Within(name, m.Target) && (name == p.home || !tree.Within(name, p.home) || tree.Within(m.Target, p.home))
}

// hideSecrets covers each secret wherever a mount would show it. Because of
// symlinks, that need not be where the host has it.
func (p *planner) hideSecrets() {
	for _, m := range p.mounts {
		for _, secret := range p.secrets {
			if m.Source == "" || m.Kind == symlink || !tree.Within(secret, m.Source) {
				continue
			}
			if at := m.Target + secret[len(m.Source):]; at != p.home && at != p.spec.Project && p.reaches(m, at) {
				p.add(mount{Kind: hidden, Target: at})
			}
		}
	}
}

func (p *planner) mountBelow(dir string) string {
	for _, point := range p.mountPoints {
		if point != dir && tree.Within(point, dir) {
			return point
		}
	}
	return ""
}

// show mounts source read-only at target, if it exists.
func (p *planner) show(target, source string) {
	info, err := os.Lstat(source)
	switch {
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		if to, err := os.Readlink(source); err == nil {
			p.add(mount{Kind: symlink, Target: target, Source: to, Optional: true})
		}
	case info.IsDir() && p.mountBelow(source) != "":
		// An overlay cannot span mounts, as in a container's /etc. So each entry gets its own.
		entries, _ := os.ReadDir(source)
		for _, e := range entries {
			if public(info) {
				p.show(filepath.Join(target, e.Name()), filepath.Join(source, e.Name()))
			}
		}
	case info.IsDir() || info.Mode().IsRegular():
		users := !public(info) && tree.Within(target, p.home)
		p.add(mount{Kind: readOnly, Target: target, Source: source, Users: users, Optional: true})
	}
}

func public(info fs.FileInfo) bool { return info.Mode()&0o004 != 0 }

// hideRootOnly is for the root of a rootless container, who cannot become anybody else.
func (p *planner) hideRootOnly(dir string) {
	_ = filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err != nil || public(info) {
			return nil //nolint:nilerr // what cannot be read needs no hiding
		}
		p.secrets = append(p.secrets, name)
		if info.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// overlayCaches lets builds start warm, while their writes stay with the task.
func (p *planner) overlayCaches(shifted bool) {
	for _, dir := range p.caches() {
		source, ok := p.resolve(dir)
		if !ok || slices.ContainsFunc(p.mounts, func(m mount) bool { return m.Target == dir && m.Own != "" }) {
			continue
		}
		own := fmt.Sprintf("cache-%s-%.4x", strings.TrimPrefix(filepath.Base(dir), "."), sha256.Sum256([]byte(dir)))
		if !shifted && filepath.Base(dir) != "shims" && isForeign(source) { // a cold build is better than one that cannot write
			p.add(mount{Kind: writable, Target: dir, Own: own + "-cold", Optional: true})
		} else {
			p.add(mount{Kind: copyOnWrite, Target: dir, Source: source, Own: own, Users: true, Optional: true})
		}
	}
}

// resolve follows the symlinks in a path, and reports whether what it leads to
// may be shown: it exists, is not in the project, and holds neither that nor the home.
func (p *planner) resolve(name string) (string, bool) {
	if !filepath.IsAbs(name) || tree.Within(name, p.spec.Project) {
		return "", false
	}
	if _, err := os.Stat(name); err != nil { // most are missing, and this is quicker
		return "", false
	}
	source, err := filepath.EvalSymlinks(name)
	shared := slices.Contains([]string{"/tmp", "/var", "/var/tmp", "/run"}, source) || tree.Within(source, "/proc") || tree.Within(source, "/dev")
	return source, err == nil && !shared && !tree.Within(source, p.spec.Project) &&
		!tree.Within(p.spec.Project, source) && !tree.Within(p.realHome, source)
}
