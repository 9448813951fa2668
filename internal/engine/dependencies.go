package engine

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/tool"
	"github.com/belay/belay/internal/workspace"
)

// Dependencies is the folder of what skills' set-up commands have installed.
func (e *Engine) Dependencies() string { return filepath.Join(e.Home.Data, "skill-deps") }

// builtInDependencies hold nothing of a user's or a project's, so every sandbox may see them all.
func (e *Engine) builtInDependencies() string { return filepath.Join(e.Dependencies(), ".built-in") }

// dependenciesIn is where a skill finds its own, in the home.
func dependenciesIn(k *skill.Skill) string { return ".skill-deps/" + k.Name }

// dependencyKey names what a set-up would install. A skill that is not built in
// has a key of its own for each version, as any of its files may have a say.
func (s *Session) dependencyKey(k *skill.Skill, needs skill.Needs) (workspace.Bases, string) {
	parts := s.engine.withEdition(ofSkills, needs.Setup, string(k.Scope), s.State.Sandbox, s.State.Image)
	files, _ := k.Files() // loading it has said so
	for _, f := range files {
		if k.Scope != skill.BuiltIn || workspace.IsInput(nil, f.Path) {
			data, _ := f.Read()
			parts = append(parts, f.Path, workspace.Key(string(data)))
		}
	}
	// What one Python has installed is of no use to the next.
	program, _, _ := strings.Cut(needs.Setup, " ")
	for _, dir := range filepath.SplitList(s.engine.Getenv("PATH")) {
		if found, err := filepath.EvalSymlinks(filepath.Join(dir, program)); err == nil {
			parts = append(parts, found)
			break
		}
	}
	dir := s.engine.Dependencies()
	if k.Scope == skill.BuiltIn {
		dir = s.engine.builtInDependencies()
	}
	return workspace.Bases(filepath.Join(dir, k.Name)), workspace.Key(parts...)
}

func (s *Session) keptDependencies(k *skill.Skill, needs skill.Needs) *workspace.Base {
	bases, key := s.dependencyKey(k, needs)
	return bases.Find(key)
}

// dependencies returns what a skill's set-up leaves, and runs it if that is not
// kept. All tasks share the result, so it sees nothing of this one's.
func (s *Session) dependencies(ctx context.Context, k *skill.Skill, needs skill.Needs) (kept *workspace.Base, err error) {
	bases, key := s.dependencyKey(k, needs)
	return s.once(ctx, bases, key, func() error {
		s.engine.Notice(fmt.Sprintf("Installing what the skill %s needs, once", k.Name))
		folder := dependenciesIn(k)
		return s.inBare(ctx, needs.SetupHosts, func(b *box) error {
			check, err := s.runCheck(ctx, b, fmt.Sprintf(`export SKILL_DEPS=~/%s; mkdir -p "$SKILL_DEPS" && cd %s || exit`+"\n%s",
				folder, guest.Quote(path.Join(b.paths.Skills, k.Path())), needs.Setup))
			if check.Command = needs.Setup; err != nil {
				return err
			} else if check.Exit != 0 {
				return tool.SetupFailed(k.Name, check)
			}
			s.waiting(func() { err = bases.Keep(ctx, key, b.Guest(), "~/"+folder) })
			return err
		})
	})
}

// equip gives a sandbox a skill's dependencies: as a link if it is shown them, and otherwise as a copy.
func (s *Session) equip(ctx context.Context, b *box, k *skill.Skill, kept *workspace.Base) (err error) {
	folder, shared := dependenciesIn(k), s.engine.builtInDependencies()
	s.waiting(func() {
		var target string
		if k.Scope == skill.BuiltIn && b.paths.Dependencies != "" {
			if target, err = kept.Extract(ctx, folder); err != nil {
				return
			}
			target = b.paths.Dependencies + strings.TrimPrefix(target, shared)
		}
		// With no target this clears the way. A guest that fails here fails the copy too, or is too old to know of links.
		if linked, _ := b.Guest().Point(ctx, folder, target); !linked {
			err = kept.Read(func(r io.Reader) error { return b.Guest().Load(ctx, r) })
		}
	})
	return err
}

// inBare lends use a sandbox with an empty project, that may reach just these hosts.
func (s *Session) inBare(ctx context.Context, hosts []string, use func(*box) error) error {
	ours := s.spec()
	dir := filepath.Join(filepath.Dir(ours.Dir), "bare")
	empty := filepath.Join(dir, "empty")
	spec := sandbox.Spec{
		Dir: filepath.Join(dir, s.State.Sandbox), Project: empty, WorkDir: ".", Uploads: empty, Outputs: empty, Skills: ours.Skills,
		Private: ours.Private, Mounts: ours.Mounts, Environ: ours.Environ, Limits: ours.Limits, Image: ours.Image, Runtime: ours.Runtime,
	}
	lay := func() error { return os.MkdirAll(empty, 0o700) }
	return s.borrow(ctx, &box{only: append([]string{}, hosts...)}, spec, []string{dir}, lay, func(context.Context, *guest.Client) error { return nil }, use)
}
