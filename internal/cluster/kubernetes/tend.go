package kubernetes

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/belay/belay/internal/sandbox"
)

// pool is what Warm has asked for. Its pods are any process's to take, and none ever comes back.
type pool struct {
	shape shape
	size  int
}

// Warm implements sandbox.Pooled. The count is for all processes together.
func (b *Backend) Warm(spec sandbox.Spec, count int) {
	if spec.Image != "" {
		b.pool.Store(&pool{b.shape(spec), count})
	}
	b.beginTending()
	b.sweepSoon()
}

// spare returns a pod of the pool, or errGone.
func (b *Backend) spare(ctx context.Context, s shape) (seen, error) {
	pods, err := b.api.list(ctx, homeLabel+"="+b.home, shapeLabel+"="+s.name(), "!"+sandboxLabel)
	if i := slices.IndexFunc(pods, seen.running); i >= 0 {
		return pods[i], nil
	}
	return seen{}, cmp.Or(err, errGone)
}

// beginTending has the pods swept now, and from then on until Close.
func (b *Backend) beginTending() {
	b.tending.Do(func() {
		b.chores.Go(func() {
			for b.life.Err() == nil {
				b.sweep(b.life)
				select {
				case <-b.life.Done():
				case <-b.due:
				case <-time.After(min(b.keep, time.Minute) + rand.N(time.Second)):
				}
			}
		})
	})
}

// sweepSoon brings the next sweep forward.
func (b *Backend) sweepSoon() {
	select {
	case b.due <- struct{}{}:
	default:
	}
}

// sweep deletes the pods that have ended or will not start, and fills the pool. What fails is tried again by the next.
// It need not know which are orphans: a pod that nobody uses ends by itself.
func (b *Backend) sweep(ctx context.Context) {
	pods, err := b.api.list(ctx, homeLabel+"="+b.home)
	if err != nil {
		return
	}
	wanted := cmp.Or(b.pool.Load(), &pool{})
	missing, shape := wanted.size, wanted.shape.name()
	for _, p := range pods {
		stuck := (p.Status.Phase == "Pending" || p.fault() != nil) && time.Since(p.Metadata.CreationTimestamp) > startPatience
		switch labels := p.Metadata.Labels; {
		case p.Metadata.DeletionTimestamp != nil:
		case p.over() || stuck:
			_ = b.api.remove(ctx, p)
		case labels[sandboxLabel] == "" && labels[shapeLabel] == shape:
			missing--
		}
	}
	for range missing {
		_, manifest := b.manifest(wanted.shape, nil)
		_ = b.api.create(ctx, manifest)
	}
}

// makeRoom deletes the pod that has rested longest or, if none does, one of the pool's.
func (b *Backend) makeRoom(ctx context.Context) {
	for _, selector := range []string{restingLabel, "!" + sandboxLabel} {
		pods, _ := b.api.list(ctx, homeLabel+"="+b.home, selector) // the caller asks again
		slices.SortStableFunc(pods, func(p, q seen) int { return cmp.Compare(p.number(restingLabel), q.number(restingLabel)) })
		for _, p := range pods {
			if !p.over() && b.api.remove(ctx, p) == nil {
				return
			}
		}
	}
}
