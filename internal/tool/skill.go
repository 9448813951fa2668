package tool

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"strings"

	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/skill/install"
	"github.com/belay/belay/internal/task"
)

//go:embed skill.md
var skillDescription string

// Setup begins the name that a rule has for the set-up of a skill.
const Setup = "skills/setup/"

// Library is a task's skills.
type Library interface {
	Catalog() *skill.Catalog
	// Shelf is where commands find them.
	Shelf() string
	// Named reports whether the user has asked for a skill by its name.
	Named(name string) bool
	// MustAsk reports whether a skill's set-up has yet to run, and needs hosts that the task may not reach.
	MustAsk(context.Context, *skill.Skill, skill.Needs) (bool, error)
	// Equip puts a skill's dependencies into the sandbox, and installs them if they are not kept yet.
	Equip(context.Context, *skill.Skill, skill.Needs) (warnings []string, err error)
	// Installer is for the user's own skills, and Reread has the task see what it has changed.
	Installer() install.Installer
	Reread()
}

// SetupFailed is the error of a skill whose dependencies cannot be installed.
func SetupFailed(name string, check task.Check) error {
	f := fail("setup_failed", fmt.Sprintf("the set-up of the skill %s, %s, exited with status %d", name, check, check.Exit),
		"Do without the skill, and tell the user what is missing.")
	f.printed = check.Output
	return f
}

type skillArgs struct{ Name string }

func (a skillArgs) open(env Env) (*skill.Skill, skill.Loaded, error) {
	catalog := env.Library.Catalog()
	s := catalog.Get(a.Name)
	if s == nil || s.Manual && !env.Library.Named(s.Name) {
		f := fail("unknown_skill", fmt.Sprintf("there is no skill %q for you to load", a.Name), "Use a name from the list, or look for one with find_tools.")
		f.printed = cards(catalog.Find(a.Name, wholeMatches))
		return nil, skill.Loaded{}, f
	}
	loaded, err := s.Load(env.Library.Shelf())
	if err != nil {
		err = brokenSkill(s, err)
	}
	return s, loaded, err
}

func brokenSkill(s *skill.Skill, err error) error {
	return fail("broken_skill", fmt.Sprintf("the skill %s cannot be loaded: %v", s.Name, err), "Do without it, and tell the user.")
}

func cards(skills []*skill.Skill) (text string) {
	for _, s := range skills {
		text += strings.TrimSpace(s.Card()) + "\n"
	}
	return text
}

var loadSkill = tool{
	name: "skill", description: skillDescription, required: []string{"name"},
	properties: `{"name": {"type": "string"}}`,
	needs: needing(func(ctx context.Context, env Env, args skillArgs, itself Need) ([]Need, error) {
		s, loaded, err := args.open(env)
		if err != nil {
			return nil, err
		} else if ask, err := env.Library.MustAsk(ctx, s, loaded.Needs); !ask {
			return []Need{itself}, err
		}
		action := policy.Action{Kind: policy.Tool, Subject: Setup + s.Name, Risky: true}
		what := fmt.Sprintf("`%s`, which may reach %s", loaded.Setup, strings.Join(loaded.SetupHosts, " and "))
		return []Need{itself, {
			Action: action, Act: task.Act{Rule: action.Rule(), Detail: what},
			Summary: fmt.Sprintf("Install what the skill %s needs, once, in a sandbox without your files: %s", s.Name, what),
		}}, nil
	}),
	run: typed(func(ctx context.Context, env Env, args skillArgs) (r Result, err error) {
		s, loaded, err := args.open(env)
		if err != nil {
			return r, err
		}
		files, err := s.Files()
		var digest string
		if err == nil {
			digest, err = files.Digest()
		}
		if err != nil {
			return r, brokenSkill(s, err)
		} else if r.Warnings, err = env.Library.Equip(ctx, s, loaded.Needs); err != nil {
			return r, err
		}
		var names []string
		for _, f := range files {
			if !strings.EqualFold(f.Path, skill.Manifest) && !strings.HasPrefix(f.Path, "scripts/kit/") && !strings.HasPrefix(f.Path, "evals/") {
				names = append(names, f.Path)
			}
		}
		r.Output = fmt.Sprintf("The skill %s lies, read-only, in %s, and its paths start there.", s.Name, path.Join(env.Library.Shelf(), s.Path()))
		if names != nil {
			r.Output += " Its files: " + task.Clip(strings.Join(names, " "), 300)
		}
		r.Output += "\n\n" + loaded.Body
		r.Facts = []task.Fact{task.Loaded{Call: env.Call, Name: s.Name, Digest: digest, Tools: loaded.Tools, Hosts: loaded.Hosts, Commands: loaded.Commands}}
		return r, nil
	}),
}
