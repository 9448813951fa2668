package docker

import (
	"context"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/contained"
)

type box struct {
	*contained.Copies
	backend *Backend
	spec    sandbox.Spec
	id      string
}

func (b *box) Stop() error {
	b.Release()
	if sandbox.Deposed(b.Guest(), func() (*guest.Client, error) { return b.backend.dial(b.id) }) {
		return nil
	}
	b.Guest().Quit()
	if containerOf(b.spec) == b.id {
		_ = os.Remove(filepath.Join(b.spec.Dir, containerFile))
	}
	return b.backend.api.removeContainer(context.Background(), b.id)
}
