package belay

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/tree"
)

// folders are those of a home that other machines share, with those that a tenant borrows from.
func (o Options) folders(home config.Home) []depot.Folder {
	if o.Depot == nil {
		return nil
	}
	folders := (&engine.Engine{Home: home, Depot: o.Depot}).HomeFolders()
	if t := o.Tenant; t != nil {
		folders = append(append(folders, t.Owner().engine.HomeFolders()...), t.Shared.engine.HomeFolders()...)
	}
	return folders
}

func (o Options) pull(ctx context.Context, home config.Home) error {
	return o.Depot.Pull(ctx, o.folders(home)...)
}

// CatchUp brings this machine up to date on the settings, keys, secrets, memory and skills, if others share them.
func (c *Local) CatchUp(ctx context.Context) error { return c.options.pull(ctx, c.engine.Home) }

// Current is Client, after CatchUp.
func (s *Scheduler) Current(ctx context.Context) (*Local, error) {
	c := s.Client()
	if c.engine.Depot == nil {
		return c, nil
	}
	err := c.CatchUp(ctx)
	return s.Client(), err
}

// Confide runs change on an up-to-date copy of a file at the top of the data folder, and shares that, sealed. There can be only one such file.
func (c *Local) Confide(ctx context.Context, name string, change func(file string) error) error {
	data := c.engine.Home.Data
	return c.engine.Depot.Edit(ctx, depot.Folder{Dir: data, Only: []string{name}, Sealed: true}, func() error { return change(filepath.Join(data, name)) })
}

// StoredElsewhere is how many bytes a tenant's home has in a database server and an object store.
func (c *Local) StoredElsewhere(ctx context.Context) (int64, error) {
	size, err := c.journal.StoredElsewhere(ctx)
	folders, depotErr := c.engine.Depot.Under(ctx, c.engine.Home.Data)
	for _, f := range folders {
		size += f.Size
	}
	return size, errors.Join(err, depotErr)
}

// sweep deletes what this machine still has of tasks that another has removed, and the uploads that no task has taken.
func (c *Local) sweep(ctx context.Context) error {
	litter, err := c.journal.Litter(ctx)
	for _, dir := range litter {
		err = errors.Join(err, c.engine.Discard(ctx, filepath.Base(dir)), tree.RemoveAll(dir))
	}
	c.StagedSize()
	if c.options.Tenant == nil { // once for the machine
		err = errors.Join(err, c.engine.Depot.Sweep(ctx))
	}
	return errors.Join(err, c.engine.History().Weed(ctx))
}
