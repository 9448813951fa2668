package docker

import (
	"context"
	"sync"

	"github.com/belay/belay/internal/sandbox"
)

// pool keeps containers running, on empty volumes, that no task has used. None
// ever comes back to it. They have the shape that was last asked for.
type pool struct {
	size   int
	ctx    context.Context
	cancel func()

	mu      sync.Mutex
	shape   shape
	ready   []*greeted
	filling bool
}

func (p *pool) take(s shape) *greeted {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s != p.shape || len(p.ready) == 0 {
		return nil
	}
	g := p.ready[0]
	p.ready = p.ready[1:]
	return g
}

// Warm implements sandbox.Pooled.
func (b *Backend) Warm(spec sandbox.Spec, count int) {
	b.pool.mu.Lock()
	b.pool.size = count
	b.pool.mu.Unlock()
	b.chores.Go(func() {
		if s, err := b.shape(b.pool.ctx, spec); err == nil {
			b.refill(s)
		}
	})
}

func (b *Backend) refill(s shape) {
	p := &b.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if s != p.shape {
		for _, g := range p.ready {
			b.chores.Go(func() { b.retire(g) })
		}
		p.shape, p.ready = s, nil
	}
	if !p.filling && len(p.ready) < p.size && p.ctx.Err() == nil {
		p.filling = true
		b.chores.Go(func() { b.addOne(s) })
	}
}

// addOne is not interrupted, which could leave a container half made.
func (b *Backend) addOne(s shape) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	p := &b.pool
	name := newName()
	g, err := b.launch(ctx, name, s, b.mounts(name, "", nil))
	p.mu.Lock()
	wanted := p.shape
	if p.filling = false; err == nil && s == wanted {
		p.ready = append(p.ready, g)
	}
	p.mu.Unlock()
	if err != nil {
		return // the next Start tries again
	} else if s != wanted {
		b.retire(g)
	}
	b.refill(wanted)
}

func (b *Backend) retire(g *greeted) {
	_ = g.conn.Close()
	b.erase(context.Background(), g.name)
}
