// Package workspace keeps a task's changes apart from the user's files: it
// takes snapshots of a sandbox, puts them back into one, and applies them.
package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/ignore"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// Workspace joins a project with what one task has stored.
type Workspace struct {
	*project.Project
	// WorkDir is the task's working folder, relative to the project.
	WorkDir string

	dir     string // the task's folder
	blobs   *blob.Store
	clock   *os.File
	outputs map[string]stored
}

// Open opens the workspace of the task whose folder is dir.
func Open(projectPath, workDir task.Path, dir string, blobs *blob.Store) (*Workspace, error) {
	p, err := project.Open(string(projectPath))
	if err != nil {
		return nil, err
	}
	return &Workspace{Project: p, WorkDir: string(workDir), dir: dir, blobs: blobs}, nil
}

// Blobs is where the contents of the task's files are stored.
func (w *Workspace) Blobs() *blob.Store { return w.blobs }

// Close releases the project.
func (w *Workspace) Close() error {
	if w.clock != nil {
		_ = w.clock.Close()
	}
	return w.Project.Close()
}

// Now reads the clock that files are stamped with, which may lag the usual one.
// A file saved from now on has this time or a later one.
func (w *Workspace) Now() (now time.Time, err error) {
	if w.clock == nil {
		if w.clock, err = os.Create(filepath.Join(w.dir, "clock")); err != nil {
			return now, err
		}
	}
	// Linux gives a file an exact stamp only if its last one is of this same
	// tick and was looked at. A coarse one would make a save just before now
	// look like one after.
	for range 2 {
		if err := w.clock.Chmod(0o600); err != nil {
			return now, err
		}
		info, err := w.clock.Stat()
		if err != nil {
			return now, err
		}
		now = tree.ChangeTime(info)
	}
	return now, nil
}

// LastSighting is what Now last returned, in whichever process.
func (w *Workspace) LastSighting() time.Time {
	info, err := os.Stat(filepath.Join(w.dir, "clock"))
	if err != nil {
		return time.Time{}
	}
	return tree.ChangeTime(info)
}

// ProtectPatterns anchors patterns that have a slash both at the project's root
// and at the working folder, as the user could have meant either.
func (w *Workspace) ProtectPatterns(goal task.Goal) []string {
	var lines []string
	for _, line := range goal.Protect {
		lines = append(lines, line)
		pattern, negated := strings.CutPrefix(line, "!")
		if w.WorkDir != "." && strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
			line = Literal(w.WorkDir) + "/" + strings.TrimPrefix(pattern, "/")
			if negated {
				line = "!" + line
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (w *Workspace) protected(goal task.Goal) ignore.Patterns {
	return ignore.Compile(w.ProtectPatterns(goal))
}

// Literal is the pattern that matches one path from the root.
func Literal(name string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
}

// users returns the user's version of a file, and when they last changed it. A
// folder is no file, and neither is what lies behind a symlink. digest names the
// content, and may store it.
func (w *Workspace) users(name task.Path, digest func(io.Reader) (string, error)) (f task.File, changed time.Time, err error) {
	if !tree.Local(string(name)) || !tree.Plain(w.Root, string(name)) {
		return f, changed, nil
	}
	info, err := w.Root.Lstat(string(name))
	if err != nil || tree.Mode(info) == 0 {
		return f, changed, ignoreAbsent(err)
	}
	r, err := tree.Open(w.Root, string(name), tree.Mode(info))
	if err != nil {
		return f, changed, ignoreAbsent(err)
	}
	defer func() { _ = r.Close() }()
	if f.Blob, err = digest(r); err != nil {
		return task.File{}, changed, err
	}
	if after, err := w.Root.Lstat(string(name)); err == nil { // in case it was saved during the read
		info = after
	}
	f.Mode = tree.Mode(info)
	return f, tree.ChangeTime(info), nil
}

func (w *Workspace) storing(ctx context.Context) func(io.Reader) (string, error) {
	return func(r io.Reader) (string, error) { return w.blobs.Put(ctx, r) }
}

// put writes a stored version of a file under root.
func (w *Workspace) put(ctx context.Context, root *os.Root, name string, f task.File, durable bool) error {
	r, _, err := w.blobs.Open(ctx, f.Blob)
	if err != nil {
		return err
	}
	return errors.Join(tree.Put(root, name, f.Mode, r, durable), r.Close())
}

func content(ctx context.Context, blobs *blob.Store) project.Content {
	return func(f task.File) (io.ReadCloser, int64, error) { return blobs.Open(ctx, f.Blob) }
}

// filesAt lists the user's files at or below a path. skip may leave entries out.
func (w *Workspace) filesAt(name string, skip func(string, fs.FileInfo) bool) (names []string, err error) {
	if !tree.Plain(w.Root, name) {
		return nil, nil
	}
	info, err := w.Root.Lstat(name)
	if err != nil || !info.IsDir() {
		return []string{name}, ignoreAbsent(err)
	}
	err = tree.Walk(w.Root, name, func(name string, info fs.FileInfo) error {
		if skip != nil && skip(name, info) {
			return fs.SkipDir
		}
		if !info.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

func ignoreAbsent(err error) error {
	if tree.Absent(err) {
		return nil
	}
	return err
}
