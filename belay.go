// Package belay runs AI agent tasks that are sandboxed, journaled and verified.
//
// A [Client] is the one front door: the command line uses nothing else. Run a
// task, look at what it changed, and apply that to your files:
//
//	client, err := belay.Open(ctx, belay.Options{})
//	...
//	t, err := client.Run(ctx, belay.Request{
//		Prompt: "make the failing test pass",
//		Terms:  belay.Terms{Verify: []string{"go test ./..."}},
//	}, belay.Watcher{})
//	...
//	if t.Verified {
//		_, err = client.Apply(ctx, t.ID, belay.ApplyOptions{})
//	}
//
// Wherever a method takes a task's id, a unique prefix of it or "last" will do.
//
// A program that imports this package is also the guest of its sandboxes. It is
// started again for each, and becomes the guest before its main function runs.
package belay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"sync"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/docker"
	"github.com/belay/belay/internal/sandbox/native"
	"github.com/belay/belay/internal/sandbox/none"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/speech"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/visit"
)

// Docker names the sandbox that runs in a container.
const Docker = engine.Docker

// Kubernetes names the one that runs in a pod, which only belay-cluster has.
const Kubernetes = engine.Kubernetes

type (
	// Site is where an installation keeps its databases and its locks.
	Site = store.Site
	// Bucket is where it keeps large files.
	Bucket = blob.Bucket
	// Depot shares folders between its machines.
	Depot = depot.Depot
	// Sandbox is a kind of place for commands to run in.
	Sandbox = sandbox.Backend
)

// Options say how a Local is set up. The zero value is what the command line uses.
type Options struct {
	// Home is one folder for settings and data. It defaults to BELAY_HOME, and
	// then to the platform's usual places.
	Home string
	// Environ takes the place of the process's environment.
	Environ []string
	// Configure may change the settings once they are read.
	Configure func(*Settings)
	// Pool is how many unused containers a long-running program keeps ready,
	// so that tasks and checks in the docker or kubernetes sandbox start at once.
	Pool int
	// Tools are added to those of every task.
	Tools []Tool
	// Notice, if set, is told why something will take long.
	Notice func(string)
	// Started, if set, is given the kind of each sandbox that has started.
	Started func(sandbox string)
	// Site, if set, keeps the journal in place of the home's own folder.
	Site Site
	// Bucket, if set, keeps large blobs in the same way.
	Bucket Bucket
	// Depot, if set, shares the home's other files with other machines.
	Depot *Depot
	// Fleet, if set, runs the tasks that a server would.
	Fleet Fleet
	// Sandboxes adds kinds by name. Closing them is up to the caller.
	Sandboxes map[string]Sandbox
	// Tenant, if set, fences the home in, and takes the place of Environ.
	Tenant *Tenant
	// Meter, if set, is told what each request to a model has used, by the id of its tree's root. The task waits for it.
	Meter func(task, model string, used Usage)
}

func (o Options) environ() []string {
	if o.Tenant != nil {
		return o.Tenant.environ(o.Home)
	} else if o.Environ == nil {
		return os.Environ()
	}
	return o.Environ
}

// Locate says where the home is.
func (o Options) Locate() (config.Home, error) {
	home, err := config.Locate(cmp.Or(o.Home, sandbox.Spec{Environ: o.environ()}.Getenv("BELAY_HOME")))
	return home, invalid(err)
}

// settle fills in the defaults, and finds the home.
func (o *Options) settle() (home config.Home, getenv func(string) string, err error) {
	if o.Environ = o.environ(); o.Notice == nil {
		o.Notice = func(string) {}
	}
	home, err = o.Locate()
	return home, sandbox.Spec{Environ: o.Environ}.Getenv, err
}

// Local is the Client that runs tasks in this process, and what a server is
// built on. Any number of processes may have one open on the same home.
type Local struct {
	engine  *engine.Engine
	journal *journal.Journal
	docker  *docker.Backend
	options Options
	dibs    *sync.Map // see callDibs
	visits  *visit.Visits
}

