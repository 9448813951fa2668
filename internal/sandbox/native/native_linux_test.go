package native

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/child"
	"github.com/belay/belay/internal/sandbox/sandboxtest"
)

const canary = sandboxtest.Canary

func TestMain(m *testing.M) {
	sandboxtest.Main(Backend{})
	m.Run()
}

func TestConformance(t *testing.T) {
	t.Parallel()
	sandboxtest.Run(t, Backend{})
}

func TestConfinement(t *testing.T) {
	t.Parallel()
	sandboxtest.RunConfined(t, Backend{})
}

// copying is the back end as it is once an overlay has been refused.
type copying struct{ Backend }

func (copying) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Box, error) {
	return start(ctx, spec, true)
}

func TestConformanceWithoutOverlay(t *testing.T) {
	t.Parallel()
	sandboxtest.RunFiles(t, copying{})
}

func TestGuestInheritsNoVariables(t *testing.T) {
	f := sandboxtest.New(t, Backend{})
	f.Start()
	if env := f.Box.(*box).Running.(*child.Process).Cmd.Env; len(env) != 1 || !strings.HasPrefix(env[0], "PATH=") {
		t.Errorf("the guest's environment is %q", env)
	}
}

func TestDataIsHiddenWhereverItLies(t *testing.T) {
	for name, c := range map[string]struct{ data, mount, seenAt string }{
		"in a mount":        {"shown/data", "shown", "shown/data"},
		"behind a link":     {"shown/data", "link", "link/data"},
		"in a cache":        {"home/.cache/pip/data", "", "home/.cache/pip/data"},
		"mounted by itself": {"shown", "link", "link"},
		"in the project":    {"home/project/settings", "", "home/project/settings"},
	} {
		t.Run(name, func(t *testing.T) {
			f := sandboxtest.New(t, Backend{})
			f.Spec.Private = append(f.Spec.Private, filepath.Join(f.Base, c.data))
			f.Write(filepath.Join(f.Base, c.data, "config.yaml"), canary)
			f.Check(os.Symlink("shown", filepath.Join(f.Base, "link")))
			f.Spec.Mounts = []string{filepath.Join(f.Base, c.mount)} // Base itself holds the home, and is refused
			f.Unreachable(filepath.Join(f.Base, c.seenAt, "config.yaml"))
		})
	}
}

func TestRootOnlyFiles(t *testing.T) {
	f := sandboxtest.New(t, Backend{})
	name := f.Write(filepath.Join(f.Base, "shown", "key"), canary)
	f.Check(os.Chmod(name, 0o600))
	f.Spec.Mounts = []string{filepath.Dir(name)}
	if f.Host("stat -c %u /proc/sys/kernel") == "0" && os.Geteuid() == 0 {
		f.Unreachable(name)
	} else { // the file is not the system's, but that of the user who asked to show it
		f.Prints("cat "+guest.Quote(name), canary)
	}
	f.Sh("test ! -w /proc/sys/kernel/core_pattern")
}

func TestSymlinksCannotMisdirectTheNextStart(t *testing.T) {
	f := sandboxtest.New(t, Backend{})
	victim := filepath.Dir(f.Write(filepath.Join(f.Base, "victim", "file"), canary))
	f.Sh("for name in .cache .cargo .tool-versions; do ln -s " + guest.Quote(victim) + " ~/$name; done")
	for _, name := range []string{".cache/go-build/a", ".cargo/bin/a", ".tool-versions"} {
		f.Write(filepath.Join(f.Home, name), "real\n")
	}
	f.AddToPath(filepath.Join(f.Home, ".cargo/bin"))
	f.Start()
	f.Prints("cd; cat .cache/go-build/a .cargo/bin/a .tool-versions", "real\nreal\nreal")
	if got := f.Host("ls -A ../victim"); got != "file" {
		t.Errorf("the linked folder now holds %q", got)
	}
	f.Unreachable(filepath.Join(victim, "file"))

	f.Sh("chmod 0 ~/.cache/go-build ~/.cache ~/.cargo")
	f.Start()
	f.Prints("cd; cat .cache/go-build/a .cargo/bin/a", "real\nreal")
}

