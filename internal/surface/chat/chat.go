// Package chat lets people run tasks from chat services. A thread is a task, which belongs to the user who began it.
//
// All that comes in or goes out passes through the desk's ledger, so this package has no queue, timer or retry of its own.
package chat

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"golang.org/x/time/rate"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/desk"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Chat is a server's bridge to the services that it has tokens for.
type Chat struct {
	// Replicated says that another process may be the one that listens.
	Replicated bool

	desk *desk.Desk
	// homes is the folder that has a home for each shared room.
	homes    string
	services map[string]*service
}

// service is the bridge to one, and its channel's Inbox.
type service struct {
	*Chat
	channel.Channel
	name   string
	status atomic.Pointer[Connection]
	// guesses bounds the codes that all accounts together may try.
	guesses *rate.Limiter
}

// Connection says how a service stands.
type Connection struct {
	Name      string `json:"name"`
	Bot       string `json:"bot,omitempty"`
	Connected bool   `json:"connected"`
	Problem   string `json:"problem,omitempty" doc:"Why the last connection ended. It is tried again."`
}

// Open has a desk serve chats once it starts. Rooms get their homes in a folder.
func Open(ctx context.Context, d *desk.Desk, homes string) (*Chat, error) {
	c := &Chat{desk: d, homes: homes, services: map[string]*service{}}
	for name, open := range services() {
		var unread error
		ch, err := open(func(variable string) string {
			value, err := d.Secret(variable)
			unread = errors.Join(unread, err)
			return value
		})
		switch {
		case unread != nil:
			return nil, unread
		case err != nil:
			return nil, fmt.Errorf("%w: %w", belay.ErrInvalid, err)
		case ch != nil:
			c.add(name, ch)
		}
	}
	return c, d.Migrate(ctx, "chat", migrations)
}

func (c *Chat) add(name string, ch channel.Channel) {
	s := &service{Chat: c, Channel: ch, name: name, guesses: rate.NewLimiter(1, 60)}
	s.status.Store(&Connection{Name: name})
	c.services[name] = s
	desk.Handle(c.desk, s.kind("in"), s.handle)
	desk.Handle(c.desk, s.kind("out"), s.deliver)
	c.desk.OnNews(s.kind("news"), s.tell)
	c.desk.Go(name, s.listen)
}

// kind names one of the service's queues. No two services share one, so one that hangs holds up no other.
func (s *service) kind(queue string) string { return s.name + "." + queue }

// named makes a service's id for an account or a room into Belay's.
func (s *service) named(id string) string { return s.name + ":" + id }

// Connections lists the services that are switched on.
func (c *Chat) Connections(ctx context.Context) []Connection {
	list := []Connection{}
	for _, name := range slices.Sorted(maps.Keys(c.services)) {
		status := *c.services[name].status.Load()
		if c.Replicated {
			if shared, found, _ := first(ctx, c.desk.DB, encoded[Connection], `SELECT status FROM chat_connections WHERE service = $1`, name); found {
				status = shared
			}
		}
		list = append(list, status)
	}
	return list
}

// stand notes how the service stands, and returns how it stood. One that has lost the lead tells no other process.
func (s *service) stand(ctx context.Context, now Connection) (was Connection) {
	if now.Name = s.name; s.Replicated && ctx.Err() == nil {
		status, _ := json.Marshal(now) // it is plain data
		if _, err := s.desk.DB.ExecContext(ctx, `INSERT INTO chat_connections VALUES ($1, $2) ON CONFLICT (service) DO UPDATE SET status = $2`, s.name, string(status)); err != nil {
			s.desk.Log.Warn("other replicas were not told how a service stands", "service", s.name, "error", err)
		}
	}
	return *s.status.Swap(&now)
}

// step is a change to the tables and the ledger.
type step = func(*desk.Tx) error

func steps(all ...step) step {
	return func(tx *desk.Tx) error {
		for _, do := range all {
			if err := do(tx); err != nil {
				return err
			}
		}
		return nil
	}
}

func exec(statement string, args ...any) step {
	return func(tx *desk.Tx) error {
		_, err := tx.Exec(statement, args...)
		return err
	}
}

// first is store.Query for at most one row.
func first[T any](ctx context.Context, db store.Querier, fields func(*T) []any, statement string, args ...any) (row T, found bool, err error) {
	rows, err := store.Query(ctx, db, fields, statement, args...)
	if len(rows) == 0 {
		return row, false, err
	}
	return rows[0], true, err
}

func encoded[T any](value *T) []any { return []any{store.JSON(value)} }

// digest names some values, in few enough letters for a button or a nonce.
func digest(values ...any) string {
	sum := sha256.Sum256([]byte(store.AsJSON(values)))
	return fmt.Sprintf("%x", sum[:12])
}

// refusal is a request's own fault, in words for whoever made it.
func refusal(format string, args ...any) error {
	return desk.Refuse(invalid(fmt.Sprintf(format, args...)))
}

type invalid string

func (e invalid) Error() string { return string(e) }

func (invalid) Is(target error) bool { return target == belay.ErrInvalid }
