// Package install fetches skills, and adds, updates and removes them. Each change is
// planned, logged and then made, and can be rolled back. Nothing of a skill is run.
package install

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/filelock"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/store"
)

// Installer looks after the skills under one root.
type Installer struct {
	// DB has the log, and Data is Belay's data folder.
	DB   *sql.DB
	Data string
	// Shared is the root of the user's skills on other machines.
	Shared depot.Shared
	// Root is a project's root, or "" for the user's own skills.
	Root string
	// Dir is where a relative path starts.
	Dir string
	// By names who asks, for the log.
	By string
	// Environ is git's.
	Environ []string
	// Directory takes the place of the public one.
	Directory string
	// Client makes the requests. It defaults to http.DefaultClient.
	Client *http.Client
	// Confined is for a task: it takes only sources on the web, gives git none of the
	// user's settings or credentials, and has Client make every request, git's too.
	Confined bool
	// Force replaces a skill that was edited since it was installed, or that has another source.
	Force bool
}

func (in Installer) root() string {
	if in.Root == "" {
		return skill.UserRoot(in.Data)
	}
	return in.Root
}

// Add is PlanAdd and Apply in one.
func (in Installer) Add(ctx context.Context, source string, names []string) (Plan, error) {
	p, err := in.PlanAdd(ctx, source, names)
	if err != nil {
		return p, err
	}
	return p, in.Apply(ctx, p)
}

// Apply makes a plan's changes. If it is killed, the next use of any installer finishes them.
func (in Installer) Apply(ctx context.Context, p Plan) error {
	return in.exclusively(ctx, func() error {
		var records []Record
		for _, c := range p.Changes {
			now, err := look(c.Root, c.Name)
			if err != nil {
				return err
			} else if now.Archive != c.Before.Archive {
				return fmt.Errorf("skill %s has changed meanwhile; try again", c.Name)
			} else if err := errors.Join(in.keep(now), in.keep(c.after)); err != nil {
				return err
			}
			records = append(records, c.Record)
		}
		if err := in.record(ctx, true, records...); err != nil {
			return err
		}
		failures, err := in.settle(ctx)
		return errors.Join(append(failures, err)...)
	})
}

// exclusively has all skills to itself, once what a killed process left undone is done.
func (in Installer) exclusively(ctx context.Context, do func() error) error {
	dir := skill.UserRoot(in.Data)
	if err := os.MkdirAll(filepath.Join(dir, versions), 0o700); err != nil {
		return err
	}
	release, err := filelock.Take(ctx, filepath.Join(dir, "lock"))
	if err != nil {
		return err
	}
	defer release()
	return in.Shared.Edit(ctx, func() error {
		if _, err := in.settle(ctx); err != nil { // the log has its failures
			return err
		}
		return do()
	})
}

// Contents lists what lasts in the root of the user's skills.
func Contents() []string { return []string{skill.Folder, claudeFolder, LockFile, versions} }

// settle makes the pending changes, and logs those that fail.
func (in Installer) settle(ctx context.Context) (failures []error, err error) {
	ctx = context.WithoutCancel(ctx)
	pending, err := query(ctx, in.DB, `NATURAL JOIN skill_pending`)
	for _, r := range pending {
		if failure := in.carryOut(r); failure != nil {
			failures = append(failures, fmt.Errorf("%s %s: %w", r.Action, r.Name, failure))
			err = in.record(ctx, false, Record{Action: Failed, Root: r.Root, Name: r.Name, Detail: failure.Error()})
		}
		if err == nil {
			_, err = in.DB.ExecContext(ctx, `DELETE FROM skill_pending WHERE seq = $1`, r.Seq)
		}
		if err != nil {
			break
		}
	}
	return failures, store.Explain(err)
}

// Locked returns the lock's entries by name.
func (in Installer) Locked(ctx context.Context) (entries map[string]*Entry, err error) {
	err = in.exclusively(ctx, func() error {
		root, err := os.OpenRoot(in.root())
		if err != nil {
			return err
		}
		defer func() { _ = root.Close() }()
		l, err := readLock(root)
		entries = l.entries()
		return err
	})
	return entries, err
}

func slugs(names []string) (list []string) {
	for _, name := range names {
		if slug := skill.Slug(name); !slices.Contains(list, slug) {
			list = append(list, slug)
		}
	}
	return list
}
