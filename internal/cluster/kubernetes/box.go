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

// Stop leaves a guest that it has lost to its lease: in a cluster, the next owner may be on
// the way to it. One machine has no epochs, so there it goes by who is connected.
func (b *box) Stop() error {
	b.Release()
	if b.epoch != 0 && b.Guest().Closed() || sandbox.Deposed(b.Guest(), func() (*guest.Client, error) { return b.backend.dial(b.line.pod) }) {
		return nil
	}
	b.Guest().Quit()
	return b.backend.stop(b.backend.life, b.line.pod, pod.Hello{Verb: pod.Stop, Epoch: b.epoch, Run: b.line.run})
}
