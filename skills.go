package belay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/skill/install"
	"github.com/belay/belay/internal/skill/lint"
)

type (
	// SkillNeeds is what a skill declares.
	SkillNeeds = skill.Needs
	// SkillMatch is a skill that a search has found.
	SkillMatch = install.Match
	// SkillPlan is what ApplySkills would do.
	SkillPlan = install.Plan
	// SkillChange is a plan's part for one skill.
	SkillChange = install.Change
	// SkillAction is a kind of change, or a search.
	SkillAction = install.Action
	// SkillRecord is one line of the log of skills.
	SkillRecord = install.Record
	// SkillReport is the outcome of a check.
	SkillReport = lint.Report
)

// What PlanSkills can plan.
const (
	AddSkills      = install.Add
	UpdateSkills   = install.Update
	RemoveSkills   = install.Remove
	RollBackSkills = install.Rollback
)

// Skill is one that tasks can use.
type Skill struct {
	*skill.Skill
	Needs SkillNeeds `json:"needs"`
	// Lock is nil unless it was installed. Edited says that its files have changed since.
	Lock   *install.Entry `json:"lock,omitempty"`
	Edited bool           `json:"edited,omitempty"`
}

// catalog finds the skills of tasks that start in dir. Outside any project, there are still the others.
func (c *Local) catalog(dir string) *skill.Catalog {
	root, _, _ := project.Locate(dir)
	return c.engine.Skills(root)
}

func (c *Local) installer(dir string, forUser bool) (in install.Installer, err error) {
	in = c.engine.Installer(c.person())
	if in.Dir, err = filepath.Abs(dir); err == nil {
		in.Dir, err = filepath.EvalSymlinks(in.Dir)
	}
	if err == nil && !forUser {
		if in.Root, _, err = project.Locate(dir); err != nil {
			err = fmt.Errorf("%s is no project; change to one, or use --user for skills of your own", in.Dir)
		}
	}
	return in, invalid(err)
}

func (c *Local) confine(in *install.Installer) (done func()) {
	in.Client, done = c.engine.Public()
	in.Confined = true
	return done
}

// Skills lists the skills of tasks that start in dir. The warnings name each one that is broken.
func (c *Local) Skills(ctx context.Context, dir string) (list []Skill, warnings []string, err error) {
	locks := map[skill.Scope]map[string]*install.Entry{}
	for _, scope := range []skill.Scope{skill.Project, skill.User} {
		if in, err := c.installer(dir, scope == skill.User); err != nil {
			continue
		} else if locks[scope], err = in.Locked(ctx); err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	catalog := c.catalog(dir)
	list, warnings = []Skill{}, append(warnings, catalog.Warnings...)
	for _, s := range catalog.Skills {
		loaded, err := s.Load("/mnt/skills")
		if err != nil {
			warnings = append(warnings, err.Error())
			continue
		}
		listed := Skill{Skill: s, Needs: loaded.Needs, Lock: locks[s.Scope][s.Name]}
		if listed.Lock != nil && listed.Lock.Digest != "" {
			files, _ := s.Files()
			listed.Edited = !listed.Lock.Holds(files)
		}
		list = append(list, listed)
	}
	for name := range locks[skill.Project] {
		if s := catalog.Get(name); s == nil || s.Scope != skill.Project {
			warnings = append(warnings, fmt.Sprintf("skill %s is locked but not there; `belay skills add` installs it", name))
		}
	}
	return list, warnings, ctx.Err()
}

// SkillSearch says where to look for what.
type SkillSearch struct {
	Dir, Query string
	// From is a source, and Online is the public directory. With neither, the skills of Dir are searched.
	From   string
	Online bool
	// Public confines From to what anyone on the internet can fetch.
	Public bool
}

// FindSkills searches, and installs nothing.
func (c *Local) FindSkills(ctx context.Context, s SkillSearch) (matches []SkillMatch, warnings []string, err error) {
	in, err := c.installer(s.Dir, true)
	if s.Public {
		defer c.confine(&in)()
	}
	switch s.Query = strings.TrimSpace(s.Query); {
	case err != nil:
	case s.From != "":
		return in.FindIn(ctx, s.Query, s.From)
	case s.Query == "":
		err = invalid(errors.New("say what to look for, or name a source with --from"))
	case s.Online:
		matches, err = in.FindOnline(ctx, s.Query)
	default:
		catalog := c.catalog(s.Dir)
		warnings = catalog.Warnings
		matches, err = in.FindAmong(ctx, s.Query, catalog.Skills, "")
	}
	return matches, warnings, err
}

// SkillRequest asks for a change to the skills of the project that Dir lies in, or to the user's.
type SkillRequest struct {
	Action SkillAction
	Dir    string
	User   bool
	// Source is where to add from. Without one, what is locked but absent is added.
	Source string
	// Names may be left empty to add or update all.
	Names []string
	// Force replaces a skill that was edited, or that has another source.
	Force bool
	// Public confines sources to what anyone on the internet can fetch.
	Public bool
}

// PlanSkills fetches what a request needs and says what it would change. It runs nothing of any skill.
func (c *Local) PlanSkills(ctx context.Context, r SkillRequest) (p SkillPlan, err error) {
	in, err := c.installer(r.Dir, r.User)
	if r.Public {
		defer c.confine(&in)()
	}
	switch in.Force = r.Force; {
	case err != nil:
	case r.Action == AddSkills && r.Source == "":
		p, err = in.PlanRestore(ctx)
	case r.Action == AddSkills:
		p, err = in.PlanAdd(ctx, r.Source, r.Names)
	case r.Action == UpdateSkills:
		p, err = in.PlanUpdate(ctx, r.Names)
	case r.Action == RemoveSkills:
		p, err = in.PlanRemove(ctx, r.Names)
	case r.Action == RollBackSkills:
		p, err = in.PlanRollback(ctx, r.Names)
	default:
		err = invalid(fmt.Errorf("%q is no change to skills", r.Action))
	}
	p.Changes = append([]SkillChange{}, p.Changes...)
	return p, err
}

// ApplySkills logs a plan's changes and makes them. If it is killed, the next call that plans or lists finishes them.
func (c *Local) ApplySkills(ctx context.Context, p SkillPlan) error {
	in, err := c.installer(c.engine.Home.Data, true)
	if err != nil {
		return err
	}
	var root string // a plan has but one
	if len(p.Changes) > 0 {
		root = p.Changes[0].Root
	}
	return c.engine.EditProject(ctx, root, func() error { return in.Apply(ctx, p) })
}

// SkillLog returns every search and change, or those of one skill, the oldest first.
func (c *Local) SkillLog(ctx context.Context, name string) ([]SkillRecord, error) {
	return install.Log(ctx, c.journal.DB(), skill.Slug(name))
}

// pick returns the skill of a name, or else the skills in a folder.
func pick(catalog *skill.Catalog, dir, which string) (*skill.Catalog, error) {
	if s := catalog.Get(which); s != nil && !strings.ContainsAny(which, `/\.`) {
		return &skill.Catalog{Skills: []*skill.Skill{s}}, nil
	}
	folder := filepath.Clean(which)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(dir, folder)
	}
	if strings.EqualFold(filepath.Base(folder), skill.Manifest) {
		folder = filepath.Dir(folder)
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, invalid(fmt.Errorf("%s is neither a skill nor a folder; `belay skills list` shows the skills", which))
	}
	found, err := skill.Collect(folder, ".")
	if err == nil && len(found.Skills)+len(found.Warnings) == 0 {
		err = fmt.Errorf("%s has no %s", which, skill.Manifest)
	}
	return found, invalid(err)
}

