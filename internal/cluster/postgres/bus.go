package postgres

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belay/belay/internal/store"
)

const (
	// pace gathers messages. A NOTIFY with each commit would make all commits of the database take turns.
	pace = 5 * time.Millisecond
	// maxPayload is PostgreSQL's limit, less some room.
	maxPayload = 7900
	// maxQueued bounds what waits for a database that is down. Past it, all are told to look for themselves.
	maxQueued = 10_000
)

// message is a topic and a text. The topic "" stands for all.
type message [2]string

// batch is one notification.
type batch struct {
	From     string            `json:"from"`
	Messages []json.RawMessage `json:"messages"`
}

type bus struct {
	site    *Site
	stirred chan struct{}

	mu      sync.Mutex
	queue   []message
	hearers map[string]map[*func(string)]bool
}

// Bus implements store.Site.
func (s *Site) Bus() store.Bus { return &s.bus }

func (b *bus) Publish(topic, text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	m := message{b.site.name(topic), text}
	if len(b.queue) >= maxQueued {
		b.queue, m = nil, message{}
	}
	if n := len(b.queue); n == 0 || b.queue[n-1] != m {
		b.queue = append(b.queue, m)
	}
	select {
	case b.stirred <- struct{}{}:
	default:
	}
}

func (b *bus) Subscribe(topic string, hear func(string)) func() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if topic = b.site.name(topic); b.hearers[topic] == nil {
		b.hearers[topic] = map[*func(string)]bool{}
	}
	b.hearers[topic][&hear] = true
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if delete(b.hearers[topic], &hear); len(b.hearers[topic]) == 0 {
			delete(b.hearers, topic)
		}
	}
}

func (b *bus) deliver(topic, text string) {
	var calls []func(string)
	b.mu.Lock()
	groups := map[string]map[*func(string)]bool{topic: b.hearers[topic]}
	if topic == "" {
		groups = b.hearers
	}
	for _, group := range groups {
		for hear := range group {
			calls = append(calls, *hear)
		}
	}
	b.mu.Unlock()
	for _, hear := range calls {
		hear(text)
	}
}

func (b *bus) send() {
	for s := b.site; s.pause(s.life, pace); {
		select {
		case <-b.stirred:
			b.flush(s.life)
		case <-s.life.Done():
		}
	}
}

func (b *bus) flush(ctx context.Context) {
	b.mu.Lock()
	queue := b.queue
	b.queue = nil
	b.mu.Unlock()
	for len(queue) > 0 {
		next, size := batch{From: b.site.Node}, 0
		for ; len(queue) > 0; queue = queue[1:] {
			m, _ := json.Marshal(queue[0]) // two strings
			if size += len(m) + 1; size > maxPayload && len(next.Messages) > 0 {
				break
			}
			next.Messages = append(next.Messages, m)
		}
		payload, _ := json.Marshal(next)
		if _, err := b.site.own.ExecContext(ctx, `SELECT pg_notify($1, $2)`, b.site.prefix, string(payload)); err != nil {
			b.Publish("", "")
			return
		}
	}
}

func (b *bus) listen() {
	for s := b.site; ; {
		conn, err := pgx.ConnectConfig(s.life, s.pool.Config().ConnConfig)
		if err == nil {
			b.hear(conn)
			_ = conn.Close(s.life)
		}
		if !s.pause(s.life, 100*time.Millisecond) { // the heartbeat says that the database is down
			return
		}
	}
}

// hear delivers notifications until the connection breaks.
func (b *bus) hear(conn *pgx.Conn) {
	s := b.site
	if _, err := conn.Exec(s.life, `LISTEN "`+s.prefix+`"`); err != nil {
		return
	}
	b.deliver("", "")
	for {
		n, err := conn.WaitForNotification(s.life)
		if err != nil {
			return
		}
		var got struct {
			From     string
			Messages []message
		}
		if json.Unmarshal([]byte(n.Payload), &got) == nil && got.From != s.Node {
			for _, m := range got.Messages {
				b.deliver(m[0], m[1])
			}
		}
	}
}
