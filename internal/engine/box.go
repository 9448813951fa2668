package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/mcp"
	"github.com/belay/belay/internal/prompt"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

// headStart keeps the filling of a sandbox, unless that is waited for, out of the way of the request to the model.
const headStart = 8 * time.Millisecond

// box is a running sandbox with a task's files in it.
type box struct {
	sandbox.Box
	// filled waits until the files are in, which goes on while the model thinks.
	filled func() error
	seen   workspace.Sightings
	paths  sandbox.Paths
	// only, unless it is nil, lists all the hosts that it may reach, and for which nobody is asked.
	only []string
	// servers is nil until an MCP server is needed.
	servers    *mcp.Hub
	disconnect func()
	lost       atomic.Bool
	// shelf is the folder that it has its skills from.
	shelf string
}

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
		Image: state.Image, Runtime: e.Settings.Runtime, Volumes: e.volumes(string(state.Project)),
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

// start starts a sandbox on the user's files, and has fill put the task's in.
// It outlives a crash for the time of the lease.
func (s *Session) start(ctx context.Context, spec sandbox.Spec, lease time.Duration, fill func(context.Context, *guest.Client) error) (*box, error) {
	b := &box{}
	if err := s.launch(ctx, b, spec, lease, fill); err != nil {
		return nil, err
	}
	return b, nil
}

func (s *Session) launch(ctx context.Context, b *box, spec sandbox.Spec, lease time.Duration, fill func(context.Context, *guest.Client) error) error {
	backend, spec, err := s.prepare(spec)
	if err == nil && sandbox.Roams(backend) { // starting one ends the last, which may be a new owner's
		err = s.Confirm(ctx)
	}
	if err == nil {
		err = s.connect(&spec, backend)
	}
	if err != nil {
		return err
	}
	b.paths = backend.Paths(spec)
	spec.Extra = append(spec.Extra, "BELAY_SKILLS="+b.paths.Skills, "BELAY_UPLOADS="+b.paths.Uploads)
	stocked := s.shelf().stocked
	b.shelf = spec.Skills
	if b.Box, err = backend.Start(ctx, spec); err != nil {
		return fmt.Errorf("the sandbox cannot start: %w", err)
	}
	b.disconnect = s.relay(b)
	ctx = context.WithoutCancel(ctx) // Stop ends it
	b.filled = sync.OnceValue(func() error {
		var group errgroup.Group
		if spec.Git != nil {
			group.Go(spec.Git.Seed)
		}
		_, err := stocked()
		if err == nil {
			err = b.Populate()
		}
		if err != nil {
			return errors.Join(err, group.Wait())
		}
		group.Go(b.Withhold) // no command runs until all three are done
		if err := errors.Join(fill(ctx, b.Guest()), group.Wait()); err != nil {
			return err
		}
		_, err = b.Guest().Claim(ctx, guest.Claim{Lease: lease, Epoch: spec.Epoch})
		return err
	})
	time.AfterFunc(headStart, func() { _ = b.filled() })
	return nil
}

// restoring is the fill that puts changes in.
func (s *Session) restoring(changes []task.Change) func(context.Context, *guest.Client) error {
	return func(ctx context.Context, g *guest.Client) error { return s.ws.Restore(ctx, g, changes) }
}

func (s *Session) close(b *box) {
	servers, roams := b.servers, s.roams()
	s.waiting(func() {
		if roams && errors.Is(s.Confirm(context.Background()), journal.ErrDeposed) {
			_ = b.Guest().Close() // it is the new owner's, and the back end sees that from this
		}
		if servers != nil {
			servers.Close()
		}
		_ = b.Stop() // it is gone either way
		_ = b.filled()
		b.disconnect()
	})
}

func (s *Session) closeBox() {
	if s.shutStages(); s.box != nil {
		s.close(s.box)
		s.box, s.strayed = nil, nil
	}
}

