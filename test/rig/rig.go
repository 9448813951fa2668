// Package rig runs the built program as a user would. Only the model is scripted.
package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/tree"
)

// Program is the path of the built program, once Main has begun.
var Program string

// Main builds the program and runs a package's tests. Call it from TestMain.
func Main(m *testing.M) {
	defer build()()
	m.Run()
}

func build() (remove func()) {
	dir, err := os.MkdirTemp("", "belay-program-")
	if err == nil {
		Program = filepath.Join(dir, "belay")
		build := exec.Command("go", "build", "-ldflags=-w", "-o", Program, "github.com/belay/belay/cmd/"+edition())
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if os.Getenv("BELAY_TEST_RACE") != "" { // a race then shows as exit status 66
			build.Args, build.Env = slices.Insert(build.Args, 2, "-race"), os.Environ()
		}
		err = build.Run()
	}
	remove = func() { _ = os.RemoveAll(dir) }
	if err != nil {
		remove()
		panic(err)
	}
	return remove
}

// patience bounds each wait, so that a hang fails with a message.
var patience = 3 * time.Minute

// BePatient raises that bound, for a benchmark or a long test that runs alone.
func BePatient() (undo func()) {
	was := patience
	patience = 24 * time.Hour
	return func() { patience = was }
}

// Rig is a user with an empty home, a project and a scripted model.
type Rig struct {
	T     testing.TB
	Model *modeltest.Server
	// Home is the user's, and BelayHome and Project lie in it.
	Home, BelayHome, Project string
	// Dir is where commands run. It starts as Project.
	Dir string
	// Env is their whole environment. Of two entries with one name the later counts.
	Env []string
	// Disk is the data folder of one of several machines.
	Disk string

	remote remote
}

// New makes a project of the given files, which is no repository yet.
func New(t testing.TB, files map[string]string) *Rig {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return NewIn(t, base, files)
}

// NewIn is New for a home in the given folder.
func NewIn(t testing.TB, base string, files map[string]string) *Rig {
	t.Helper()
	home := filepath.Join(base, "home")
	r := &Rig{T: t, Model: modeltest.Serve(), Home: home, BelayHome: filepath.Join(home, "belay"), Project: filepath.Join(home, "project")}
	r.Dir = r.Project
	r.Env = append(slices.Concat(r.Model.NoLocalModels(), engineEnv(base), databaseEnv(filepath.Join(r.BelayHome, "data"))),
		"PATH="+os.Getenv("PATH"), "HOME="+home, "BELAY_HOME="+r.BelayHome, "LANG=C.UTF-8",
		"BELAY_MODEL=openai-compatible/scripted", "BELAY_BASE_URL="+r.Model.URL+"/v1", "BELAY_API_KEY=test-key")
	t.Cleanup(func() {
		r.Model.Close()
		for _, fault := range r.Model.Faults() {
			t.Errorf("the model refused a request: %s", fault)
		}
		r.endBrowsers()
		r.Check(tree.RemoveAll(home))
	})
	r.Check(os.MkdirAll(r.Project, 0o755))
	r.Write("../.gitconfig", "[user]\n\tname = Test\n\temail = test@example.com\n[init]\n\tdefaultBranch = main\n")
	for name, content := range files {
		r.Write(name, content)
	}
	return r
}

// NewRepo is New for a project that has its files committed.
func NewRepo(t testing.TB, files map[string]string) *Rig {
	t.Helper()
	r := New(t, files)
	r.Sh("git init -q && git add -A && git commit -q --allow-empty -m start")
	return r
}

// Check ends the test on an error.
func (r *Rig) Check(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// Write writes a file by its path from the project.
func (r *Rig) Write(name, content string) {
	r.T.Helper()
	name = filepath.Join(r.Project, name)
	r.Check(errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)))
}

// Settings writes the user's config.yaml.
func (r *Rig) Settings(yaml string) { r.Write("../belay/config.yaml", yaml) }

// Absent is what Read returns for a file that is not there.
const Absent = "<absent>"

// Read reads a file by its path from the project.
func (r *Rig) Read(name string) string {
	r.T.Helper()
	data, err := os.ReadFile(filepath.Join(r.Project, name))
	if tree.Absent(err) {
		return Absent
	}
	r.Check(err)
	return string(data)
}

// Sh runs a line of bash as the user, which must succeed, and returns its output.
func (r *Rig) Sh(script string) string {
	r.T.Helper()
	return r.StartProgram("bash", "-ec", script).Wait(0).Stdout
}

