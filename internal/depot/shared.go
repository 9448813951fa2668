package depot

import (
	"context"
	"sync"
)

// Shared is one folder of a depot, for the code that writes its files. The zero value is a folder of one machine.
type Shared struct {
	Depot  *Depot
	Folder Folder
}

// On reports whether other machines have the folder too.
func (s Shared) On() bool { return s.Depot != nil }

// Pull is the depot's.
func (s Shared) Pull(ctx context.Context) error { return s.Depot.Pull(ctx, s.Folder) }

// Edit is the depot's.
func (s Shared) Edit(ctx context.Context, change func() error) error {
	return s.Depot.Edit(ctx, s.Folder, change)
}

// Follow pulls some folders whenever another process has changed one, until stop is called.
func (d *Depot) Follow(folders ...Folder) (stop func()) {
	if d == nil || d.site.Bus() == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	changed := make(chan struct{}, 1)
	for _, f := range folders {
		context.AfterFunc(ctx, d.site.Bus().Subscribe(d.copyOf(f).notes, func(string) {
			select {
			case changed <- struct{}{}:
			default:
			}
		}))
	}
	var pulling sync.WaitGroup
	pulling.Go(func() {
		for {
			select {
			case <-changed:
				_ = d.Pull(ctx, folders...) // the end of an outage is heard as a change
			case <-ctx.Done():
				return
			}
		}
	})
	return func() { cancel(); pulling.Wait() }
}
