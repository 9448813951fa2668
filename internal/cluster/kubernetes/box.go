package kubernetes

import (
	"github.com/belay/belay/internal/cluster/kubernetes/pod"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/contained"
)

type box struct {
	*contained.Copies
	backend *Backend
	line    *line
	epoch   int64
}

// Stop is fenced by the epoch. One machine has none, so there it goes by who is connected.
func (b *box) Stop() error {
	b.Release()
	if sandbox.Deposed(b.Guest(), func() (*guest.Client, error) { return b.backend.dial(b.line.pod) }) {
		return nil
	}
	b.Guest().Quit()
	return b.backend.stop(b.backend.life, b.line.pod, pod.Hello{Verb: pod.Stop, Epoch: b.epoch, Run: b.line.run})
}