// CheckSkills judges skills, given by name or by folder, or else all that tasks in dir have beside the built-in ones.
func (c *Local) CheckSkills(dir string, which []string) (SkillReport, error) {
	catalog := c.catalog(dir)
	var chosen skill.Catalog
	for _, one := range which {
		found, err := pick(catalog, dir, one)
		if err != nil {
			return SkillReport{}, err
		}
		chosen.Skills, chosen.Warnings = append(chosen.Skills, found.Skills...), append(chosen.Warnings, found.Warnings...)
	}
	if len(which) == 0 {
		chosen.Warnings = catalog.Warnings
		for _, s := range catalog.Skills {
			if s.Scope != skill.BuiltIn {
				chosen.Skills = append(chosen.Skills, s)
			}
		}
	}
	return lint.Check(chosen.Skills, catalog.Skills, chosen.Warnings), nil
}

// PackedSkill is a .skill archive.
type PackedSkill struct {
	Name     string   `json:"name"`
	Digest   string   `json:"digest"`
	Warnings []string `json:"warnings,omitempty"`
	Archive  []byte   `json:"-"`
}

// PackSkill packs one skill, given by name or by folder.
func (c *Local) PackSkill(dir, which string) (p PackedSkill, err error) {
	found, err := pick(c.catalog(dir), dir, which)
	switch {
	case err != nil:
		return p, err
	case len(found.Skills) == 0:
		return p, errors.New(strings.Join(found.Warnings, "\n"))
	case len(found.Skills) > 1:
		return p, invalid(fmt.Errorf("%s has %d skills; name the folder of one", which, len(found.Skills)))
	}
	s := found.Skills[0]
	files, err := s.Files()
	// An earlier archive may lie in the skill's own folder.
	files = slices.DeleteFunc(files, func(f skill.File) bool { return f.Path == s.Name+".skill" })
	if p = (PackedSkill{Name: s.Name, Warnings: s.LeftOut()}); err == nil {
		p.Digest, err = files.Digest()
	}
	if err == nil {
		p.Archive, err = install.Pack(s.Name, files)
	}
	return p, err
}
