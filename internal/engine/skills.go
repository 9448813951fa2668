package engine

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/skill/install"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
	"github.com/belay/belay/skills"
)

// shelf is a set of skills, and the folder that sandboxes get them from.
type shelf struct {
	*skill.Catalog
	dir string
	// stocked waits until the folder has them all.
	stocked func() (warnings []string, err error)
}

// Skills finds those that a task in a project would have.
func (e *Engine) Skills(project string) *skill.Catalog {
	return skill.Discover(e.Tenancy.fenceSkills(skill.Places{BuiltIn: skills.FS, Data: e.Home.Data, Home: cmp.Or(e.Getenv("HOME"), e.Getenv("USERPROFILE")), Project: project}))
}

// skills are the task's own. A space's stand in for the user's.
func (s *Session) skills() *skill.Catalog {
	if s.State.Space == "" {
		return s.engine.Skills(string(s.State.Project))
	}
	return skill.Discover(s.engine.Tenancy.fenceSkills(skill.Places{BuiltIn: skills.FS, Data: string(s.State.Space), Project: string(s.State.Project)}))
}

// installing has the tools that install the user's skills, which a task in a space would not get.
func (s *Session) installing() tool.Fixed {
	if s.State.Space != "" {
		return nil
	}
	return tool.Fixed{tool.Install, tool.FindToInstall}
}

// Installer looks after the user's own skills, for someone whom its log names.
func (e *Engine) Installer(by string) install.Installer {
	return install.Installer{DB: e.Journal.DB(), Data: e.Home.Data, Shared: e.shared(skillsFolder(e.Home.Data)), By: by, Environ: e.Environ, Directory: e.Getenv("SKILLS_API_URL")}
}

// shelf has the skills, which a tree looks for once.
func (s *Session) shelf() *shelf {
	f := s.family
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.shelf == nil {
		catalog := s.skills()
		dir, stock := catalog.Shelf(s.engine.Home.Data)
		f.shelf = &shelf{catalog, dir, sync.OnceValues(stock)}
	}
	return f.shelf
}

// library is the tools' view of a session's skills, for use while that is waiting.
type library struct{ s *Session }

func (l library) Catalog() *skill.Catalog { return l.s.shelf().Catalog }

func (l library) Shelf() string {
	l.s.mu.Lock()
	defer l.s.mu.Unlock()
	return l.s.setting().Skills
}

func (l library) Named(name string) bool {
	l.s.mu.Lock()
	defer l.s.mu.Unlock()
	return slices.ContainsFunc(l.s.State.Words(), func(said string) bool { return strings.Contains(strings.ToLower(said), name) })
}

func (l library) MustAsk(ctx context.Context, k *skill.Skill, needs skill.Needs) (bool, error) {
	s := l.s
	s.mu.Lock()
	defer s.mu.Unlock()
	if needs.Setup == "" || s.keptDependencies(k, needs) != nil {
		return false, nil
	}
	for _, host := range needs.SetupHosts {
		action, err := policy.HostAction(host, 443)
		if err != nil {
			return true, nil //nolint:nilerr // a pattern, which only a person can judge
		} else if verdict, _ := s.policy().Decide(action); verdict != policy.Allow {
			return true, ctx.Err()
		}
	}
	return false, nil
}

func (l library) Equip(ctx context.Context, k *skill.Skill, needs skill.Needs) ([]string, error) {
	s := l.s
	warnings, err := s.shelf().stocked()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outdated = s.outdated || s.box.shelf != s.shelf().dir // a skill was installed since it started
	if err != nil || needs.Setup == "" {
		return warnings, err
	}
	kept, err := s.dependencies(ctx, k, needs)
	if err == nil {
		err = s.equip(ctx, s.box, k, kept)
	}
	return warnings, err
}

func (l library) Installer() install.Installer {
	in := l.s.engine.Installer("task " + l.s.ID)
	in.Confined = true
	return in
}

func (l library) Reread() {
	f := l.s.family
	f.mu.Lock()
	defer f.mu.Unlock()
	f.shelf = nil
}

// skillCheck begins a verifier that is a skill's own check.
const skillCheck = "skill:"

// checker returns the skill whose check a verifier is, or nil if it is a command.
func (s *Session) checker(verifier string) (*skill.Skill, skill.Needs, error) {
	name, ok := strings.CutPrefix(verifier, skillCheck)
	if !ok {
		return nil, skill.Needs{}, nil
	}
	k := s.shelf().Get(strings.TrimSpace(name))
	if k == nil {
		return nil, skill.Needs{}, fmt.Errorf("cannot verify with the skill %s, as there is none; `belay skills list` shows them", name)
	}
	loaded, err := k.Load(s.setting().Skills)
	if err == nil && loaded.Check == "" {
		err = fmt.Errorf("cannot verify with the skill %s, as it has no check (metadata.check in its %s)", name, skill.Manifest)
	}
	return k, loaded.Needs, err
}

// checkCheckers refuses a goal that names a check which is not there.
func (s *Session) checkCheckers(goal task.Goal) (err error) {
	for _, verifier := range goal.Verify {
		_, _, missing := s.checker(verifier)
		err = cmp.Or(err, missing)
	}
	return err
}

// runVerifier runs a command or a skill's check.
func (s *Session) runVerifier(ctx context.Context, fresh *box, verifier string) (task.Check, error) {
	k, needs, err := s.checker(verifier)
	if err != nil {
		return task.Check{}, err
	} else if k == nil {
		return s.runCheck(ctx, fresh, verifier)
	}
	check := task.Check{Kind: task.BySkill, Command: k.Name, Exit: 1, Output: "The skill is not set up yet. Load it with the skill tool, and follow it."}
	if needs.Setup != "" {
		kept := s.keptDependencies(k, needs)
		if kept == nil {
			return check, nil
		} else if err := s.equip(ctx, fresh, k, kept); err != nil {
			return check, err
		}
	}
	ran, err := s.runCheck(ctx, fresh, fmt.Sprintf("export OUTPUTS=%s PROJECT=\"$PWD\"; cd %s || exit\n%s",
		guest.Quote(fresh.paths.Outputs), guest.Quote(path.Join(fresh.paths.Skills, k.Path())), needs.Check))
	check.Exit, check.Output = ran.Exit, ran.Output
	return check, err
}
