package server

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/belay/belay/internal/surface/account"
)

// leases has a context for each credential that has been used, which ends when that does.
// It is locked for reading from a credential's look-up to its lease, so that no revocation falls between.
type leases struct {
	sync.RWMutex
	mu   sync.Mutex
	byID map[string]lease
}

type lease struct {
	ctx  context.Context
	end  func()
	user string
}

func (l *leases) of(c account.Credential) context.Context {
	if c.ID == "" { // the owner's own token
		return context.Background()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if held, ok := l.byID[c.ID]; ok {
		return held.ctx
	} else if l.byID == nil {
		l.byID = map[string]lease{}
	}
	ctx, end := context.WithDeadline(context.Background(), c.Expires)
	l.byID[c.ID] = lease{ctx, end, c.User}
	context.AfterFunc(ctx, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.byID, c.ID)
	})
	return ctx
}

// endLeases ends the requests and streams of a user's credentials that are no longer valid.
func (s *Server) endLeases(ctx context.Context, user string) error {
	l := &s.auth.leases
	l.Lock()
	defer l.Unlock()
	valid, err := s.team.Held(context.WithoutCancel(ctx), user)
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, held := range l.byID {
		if held.user == user && !slices.ContainsFunc(valid, func(c account.Credential) bool { return c.ID == id }) {
			held.end()
		}
	}
	return err
}

type endKey struct{}

// revocable lets admit end a request. It also moves a share's secret from the query,
// where an image or an EventSource has to have it, to where all others are.
func revocable(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, end := context.WithCancel(r.Context())
		defer end()
		r = r.WithContext(context.WithValue(ctx, endKey{}, end))
		if query := r.URL.Query(); strings.HasPrefix(query.Get("share"), account.Share.Prefix()) && strings.HasPrefix(r.URL.Path, prefix) {
			r = r.Clone(r.Context())
			r.Header.Set("Authorization", "Bearer "+query.Get("share"))
			query.Del("share")
			r.URL.RawQuery = query.Encode()
		}
		next.ServeHTTP(w, r)
	}
}

// tie ends a request when a lease does.
func tie(lease context.Context, r *http.Request) {
	if end, ok := r.Context().Value(endKey{}).(context.CancelFunc); ok {
		untie := context.AfterFunc(lease, end)
		context.AfterFunc(r.Context(), func() { untie() })
	}
}
