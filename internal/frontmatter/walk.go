package frontmatter

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/tree"
)

// Limits on one file, and on the files of one folder.
const (
	maxFileSize = 256 << 10
	maxFiles    = 1000
)

// Folder is a place where users keep Markdown files of one kind. Shown is its name for them.
type Folder struct {
	FS         fs.FS
	Dir, Shown string
	// Project is the root of the one that it lies in, if any.
	Project string
}

// Places lists the folders of a name: under the user's home, beside Belay's
// settings and, unless that is nil, in a project. The later ones count more.
func Places(name, home, settings string, root *os.Root) []Folder {
	folders := []Folder{
		{FS: os.DirFS(home), Dir: ".claude/" + name, Shown: "~/.claude/" + name},
		{FS: os.DirFS(settings), Dir: name, Shown: filepath.Join(settings, name)},
	}
	for _, dir := range []string{".claude/" + name, ".belay/" + name} {
		if root != nil {
			folders = append(folders, Folder{FS: root.FS(), Dir: dir, Shown: dir, Project: root.Name()})
		}
	}
	return folders
}

// Walk visits each Markdown file, by its path in its folder less the extension.
// The warnings name those that could not be read, or that visit refused.
func Walk(folders []Folder, kind string, visit func(name string, data []byte) error) (warnings []string) {
	for _, folder := range folders {
		files := 0
		_ = fs.WalkDir(folder.FS, folder.Dir, func(name string, entry fs.DirEntry, err error) error {
			within := strings.TrimPrefix(name, folder.Dir)
			switch {
			case tree.Absent(err), err == nil && !isMarkdown(entry):
			case files >= maxFiles:
				warnings = append(warnings, fmt.Sprintf("%s has more than %d %ss; the rest are left out", folder.Shown, maxFiles, kind))
				return fs.SkipAll
			default:
				files++
				var data []byte
				if err == nil {
					data, err = folder.read(name)
				}
				if err == nil {
					err = visit(strings.TrimPrefix(strings.TrimSuffix(within, path.Ext(within)), "/"), data)
				}
				if err != nil {
					warnings = append(warnings, fmt.Sprintf("The %s %s is left out: %v", kind, folder.Shown+within, err))
				}
			}
			return nil
		})
	}
	return warnings
}

func isMarkdown(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	return !entry.IsDir() && path.Ext(name) == ".md" && name != "readme.md" && name[0] != '.'
}

func (folder Folder) read(name string) (_ []byte, err error) {
	if folder.Project != "" {
		if name, err = project.Visible(folder.Project, name); err != nil {
			return nil, err
		}
	}
	if info, err := fs.Stat(folder.FS, name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil, fmt.Errorf("it has to be a plain file of at most %d KiB", maxFileSize>>10)
	}
	f, err := folder.FS.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize))
	return data, errors.Join(err, f.Close())
}
