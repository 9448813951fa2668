package docker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/belay/belay/internal/filelock"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/tree"
)

// template is a copy of a large project in the engine. No command has ever run
// on it, and it never changes. New sandboxes are overlays on it, so they are
// sent only what differs, and what they write stays their own.
type template struct {
	Project string
	// Name is that of its volumes, or "" if the engine has refused an overlay.
	Name string
	// Cost is the weight of what was sent to make it, and Drift of what was sent
	// to sandboxes on it since. When the second has caught up, a new one pays.
	Cost, Drift int64
}

// In the folder of a project's template.
const (
	recordFile = "template.json"
	draftDir   = "draft"
)

func (r records) templates() string { return filepath.Join(r.dir, "templates") }

func (r records) templateDir(project string) string {
	return filepath.Join(r.templates(), sandbox.Digest(project))
}

// readTemplate takes a damaged record for none.
func readTemplate(dir string) (t template, found bool) {
	err := readJSON(filepath.Join(dir, recordFile), &t)
	return t, err == nil
}

func (t template) save(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	data, _ := json.Marshal(t) // it cannot fail on these
	return errors.Join(tree.PutText(root, recordFile, string(data)), root.Close())
}

func templateLock(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "lock")) }

// lockTemplate makes processes take turns at the template in dir.
func lockTemplate(ctx context.Context, dir string) (unlock func(), err error) {
	return filelock.Take(ctx, templateLock(dir).Path())
}

// suitsTemplate reports whether a new sandbox should start on one.
func (b *Backend) suitsTemplate(spec sandbox.Spec) bool {
	// There an overlay may mount, and yet be unable to mark a folder as replaced.
	if spec.Salvage || slices.Contains(b.machine.Load().SecurityOptions, "name=rootless") {
		return false
	}
	if t, found := readTemplate(b.records.templateDir(spec.Project)); found {
		return t.Name != ""
	}
	return sandbox.Outweighs(b.large, slices.AppendSeq([]string{spec.Project}, maps.Values(spec.MountsByName()))...)
}

// chooseTemplate gives a sandbox its project's template, and makes that if need be.
func (b *Backend) chooseTemplate(ctx context.Context, spec sandbox.Spec, s shape) (name string, err error) {
	dir := b.records.templateDir(spec.Project)
	unlock, err := lockTemplate(ctx, dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	t, _ := readTemplate(dir)
	usable := t.Name != "" && t.Drift < t.Cost
	for _, kind := range layered {
		usable = usable && !refused(b.api.call(ctx, "GET /volumes/"+t.Name+"-"+kind, nil, nil), http.StatusNotFound)
	}
	if !usable {
		if t, err = b.makeTemplate(ctx, spec, s, dir); err != nil {
			return "", err
		}
		b.chores.Go(b.sweep) // for the last one
	}
	return t.Name, os.WriteFile(filepath.Join(spec.Dir, templateFile), []byte(t.Name), 0o600)
}

// makeTemplate fills a sandbox that has nothing of a task's, and keeps its volumes.
func (b *Backend) makeTemplate(ctx context.Context, spec sandbox.Spec, s shape, dir string) (template, error) {
	b.notice("Copying the project to the container engine. Later tasks and checks get only what has changed.")
	draft := sandbox.Spec{
		Dir: filepath.Join(dir, draftDir), Project: spec.Project, Withheld: spec.Withheld, Git: spec.Git,
		Private: spec.Private, Mounts: spec.Mounts, Environ: spec.Environ,
	}
	// Unless the record has them by then, the volumes become orphans.
	defer func() { _ = os.RemoveAll(draft.Dir) }()
	t := template{Project: spec.Project, Name: newName()}
	box, err := b.startAs(ctx, t.Name, draft, s)
	if err == nil {
		defer context.AfterFunc(ctx, func() { _ = box.Guest().Close() })()
		err = errors.Join(box.SendTemplate(), box.Stop())
		t.Cost = box.Sent.Load()
	}
	if err != nil {
		b.erase(ctx, t.Name)
		return t, cmp.Or(ctx.Err(), err)
	}
	return t, t.save(dir)
}

// amendTemplate changes the record of a project's template, unless another has
// taken its place. If that fails, the next sandbox is slower and no more.
func (r records) amendTemplate(project, name string, amend func(*template)) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second) // a new one may be in the making
	defer cancel()
	dir := r.templateDir(project)
	if unlock, err := lockTemplate(ctx, dir); err == nil {
		defer unlock()
		if t, found := readTemplate(dir); found && t.Name == name {
			amend(&t)
			_ = t.save(dir)
		}
	}
}

// startOnTemplate starts a new sandbox, on plain volumes after all if the engine mounts no overlay.
func (b *Backend) startOnTemplate(ctx context.Context, spec sandbox.Spec, s shape) (started *box, err error) {
	name := newName()
	if err := b.records.claim(spec, name); err != nil {
		return nil, err
	}
	spec.Kept = nil // what the template has there is the user's, and may be out of date
	lower, err := b.chooseTemplate(ctx, spec, s)
	amend := func(change func(*template)) { b.records.amendTemplate(spec.Project, lower, change) }
	if err == nil {
		err = b.overlay(ctx, name, lower)
	}
	if err == nil {
		started, err = b.startAs(ctx, name, spec, s)
	}
	if err == nil {
		started.Arrived = func() { amend(func(t *template) { t.Drift += started.Sent.Load() }) }
		return started, nil
	}
	b.erase(ctx, name)
	_, _ = os.Remove(filepath.Join(spec.Dir, templateFile)), os.Remove(filepath.Join(spec.Dir, nameFile))
	if _, isRefusal := errors.AsType[*refusal](err); !isRefusal || lower == "" {
		return nil, err
	}
	if started, err = b.startAs(ctx, newName(), spec, s); err == nil { // so it was the overlay
		amend(func(t *template) { t.Name = "" })
	}
	return started, err
}

// expireTemplates forgets those that have long had no new sandbox, those whose
// project is gone, and those that a crash has left half made.
func (r records) expireTemplates(stale time.Duration) {
	entries, _ := os.ReadDir(r.templates())
	for _, e := range entries {
		dir := filepath.Join(r.templates(), e.Name())
		lock := templateLock(dir)
		if free, _ := lock.TryLock(); !free {
			continue
		}
		t, _ := readTemplate(dir)
		_, missing := os.Stat(t.Project)
		if info, err := os.Stat(filepath.Join(dir, recordFile)); err == nil && (time.Since(info.ModTime()) > stale || tree.Absent(missing)) {
			_ = os.Remove(filepath.Join(dir, recordFile))
		}
		_, _ = os.RemoveAll(filepath.Join(dir, draftDir)), lock.Close()
	}
}

// isTemplate reports whether a project or a sandbox has the template of a name.
// A sandbox takes it while its project has it, so they are asked in that order.
func (r records) isTemplate(name string) bool {
	projects, _ := os.ReadDir(r.templates())
	if slices.ContainsFunc(projects, func(e fs.DirEntry) bool {
		t, _ := readTemplate(filepath.Join(r.templates(), e.Name()))
		return t.Name == name
	}) {
		return true
	}
	sandboxes, _ := os.ReadDir(r.dir)
	return slices.ContainsFunc(sandboxes, func(e fs.DirEntry) bool { return read(r.dir, read(r.dir, e.Name()), templateFile) == name })
}
