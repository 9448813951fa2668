// Package postgres is the store.Site of a cluster. What would be a file of SQLite's is
// a schema here, a lock is a row that lasts while its process is heard from, and the
// bus is LISTEN and NOTIFY.
package postgres

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belay/belay/internal/store"
)

// Options say how a Site is set up.
type Options struct {
	// URL is PostgreSQL's. Its parameter "schema" begins the names of Belay's schemas, and defaults to belay.
	URL string
	// Data is the data folder, from which databases, locks and topics are named.
	Data string
	// Lease is how long this process may be silent before others take its locks.
	Lease time.Duration
	Log   *slog.Logger
}

// UsualLease is the default of Options.Lease.
const UsualLease = 10 * time.Second

// Site is one process's hold on a cluster's database.
type Site struct {
	// Node names this process among those of the cluster.
	Node string

	opts   Options
	prefix string
	// journals is apart from the pool for all else, or each step would have its connections change their schema twice.
	pool, journals *pgxpool.Pool
	// own has the site's own tables. Its pool is apart, so that no load can hold up a heartbeat.
	own     *sql.DB
	ownPool *pgxpool.Pool

	life    context.Context
	end     func()
	workers sync.WaitGroup
	locks   locks
	bus     bus
}

var _ store.Site = (*Site)(nil)

// Open connects, and joins the cluster.
func Open(ctx context.Context, opts Options) (_ *Site, err error) {
	opts.Lease, opts.Log = cmp.Or(opts.Lease, UsualLease), cmp.Or(opts.Log, slog.Default())
	config, err := pgxpool.ParseConfig(opts.URL)
	if err != nil { // whose text may have the password
		return nil, errors.New("BELAY_DATABASE_URL is no PostgreSQL URL; write it as postgres://USER:PASSWORD@HOST/DATABASE")
	}
	params := config.ConnConfig.RuntimeParams
	s := &Site{Node: strings.ToLower(rand.Text()[:12]), opts: opts, prefix: cmp.Or(params["schema"], "belay")}
	if delete(params, "schema"); len(s.prefix) > 20 || identifier(s.prefix) != s.prefix {
		return nil, errors.New("the schema in BELAY_DATABASE_URL may have up to 20 lower-case letters, digits and _")
	}
	params["application_name"] = "belay " + s.Node
	// A process that freezes in a transaction must not keep its rows from the next owner.
	params["idle_in_transaction_session_timeout"] = fmt.Sprint(max(opts.Lease, UsualLease).Milliseconds())
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 5*time.Second)
	if !strings.Contains(opts.URL, "pool_max_conns") {
		config.MaxConns = 10
	}
	apart := config.Copy()
	apart.MaxConns = 3
	for pool, config := range map[**pgxpool.Pool]*pgxpool.Config{&s.pool: config, &s.journals: config.Copy(), &s.ownPool: apart} {
		if *pool, err = pgxpool.NewWithConfig(ctx, config); err != nil { // for its size, and then none has a connection yet
			return nil, err
		}
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.own = s.connect(s.ownPool, s.prefix)
	s.locks.held, s.bus = map[int64]*lock{}, bus{site: s, stirred: make(chan struct{}, 1), hearers: map[string]map[*func(string)]bool{}}
	if err = s.pool.Ping(ctx); err != nil { // later it is waited for, but at the start it is more likely misspelt
		err = fmt.Errorf("cannot reach PostgreSQL; check BELAY_DATABASE_URL: %w", err)
	} else if err = s.migrate(ctx, s.own, s.prefix, "version", migrations); err == nil {
		err = s.beat(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.workers.Go(s.keepBeating)
	s.workers.Go(s.bus.listen)
	s.workers.Go(s.bus.send)
	return s, nil
}

// Close leaves the cluster, which releases this process's locks.
func (s *Site) Close() error {
	s.end()
	s.workers.Wait()
	leaving, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	s.bus.flush(leaving)
	_, _ = s.own.ExecContext(leaving, `DELETE FROM nodes WHERE id = $1`, s.Node) // or the lease runs out
	err := s.own.Close()
	s.pool.Close()
	s.journals.Close()
	s.ownPool.Close()
	return err
}

// name is what every process calls a path of its own data folder.
func (s *Site) name(file string) string {
	if rel, err := filepath.Rel(s.opts.Data, file); err == nil && filepath.IsLocal(rel) {
		file = rel
	}
	return filepath.ToSlash(file)
}

// pause reports whether the site is still open after a while.
func (s *Site) pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
	case <-s.life.Done():
	}
	return false
}
