package belay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/tree"
)

// ErrOffLimits says that a folder is none of those that someone may use.
var ErrOffLimits = errors.New("it is outside the folders that you may use")

// Confine returns the real path of a working folder that someone elsewhere has
// named. Unless within is nil, its whole project has to lie in one of those folders.
func Confine(dir string, within []string) (string, error) {
	if !filepath.IsAbs(dir) {
		return "", invalid(fmt.Errorf("%q is no full path of a folder", dir))
	}
	root, rel, err := project.Locate(dir)
	if err != nil {
		root = filepath.Clean(dir) // so that nobody learns what exists elsewhere
	}
	if !permitted(root, within) {
		return "", fmt.Errorf("cannot work in %s: %w", dir, ErrOffLimits)
	}
	return filepath.Join(root, rel), invalid(err)
}

func permitted(path string, within []string) bool {
	return within == nil || tree.WithinAny(path, within)
}

// Folder is one that a task could work in, or that leads to such.
type Folder struct {
	Name string `json:"name"`
	Path Path   `json:"path"`
	// Repository is set on the root of a git repository.
	Repository bool `json:"repository,omitempty"`
}

// Listing is what a picker shows of a folder.
type Listing struct {
	// Path is empty for the list of those that someone may use, and Parent at the top.
	Path    Path     `json:"path"`
	Parent  Path     `json:"parent,omitempty"`
	Folders []Folder `json:"folders" nullable:"false"`
	// Cut is set if there are more than these.
	Cut bool `json:"cut,omitempty"`
	// Problem says why no task can work in this folder itself.
	Problem string `json:"problem,omitempty"`
}

const maxListed = 2000

// Browse lists the folders in dir, but for hidden ones. within is as for Confine.
// With no dir it lists within or, if that is nil, the user's home.
func Browse(dir string, within []string) (l Listing, err error) {
	l.Folders = []Folder{}
	add := func(path string) {
		if resolved, err := filepath.EvalSymlinks(path); err != nil || !permitted(resolved, within) {
			return
		} else if info, err := os.Stat(resolved); err == nil && info.IsDir() {
			_, err := os.Lstat(filepath.Join(resolved, ".git"))
			l.Folders = append(l.Folders, Folder{filepath.Base(path), Path(resolved), err == nil})
		}
	}
	if dir == "" && within != nil {
		for _, folder := range within {
			add(folder)
		}
		return l, nil
	} else if dir == "" {
		dir, _ = os.UserHomeDir()
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		resolved = filepath.Clean(dir)
	}
	if !filepath.IsAbs(dir) {
		return l, invalid(fmt.Errorf("%q is no full path of a folder", dir))
	} else if !permitted(resolved, within) {
		return l, fmt.Errorf("cannot list %s: %w", dir, ErrOffLimits)
	}
	entries, err := os.ReadDir(resolved)
	for _, e := range entries {
		if l.Cut = len(l.Folders) == maxListed; l.Cut {
			break
		} else if e.Name()[0] != '.' && !e.Type().IsRegular() {
			add(filepath.Join(resolved, e.Name()))
		}
	}
	if parent := filepath.Dir(resolved); parent != resolved && permitted(parent, within) {
		l.Parent = Path(parent)
	}
	if _, problem := Confine(resolved, within); problem != nil {
		l.Problem = problem.Error()
	}
	l.Path = Path(resolved)
	return l, invalid(err)
}

// ProjectOf returns the root of the project that a folder lies in.
func ProjectOf(dir string) (string, error) {
	root, _, err := project.Locate(dir)
	return root, invalid(err)
}

// FilesUnder lists the files below a folder that its project does not ignore, by their paths from that folder.
func FilesUnder(ctx context.Context, dir string) ([]string, error) {
	root, rel, err := project.Locate(dir)
	if err != nil {
		return nil, invalid(err)
	}
	p, err := project.Open(root)
	if err != nil {
		return nil, err
	}
	defer func() { _ = p.Close() }()
	return p.List(ctx, rel)
}
