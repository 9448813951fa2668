package postgres

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"

	"github.com/belay/belay/internal/store"
)

// locks are those that this process holds, by epoch.
type locks struct {
	mu   sync.Mutex
	held map[int64]*lock
	// released are those whose rows could not be deleted yet.
	released []int64
	// living are the nodes of the last heartbeat.
	living []string
}

type lock struct {
	site  *Site
	epoch int64
	lost  chan struct{}
}

func (l *lock) Epoch() int64          { return l.epoch }
func (l *lock) Lost() <-chan struct{} { return l.lost }

func (l *lock) Close() error {
	l.site.locks.mu.Lock()
	delete(l.site.locks.held, l.epoch)
	l.site.locks.mu.Unlock()
	l.site.release(l.site.life, l.epoch)
	return nil
}

// release deletes the row of a lock, at the next heartbeat if not now.
func (s *Site) release(ctx context.Context, epoch int64) {
	if _, err := s.own.ExecContext(ctx, `DELETE FROM locks WHERE node = $1 AND epoch = $2`, s.Node, epoch); err != nil {
		s.locks.mu.Lock()
		defer s.locks.mu.Unlock()
		s.locks.released = append(s.locks.released, epoch)
	}
}

// TryLock implements store.Site.
func (s *Site) TryLock(ctx context.Context, file string) (store.Lock, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// The epoch is drawn first, so that the taking can be repeated if its answer is lost.
	l := &lock{site: s, lost: make(chan struct{})}
	err := s.own.QueryRowContext(ctx, `SELECT nextval('epochs')`).Scan(&l.epoch)
	if err != nil {
		return nil, err
	}
	err = store.Persist(func(bool) error {
		return s.own.QueryRowContext(s.life, `
			INSERT INTO locks VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET node = $2, epoch = $3
			WHERE locks.epoch = $3 OR locks.epoch < $3 AND locks.node NOT IN (SELECT id FROM living) AND locks.node <> $2
			RETURNING epoch`, s.name(file), s.Node, l.epoch).Scan(&l.epoch)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, store.ErrLocked
	} else if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	s.locks.mu.Lock()
	defer s.locks.mu.Unlock()
	s.locks.held[l.epoch] = l
	return l, nil
}

// Locked implements store.Site. If the database cannot say, it has to be assumed.
func (s *Site) Locked(file string) bool {
	holder, err := s.Holder(s.life, file)
	return holder != "" || err != nil
}

// Holder returns the node that holds a lock, or "".
func (s *Site) Holder(ctx context.Context, file string) (node string, err error) {
	err = s.own.QueryRowContext(ctx, `SELECT coalesce((SELECT node FROM locks JOIN living ON node = id WHERE name = $1), '')`, s.name(file)).Scan(&node)
	return node, err
}

func (s *Site) keepBeating() {
	for down := false; s.pause(s.life, s.opts.Lease/8); {
		ctx, cancel := context.WithTimeout(s.life, s.opts.Lease/2)
		err := s.beat(ctx)
		if cancel(); err != nil && !down && s.life.Err() == nil {
			s.opts.Log.Warn("PostgreSQL does not answer, and is waited for", "error", err)
		}
		down = err != nil
	}
}

// beat renews the lease, and finds out which locks were taken and which nodes have died meanwhile.
func (s *Site) beat(ctx context.Context) error {
	s.locks.mu.Lock()
	released, before := s.locks.released, make([]int64, 0, len(s.locks.held))
	for epoch := range s.locks.held {
		before = append(before, epoch)
	}
	s.locks.released = nil
	s.locks.mu.Unlock()
	for _, epoch := range released {
		s.release(ctx, epoch)
	}
	if released != nil {
		s.bus.Publish("", "")
	}

	if _, err := s.own.ExecContext(ctx, `
		WITH gone AS (DELETE FROM nodes WHERE expires < now() - interval '1 day' AND id <> $1 RETURNING id), freed AS (DELETE FROM locks WHERE node IN (SELECT id FROM gone))
		INSERT INTO nodes VALUES ($1, $2, now() + $2) ON CONFLICT (id) DO UPDATE SET expires = now() + $2`, s.Node, s.opts.Lease); err != nil {
		return err
	}
	lost, err := store.Query(ctx, s.own, func(epoch *int64) []any { return []any{epoch} },
		`SELECT unnest($2::bigint[]) EXCEPT SELECT epoch FROM locks WHERE node = $1`, s.Node, before)
	if err != nil {
		return err
	}
	living, err := store.Query(ctx, s.own, func(id *string) []any { return []any{id} }, `SELECT id FROM living`)
	if err != nil {
		return err
	}

	s.locks.mu.Lock()
	for _, epoch := range lost {
		if l := s.locks.held[epoch]; l != nil {
			delete(s.locks.held, epoch)
			close(l.lost)
		}
	}
	died := slices.ContainsFunc(s.locks.living, func(id string) bool { return !slices.Contains(living, id) })
	s.locks.living = living
	s.locks.mu.Unlock()
	if died { // its locks are free, and it may not have told of its last commits
		s.bus.deliver("", "")
	}
	return nil
}
