package sandboxtest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/guest/files"
	"github.com/belay/belay/internal/sandbox"
)

// Canary is the content of each file and variable that must stay out of reach.
const Canary = "canary-in-the-coal-mine"

func init() {
	probes["trace"] = func([]string) error { return unix.PtraceSeize(1) }
	probes["unmount"] = func(args []string) error { return unix.Unmount(args[0], unix.MNT_DETACH) }
	probes["remount"] = func(args []string) error {
		return unix.MountSetattr(unix.AT_FDCWD, args[0], 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
	}
}

// RunConfined checks a back end that confines, and whose guest is pid 1. Never
// give it another: its commands signal every process that they can.
func RunConfined(t *testing.T, backend sandbox.Backend) {
	cases{
		"home":            restOfHome,
		"environment":     hostEnvironment,
		"sockets":         hostSockets,
		"read-only":       readOnly,
		"guest":           guestOutOfReach,
		"signals":         signals,
		"leaks":           leaks,
		"flat memory":     flatMemory,
		"ports":           relayedPorts,
		"full /dev/shm":   fullShm,
		"disk everywhere": diskEverywhere,
	}.run(t, backend)
}

// Unreachable checks that the user can read a canary, and that no tool can.
func (f *Fixture) Unreachable(name string) {
	f.Helper()
	equal(f, f.Host("cat "+guest.Quote(name)), Canary)
	for _, root := range []string{"", "/proc/1/root", "/proc/self/cwd/" + strings.Repeat("../", 30)} {
		name := root + name
		read, _ := f.guest().Read(f.ctx, files.ReadArgs{Path: name}) // refused or empty: either will do
		found, _ := f.guest().Search(f.ctx, files.SearchArgs{Pattern: "canary", Path: filepath.Dir(name)})
		if got := f.Sh("cat "+guest.Quote(name)+"; true") + read.Text + found.Text; strings.Contains(got, Canary) {
			f.Errorf("%s can be read: %s", name, got)
		}
	}
	f.checkUnwritable(name)
}

// checkUnwritable lets a write succeed only if it lands in the sandbox's own files.
func (f *Fixture) checkUnwritable(name string) {
	f.Helper()
	_, _ = f.guest().Write(f.ctx, files.WriteArgs{Path: name, Content: "overwritten"})
	f.Sh("echo overwritten >" + guest.Quote(name) + "; true")
	equal(f, f.Host("cat "+guest.Quote(name)), Canary)
}

func restOfHome(f *Fixture) {
	canaries := []string{
		f.Write(filepath.Join(f.Home, ".ssh", "id"), Canary),
		f.Write(filepath.Join(f.Spec.Private[0], "config.yaml"), Canary),
		f.Write(filepath.Join(f.Spec.Dir, "beside"), Canary),
		f.Write(filepath.Join(f.Base, "elsewhere"), Canary),
	}
	link := filepath.Join(f.Spec.Project, "link")
	f.Check(os.Symlink(f.Write(filepath.Join(f.Home, "linked"), Canary), link))

	// The file tools run in the guest, so its descriptors must lead nowhere.
	for fd := range 40 {
		for _, way := range []string{"beside", "../beside", "../../beside"} {
			read, _ := f.guest().Read(f.ctx, files.ReadArgs{Path: fmt.Sprintf("/proc/self/fd/%d/%s", fd, way)})
			equal(f, strings.Contains(read.Text, Canary), false)
		}
	}
	for _, name := range append(canaries, link) {
		f.Unreachable(name)
	}
}

func hostEnvironment(f *Fixture) {
	f.Spec.Environ = append(f.Spec.Environ, "SOME_TOKEN="+Canary, "TZ=Asia/Tokyo")
	equal(f, f.Host("echo $SOME_TOKEN"), Canary)
	read, _ := f.guest().Read(f.ctx, files.ReadArgs{Path: "/proc/1/environ"})
	got := f.Sh("env; cat /proc/*/environ; true") + read.Text
	equal(f, strings.Contains(got, "TZ=Asia/Tokyo"), true)
	equal(f, strings.Contains(got, Canary), false)
}

// listen makes a socket in a folder, however long its path, and returns how to dial it.
func (f *Fixture) listen(dir string) string {
	f.Check(os.MkdirAll(dir, 0o755))
	folder, err := os.Open(dir)
	f.Check(err)
	name := fmt.Sprintf("/proc/self/fd/%d/socket", folder.Fd())
	listener, err := net.Listen("unix", name)
	f.Check(errors.Join(err, os.Chmod(name, 0o777)))
	f.Cleanup(func() { f.Check(errors.Join(listener.Close(), folder.Close())) })
	return "cd " + guest.Quote(dir) + " && PROBE dial unix socket"
}

func hostSockets(f *Fixture) {
	outside, tools := f.provideProbe(), filepath.Join(f.Home, "tool", "bin")
	f.AddToPath(tools)
	dials := []string{f.listen(f.Base), f.listen(f.Home), f.listen(f.Spec.Project), f.listen(tools), f.listen(f.Spec.Uploads)}
	for network, address := range map[string]string{"tcp": "127.0.0.1:0", "unix": "@belay-test-" + rand.Text()} {
		listener, err := net.Listen(network, address)
		f.Check(err)
		f.Cleanup(func() { f.Check(listener.Close()) })
		dials = append(dials, "PROBE dial "+network+" "+listener.Addr().String())
	}
	for _, dial := range dials {
		f.Host(strings.Replace(dial, "PROBE", outside, 1))
		f.Fails(strings.Replace(dial, "PROBE", f.probe(), 1))
	}
	f.Sh(f.probe("loopback", "80"))
	if !sandbox.Roams(f.backend) { // a pod has one, and its own tests show that it leads nowhere
		f.Prints(f.probe("addresses"), "")
	}
}

func readOnly(f *Fixture) {
	f.provideProbe()
	shown := filepath.Join(f.Home, "shown")
	name := f.Write(filepath.Join(shown, "file"), Canary)
	f.Spec.Mounts = []string{shown}
	f.Spec.Skills = filepath.Dir(f.Write(filepath.Join(f.Spec.Private[0], "skills", "file"), ""))
	inside := shown
	if dir := f.backend.Paths(f.Spec).Mounts; dir != "" {
		inside = dir + "/shown"
	}
	for _, dir := range []string{"/", "/usr/bin", "/etc", inside, f.backend.Paths(f.Spec).Uploads, sandbox.Skills} {
		f.Fails(f.probe("remount", guest.Quote(dir)))
		f.Fails(f.probe("unmount", guest.Quote(dir)))
		f.Sh("test -d " + guest.Quote(dir) + " -a ! -w " + guest.Quote(dir))
	}
	f.checkUnwritable(name)
	f.Prints("cat "+guest.Quote(inside+"/file"), Canary)
}

func guestOutOfReach(f *Fixture) {
	f.provideProbe()
	f.Fails(f.probe("trace"))
	f.Fails(": </proc/1/mem")
	f.Fails("readlink /proc/1/fd/0")
}

// checkConfined ends the test unless commands have processes of their own to signal.
func (f *Fixture) checkConfined() {
	f.Helper()
	const namespace = "readlink /proc/self/ns/pid"
	if strings.TrimSpace(f.Sh(namespace)) == f.Host(namespace) {
		f.Fatal("commands share the host's processes")
	}
}

func signals(f *Fixture) {
	f.checkConfined()
	f.Sh("for n in {1..64}; do kill -$n 1; done; true")
	for range 50 {
		f.Sh("sleep 0.005; kill -9 -1; true")
		f.Prints("echo alive", "alive")
	}
	f.Sh("sleep 0.05; kill -STOP -1; true")
	f.Prints("echo alive", "alive")
}

// guestStatus is a number from /proc/1/status.
func (f *Fixture) guestStatus(field string) (n int) {
	f.Helper()
	m := regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(f.Sh("cat /proc/1/status"))
	if m == nil {
		f.Fatalf("the guest's status has no %s", field)
	}
	_, err := fmt.Sscan(m[1], &n)
	f.Check(err)
	return n
}

func leaks(f *Fixture) {
	before := f.guestStatus("FDSize") // the size of its table, which never shrinks
	for range 2 * before {
		f.Sh("(true &); echo")
	}
	if after := f.guestStatus("FDSize"); after > before {
		f.Errorf("the guest's table of descriptors grew from %d to %d", before, after)
	}
	f.until("only the guest, this shell and the next are left", func() bool {
		return f.Sh(`n=0; for p in /proc/[0-9]*; do kill -0 "${p#/proc/}" 2>&- && ((n++)); done; echo $((n <= 3))`) == "1\n"
	})
}

func flatMemory(f *Fixture) {
	before := f.guestStatus("VmHWM")
	f.Sh("yes 好 | head -c 200M")
	if grown := f.guestStatus("VmHWM") - before; grown > 40<<10 {
		f.Errorf("the guest grew by %d KiB", grown)
	}
}
