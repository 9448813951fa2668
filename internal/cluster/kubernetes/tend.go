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
	b.refillSoon()
}

func (b *Backend) pooled(ctx context.Context, s shape) ([]seen, error) {
	pods, err := b.api.list(ctx, homeLabel+"="+b.home, shapeLabel+"="+s.name(), "!"+sandboxLabel)
	return slices.DeleteFunc(pods, seen.over), err
}

// spare returns a pod of the pool, or errGone.
func (b *Backend) spare(ctx context.Context, s shape) (seen, error) {
	pods, err := b.pooled(ctx, s)
	if i := slices.IndexFunc(pods, seen.running); i >= 0 {
		return pods[i], nil
	}
	return seen{}, cmp.Or(err, errGone)
}

// beginTending has the pods swept and the pool filled, now and from then on until Close. What fails is tried again the next time.
func (b *Backend) beginTending() {
	b.tending.Do(func() {
		b.chores.Go(func() {
			for sweep := time.NewTimer(0); ; b.refill(b.life) {
				select {
				case <-b.life.Done():
					return
				case <-b.taken:
				case <-sweep.C:
					b.sweep(b.life)
					sweep.Reset(min(b.keep, time.Minute) + rand.N(time.Second))
				}
			}
		})
	})
}

func (b *Backend) refillSoon() {
	select {
	case b.taken <- struct{}{}:
	default:
	}
}

func (b *Backend) refill(ctx context.Context) {
	wanted := b.pool.Load()
	if wanted == nil {
		return
	}
	pods, err := b.pooled(ctx, wanted.shape)
	for n := len(pods); n < wanted.size && err == nil; n++ {
		_, manifest := b.manifest(wanted.shape, nil)
		err = b.api.create(ctx, manifest)
	}
}

// sweep deletes the pods that have ended or will not start. It need not know which are orphans: a pod that nobody uses ends by itself.
func (b *Backend) sweep(ctx context.Context) {
	pods, _ := b.api.list(ctx, homeLabel+"="+b.home)
	for _, p := range pods {
		stuck := (p.Status.Phase == "Pending" || p.fault() != nil) && time.Since(p.Metadata.CreationTimestamp) > startPatience
		if p.Metadata.DeletionTimestamp == nil && (p.over() || stuck) {
			_ = b.api.remove(ctx, p)
		}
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
