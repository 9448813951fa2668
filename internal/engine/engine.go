// Package engine does what task.Next says, and appends what happened.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/belay/belay/internal/agent"
	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/prompt"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
	"github.com/belay/belay/internal/tree"
	"github.com/belay/belay/internal/web"
	"github.com/belay/belay/internal/workspace"
)

// Unsandboxed names the back end that confines nothing.
const Unsandboxed = "none"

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

	mu     sync.Mutex
	engine *Engine
	redact func(string) string
	visits visits
	// outdated is set while the sandbox runs on terms that have been amended.
	outdated    bool
	ws          *workspace.Workspace
	box         *box // nil until something needs it
	clients     map[string]client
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

// reserve makes a task that begin is to give its first events. If that fails, nothing is left behind.
func (e *Engine) reserve(ctx context.Context, parent *Session, begin func(*Session) error) (*Session, error) {
	owner, err := e.Journal.Reserve(ctx)
	if err != nil {
		return nil, Explain(err)
	}
	s := e.session(owner, parent)
	if err := begin(s); err != nil {
		s.Close()
		ctx = context.WithoutCancel(ctx)
		return nil, errors.Join(Explain(err), e.Journal.Delete(ctx, s.ID, func() error { return e.Depot.Forget(ctx, e.Journal.Dir(s.ID)) }))
	}
	return s, nil
}

func (s *Session) waiting(wait func()) {
	s.mu.Unlock()
	defer s.mu.Lock()
	wait()
}

// Engine is the one that the session runs on, with its project's settings.
func (s *Session) Engine() *Engine { return s.engine }

// Create makes a task, and owns it. role names its agent, if that is not the usual one.
func (e *Engine) Create(ctx context.Context, charter task.Charter, role string, uploads []string, observe func(id string, event task.Event)) (*Session, error) {
	data, _ := filepath.EvalSymlinks(e.Home.Data)
	if tree.Within(data, string(charter.Project)) {
		return nil, fmt.Errorf("Belay's data, %s, lies inside the project; set BELAY_HOME to a folder outside it", e.Home.Data) //nolint:staticcheck // a name
	}
	if err := cmp.Or(e.CheckTerms(charter.Terms), e.checkProfile(charter.Profile, "")); err != nil {
		return nil, err
	}
	return e.reserve(ctx, nil, func(s *Session) error {
		charter.Prompt, charter.Terms = s.redact(charter.Prompt), s.redactTerms(charter.Terms)
		s.State.Charter = charter
		if err := s.openWorkspace(ctx); err != nil {
			return err
		}
		if err := s.aim(ctx, &charter.Terms); err != nil {
			return err
		}
		names, err := e.upload(ctx, s.ID, s.ws, uploads)
		var definition agent.Definition
		if role != "" && err == nil {
			definition, err = s.roster().Get(role)
		}
		if err = cmp.Or(err, s.checkCheckers(charter.Goal)); err != nil {
			return err
		}
		charter.Model = cmp.Or(definition.Model, charter.Model)
		facts := append([]task.Fact{task.Created{Charter: charter, Agent: s.cast(definition)}}, s.briefing(task.Terms{Sandbox: charter.Sandbox}, names)...)
		s.Observe = func(event task.Event) { observe(s.ID, event) }
		if err := s.Append(ctx, append(facts, s.warnings(slices.Concat(s.shelf().Warnings, s.roster().Warnings, s.misread))...)...); err != nil {
			return err
		}
		return s.showPictures(ctx, names) // only a task that exists can have blobs
	})
}

// warnings returns the facts for those that the user has not been given yet.
func (s *Session) warnings(texts []string) (facts []task.Fact) {
	for _, text := range texts {
		if text = s.redact(text); !slices.Contains(s.State.Warnings, text) {
			facts = append(facts, task.Warned{Text: text})
		}
	}
	return facts
}

// briefing tells the model how the terms differ from those before, and of uploads.
func (s *Session) briefing(before task.Terms, uploads []string) (notes []task.Fact) {
	if s.State.Sandbox != before.Sandbox {
		notes = append(notes, task.Noted{Text: prompt.Moved(s.setting())})
	}
	if goal := prompt.Goal(s.State.Goal); goal != prompt.Goal(before.Goal) {
		// To a model that has finished, the checks will say whether it matters.
		notes = append(notes, task.Noted{Text: cmp.Or(goal, "The task no longer has checks or protected paths."), Aside: s.State.Answered()})
	}
	if before.Mode == task.Plan && s.State.Mode != task.Plan && s.State.Answered() {
		notes = append(notes, task.Noted{Text: prompt.GoAhead})
	}
	if len(uploads) > 0 {
		notes = append(notes, task.Noted{Text: prompt.Uploaded(s.setting(), uploads), Untrusted: true})
	}
	return notes
}

