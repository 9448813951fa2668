package engine

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

// spec describes the task's own sandbox.
func (s *Session) spec() sandbox.Spec {
	spec := s.engine.spec(s.ID, s.State)
	spec.Skills, spec.Epoch = s.shelf().dir, s.Epoch
	return spec
}

func (e *Engine) spec(id string, state *task.State) sandbox.Spec {
	dir := e.Journal.Dir(id)
	spec := sandbox.Spec{
		Dir: e.sandboxDir(id, state.Sandbox), Private: e.Private(), Project: string(state.Project), WorkDir: string(state.Dir),
		Uploads: workspace.UploadsIn(e.Journal.Dir(state.Store(id))), Outputs: workspace.OutputsIn(dir),
		Mounts: e.Settings.MountPaths(e.Getenv("HOME")), Environ: e.Environ, Limits: guest.Limits(state.Limits),
		Image: state.Image, Runtime: e.Settings.Runtime, Volumes: e.volumes(string(state.Project)), Dependencies: e.builtInDependencies(),
	}
	for name := range state.Ignored {
		spec.Kept = append(spec.Kept, string(name))
	}
	return spec
}

func (e *Engine) sandboxDir(id, backend string) string {
	return filepath.Join(e.Journal.Dir(id), backend)
}

// Private lists what no task sees, wherever it lies.
func (e *Engine) Private() (names []string) {
	private := append([]string{e.Home.Data, e.Home.Config}, e.Hidden...)
	if e.Tenancy != nil {
		private = append(private, e.Tenancy.Private...)
	}
	for _, name := range private {
		if name, err := filepath.EvalSymlinks(name); err == nil {
			names = append(names, name)
		}
	}
	return names
}

// prepare completes a spec with what takes a look at the project and the settings.
func (s *Session) prepare(spec sandbox.Spec) (sandbox.Backend, sandbox.Spec, error) {
	backend, err := s.engine.Backend(s.State.Sandbox)
	if err = cmp.Or(err, s.engine.CheckTerms(s.State.Terms), s.engine.Tenancy.checkProject(s.State.Project)); err != nil {
		return nil, spec, err
	}
	if spec.Withheld = s.ws.Withheld; spec.Project != s.ws.Path {
		spec.Withheld = func() (map[string][]byte, error) { return nil, nil }
		return backend, spec, nil
	}
	if repo := s.ws.Repo; repo != nil {
		spec.Git = &sandbox.Git{Dir: filepath.Join(spec.Dir, "git"), At: repo.Dir(), Objects: repo.Objects()}
		dir := spec.Git.Dir
		spec.Git.Seed = sync.OnceValue(func() error { return s.ws.Seed(dir) })
		err = os.MkdirAll(spec.Git.Dir, 0o755)
	}
	for _, v := range spec.Volumes {
		err = errors.Join(err, os.MkdirAll(v.Dir, 0o700))
	}
	return backend, spec, err
}
