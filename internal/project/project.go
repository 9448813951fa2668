// Package project reads the user's folder and its git repository. Everything
// in them may have come from a stranger, so nothing is followed out or run.
package project

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/belay/belay/internal/ignore"
	"github.com/belay/belay/internal/tree"
)

// Project is the folder that a task works on.
type Project struct {
	Path string
	Root *os.Root
	// Repo is nil if the folder is no git repository.
	Repo *Repo
	// Excludes returns the ignore patterns that lie outside the project's files.
	Excludes func() []string

	secrets secrets
}

// Locate finds the project that dir belongs to: the root of its repository, or
// else dir itself. It returns that, and dir relative to it.
func Locate(dir string) (root, rel string, err error) {
	if dir, err = filepath.Abs(dir); err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", "", err
	}
	home, _ := os.UserHomeDir()
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	tooWide := func(dir string) bool { return dir == filepath.Dir(dir) || home != "" && tree.Within(home, dir) }
	if tooWide(dir) {
		return "", "", fmt.Errorf("%s holds your whole home, which a task must not see; change to the folder that it should work on", dir)
	}
	for root = dir; !tooWide(root); root = filepath.Dir(root) {
		if findRepo(root) != nil {
			rel, err = filepath.Rel(root, dir)
			return root, filepath.ToSlash(rel), err
		}
	}
	return dir, ".", nil
}

// Open opens a project at its root.
func Open(path string) (*Project, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, fmt.Errorf("open the task's project: %w; if you moved the folder, move it back", err)
	}
	p := &Project{Path: path, Root: root, Repo: findRepo(path)}
	p.Excludes = sync.OnceValue(func() (lines []string) {
		// Python leaves this wherever it has run, and unlike other tools puts no .gitignore in it.
		if lines = []string{"__pycache__/"}; p.Repo == nil {
			return lines
		}
		for _, file := range []string{p.Repo.excludesFile(), filepath.Join(p.Repo.common, "info", "exclude")} {
			data, _ := os.ReadFile(file)
			lines = append(lines, strings.Split(string(data), "\n")...)
		}
		return lines
	})
	return p, nil
}

// Close releases the folder.
func (p *Project) Close() error { return p.Root.Close() }

// IgnoreRules reads the project's .gitignore files as they are now.
func (p *Project) IgnoreRules() *ignore.Tree { return tree.IgnoreRules(p.Root, p.Excludes()) }

// Fingerprint changes whenever one of the user's files does, aside from ignored
// ones that git does not track.
func (p *Project) Fingerprint() (string, error) {
	h, rules := sha256.New(), p.IgnoreRules()
	add := func(name string, info fs.FileInfo) {
		if mode := tree.Mode(info); mode != 0 {
			_, _ = fmt.Fprintln(h, name, mode, info.Size(), tree.ChangeTime(info).UnixNano())
		}
	}
	var ignored []string
	err := tree.Walk(p.Root, ".", func(name string, info fs.FileInfo) error {
		if info.Name() == ".git" {
			return fs.SkipDir
		} else if rules.Ignored(name, info.IsDir()) {
			ignored = append(ignored, name)
			return fs.SkipDir
		}
		add(name, info)
		return nil
	})
	if err != nil {
		return "", err
	}
	tracked, err := p.Tracked(context.Background(), ignored)
	for _, name := range tracked {
		if info, err := p.Root.Lstat(name); err == nil {
			add(name, info)
		}
	}
	return hex.EncodeToString(h.Sum(nil)), err
}

// Tracked is Repo.Tracked for a project that may be no repository.
func (p *Project) Tracked(ctx context.Context, paths []string) ([]string, error) {
	if p.Repo == nil {
		return nil, nil
	}
	return p.Repo.Tracked(ctx, paths)
}