// Own takes a task over, and finishes what has been left half done.
func (e *Engine) Own(ctx context.Context, id string) (*Session, error) { return e.own(ctx, id, nil) }

func (e *Engine) own(ctx context.Context, id string, parent *Session) (*Session, error) {
	owner, err := e.Journal.Own(ctx, id)
	if err != nil {
		return nil, Explain(err)
	}
	s := e.session(owner, parent)
	if parent == nil {
		err = Independent(id, s.State)
	}
	if err == nil {
		err = s.open(ctx)
	}
	if err != nil {
		s.Close()
		return nil, Explain(err)
	}
	return s, nil
}

// ErrSubagent marks what can be done only to the root of a tree.
var ErrSubagent = errors.New("it is a subagent")

// Independent refuses a task that is another's child.
func Independent(id string, state *task.State) error {
	if state.Root == "" {
		return nil
	}
	return fmt.Errorf("that cannot be done to task %s, as %w; do it to task %s", id, ErrSubagent, state.Root)
}

func (s *Session) open(ctx context.Context) error {
	err := s.openWorkspace(ctx)
	if err != nil {
		return err
	}
	// Settings that cannot be read are not those that the user trusted.
	if trust, _ := s.engine.Trust(ctx, s.ws.Path); trust.Trusted && s.parent == nil {
		s.engine = s.engine.For(trust)
		s.redact = s.engine.Redactor()
	}
	if err = s.arrive(ctx); err == nil && s.State.Applying != nil {
		err = s.rollBack(ctx)
	}
	if err == nil && s.State.OutputsStale {
		err = s.restoreOutputs(ctx)
	}
	if err == nil && s.State.Rewind != nil {
		err = s.Rewind(ctx, *s.State.Rewind)
	}
	return err
}

// Amend changes the task's terms, and adds uploads.
func (s *Session) Amend(ctx context.Context, terms task.Terms, uploads []string) error {
	before, terms := s.State.Terms, s.redactTerms(terms)
	if err := cmp.Or(s.engine.CheckTerms(terms), s.engine.checkProfile(terms.Profile, before.Profile), s.checkCheckers(terms.Goal), s.aim(ctx, &terms)); err != nil {
		return err
	}
	names, err := s.engine.upload(ctx, s.ID, s.ws, uploads)
	if err == nil && terms.Sandbox != before.Sandbox {
		err = s.Collect(ctx)
	}
	if err == nil && !terms.Equal(before) {
		s.outdated = s.State.Crashed && !(task.Terms{Confines: terms.Confines}).Equal(task.Terms{Confines: before.Confines})
		facts := []task.Fact{task.Amended{Terms: terms}}
		for _, r := range s.State.Approvals { // a call asks again if the new rules do not do as well
			if r.Act.Detail != "" && !slices.Equal(terms.Allow, before.Allow) {
				facts = append(facts, task.Withdrawn{Request: r.ID})
			}
		}
		err = s.Append(ctx, facts...)
	}
	if err == nil {
		err = s.Append(ctx, s.briefing(before, names)...)
	}
	if err == nil {
		err = s.showPictures(ctx, names)
	}
	return Explain(err)
}

func (s *Session) openWorkspace(ctx context.Context) (err error) {
	s.ws, err = s.engine.Workspace(ctx, s.ID, s.State)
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

// Close stops the sandbox and lets go of the task.
func (s *Session) Close() {
	s.leaveStages(s.State.Status)
	s.closeBox()
	if s.ws != nil {
		_ = s.ws.Close()
	}
	s.Release()
	s.mu.Unlock()
}

// Backend returns the sandbox back end of a name.
func (e *Engine) Backend(name string) (sandbox.Backend, error) {
	if backend, ok := e.Backends[name]; ok {
		return backend, nil
	}
	return nil, fmt.Errorf("there is no sandbox %q; use %s", name, strings.Join(slices.Sorted(maps.Keys(e.Backends)), " or "))
}

func (s *Session) setting() prompt.Setting {
	var paths sandbox.Paths
	if backend, err := s.engine.Backend(s.State.Sandbox); err == nil {
		paths = backend.Paths(s.spec())
	}
	return prompt.Setting{
		Project: paths.Project, Dir: path.Join(paths.Project, s.ws.WorkDir), Uploads: paths.Uploads, Outputs: paths.Outputs, Skills: paths.Skills,
		Sandboxed: s.State.Sandbox != Unsandboxed, Date: time.Now(),
	}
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
