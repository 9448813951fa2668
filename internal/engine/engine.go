// Package engine does what task.Next says, and appends what happened.
package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
	"github.com/belay/belay/internal/web"
	"github.com/belay/belay/internal/workspace"
)

// The back ends that the engine has to tell apart. The first confines nothing.
const (
	Unsandboxed = "none"
	Docker      = "docker"
	Kubernetes  = "kubernetes"
)

// Engine is what all tasks of one home have in common.
type Engine struct {
	Journal  *journal.Journal
	Models   *model.Registry
	Backends map[string]sandbox.Backend
	Settings config.Settings
	Home     config.Home
	Environ  []string
	Keys     *secret.Keys
	// Depot is nil unless other machines share the home.
	Depot *depot.Depot
	// Notice is told why something will take long.
	Notice func(string)
	// Tools are those that the program around Belay adds.
	Tools tool.Fixed
	// Hidden lists files and folders that no task sees, beside the home's own.
	Hidden []string
	// Tenancy is nil if the user owns the machine.
	Tenancy *Tenancy
	// Meter, if set, is told what each request of a tree has used.
	Meter func(root, model string, used task.Usage)
}

// Session is one task in the hands of its owner. It serves one goroutine.
//
// That goroutine holds mu until Close, except while it is waiting. Only then do
// the sandbox's connections and the task's children get to read the state and
// append to the journal.
type Session struct {
	*journal.Owner
	// Stream, if set, is given the model's reply as it comes.
	Stream func(model.Delta)
	// Attended reports whether a person is there to answer at once.
	Attended func() bool
	// Drain, once it is closed, pauses the task where that interrupts nothing, until a server goes on with it.
	Drain <-chan struct{}
	// Timed is set if a task that stops until some time is woken then.
	Timed bool

	mu     sync.Mutex
	engine *Engine
	redact func(string) string
	visits visits
	// outdated is set while the sandbox runs on terms that have been amended.
	outdated    bool
	ws          *workspace.Workspace
	box         *box // nil until something needs it
	clients     map[string]client
	metering    sync.WaitGroup
	warnedOfCut bool
	misread     []string // what is wrong with the files of the memory
	// probed is set while no command has run since a failed check was tried
	// with the undelivered files.
	probed   bool
	pages    web.Cache
	strayed  []task.Path // what the sandbox has that plan mode has kept out of the snapshot
	offered  int64       // the last Changed event that a live apply has tried to deliver
	uploaded int64       // the last Uploaded event that was noticed
	// stranded is set if the sandbox that a crash has left is on another machine.
	stranded bool
	// previewing is set if the sandbox is only looked at, so that nobody is asked anything.
	previewing bool
	// stages has the browser and the desktop, once they are named. awaited is the last request that a desktop has waited for.
	stages  map[string]*stage
	awaited string

	parent    *Session // nil for the root of a tree
	family    *family
	elsewhere bool // it only stands in for a task that another worker owns
	suspended bool
	heldUp    bool                     // a script was told that its subagent has to wait
	invoking  map[string]chan struct{} // scripts' calls that are under way
}

func (e *Engine) session(owner *journal.Owner, parent *Session) *Session {
	s := &Session{Owner: owner, engine: e, parent: parent, clients: map[string]client{}, invoking: map[string]chan struct{}{}}
	if parent == nil {
		s.redact, s.family, s.Attended = e.Redactor(), &family{slots: map[int]chan struct{}{}}, func() bool { return false }
	} else {
		s.redact, s.family, s.Attended, s.Drain = parent.redact, parent.family, parent.Attended, parent.Drain
	}
	s.visits.newCommand()
	s.mu.Lock()
	return s
}

func (s *Session) waiting(wait func()) {
	s.mu.Unlock()
	defer s.mu.Lock()
	wait()
}

// Engine is the one that the session runs on, with its project's settings.
func (s *Session) Engine() *Engine { return s.engine }

func (s *Session) openWorkspace(ctx context.Context) (err error) {
	if s.ws, err = s.engine.Workspace(ctx, s.ID, s.State); err == nil {
		s.Cargo = s.ws.Blobs()
	}
	return err
}

// Workspace opens a task's.
func (e *Engine) Workspace(ctx context.Context, id string, state *task.State) (*workspace.Workspace, error) {
	if err := e.Tenancy.checkProject(state.Project); err != nil {
		return nil, err
	} else if err := e.Pull(ctx, id, state); err != nil {
		return nil, err
	}
	return workspace.Open(state.Project, state.Dir, e.Journal.Dir(id), e.Journal.Blobs(state.Store(id)))
}

func (s *Session) blobs() *blob.Store { return s.engine.Journal.Blobs(s.State.Store(s.ID)) }

// Backend returns the sandbox back end of a name.
func (e *Engine) Backend(name string) (sandbox.Backend, error) {
	if backend, ok := e.Backends[name]; ok {
		return backend, nil
	}
	return nil, fmt.Errorf("there is no sandbox %q; use %s", name, strings.Join(slices.Sorted(maps.Keys(e.Backends)), " or "))
}

// Explain adds the cure to the one fault that can strike anywhere: a full disk.
func Explain(err error) error {
	if cause := store.Explain(err); errors.Is(cause, syscall.ENOSPC) || errors.Is(cause, syscall.EDQUOT) {
		return ErrDiskFull
	}
	return err
}

// ErrDiskFull stands for every error that a full disk has caused.
var ErrDiskFull = errors.New("the disk is full; free some space (`belay rm` deletes old tasks), then try again")
