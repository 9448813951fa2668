package timetable

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The limits of a schedule's uploads, which are kept in the database.
const (
	maxBytes = 25 << 20
	maxFiles = 1000
)

// ReadFiles returns the contents of files, and of those in folders, by the names that a task gets them under.
func ReadFiles(paths []string) (map[string][]byte, error) {
	files, room := map[string][]byte{}, int64(maxBytes)
	for _, given := range paths {
		abs, _ := filepath.Abs(given)
		source, err := filepath.EvalSymlinks(abs)
		if err == nil {
			err = filepath.WalkDir(source, func(file string, e fs.DirEntry, err error) error {
				if err != nil || e.IsDir() {
					return err
				}
				name := filepath.Base(abs) + filepath.ToSlash(file[len(source):])
				info, err := e.Info()
				if err != nil {
					return err
				} else if _, taken := files[name]; taken || !info.Mode().IsRegular() || !fs.ValidPath(name) || strings.Contains(name, `\`) {
					return fmt.Errorf("%q is no plain file with a plain name, or has the name of another upload", file)
				} else if room -= info.Size(); room < 0 || len(files) == maxFiles {
					return fmt.Errorf("a schedule keeps up to %d files and %d MiB; put more in its folder", maxFiles, maxBytes>>20)
				}
				files[name], err = os.ReadFile(file)
				return err
			})
		}
		if err != nil {
			return nil, fmt.Errorf("cannot upload %s: %w", given, err)
		}
	}
	return files, nil
}
