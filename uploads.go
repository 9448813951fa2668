package belay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/tree"
)

// staging is where files from elsewhere wait for their task, in batches.
func (c *Local) staging() string { return filepath.Join(c.engine.Home.Data, "staged") }

// stagedFor is how long a batch waits.
const stagedFor = 24 * time.Hour

func (c *Local) batch(name string) (string, error) {
	if name == "" || len(name) > 64 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_") != "" {
		return "", invalid(errors.New("the name of a batch of uploads may have up to 64 letters, digits, - and _"))
	}
	return filepath.Join(c.staging(), name), nil
}

// StagedSize deletes the batches that have waited too long, and returns the bytes of the others.
func (c *Local) StagedSize() (size int64) {
	if c.engine.Depot != nil {
		batches, _ := c.engine.Depot.Under(context.Background(), c.staging()) // the upload will fail too
		for _, b := range batches {
			if time.Since(b.Modified) < stagedFor || c.Unstage(filepath.Base(b.Dir)) != nil {
				size += b.Size
			}
		}
		return size
	}
	batches, _ := os.ReadDir(c.staging())
	for _, b := range batches {
		dir := filepath.Join(c.staging(), b.Name())
		if info, err := b.Info(); err == nil && time.Since(info.ModTime()) > stagedFor {
			_ = tree.RemoveAll(dir) // or it is counted
		}
		_ = filepath.WalkDir(dir, func(_ string, e fs.DirEntry, err error) error {
			if err == nil {
				if info, err := e.Info(); err == nil {
					size += info.Size()
				}
			}
			return nil
		})
	}
	return size
}

// Stage adds a file to a batch, whole or not at all. Its name may have folders in it.
func (c *Local) Stage(batch, name string, content io.Reader) error {
	dir, err := c.batch(batch)
	if err != nil {
		return err
	} else if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "\x00\\") {
		return invalid(fmt.Errorf("%q is no name for an upload; write it as in notes.txt or data/sales.csv", name))
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return engine.Explain(err)
	}
	// Outside the batch, so that no task is given half a file.
	part, err := os.CreateTemp(c.staging(), ".part-")
	if err != nil {
		return engine.Explain(err)
	}
	defer func() { _ = os.Remove(part.Name()) }()
	_, err = io.Copy(part, content)
	if err := errors.Join(err, part.Chmod(0o644), part.Close()); err != nil {
		return engine.Explain(err)
	}
	file := filepath.Join(dir, filepath.FromSlash(name))
	return c.engine.Depot.Edit(context.Background(), depot.Folder{Dir: dir}, func() error {
		if os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.Rename(part.Name(), file) != nil {
			return invalid(fmt.Errorf("cannot store %.200q: its name is too long, or is both a file's and a folder's", name))
		}
		return nil
	})
}

// Staged returns the files and folders of a batch, for Terms.Uploads. The batch "" has none.
func (c *Local) Staged(batch string) (paths []string, err error) {
	if batch == "" {
		return nil, nil
	}
	dir, err := c.batch(batch)
	if err == nil {
		err = c.engine.Depot.Pull(context.Background(), depot.Folder{Dir: dir})
	}
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		paths = append(paths, filepath.Join(dir, e.Name()))
	}
	if paths == nil {
		return nil, invalid(fmt.Errorf("the batch %s has no uploads; it may have been used, or have waited for over a day", batch))
	}
	return paths, nil
}

// Unstage deletes a batch.
func (c *Local) Unstage(batch string) error {
	dir, err := c.batch(batch)
	if err != nil {
		return err
	}
	return errors.Join(c.engine.Depot.Forget(context.Background(), dir), tree.RemoveAll(dir))
}
