package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

// errSetupWaits says that the set-up command has to be run again, once the user has decided.
var errSetupWaits = errors.New("the set-up command needs an approval; see `belay show`")

// Bases is where the base snapshots of a project are kept.
func (e *Engine) Bases(project string) workspace.Bases {
	return workspace.Bases(e.projectData("bases", project))
}

func (e *Engine) projectData(kind, project string) string {
	return filepath.Join(e.Home.Data, kind, workspace.Key(project))
}

// volumes are each project's own, so that no other can plant anything in them.
func (e *Engine) volumes(project string) (volumes []sandbox.Volume) {
	for name, at := range e.Settings.Volumes {
		dir := filepath.Join(e.projectData("volumes", project), name)
		volumes = append(volumes, sandbox.Volume{Name: name, Dir: dir, At: strings.TrimPrefix(at, "~/")})
	}
	return volumes
}

// base returns what the set-up command leaves on the user's files as they are
// now, and runs it if that is not known. It returns nil if there is no command.
func (s *Session) base(ctx context.Context) (base *workspace.Base, err error) {
	settings := s.engine.Settings
	if settings.Setup == "" {
		return nil, nil
	}
	key, bases := s.ws.BaseKey(settings.SetupInputs, s.engine.withEdition(s.ws.Path, settings.Setup, s.State.Sandbox, s.State.Image)...), s.engine.Bases(s.ws.Path)
	return s.once(ctx, bases, key, func() error {
		s.engine.Notice("Running the set-up command, once: " + settings.Setup)
		s.visits.newCommand()
		return s.inFresh(ctx, s.restoring(nil), func(fresh *box) error {
			check, err := s.runCheck(ctx, fresh, s.setupCommand())
			switch {
			case err != nil:
				return err
			case len(s.State.Approvals) > 0:
				return errSetupWaits
			case check.Exit != 0:
				return fmt.Errorf("the set-up command `%s` exited with status %d; mend it or the `setup` setting\n%s", settings.Setup, check.Exit, check.Output)
			}
			return bases.Save(ctx, key, fresh.Guest())
		})
	})
}

// once returns the base of a key. If there is none, the first task to ask gets to save it.
func (s *Session) once(ctx context.Context, bases workspace.Bases, key string, save func() error) (_ *workspace.Base, err error) {
	var unlock func()
	s.waiting(func() { unlock, err = bases.Lock(ctx, key) })
	if err != nil {
		return nil, err
	}
	defer unlock()
	if base := bases.Find(key); base != nil {
		return base, nil
	} else if err := save(); err != nil {
		return nil, err
	} else if base := bases.Find(key); base != nil {
		return base, nil
	}
	return nil, errors.New("what the set-up left was discarded meanwhile; try again")
}

// setupCommand runs at the project's root, wherever the task works.
func (s *Session) setupCommand() string {
	if s.ws.WorkDir == "." {
		return s.engine.Settings.Setup
	}
	return "cd " + strings.Repeat("../", strings.Count(s.ws.WorkDir, "/")+1) + " || exit; " + s.engine.Settings.Setup
}

// onBase is the fill that puts a base in, if there is one, and then the changes.
func (s *Session) onBase(base *workspace.Base, changes []task.Change) func(context.Context, *guest.Client) error {
	return func(ctx context.Context, g *guest.Client) error {
		if base != nil {
			if err := base.Read(func(r io.Reader) error { return g.Load(ctx, r) }); err != nil {
				return fmt.Errorf("put the base snapshot in: %w; `belay refresh` discards it", err)
			}
		}
		return s.ws.Restore(ctx, g, changes)
	}
}

// taskFill is onBase for the task's own sandbox. That gets each base just once,
// and keeps what the task has made of it.
func (s *Session) taskFill(ctx context.Context, spec *sandbox.Spec, changes []task.Change) (func(context.Context, *guest.Client) error, error) {
	base, err := s.base(ctx)
	if base == nil {
		return s.restoring(changes), err
	}
	mark := filepath.Join(spec.Dir, "base")
	had, _ := os.ReadFile(mark)
	if string(had) == base.ID && !slices.ContainsFunc(base.Paths, func(name string) bool { return !slices.Contains(spec.Kept, name) }) {
		return s.restoring(changes), nil
	}
	spec.Kept = slices.DeleteFunc(spec.Kept, func(name string) bool { return slices.Contains(base.Paths, name) })
	return func(ctx context.Context, g *guest.Client) error {
		if err := s.onBase(base, changes)(ctx, g); err != nil {
			return err
		}
		return os.WriteFile(mark, []byte(base.ID), 0o600)
	}, nil
}

// checkStart returns the base that checks start from, and their commands. If the
// task has changed what the set-up depends on, that is run again as the first.
func (s *Session) checkStart(ctx context.Context, steps []task.Change) (*workspace.Base, []string, error) {
	settings, commands := s.engine.Settings, s.State.Goal.Verify
	if settings.Setup != "" && slices.ContainsFunc(steps, func(c task.Change) bool { return workspace.IsInput(settings.SetupInputs, string(c.Path)) }) {
		return nil, append([]string{s.setupCommand()}, commands...), nil
	}
	base, err := s.base(ctx)
	return base, commands, err
}