// beginTurn moves the task onto the user's latest files, and starts its sandbox.
func (s *Session) beginTurn(ctx context.Context) error {
	if err := s.forgetSandbox(ctx); err != nil {
		return err
	} else if s.parent != nil { // it stays on the files that it was given, as it will be merged with those
		return s.openBox(ctx)
	}
	if err := s.Append(ctx, changeFacts(s.ws.Unprotected(s.State))...); err != nil {
		return err
	}
	changed, conflicts, err := s.ws.Rebase(ctx, s.State)
	if err != nil {
		return err
	}
	facts := changeFacts(changed)
	if merged := pathsOf(changed.Set); merged != nil {
		facts = append(facts, task.Noted{Text: prompt.Merged(merged), Aside: true})
	}
	if goal := prompt.Goal(s.State.Goal); !s.State.Heard(goal) { // a rewind took it away
		facts = append(facts, task.Noted{Text: goal, Aside: true})
	}
	if s.State.Relocated && !s.State.Heard(prompt.Moved(s.setting())) {
		facts = append(facts, task.Noted{Text: prompt.Moved(s.setting()), Aside: true})
	}
	if len(conflicts) > 0 {
		if err := s.engine.Depot.Edit(ctx, s.engine.belongings(s.ID), func() error { return nil }); err != nil { // for what was set aside
			return err
		}
		var paths []task.Path
		for _, c := range conflicts {
			paths = append(paths, c.Path)
		}
		facts = append(facts, task.Noted{Text: prompt.SetAside(paths, path.Join(s.setting().Uploads, workspace.SetAside))},
			task.Warned{Text: fmt.Sprintf("Your edits conflicted with the task's in %q. Yours were kept, and the model was asked to redo its own, which are in %s.",
				paths[:min(len(paths), 20)], filepath.Join(s.spec().Uploads, workspace.SetAside))})
	}
	if err := s.Append(ctx, facts...); err != nil {
		return err
	}
	return s.openBox(ctx)
}

// forgetSandbox must come before any change to the snapshot that the last
// sandbox knows nothing of, lest that be taken over after another crash.
func (s *Session) forgetSandbox(ctx context.Context) error {
	if !s.State.Asleep() {
		return nil
	}
	return s.Append(ctx, task.Woke{})
}

// openBox starts the task's sandbox on its snapshot as that is.
func (s *Session) openBox(ctx context.Context) (err error) {
	changes := s.ws.Deliverables(s.State)
	if err := errors.Join(s.forgetSandbox(ctx), s.Append(ctx, changeFacts(workspace.Replace(s.State, changes))...)); err != nil {
		return err
	}
	if err := s.inheritSandbox(); err != nil {
		return err
	}
	spec := s.spec()
	fill, err := s.taskFill(ctx, &spec, changes)
	if err != nil {
		return err
	}
	now, err := s.ws.Now()
	if err != nil {
		return err
	}
	if s.box, err = s.start(ctx, spec, s.engine.Settings.Lease, fill); err == nil {
		s.box.seen, s.outdated = workspace.Sightings{now}, false
	}
	return err
}

func changeFacts(changed task.Changed) []task.Fact {
	if changed.Empty() {
		return nil
	}
	return []task.Fact{changed}
}

// refresh readies the task's guest to look at the user's files afresh.
func (s *Session) refresh() error {
	b := s.box
	if err := b.filled(); err != nil {
		return err
	}
	if b.Live() {
		now, err := s.ws.Now()
		if err != nil {
			return err
		}
		b.seen = workspace.Sightings{now, b.seen[0]}
	}
	return b.Withhold()
}

// snapshot returns what has changed in the project, and the facts that say so
// of it and of the outputs. It is not given up halfway, which would lose changes.
func (s *Session) snapshot(ctx context.Context, thorough bool) (changed task.Changed, facts []task.Fact, err error) {
	ctx = context.WithoutCancel(ctx)
	if b := s.box; b != nil {
		g := b.Guest()
		if thorough {
			g = g.Thorough()
		}
		if err = b.filled(); err == nil {
			err = b.Collect(ctx)
		}
		if err == nil {
			changed, err = s.ws.Scan(ctx, g, s.State, b.seen)
		}
		if err != nil {
			return changed, nil, err
		}
		changed = s.claim(changed)
	}
	facts = changeFacts(changed)
	outputs, err := s.ws.Outputs(ctx)
	if !slices.Equal(outputs, s.State.Outputs) {
		facts = append(facts, task.Produced{Outputs: outputs})
	}
	return changed, facts, err
}

// takeSnapshot journals what has changed so far, in the middle of a call.
func (s *Session) takeSnapshot(ctx context.Context) error {
	_, facts, err := s.snapshot(ctx, false)
	if err == nil {
		err = s.Append(ctx, facts...)
	}
	if err != nil && s.box != nil {
		_ = s.box.Guest().Close() // it would not report those changes again, so they have to be salvaged
	}
	return err
}

// takeStock journals what has changed outside any call.
func (s *Session) takeStock(ctx context.Context) error {
	_, facts, err := s.snapshot(ctx, true)
	if errors.Is(err, guest.ErrLost) {
		s.closeBox() // the last snapshot stands
		_, facts, err = s.snapshot(ctx, true)
	}
	if err != nil {
		return err
	}
	return s.Append(ctx, facts...)
}
