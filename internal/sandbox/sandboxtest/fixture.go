package sandboxtest

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/tree"
)

// patience bounds each wait, so that a hang fails with a message.
const patience = 2 * time.Minute

// Fixture is a user with a home and a project, and one sandbox of theirs.
type Fixture struct {
	*testing.T
	// Base is a temporary folder that holds all the others.
	Base, Home string
	// Spec may be adjusted before Start.
	Spec sandbox.Spec
	Box  sandbox.Box

	backend sandbox.Backend
	ctx     context.Context
}

// New makes the folders, and marks the test as parallel.
func New(t *testing.T, backend sandbox.Backend) *Fixture {
	t.Helper()
	t.Parallel()
	return newFixture(t, backend)
}

func newFixture(t *testing.T, backend sandbox.Backend) *Fixture {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	f := &Fixture{T: t, backend: backend, ctx: ctx}
	var err error
	f.Base, err = filepath.EvalSymlinks(t.TempDir())
	f.Check(err)
	t.Cleanup(func() {
		defer cancel()
		f.Stop()
		f.Check(errors.Join(backend.Evict(context.Background(), f.Spec), backend.Discard(context.Background(), f.Spec)))
		f.Check(tree.RemoveAll(f.Base))
	})
	f.settle(filepath.Join(f.Base, "home"))
	return f
}

// settle puts the user's home, with the project and Belay's data in it, at a path.
func (f *Fixture) settle(home string) {
	f.Home = home
	f.Spec = sandbox.Spec{
		Project: filepath.Join(home, "project"), Environ: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")},
		Withheld: nothingWithheld,
	}
	f.Write(filepath.Join(f.Spec.Project, "file"), "the user's\n")
	dir := filepath.Join(home, "belay")
	f.Spec.Private = []string{dir}
	f.Spec.Dir, f.Spec.Uploads, f.Spec.Outputs = filepath.Join(dir, "box"), filepath.Join(dir, "in"), filepath.Join(dir, "out")
	f.Spec.Volumes = []sandbox.Volume{{Name: "meeting", Dir: filepath.Join(dir, "meeting"), At: meeting}}
	f.Check(errors.Join(os.MkdirAll(f.meetingFile(""), 0o755), os.MkdirAll(f.Spec.Uploads, 0o755), os.MkdirAll(f.Spec.Outputs, 0o755)))
}

// meeting is a volume by which tests and commands signal each other. A back end
// that keeps volumes elsewhere has to be tested with this one bound to its Dir.
const meeting = ".meeting"

func (f *Fixture) meetingFile(name string) string { return filepath.Join(f.Spec.Volumes[0].Dir, name) }

func nothingWithheld() (map[string][]byte, error) { return map[string][]byte{}, nil }

// AddToPath puts folders first on the user's PATH.
func (f *Fixture) AddToPath(dirs ...string) {
	f.Spec.Environ = append(f.Spec.Environ, "PATH="+strings.Join(append(dirs, f.Spec.Getenv("PATH")), string(filepath.ListSeparator)))
}

// Check ends the test on an error.
func (f *Fixture) Check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// Write writes a file of the host's, and returns its name. A script is executable.
func (f *Fixture) Write(name, content string) string {
	f.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	f.Check(errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), mode)))
	return name
}

// Start starts the sandbox, or starts it again.
func (f *Fixture) Start() {
	f.Helper()
	f.Stop()
	box, err := f.backend.Start(f.ctx, f.Spec)
	f.Check(err)
	f.Box = box
	f.Check(box.Populate())
	f.Check(box.Withhold())
}

// Stop stops the sandbox if it is running.
func (f *Fixture) Stop() {
	f.Helper()
	if box := f.Box; box != nil {
		f.Box = nil
		f.Check(box.Stop())
	}
}

func (f *Fixture) guest() *guest.Client {
	f.Helper()
	if f.Box == nil {
		f.Start()
	}
	return f.Box.Guest()
}

func (f *Fixture) run(r guest.Run) guest.Outcome {
	f.Helper()
	outcome, err := f.guest().Run(f.ctx, r)
	f.Check(err)
	return outcome
}

// Sh runs a command in the sandbox, which must succeed, and returns its output.
func (f *Fixture) Sh(command string) string {
	f.Helper()
	o := f.run(guest.Run{Command: command})
	if o.End != guest.Exited || o.Exit != 0 {
		f.Fatalf("%s: %+v", command, o)
	}
	return o.Output
}

// Prints checks the whole output of a command, but for white space at its ends.
func (f *Fixture) Prints(command, want string) {
	f.Helper()
	if got := strings.TrimSpace(f.Sh(command)); got != want {
		f.Errorf("%s: got %q, want %q", command, got, want)
	}
}

// Fails checks that a command fails, and not for want of its program.
func (f *Fixture) Fails(command string) {
	f.Helper()
	if o := f.run(guest.Run{Command: command}); slices.Contains([]int{0, 126, 127}, o.Exit) {
		f.Errorf("%s: want it refused, got %+v", command, o)
	}
}

// Host runs a command outside, in the user's home. It must succeed.
func (f *Fixture) Host(command string) string {
	f.Helper()
	cmd := exec.CommandContext(f.ctx, "bash", "-ec", command)
	cmd.Dir, cmd.Env = f.Home, slices.Clone(f.Spec.Environ)
	for _, entry := range os.Environ() {
		if strings.HasPrefix(entry, "BELAY_TEST_") { // how the probe finds its back end
			cmd.Env = append(cmd.Env, entry)
		}
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v: %s", command, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (f *Fixture) until(what string, holds func() bool) {
	f.Helper()
	for ; !holds(); time.Sleep(10 * time.Millisecond) {
		if f.ctx.Err() != nil {
			f.Fatalf("waited in vain until %s", what)
		}
	}
}

func equal[T any](f *Fixture, got, want T) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("got %#v, want %#v", got, want)
	}
}

// lifeline is a named pipe that a command and all that it starts hold open. So
// the host can tell whether any of them lives, wherever they run.
type lifeline struct {
	f    *Fixture
	pipe *os.File
	// hold starts daemons of each kind that hold it.
	hold string
}

func (f *Fixture) lifeline() lifeline {
	f.Helper()
	name := f.meetingFile("lifeline")
	f.Host("mkfifo -m 666 " + guest.Quote(name))
	pipe, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	f.Check(err)
	f.Cleanup(func() { f.Check(pipe.Close()) })
	f.provideProbe()
	return lifeline{f, pipe, "exec 9>~/" + meeting + `/lifeline
		(trap '' TERM HUP; sleep 300) &
		( (env -i "$(command -v sleep)" 300 &) & )
		(set -m; sleep 300 &)
		` + f.probe("daemon") + `
		echo >&9
	`}
}

// awaitHeld returns once all the daemons run.
func (l lifeline) awaitHeld() {
	l.f.Helper()
	l.f.until("the daemons run", func() bool { return l.read() == nil })
	l.checkHeld()
}

func (l lifeline) checkHeld() {
	l.f.Helper()
	if errors.Is(l.read(), io.EOF) {
		l.f.Fatal("the daemons have ended")
	}
}

func (l lifeline) awaitDropped() {
	l.f.Helper()
	l.f.until("every daemon has ended", func() bool { return errors.Is(l.read(), io.EOF) })
}

func (l lifeline) read() error {
	_ = l.pipe.SetReadDeadline(time.Now().Add(50 * time.Millisecond)) // without deadlines, a read does not block
	_, err := l.pipe.Read(make([]byte, 1))
	return err
}