// Open opens a home, and creates it if need be.
func Open(ctx context.Context, opts Options) (*Local, error) {
	home, getenv, err := opts.settle()
	if err != nil {
		return nil, err
	}
	if err := opts.pull(ctx, home); err != nil {
		return nil, err
	}
	settings, err := config.Load(home, getenv)
	if err != nil {
		return nil, invalid(err)
	}
	if opts.Configure != nil {
		opts.Configure(&settings)
	}
	tools, err := ownTools(opts.Tools)
	if err != nil {
		return nil, invalid(err)
	}
	j, err := journal.OpenAt(ctx, cmp.Or[Site](opts.Site, store.Local{}), home.Data)
	if errors.Is(err, os.ErrPermission) {
		return nil, invalid(fmt.Errorf("%w; set BELAY_HOME to a folder that you may write to", err))
	} else if err != nil {
		return nil, engine.Explain(err)
	}
	j.Bucket = cmp.Or(opts.Bucket, j.Bucket)
	containers := docker.New(docker.Options{Data: home.Data, Environ: opts.Environ, Notice: opts.Notice})
	e := &engine.Engine{
		Journal: j, Depot: opts.Depot, Home: home, Environ: opts.Environ, Notice: opts.Notice, Tools: tools, Meter: opts.Meter,
		Backends: map[string]sandbox.Backend{"native": native.Backend{}, Docker: containers, Unsandboxed: none.Backend{}},
	}
	maps.Copy(e.Backends, opts.Sandboxes)
	if pool, ok := e.Backends[settings.Sandbox].(sandbox.Pooled); ok && opts.Pool > 0 {
		pool.Warm(sandbox.Spec{Image: settings.Image, Runtime: settings.Runtime, Limits: guest.Limits(engine.Limits(settings.Limits))}, opts.Pool)
	}
	for name, backend := range e.Backends {
		if opts.Started != nil {
			e.Backends[name] = sandbox.Counted(backend, func() { opts.Started(name) })
		}
	}
	opts.configure(e, settings)
	return &Local{journal: j, docker: containers, options: opts, dibs: &sync.Map{}, visits: visit.New(), engine: e}, nil
}

// configure gives an engine its settings, and what follows from them.
func (o Options) configure(e *engine.Engine, settings Settings) {
	e.Settings, e.Keys = settings, e.OpenKeys()
	if o.Tenant != nil {
		o.Tenant.fence(e, settings)
	} else {
		e.Models = e.NewModels(settings.Models)
	}
}

// Close releases the home. No call may be under way.
func (c *Local) Close() error {
	c.visits.Close()
	for id := range c.dibs.Range {
		c.dropDibs(id.(string))
	}
	if t := c.engine.Tenancy; t != nil {
		t.Outward.Close()
	}
	c.docker.Close()
	c.engine.Models.Close()
	return c.journal.Close()
}

// Errors that callers can tell apart with errors.Is.
var (
	// ErrInvalid marks a wrong request or setting. No task was made or changed.
	ErrInvalid = errors.New("invalid request")
	// ErrNotFound says that an id names no task, or several.
	ErrNotFound = journal.ErrNotFound
	// ErrBusy says that another process owns the task.
	ErrBusy = journal.ErrOwned

	// ErrSubagent marks what can be done only to the root of a tree.
	ErrSubagent = engine.ErrSubagent

	// ErrNoSecret says that no secret has a name.
	ErrNoSecret = secret.ErrNotFound
	// ErrService marks the failure of a service that was asked.
	ErrService = speech.ErrService

	ErrDiskFull     = engine.ErrDiskFull
	ErrNeedsConsent = engine.ErrNeedsConsent
	ErrCheckFailed  = engine.ErrCheckFailed
	ErrNotApplied   = engine.ErrNotApplied
)

type invalidError struct{ error }

func (e invalidError) Unwrap() []error { return []error{e.error, ErrInvalid} }

func invalid(err error) error {
	if err == nil {
		return nil
	}
	return invalidError{err}
}
