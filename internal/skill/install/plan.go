package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/patch"
	"github.com/belay/belay/internal/skill"
)

// Plan is what Apply would do. It holds the very files that it shows.
type Plan struct {
	Changes []Change `json:"changes"`
	// Current names the skills that need no change.
	Current []string `json:"current,omitempty"`
	// Warnings name what was left out, and Failures each skill that could not be brought up to date.
	Warnings []string `json:"warnings,omitempty"`
	Failures []string `json:"failures,omitempty"`
	// Parked names the plan on the server that made it, if one did.
	Parked string `json:"-"`
}

// Change is what happens to one skill, with what it says of itself afterwards.
type Change struct {
	Record
	Description string       `json:"description,omitempty"`
	Needs       *skill.Needs `json:"needs,omitempty"`
	Files       int          `json:"files"`
	// Diff is a patch, if there are files both before and after.
	Diff string `json:"diff,omitempty"`

	after state
}

// PlanAdd installs the named skills of a source, or all that it has.
func (in Installer) PlanAdd(ctx context.Context, text string, names []string) (p Plan, err error) {
	s, err := in.parse(text)
	if err != nil {
		return p, err
	} else if _, err := in.Locked(ctx); err != nil {
		return p, err
	}
	if s.skill != "" {
		names = append(slices.Clip(names), s.skill)
	}
	names = slugs(names)
	err = in.fetch(ctx, s, names, func(f fetched) error {
		chosen, err := f.choose(names)
		if err != nil {
			return fmt.Errorf("%s: %w", text, err)
		} else if in.Confined && len(names) == 0 && len(chosen) > 1 {
			return fmt.Errorf("%s has several skills; name one of %s", text, f.names())
		}
		p.Warnings = f.Warnings
		for _, sk := range chosen {
			if err := in.take(&p, s, f, sk, nil); err != nil && len(chosen) == 1 {
				return err
			} else if err != nil {
				p.Failures = append(p.Failures, err.Error())
			}
		}
		return nil
	})
	return p, err
}

func (in Installer) parse(text string) (source, error) {
	if !in.Confined {
		return parse(text, in.Dir)
	}
	s, err := parseRemote(strings.TrimSpace(text))
	if err == nil && (!strings.HasPrefix(s.place, "http") || strings.IndexAny(text, "./~") == 0) {
		err = errors.New("a task can install only from an https URL or OWNER/REPO")
	}
	return s, err
}

func (f fetched) choose(names []string) (chosen []*skill.Skill, err error) {
	problem := ""
	for _, name := range names {
		if chosen = append(chosen, f.Get(name)); f.Get(name) == nil {
			problem = "it has no skill " + name
		}
	}
	switch {
	case problem != "" && len(f.Skills) > 0:
		problem += ", only " + f.names()
	case len(f.Skills) == 0:
		problem = cmp.Or(problem, "it has no skill, which is a folder with a "+skill.Manifest)
	case len(names) == 0:
		return f.Skills, nil
	default:
		return chosen, nil
	}
	return nil, errors.New(strings.Join(append([]string{problem}, f.Warnings...), "\n"))
}

func (f fetched) names() string {
	var names []string
	for _, s := range f.Skills {
		names = append(names, s.Name)
	}
	return strings.Join(names, ", ")
}

// take plans to install one fetched skill. With pin set, it has to be what that entry locks.
func (in Installer) take(p *Plan, s source, f fetched, sk *skill.Skill, pin *Entry) error {
	loaded, err := sk.Load("/mnt/skills")
	if err != nil {
		return err
	}
	rel, _ := filepath.Rel(f.root, sk.Dir)
	files, leftOut, err := skill.ReadFolder(f.root, rel)
	if err != nil {
		return err
	}
	entry, err := newEntry(s, f, sk, files, in.root())
	if err != nil {
		return err
	}
	before, err := look(in.root(), sk.Name)
	if err != nil {
		return err
	}
	after, err := newState(sk.Name, files, cmp.Or(pin, &entry))
	if err != nil {
		return err
	}
	action, had := Update, before.Entry
	if had == nil || before.Archive == "" {
		action = Add
	}
	same := had.from(s, in.root()) && had.Ref == entry.Ref
	switch {
	case pin != nil && !pin.Holds(files):
		return fmt.Errorf("skill %s is no longer what was locked; `belay skills update %[1]s` takes it as it is now", sk.Name)
	case same && (before.Archive == after.Archive || action == Update && had.Holds(files) && !had.Holds(before.files) && !in.Force):
		p.Current = append(p.Current, sk.Name)
		return nil
	case before.Archive == "" || before.Archive == after.Archive:
	case had == nil:
		return fmt.Errorf("%s is in the way, and was not installed; move it away first", filepath.Join(in.root(), before.dir))
	case in.Force:
	case !had.from(s, in.root()):
		return fmt.Errorf("skill %s comes from %s; --force replaces it", sk.Name, had.Source)
	case had.Digest != "" && !had.Holds(before.files):
		return fmt.Errorf("skill %s was edited since it was installed; --force replaces it, and keeps the edits for a rollback", sk.Name)
	}
	c, err := in.change(action, sk.Name, before, after)
	if c.Description, c.Needs = sk.Description, &loaded.Needs; err == nil {
		p.Changes, p.Warnings = append(p.Changes, c), append(p.Warnings, f.plainly(leftOut)...)
	}
	return err
}

func (in Installer) change(action Action, name string, before, after state) (c Change, err error) {
	if len(before.leftOut) > 0 && before.Archive != after.Archive {
		return c, fmt.Errorf("skill %s holds what a rollback could not bring back; move that away first: %s", name, strings.Join(before.leftOut, "; "))
	}
	c = Change{Files: len(after.files), after: after, Record: Record{
		Action: action, Root: in.root(), Name: name, Source: cmp.Or(after.Entry, before.Entry, &Entry{}).Source, Before: before.Version, After: after.Version,
	}}
	if before.Archive != "" && after.Archive != "" {
		c.Diff, err = diff(name, before.files, after.files)
	}
	return c, err
}

func diff(name string, before, after skill.Files) (string, error) {
	pairs := map[string][2]*patch.File{}
	for side, files := range []skill.Files{before, after} {
		for _, f := range files {
			data, err := f.Read()
			if err != nil {
				return "", err
			}
			pair := pairs[f.Path]
			pair[side] = &patch.File{Path: name + "/" + f.Path, Mode: f.Mode(), Data: data}
			pairs[f.Path] = pair
		}
	}
	var text strings.Builder
	for _, path := range slices.Sorted(maps.Keys(pairs)) {
		if err := patch.Write(&text, pairs[path][0], pairs[path][1]); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}
