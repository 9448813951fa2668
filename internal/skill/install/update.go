package install

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/skill"
)

// PlanUpdate fetches the named skills of the lock again, or all. One whose source is dead spares the others.
func (in Installer) PlanUpdate(ctx context.Context, names []string) (Plan, error) {
	return in.refetch(ctx, names, false)
}

// PlanRestore installs the skills that are locked but absent, exactly as they were locked.
func (in Installer) PlanRestore(ctx context.Context) (Plan, error) { return in.refetch(ctx, nil, true) }

func (in Installer) refetch(ctx context.Context, names []string, pinned bool) (p Plan, err error) {
	names, entries, err := in.installed(ctx, names)
	if err != nil {
		return p, err
	}
	failed := func(name string, err error) {
		if err != nil {
			p.Failures = append(p.Failures, fmt.Sprintf("%s: %v", name, err))
		}
	}
	var sources []source
	wanted := map[source][]string{}
	for _, name := range names {
		if entries[name].SourceType == learned {
			p.Current = append(p.Current, name)
			continue
		} else if pinned {
			if now, err := look(in.root(), name); err == nil && now.Archive != "" {
				p.Current = append(p.Current, name)
				continue
			}
		}
		s, err := entries[name].source(in.root(), pinned)
		if failed(name, err); err != nil {
			continue
		} else if wanted[s] == nil {
			sources = append(sources, s)
		}
		wanted[s] = append(wanted[s], name)
	}
	for _, s := range sources {
		failed(strings.Join(wanted[s], ", "), in.fetch(ctx, s, wanted[s], func(f fetched) error {
			for _, name := range wanted[s] {
				sk, err := f.find(name, entries[name].SkillPath)
				if err == nil && pinned {
					err = in.take(&p, s, f, sk, entries[name])
				} else if err == nil {
					err = in.take(&p, s, f, sk, nil)
				}
				failed(name, err)
			}
			return nil
		}))
	}
	return p, ctx.Err()
}

// installed returns the names, or all that are locked if there are none, and the lock's entries.
func (in Installer) installed(ctx context.Context, names []string) ([]string, map[string]*Entry, error) {
	entries, err := in.Locked(ctx)
	if err != nil || len(names) == 0 {
		return slices.Sorted(maps.Keys(entries)), entries, err
	}
	for _, name := range names {
		if entries[skill.Slug(name)] == nil {
			return nil, nil, fmt.Errorf("%s has no skill %s; `belay skills list` shows which were installed, and for whom", filepath.Join(in.root(), LockFile), name)
		}
	}
	return slugs(names), entries, nil
}

// PlanRemove takes installed skills away.
func (in Installer) PlanRemove(ctx context.Context, names []string) (p Plan, err error) {
	if len(names) == 0 {
		return p, errors.New("name the skills to remove")
	}
	names, _, err = in.installed(ctx, names)
	for _, name := range names {
		err = errors.Join(err, in.become(&p, Remove, name, Version{}))
	}
	return p, err
}

// PlanRollback takes back the last change to each of some skills, even if that was a rollback.
func (in Installer) PlanRollback(ctx context.Context, names []string) (p Plan, err error) {
	if _, err := in.Locked(ctx); err != nil {
		return p, err
	}
	for _, name := range slugs(names) {
		records, err := query(ctx, in.DB, `WHERE root = $1 AND name = $2`, in.root(), name)
		for len(records) > 1 && records[len(records)-1].Action == Failed {
			records = records[:len(records)-2]
		}
		if err == nil && len(records) == 0 {
			err = fmt.Errorf("skill %s was never changed in %s; `belay skills log` shows all changes", name, in.root())
		} else if err == nil {
			err = in.become(&p, Rollback, name, records[len(records)-1].Before)
		}
		if err != nil {
			return p, err
		}
	}
	return p, nil
}

func (in Installer) become(p *Plan, action Action, name string, v Version) error {
	before, err := look(in.root(), name)
	if err != nil {
		return err
	}
	after, err := in.kept(name, v)
	if err != nil {
		return err
	}
	c, err := in.change(action, name, before, after)
	p.Changes = append(p.Changes, c)
	return err
}
