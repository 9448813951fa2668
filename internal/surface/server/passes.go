package server

import (
	"context"
	"crypto/rand"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// passLife is how long a pass lasts once it is not used.
	passLife = 12 * time.Hour
	// ticketLife is how long a browser has to trade a ticket for a pass.
	ticketLife = time.Minute
)

// sight is one thing of one task that a browser may be shown, with no access to the API: its outputs, or a port.
type sight struct {
	// until ends with the session or token that asked for it.
	until context.Context
	home  *Home
	task  string
	// with is the id of that session or token.
	with string
	// workbench is the origin that may frame it. A port has an origin of its own.
	workbench, origin string
	port              int
}

// pass is the right to a sight.
type pass struct {
	sight
	secret  string
	expires time.Time
	// once marks a ticket, which leads on to path.
	once bool
	path string
	// transport keeps the connections to a port.
	transport func() *http.Transport
	// shared is when the other replicas were last told of it, in seconds since 1970.
	shared atomic.Int64
}

func (p *pass) void() bool { return p.until.Err() != nil || time.Now().After(p.expires) }

// passes are kept in memory, so on one machine none outlives the server. The zero value is ready for use.
type passes struct {
	mu       sync.Mutex
	bySecret map[string]*pass
	bySight  map[sight]*pass
	swept    time.Time
}

func (ps *passes) add(p *pass) {
	if ps.bySecret == nil {
		ps.bySecret, ps.bySight = map[string]*pass{}, map[sight]*pass{}
	} else if time.Since(ps.swept) > ticketLife {
		maps.DeleteFunc(ps.bySecret, func(_ string, p *pass) bool { return p.void() })
		maps.DeleteFunc(ps.bySight, func(_ sight, p *pass) bool { return p.void() })
		ps.swept = time.Now()
	}
	ps.bySecret[p.secret] = p
}

// issue returns a sight's pass, which stays the same while it lasts. A new one gets the secret.
func (ps *passes) issue(of sight, secret string) *pass {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.bySight[of]
	if p == nil || p.void() {
		p = &pass{sight: of, secret: secret, transport: sync.OnceValue(of.connect)}
		ps.add(p)
		ps.bySight[of] = p
	}
	p.expires = time.Now().Add(passLife)
	return p
}

// ticket returns a secret that works once.
func (ps *passes) ticket(of sight, path string) string {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := &pass{sight: of, secret: rand.Text(), once: true, path: path, expires: time.Now().Add(ticketLife)}
	ps.add(p)
	return p.secret
}

// use returns the pass or the ticket of a secret, if that is good for an origin. Outputs have "".
func (ps *passes) use(secret, origin string, once bool) *pass {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.bySecret[secret]
	if p == nil || p.void() || p.origin != origin || p.once != once {
		return nil
	} else if once {
		delete(ps.bySecret, secret)
	}
	p.expires = time.Now().Add(passLife)
	return p
}

// sightOf begins a sight of one of the caller's tasks.
func (s *Server) sightOf(r *http.Request, c *Caller, id string) (sight, error) {
	t, err := c.Client.Task(r.Context(), id)
	return sight{until: c.Until, home: c.Home, task: t.ID, with: c.with.ID, workbench: s.originOf(r)}, err
}

// originOf is the origin that a request was made to. A proxy in front may speak TLS.
func (s *Server) originOf(r *http.Request) string { return s.auth.url.Scheme + "://" + r.Host }

// within ends a request with any of the given contexts too.
func within(r *http.Request, others ...context.Context) (*http.Request, func()) {
	ctx, cancel := context.WithCancel(r.Context())
	for _, other := range others {
		forget := context.AfterFunc(other, cancel)
		context.AfterFunc(ctx, func() { forget() })
	}
	return r.WithContext(ctx), cancel
}
