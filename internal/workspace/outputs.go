package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// OutputsIn is where the task whose folder is dir keeps deliverables that are
// no part of the project.
func OutputsIn(dir string) string { return filepath.Join(dir, "outputs") }

// Apart is the workspace of a task whose project may be missing. It serves only for the outputs.
func Apart(dir string, blobs *blob.Store) *Workspace { return &Workspace{dir: dir, blobs: blobs} }

// stored is an output as it was when it was last read.
type stored struct {
	task.Output
	changed time.Time
}

// Outputs stores the regular files among the outputs, and lists them. A symlink
// is none: opened on the host, it could lead anywhere.
func (w *Workspace) Outputs(ctx context.Context) (outputs []task.Output, err error) {
	root, err := os.OpenRoot(OutputsIn(w.dir))
	if err != nil {
		return nil, ignoreAbsent(err)
	}
	defer func() { _ = root.Close() }()
	seen := map[string]stored{}
	err = tree.Walk(root, ".", func(name string, info fs.FileInfo) error {
		if !info.Mode().IsRegular() {
			return nil
		}
		o, changed := w.outputs[name], tree.ChangeTime(info)
		if !o.changed.Equal(changed) {
			r, err := tree.Open(root, name, tree.Mode(info))
			if err != nil {
				return nil //nolint:nilerr // what the user cannot open is no deliverable
			}
			o = stored{Output: task.Output{Name: task.Path(name), Size: info.Size(), File: task.File{Mode: tree.Mode(info)}}}
			if !tree.Racy(changed) {
				o.changed = changed
			}
			if o.Blob, err = w.blobs.Put(ctx, r); errors.Join(err, r.Close()) != nil {
				return err
			}
		}
		seen[name], outputs = o, append(outputs, o.Output)
		return nil
	})
	w.outputs = seen
	return outputs, err
}

// RestoreOutputs makes the folder of the outputs hold just these.
func (w *Workspace) RestoreOutputs(ctx context.Context, want []task.Output) error {
	have, err := w.Outputs(ctx)
	if err = errors.Join(err, os.MkdirAll(OutputsIn(w.dir), 0o755)); err != nil {
		return err
	}
	root, err := os.OpenRoot(OutputsIn(w.dir))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	missing := map[task.Output]bool{}
	for _, o := range want {
		missing[o] = true
	}
	for _, o := range have {
		if !missing[o] {
			err = errors.Join(err, tree.Remove(root, string(o.Name), ""))
		}
		delete(missing, o)
	}
	for _, o := range slices.DeleteFunc(slices.Clone(want), func(o task.Output) bool { return !missing[o] }) {
		err = errors.Join(err, w.put(ctx, root, string(o.Name), o.File, false))
	}
	return err
}
