package guest

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// protocol counts the changes to the wire format. A guest can outlive an upgrade of Belay.
const protocol = 3

// Claim makes a connection the one that the guest obeys, in place of any other.
type Claim struct {
	// Lease is how long the guest waits for a new owner once this one is gone.
	Lease time.Duration `json:"lease,omitempty"`
	// Committed is the position in the journal of the last snapshot. If the
	// guest's last scan did not get that far, the next one reports it again.
	Committed int64 `json:"committed,omitempty"`
	// Epoch orders the owners of a cluster. One that a later one has replaced is refused.
	Epoch int64 `json:"epoch,omitempty"`
}

type claimed struct {
	Protocol int  `json:"protocol"`
	Restored bool `json:"restored"`
}

// ownership is who commands the guest, and for how long it goes on without them.
type ownership struct {
	end  func()
	over <-chan struct{}

	mu      sync.Mutex
	owner   *yamux.Session
	epoch   int64
	changed chan struct{} // closed when there is a new owner
}

func newOwnership() *ownership {
	ctx, cancel := context.WithCancel(context.Background())
	return &ownership{end: cancel, over: ctx.Done(), changed: make(chan struct{})}
}

func (o *ownership) claim(mux *yamux.Session, c Claim) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if c.Epoch < o.epoch {
		return false
	}
	o.epoch = c.Epoch
	close(o.changed)
	old, changed := o.owner, make(chan struct{})
	if o.owner, o.changed = mux, changed; old != nil && old != mux {
		_ = old.Close()
	}
	go func() {
		<-mux.CloseChan()
		select {
		case <-changed:
		case <-time.After(c.Lease):
			if !closed(changed) {
				o.end()
			}
		}
	}()
	return true
}

func (o *ownership) current() (owner *yamux.Session, changed <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.owner, o.changed
}

// Over is closed when the guest has to end: it was told to, or its lease ran out.
func (s *Server) Over() <-chan struct{} { return s.ownership.over }

// Unclaimed reports whether the guest has never had an owner.
func (s *Server) Unclaimed() bool {
	owner, _ := s.ownership.current()
	return owner == nil
}

// Outlast returns when the guest is Over, or when its first connection ends and nobody has claimed it.
func (s *Server) Outlast(hungUp <-chan struct{}) {
	select {
	case <-s.Over():
	case <-hungUp:
		if !s.Unclaimed() {
			<-s.Over()
		}
	}
}

// results runs each keyed request once, however often and by whom it is sent.
type results struct {
	mu     sync.Mutex
	recent []*result
}

type result struct {
	key    string
	giveUp func()
	done   chan struct{}
	value  any
	err    error
}

// keptResults is more than one call and its hooks can need.
const keptResults = 64

// once returns the request of that key, and starts it if it is new.
func (rs *results) once(key string, do func(context.Context) (any, error)) *result {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if i := slices.IndexFunc(rs.recent, func(r *result) bool { return r.key == key }); i >= 0 {
		return rs.recent[i]
	}
	ctx, cancel := context.WithCancel(context.Background())
	r := &result{key: key, giveUp: cancel, done: make(chan struct{})}
	rs.recent = append(rs.recent[max(0, len(rs.recent)-keptResults):], r)
	go func() {
		defer close(r.done)
		r.value, r.err = do(ctx)
	}()
	return r
}
