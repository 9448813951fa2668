// Package desk has what the surfaces that a server runs by itself have in common: they act
// as a user, take inputs once, follow tasks, and send what they have to say through a ledger.
//
// All state is in one database, to which any process may write. One process leads, and only that
// runs handlers. A handler runs at least once; its [Effects] commit with its outcome, exactly once.
package desk

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/account"
)

//go:embed migrations/*.sql
var migrations embed.FS

// glance is how soon the leader notices what another process has written, or that process that the leader is gone.
const glance = time.Second

// Desk is one server's. Surfaces register their handlers between Open and Start.
type Desk struct {
	// DB has one connection, so it must not be used inside Tx.
	DB  *sql.DB
	Log *slog.Logger
	// Settings are the owner's, as they were when the server started, and never a project's.
	Settings config.Settings
	Accounts *account.Records
	// URL is where users reach the server.
	URL string
	Host

	file       string
	site       store.Site
	lead       store.Lock
	terms      chan context.Context // while this process leads, it yields a context that ends with that
	life       context.Context
	end        func()
	workers    sync.WaitGroup
	chores     map[string]Chore
	followers  map[string]func(context.Context, *News) error
	bells      sync.Map // of bell, by kind of entry and by user
	attendants sync.Map // of the functions that Attend has returned, by user
}

// Open opens or creates the desk in a folder.
func Open(ctx context.Context, dir string, log *slog.Logger) (*Desk, error) {
	return OpenAt(ctx, store.Local{}, dir, log)
}

// OpenAt is Open for any site.
func OpenAt(ctx context.Context, site store.Site, dir string, log *slog.Logger) (*Desk, error) {
	d := &Desk{Log: log, site: site, file: filepath.Join(dir, "desk.db"), terms: make(chan context.Context), followers: map[string]func(context.Context, *News) error{}}
	var err error
	if d.DB, err = site.Open(ctx, d.file, migrations); err != nil {
		return nil, err
	}
	d.chores = map[string]Chore{"following tasks": d.attend}
	d.life, d.end = context.WithCancel(context.WithoutCancel(ctx))
	d.Go("ledger", d.forget)
	return d, nil
}

// Migrate keeps a surface's own tables current, from the folder "migrations" of some files.
func (d *Desk) Migrate(ctx context.Context, surface string, files fs.FS) error {
	return d.site.Extend(ctx, d.DB, d.file, surface, files)
}

// Close ends the work, and gives what is being sent a moment to arrive. The desk may be nil.
func (d *Desk) Close() error {
	if d == nil {
		return nil
	}
	d.end()
	for _, leave := range d.attendants.Range {
		leave.(func())()
	}
	d.workers.Wait()
	if d.lead == nil {
		return d.DB.Close()
	}
	return errors.Join(d.DB.Close(), d.lead.Close())
}

// Secret returns the value of a variable of the server's or, if that is not set, what is in the
// file that VARIABLE_FILE names. The user's secrets would not do, since tasks can use those.
func (d *Desk) Secret(variable string) (string, error) {
	value, file := os.Getenv(variable), os.Getenv(variable+"_FILE")
	if value == "" && file != "" {
		data, err := os.ReadFile(file)
		if err == nil {
			data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		}
		if err != nil {
			return "", fmt.Errorf("%w: %s_FILE: %w", belay.ErrInvalid, variable, err)
		}
		value = string(data)
	}
	return strings.TrimSpace(value), nil
}

// bell wakes a worker of this process. It is only a hint: the database says what there is to do.
type bell chan struct{}

func (d *Desk) bell(name string) bell {
	b, _ := d.bells.LoadOrStore(name, make(bell, 1))
	return b.(bell)
}

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// wait reports whether to go on.
func (b bell) wait(ctx context.Context, atMost time.Duration) bool {
	select {
	case <-b:
	case <-time.After(atMost):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
