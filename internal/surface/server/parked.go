package server

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/belay/belay/internal/surface/account"
)

// How long something waits for a person's next request, and how many may.
const (
	parkedFor = 15 * time.Minute
	maxParked = 8
)

var errExpired = refuse(http.StatusGone, "expired", "that has been used or has expired; begin again")

// parked keeps what one request of a user has begun and a second finishes, with a result of the type T.
// It stays in the process that has begun it, which any other asks to finish it.
type parked[T any] struct {
	server *Server
	// name tells them from other users', and from other kinds.
	name string

	mu    sync.Mutex
	items map[string]parkedItem[T]
	order []string
}

type parkedItem[T any] struct {
	// finish is given what the second request has to say.
	finish func(ctx context.Context, said string) (T, error)
	// withdraw tells other processes that it is gone.
	withdraw func()
}

// outcome is what one process tells another of an item that it has finished.
type outcome[T any] struct {
	Result  T
	Problem *Problem
}

// park returns the id to finish an item by. The oldest makes room for it.
func (p *parked[T]) park(ctx context.Context, finish func(ctx context.Context, said string) (T, error)) (string, error) {
	id := rand.Text()
	p.mu.Lock()
	defer p.mu.Unlock()
	withdraw, err := p.offer(ctx, id)
	if err != nil {
		return "", err
	} else if p.items == nil {
		p.items = map[string]parkedItem[T]{}
	}
	if len(p.order) == maxParked {
		go p.drop(p.order[0])
		p.order = p.order[1:]
	}
	p.items[id], p.order = parkedItem[T]{finish, withdraw}, append(p.order, id)
	time.AfterFunc(parkedFor, func() { p.drop(id) })
	return id, nil
}

func (p *parked[T]) take(id string) (item parkedItem[T], ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	item, ok = p.items[id]
	delete(p.items, id)
	return item, ok
}

func (p *parked[T]) drop(id string) {
	if item, ok := p.take(id); ok {
		item.withdraw()
	}
}

// finish does that once, wherever the item is.
func (p *parked[T]) finish(ctx context.Context, id, said string) (result T, err error) {
	if item, ok := p.take(id); ok {
		defer item.withdraw()
		return item.finish(ctx, said)
	} else if !p.server.clustered() {
		return result, errExpired
	}
	return p.ask(ctx, p.place(id), said)
}

// place names an item's lock, which is held while it can be finished, and its topic and parcels.
func (p *parked[T]) place(id string) string {
	return filepath.Join(p.server.team.dir, fmt.Sprintf("parked-%x", sha256.Sum256([]byte(p.name+" "+id))))
}

// offer lets other processes ask for an item.
func (p *parked[T]) offer(ctx context.Context, id string) (withdraw func(), err error) {
	site, place := p.server.opts.Belay.Site, p.place(id)
	if !p.server.clustered() {
		return func() {}, nil
	}
	lock, err := site.TryLock(ctx, place)
	if err != nil {
		return nil, err
	}
	cancel := site.Bus().Subscribe(place, func(string) { go p.answer(id, place) })
	return func() { cancel(); _ = lock.Close() }, nil
}

func (p *parked[T]) answer(id, place string) {
	s := p.server
	var said string
	if s.team.Collect(s.stopping, place+" said", &said) != nil {
		return
	}
	item, ok := p.take(id)
	if !ok {
		return
	}
	defer item.withdraw()
	var (
		o   outcome[T]
		err error
	)
	if o.Result, err = item.finish(s.stopping, said); err != nil {
		o.Problem = s.problem(&http.Request{Pattern: p.name}, nil, err)
	}
	if err := s.team.Leave(context.Background(), place+" outcome", o, time.Minute); err != nil {
		s.log.Error("the outcome of a request was not passed on", "of", p.name, "error", err)
	}
}

func (p *parked[T]) ask(ctx context.Context, place, said string) (result T, err error) {
	team, site := &p.server.team, p.server.opts.Belay.Site
	if !site.Locked(place) {
		return result, errExpired
	} else if err := team.Leave(ctx, place+" said", said, time.Minute); err != nil {
		return result, err
	}
	site.Bus().Publish(place, "asked")
	for wait := 20 * time.Millisecond; ; wait = min(2*wait, time.Second/2) {
		var o outcome[T]
		held := site.Locked(place) // asked first, as the outcome is left before that ends
		switch err := team.Collect(ctx, place+" outcome", &o); {
		case o.Problem != nil:
			return o.Result, o.Problem
		case !errors.Is(err, account.ErrNotFound):
			return o.Result, err
		case !held:
			return result, errExpired
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
}