// Belay runs the program, which must end with the given status.
func (r *Rig) Belay(status int, args ...string) Output {
	r.T.Helper()
	return r.Start(args...).Wait(status)
}

// Show describes the last task.
func (r *Rig) Show() (t belay.Task) {
	r.T.Helper()
	r.Check(json.Unmarshal([]byte(r.Belay(0, "show", "last", "--json").Stdout), &t))
	return t
}

// Events returns the last task's journal.
func (r *Rig) Events() (events []belay.Event) {
	r.T.Helper()
	for line := range strings.Lines(r.Belay(0, "log", "last", "--json").Stdout) {
		var e belay.Event
		r.Check(json.Unmarshal([]byte(line), &e))
		events = append(events, e)
	}
	return events
}

// Told returns what was new to the model in its nth request, counted from 0,
// or from the end if n is negative.
func (r *Rig) Told(n int) string {
	r.T.Helper()
	requests := r.Model.Requests()
	if n < 0 {
		n += len(requests)
	}
	if n < 0 || n >= len(requests) {
		r.T.Fatalf("the model got only %d requests", len(requests))
	}
	return requests[n].Last()
}

// Until waits for a condition.
func (r *Rig) Until(what string, holds func() bool) {
	r.T.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.T.Fatalf("waited in vain until %s", what)
		}
	}
}

// Output is what a process printed.
type Output struct{ Stdout, Stderr string }

// Process is a running program.
type Process struct {
	*exec.Cmd
	r              *Rig
	stdout, stderr buffer
}

type buffer struct {
	sync.Mutex
	data bytes.Buffer
}

func (b *buffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.data.Write(p)
}

func (b *buffer) String() string {
	b.Lock()
	defer b.Unlock()
	return b.data.String()
}

// Command prepares a program, for a test that needs to adjust it before Start.
func (r *Rig) Command(program string, args ...string) *Process {
	p := r.command(program, args...)
	if Remote && program == Program {
		p.Env = append(p.Env, r.remote.env(r)...)
	}
	return p
}

func (r *Rig) command(program string, args ...string) *Process {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	r.T.Cleanup(cancel)
	program, args = r.onDisk(program, args)
	p := &Process{Cmd: exec.CommandContext(ctx, program, args...), r: r}
	p.Dir, p.Env, p.Stdout, p.Stderr, p.WaitDelay = r.Dir, slices.Clone(r.Env), &p.stdout, &p.stderr, time.Second
	return p
}

// StartProgram starts any program as the user.
func (r *Rig) StartProgram(program string, args ...string) *Process {
	r.T.Helper()
	p := r.Command(program, args...)
	r.Check(p.Start())
	return p
}

// Start starts the built program.
func (r *Rig) Start(args ...string) *Process {
	r.T.Helper()
	return r.StartProgram(Program, args...)
}

// Output is what the process has printed so far.
func (p *Process) Output() Output { return Output{p.stdout.String(), p.stderr.String()} }

// Wait waits for the process, which must end with the given status, or -1 for a signal.
func (p *Process) Wait(status int) Output {
	p.r.T.Helper()
	err := p.Cmd.Wait()
	out := p.Output()
	if p.ProcessState.ExitCode() != status {
		p.r.T.Fatalf("%q: want exit status %d, got %v\nstdout: %s\nstderr: %s", p.Args[1:], status, err, out.Stdout, out.Stderr)
	}
	return out
}

// Tool is a reply that calls a tool with arguments given as name, value, name, value...
func Tool(name string, args ...any) modeltest.Step {
	object := map[string]any{}
	for i := 0; i < len(args); i += 2 {
		object[fmt.Sprint(args[i])] = args[i+1]
	}
	data, err := json.Marshal(object)
	if err != nil {
		panic(err)
	}
	return modeltest.Call(name, string(data))
}

// Bash is a reply that runs a command.
func Bash(command string) modeltest.Step { return Tool("bash", "command", command) }

// Meanwhile does something while the model thinks, and then replies with step.
func Meanwhile(do func(), step modeltest.Step) modeltest.Step {
	return func(req modeltest.Request) modeltest.Answer {
		do()
		return step(req)
	}
}

// Contains checks that text has each of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// Lacks checks that text has none of the parts.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("want no %q in:\n%s", part, text)
		}
	}
}

// Equal checks a value.
func Equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