func TestToolchains(t *testing.T) {
	// Each program prints a file that it keeps elsewhere in its toolchain.
	for name, c := range map[string]struct{ path, program, needs, secret, setUp string }{
		"nvm":     {".nvm/versions/node/v22/bin", "", ".nvm/versions/node/v22/lib/a", ".nvm/versions/node/v22/etc/npmrc", ""},
		"cargo":   {".cargo/bin", "", ".rustup/toolchains/stable/a", ".cargo/credentials.toml", ""},
		"pyenv":   {".pyenv/shims", "", ".pyenv/versions/3.13/a", ".pypirc", ""},
		"go":      {"sdk/go/bin", "", "sdk/go/src/a", ".config/go/env", "touch sdk/go/go.env"},
		"gopath":  {"go/bin", "", "go/pkg/mod/a", "go/src/private/a", ""},
		"scripts": {"bin", "", "bin/a", "bin/api-token", ""},
		"pipx": {".local/bin", ".local/share/pipx/venvs/x/bin", ".local/share/pipx/venvs/x/lib/a", ".local/share/keyrings/a",
			"mkdir .local/bin; ln -s ../share/pipx/venvs/x/bin/tool .local/bin"},
		"linked in a toolchain": {"sdk/lib/current", "scripts", "scripts/a", "scripts/api-token",
			"mkdir -p sdk/bin sdk/lib; ln -s ~/scripts sdk/lib/current"},
	} {
		t.Run(name, func(t *testing.T) {
			f := sandboxtest.New(t, Backend{})
			if c.program == "" {
				c.program = c.path
			}
			f.Write(filepath.Join(f.Home, c.program, "tool"), "#!/bin/sh\ncat ~/"+c.needs)
			f.Write(filepath.Join(f.Home, c.needs), "works")
			secret := f.Write(filepath.Join(f.Home, c.secret), canary)
			f.Host(c.setUp)
			f.AddToPath(filepath.Join(f.Home, "sdk/bin"), filepath.Join(f.Home, c.path))
			f.Prints("tool", "works")
			if overwrite := `echo changed >"$(command -v tool)"`; filepath.Base(c.path) == "shims" {
				f.Sh(overwrite) // in the task's own copy
			} else {
				f.Fails(overwrite)
			}
			f.Host("grep -q cat " + c.program + "/tool")
			f.Unreachable(secret)
		})
	}
}

func TestCachesAreWarmAndCopyOnWrite(t *testing.T) {
	f := sandboxtest.New(t, Backend{})
	f.Write(filepath.Join(f.Spec.Project, "go.mod"), "module example.com/m\n")
	f.Write(filepath.Join(f.Spec.Project, "m.go"), "package m\n")
	const listing = "ls -R ~/.cache/go-build"
	f.Spec.Environ = append(f.Spec.Environ, "GOTOOLCHAIN=local")
	f.Host("mkdir -p .config/go/telemetry; echo off >.config/go/telemetry/mode; cd project; go build") // telemetry would outlive the test
	before := f.Host(listing)
	f.Prints("go build -v", "") // it names what it compiles
	f.Prints("echo 'var V int' >>m.go; go build -v", "example.com/m")
	f.Start()
	f.Prints("echo 'var V int' >>m.go; go build -v", "")
	if f.Host(listing) != before {
		t.Error("the user's cache has changed")
	}
}

func TestRenamingAFolderOfTheUsers(t *testing.T) {
	f := sandboxtest.New(t, Backend{})
	for _, name := range []string{"a/deep/file", "b/file", "b/settings/file"} {
		f.Write(filepath.Join(f.Spec.Project, name), name)
	}
	f.Spec.Private = append(f.Spec.Private, filepath.Join(f.Spec.Project, "b/settings"))
	f.Sh("git init -q && git add -A")
	if os.Getenv("BELAY_SANDBOXED") == "native" { // only the outer sandbox hears of renames
		f.Fails("git mv a moved")
		f.Sh("mv a moved")
	} else {
		f.Sh("git mv a moved")
	}
	f.Fails("git mv b other") // it has a mount in it
	f.Prints("ls -A; cat moved/deep/file b/file", ".git\nb\nfile\nmoved\na/deep/fileb/file")
}

func TestCure(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ failure, sysctl, value, want string }{
		{stepNamespaces + ": no space left on device", "", "", "user.max_user_namespaces"},
		{"mount /tmp: no space left on device", "", "", "disk is full"},
		{"mount the sandbox's root: permission denied", "kernel.apparmor_restrict_unprivileged_userns", "1",
			"profile belay \"/opt/my tools/belay\" flags=(unconfined) {\n  userns,\n}\nEOF\nsudo apparmor_parser -r"},
		{stepNamespaces + ": operation not permitted", "kernel.unprivileged_userns_clone", "0", "unprivileged_userns_clone=1"},
		{stepNamespaces + ": operation not permitted", "", "", "container"},
	} {
		sysctl := func(name string) string { return map[string]string{c.sysctl: c.value}[name] }
		if got := cure(c.failure, "/opt/my tools/belay", sysctl); !strings.Contains(got, c.want) {
			t.Errorf("%s: want %q in %q", c.failure, c.want, got)
		}
	}
}
