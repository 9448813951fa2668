package engine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
	"github.com/belay/belay/internal/workspace"
)

// This file is what lets a task go on on another machine. With no depot, none of it does anything.

// Shared returns the folder that holds a path of a project, and the depot if that lies in the data folder.
// Any other project is the operator's to put on every machine.
func (e *Engine) Shared(path string) (*depot.Depot, depot.Folder) {
	if e.Depot != nil {
		data, _ := filepath.EvalSymlinks(e.Home.Data)
		for dir := filepath.Clean(path); tree.Within(dir, data) && dir != data; dir = filepath.Dir(dir) {
			if above := filepath.Dir(dir); above == filepath.Join(data, "folders") || above == filepath.Join(data, "copies") {
				return e.Depot, depot.Folder{Dir: filepath.Join(e.Home.Data, filepath.Base(above), filepath.Base(dir))}
			}
		}
	}
	return nil, depot.Folder{}
}

// PullProject brings this machine's copy of a project up to date.
func (e *Engine) PullProject(ctx context.Context, path string) error {
	d, folder := e.Shared(path)
	return d.Pull(ctx, folder)
}

// EditProject shares what change does to a project.
func (e *Engine) EditProject(ctx context.Context, path string, change func() error) error {
	d, folder := e.Shared(path)
	return d.Edit(ctx, folder, change)
}

// belongings are the files of a task that no event holds.
func (e *Engine) belongings(id string) depot.Folder {
	return depot.Folder{Dir: e.Journal.Dir(id), Only: []string{workspace.UploadsIn(""), offerName}}
}

// Pull brings this machine up to date on a task's project, uploads and space.
func (e *Engine) Pull(ctx context.Context, id string, state *task.State) error {
	if e.Depot == nil {
		return nil
	}
	store := state.Store(id)
	return errors.Join(e.PullProject(ctx, string(state.Project)), e.Depot.Pull(ctx, append(spaceFolders(string(state.Space)), e.belongings(store))...),
		os.MkdirAll(workspace.UploadsIn(e.Journal.Dir(store)), 0o755), os.MkdirAll(workspace.OutputsIn(e.Journal.Dir(id)), 0o755))
}

func (e *Engine) upload(ctx context.Context, id string, ws *workspace.Workspace, paths []string) (names []string, err error) {
	if len(paths) == 0 {
		return ws.Upload(nil)
	}
	err = e.Depot.Edit(ctx, e.belongings(id), func() (err error) {
		names, err = ws.Upload(paths)
		return err
	})
	return names, err
}

// roams reports whether the task's sandbox can be reached from any machine.
func (s *Session) roams() bool {
	backend, _ := s.engine.Backend(s.State.Sandbox)
	return sandbox.Roams(backend)
}

// arrive makes what this machine has of a task fit the journal, if another has had the task since.
func (s *Session) arrive(ctx context.Context) error {
	if !s.Moved {
		return nil
	}
	if backend, err := s.engine.Backend(s.State.Sandbox); err == nil && s.State.Crashed && !s.roams() {
		// Whatever is here is from an earlier turn, and must not be taken for the sandbox that the crash has left.
		spec := s.spec()
		if err := errors.Join(backend.Evict(ctx, spec), backend.Discard(ctx, spec), tree.RemoveAll(spec.Dir)); err != nil {
			return err
		}
		s.stranded = true
	}
	if err := s.ws.RestoreOutputs(ctx, s.State.Outputs); err != nil {
		return err
	}
	return s.Arrived()
}

// ErrElsewhere says that a sandbox cannot be reached from this machine.
var ErrElsewhere = errors.New("the task's sandbox is on another machine of the cluster")

// Reachable fails with ErrElsewhere while a task, or someone on one of the errands, has a sandbox that does not roam on another machine.
func (e *Engine) Reachable(ctx context.Context, id string, errands ...journal.Errand) error {
	j := e.Journal
	if !j.Away(ctx, id) {
		return nil
	}
	t, err := j.Summary(ctx, id)
	switch {
	case err != nil || sandbox.Roams(e.Backends[t.Sandbox]):
		return err
	case t.State == task.Running && j.Owned(id):
		return fmt.Errorf("%w; try again when the task has stopped, or use the kubernetes sandbox, which every machine reaches", ErrElsewhere)
	case slices.ContainsFunc(errands, func(errand journal.Errand) bool { return j.Lingering(id, errand) }):
		return fmt.Errorf("%w, where a terminal or a preview has woken it; close that, or have the load balancer keep each user on one replica", ErrElsewhere)
	}
	return nil
}

// screenReachable fails if another machine has the task's screens: one that runs it, or has its browser waiting for a person.
func (e *Engine) screenReachable(ctx context.Context, id string) error {
	if !e.Journal.Away(ctx, id) {
		return nil
	}
	t, err := e.Journal.Summary(ctx, id)
	waits := t.State.Waits() && len(t.Screens) > 0 && !sandbox.Roams(e.Backends[t.Sandbox])
	if waits || t.State == task.Running && e.Journal.Owned(id) {
		return fmt.Errorf("%w, which alone can show its screen; the receipts of its actions have screenshots", ErrElsewhere)
	}
	return err
}

// fencedConn passes on what a sandbox sends only while the task is this process's. After a stall, the
// new owner may have had the model do it again.
type fencedConn struct {
	net.Conn
	owner *journal.Owner
}

func (c fencedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		if err := c.owner.Holds(context.Background()); err != nil {
			return 0, err
		}
	}
	return n, err
}
