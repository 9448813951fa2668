package ghapi

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// quota is what GitHub counts one credential's requests against.
type quota struct {
	name string
	// turn is held for a request, since GitHub asks for one at a time, and for a second between many that write.
	turn   chan struct{}
	writes *rate.Limiter

	mu        sync.Mutex
	remaining int // or -1 while that is not known
	until     time.Time
	strikes   int // refusals in a row that have named no time
}

// quotas are the process's, as all its tasks draw on the same.
var quotas sync.Map

func (c Client) quota(kind string) *quota {
	q := &quota{name: strings.TrimPrefix(c.User+"/"+kind, "/"), turn: make(chan struct{}, 1), writes: rate.NewLimiter(1, 20), remaining: -1}
	if c.Passing {
		return q
	}
	known, _ := quotas.LoadOrStore(c.identity()+q.name, q)
	return known.(*quota)
}

// Remaining says how many requests each credential had left when it was last used, by a name that gives nothing away.
func Remaining() map[string]int {
	left := map[string]int{}
	for _, v := range quotas.Range {
		q := v.(*quota)
		if q.mu.Lock(); q.remaining >= 0 {
			left[q.name] = q.remaining
		}
		q.mu.Unlock()
	}
	return left
}

// enter waits for a request's turn. While a limit lasts, nothing is sent.
func (q *quota) enter(ctx context.Context, method string) (leave func(), err error) {
	select {
	case q.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	q.mu.Lock()
	until := q.until
	q.mu.Unlock()
	if time.Now().Before(until) {
		err = limited(until)
	} else if method != http.MethodGet {
		err = q.writes.Wait(ctx)
	}
	if err != nil {
		<-q.turn
		return nil, err
	}
	return func() { <-q.turn }, nil
}

func limited(until time.Time) *Error {
	return &Error{Message: "GitHub's rate limit is reached", Passing: true, Until: until}
}

// note takes in what an answer says of the limits. It returns an error if one of them has refused the request.
func (q *quota) note(status int, h http.Header, message string, now time.Time) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	remaining, unknown := strconv.Atoi(h.Get("X-Ratelimit-Remaining"))
	spent := unknown == nil && remaining == 0
	if unknown == nil {
		q.remaining = remaining
	}
	if reset, err := strconv.ParseInt(h.Get("X-Ratelimit-Reset"), 10, 64); spent && err == nil {
		theirs, err := http.ParseTime(h.Get("Date")) // by whose clock that is
		if err != nil {
			theirs = now
		}
		q.until = now.Add(max(time.Unix(reset, 0).Sub(theirs), time.Second))
	}
	seconds, unsaid := strconv.Atoi(h.Get("Retry-After"))
	if status != http.StatusTooManyRequests && (status != http.StatusForbidden || !spent && unsaid != nil && !strings.Contains(strings.ToLower(message), "rate limit")) {
		q.strikes = 0
		return nil
	}
	if after := now.Add(time.Duration(seconds) * time.Second); unsaid == nil && after.After(q.until) {
		q.until = after
	} else if unsaid != nil && !q.until.After(now) {
		q.until = now.Add(time.Minute << min(q.strikes, 6))
		q.strikes++
	}
	return limited(q.until)
}
