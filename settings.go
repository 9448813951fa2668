package belay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/filelock"
	"github.com/belay/belay/internal/tree"
)

// Settings are those that hold for a task's project, with the defaults filled in.
func (c *Local) Settings(ctx context.Context, t Task) Settings {
	trust, _ := c.engine.Trust(ctx, string(t.Project)) // what cannot be read adds nothing
	return c.engine.For(trust).Settings
}

// editSettings changes the user's settings or, given a dir, the named file of its project.
// The change is the user's own, so it costs a project no trust.
func (c *Local) editSettings(ctx context.Context, dir, name string, change func([]byte) ([]byte, error)) (file string, err error) {
	release, err := filelock.Take(ctx, filepath.Join(c.engine.Home.Data, "settings.lock"))
	if err != nil {
		return "", engine.Explain(err)
	}
	defer release()
	if dir == "" {
		file = c.engine.Home.Config
		if target, err := filepath.EvalSymlinks(file); err == nil { // as in a repository of dotfiles
			file = target
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return file, err
		}
		return file, c.editOwnSettings(ctx, func() error { return editFile(filepath.Dir(file), filepath.Base(file), 0o600, change) })
	}
	root, before, err := c.Trust(ctx, dir)
	if err == nil {
		err = c.engine.EditProject(ctx, root, func() error { return editFile(root, name, 0o644, change) })
	}
	if err == nil && (before.Trusted || len(before.NeedsTrust) == 0) {
		var after Trust
		if _, after, err = c.Trust(ctx, dir); err == nil {
			err = c.Vouch(ctx, root, after)
		}
	}
	return filepath.Join(root, name), err
}

// editOwnSettings refuses a change that only this machine would learn of.
func (c *Local) editOwnSettings(ctx context.Context, change func() error) error {
	folder, shared := c.engine.SettingsFolder()
	if c.engine.Depot != nil && !shared {
		return invalid(fmt.Errorf("in a cluster the owner's settings are the operator's to keep; change %s on every machine, or in the chart's values", c.engine.Home.Config))
	}
	return c.engine.Depot.Edit(ctx, folder, change)
}

// editFile replaces a file in one step. A new one gets the given permissions.
func editFile(dir, name string, perm fs.FileMode, change func([]byte) ([]byte, error)) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	var text []byte
	info, err := root.Lstat(name)
	switch {
	case tree.Absent(err):
		err = nil
	case err == nil && !info.Mode().IsRegular():
		err = errors.New("it is no plain file; edit it by hand")
	case err == nil:
		perm = info.Mode().Perm()
		text, err = root.ReadFile(name)
	}
	if err == nil {
		text, err = change(text)
	}
	if err != nil {
		return invalid(fmt.Errorf("%s: %w", filepath.Join(dir, name), err))
	}
	return engine.Explain(tree.Put(root, name, tree.TextMode&^0o777|uint32(perm), bytes.NewReader(text), true))
}

// Home says where the client keeps settings and data.
func (c *Local) Home() config.Home { return c.engine.Home }
