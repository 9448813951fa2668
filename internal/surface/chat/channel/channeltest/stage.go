// Package channeltest has the suite that every channel passes, and what the local servers that they pass it against share.
package channeltest

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
)

// Service is a local server that is as strict as the real one, with people on it. It embeds a *Stage.
type Service interface {
	// Env has the variables that lead a channel to it. Those that end in TOKEN or SECRET are secrets.
	Env() map[string]string
	// Say has someone write a message, and returns the place that it should be answered at.
	Say(Saying) channel.Place
	// Press has someone press a button of a post, even one that it no longer has.
	Press(from string, p Post, b channel.Button)
	// Repeat delivers the last message or press once more, as the service might.
	Repeat()
	// Unacknowledged counts what it would deliver again. It is 0 for a service that goes by cursors.
	Unacknowledged() int
	Backstage() *Stage
}

// Saying is a message of someone's.
type Saying struct {
	// From is a name, such as "ada". The server gives each an account and a private room.
	From string
	Bot  bool
	// Group puts it in the room that all are in, in a new thread unless it has a Thread.
	Group  bool
	Thread string
	// Mention puts the bot's name before the text.
	Mention bool
	Text    string
	// File, unless it is "", is the name of one with the Content.
	File, Content string
}

// Post is a message of the bot's, as people see it.
type Post struct {
	ID string
	channel.Place
	// Key is what the server was given to know it by, if anything.
	Key string
	// Text is what is left once the service has taken its markup and escapes out.
	Text string
	// Styled has the parts of it that are bold or code.
	Styled []string
	// Effects names all else that the service has made of it: mentions, hidden links, previews and other markup.
	Effects       []string
	Buttons       []channel.Button
	File, Content string
}

// Fault is what goes wrong with a post.
type Fault int

const (
	// Limited is turned away for the rate, with a second to wait.
	Limited Fault = iota + 1
	// Unanswered is posted, and then the connection breaks.
	Unanswered
	// Dropped is not posted, and the connection breaks.
	Dropped
	// HeldAfter is posted. Then nothing happens until the client has gone.
	HeldAfter
	// HeldBefore is the same, but is not posted.
	HeldBefore
)

// Stage is the part of a Service that is the same for all: its address, the bot's posts, and faults.
type Stage struct {
	URL string
	t   testing.TB

	mu      sync.Mutex
	changed chan struct{}
	posts   []Post
	fault   Fault
	victim  string
	// up ends when the service goes down, and all requests with it.
	up         context.Context
	down       context.CancelFunc
	turnedAway int
}

// NewStage serves a service's API until the test ends. A handler has to return once its request's context ends.
func NewStage(t testing.TB, api http.Handler) *Stage {
	s := &Stage{t: t, changed: make(chan struct{})}
	s.SetDown(false)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var up context.Context
		if s.Read(func() { up = s.up }); up.Err() != nil {
			s.Change(func() { s.turnedAway++ })
			http.Error(w, "<html>no upstream for "+r.URL.String()+"</html>", http.StatusServiceUnavailable)
			return
		}
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(up, cancel)()
		api.ServeHTTP(w, r.WithContext(ctx))
	}))
	s.URL = server.URL
	t.Cleanup(func() {
		s.SetDown(true)
		server.Close()
	})
	return s
}

// Backstage implements Service.
func (s *Stage) Backstage() *Stage { return s }

// Read runs f under the lock that guards the stage, and the state of the server that embeds it.
func (s *Stage) Read(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Change is Read for an f that changes something, and wakes those who wait.
func (s *Stage) Change(f func()) {
	s.Read(func() {
		f()
		close(s.changed)
		s.changed = make(chan struct{})
	})
}

// Until waits for a condition, which it checks under the lock. It reports false if the context ends first.
func (s *Stage) Until(ctx context.Context, holds func() bool) (held bool) {
	for ctx.Err() == nil {
		var changed chan struct{}
		if s.Read(func() { held, changed = holds(), s.changed }); held {
			break
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return held
}

// patience is how long a test waits for what should happen at once.
const patience = 40 * time.Second

func (s *Stage) await(what string, holds func() bool) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	if !s.Until(ctx, holds) {
		s.t.Fatalf("still waiting for %s; the posts are %+v", what, s.Posts())
	}
}

// Violation fails the test, for a request that the real service would refuse or that breaks its rules.
func (s *Stage) Violation(format string, args ...any) {
	s.t.Errorf("the service objects: "+format, args...)
}

// SetDown ends all requests and answers new ones with 503, or stops doing so.
func (s *Stage) SetDown(down bool) {
	s.Change(func() {
		if down {
			s.down()
		} else {
			s.up, s.down = context.WithCancel(context.Background())
		}
	})
}

// AwaitTurnedAway waits until so many requests have found the service down.
func (s *Stage) AwaitTurnedAway(n int) {
	s.t.Helper()
	s.await("requests", func() bool { return s.turnedAway >= n })
}

// Spoil has a fault strike the next post that has some words in its text or its file's name.
func (s *Stage) Spoil(words string, f Fault) { s.Change(func() { s.fault, s.victim = f, words }) }

// AwaitFault waits until it has struck.
func (s *Stage) AwaitFault() {
	s.t.Helper()
	s.await("the fault", func() bool { return s.fault == 0 })
}

// Accept shows a post, which has its ID. If it reports false, the handler answers as the service does to too many requests.
func (s *Stage) Accept(r *http.Request, p Post) bool {
	_, _ = io.Copy(io.Discard, r.Body) // or the client's going is not noticed
	var f Fault
	s.Change(func() {
		if strings.Contains(p.Text+p.File, s.victim) {
			f, s.fault = s.fault, 0
		}
		if f == 0 || f == Unanswered || f == HeldAfter {
			s.posts = append(s.posts, p)
		}
	})
	if f == HeldAfter || f == HeldBefore {
		<-r.Context().Done()
	}
	if f > Limited {
		panic(http.ErrAbortHandler)
	}
	return f == 0
}

// Replace gives the post with p's room and ID its text and buttons, and returns it as it was.
func (s *Stage) Replace(p Post) (old Post, found bool) {
	s.Change(func() {
		if i := slices.IndexFunc(s.posts, func(q Post) bool { return q.ID == p.ID && q.Room == p.Room }); i >= 0 {
			old, found = s.posts[i], true
			p.Place, p.Key = old.Place, old.Key
			s.posts[i] = p
		}
	})
	return old, found
}

// Posts are all of the bot's so far.
func (s *Stage) Posts() (posts []Post) {
	s.Read(func() { posts = slices.Clone(s.posts) })
	return posts
}

// Await returns the first post that has some words in its text or its file's name, once there is one.
func (s *Stage) Await(words string) Post {
	s.t.Helper()
	return s.AwaitNth(1, words)
}

// AwaitNth is Await for a later one, counted from 1.
func (s *Stage) AwaitNth(n int, words string) Post {
	s.t.Helper()
	var found []Post
	s.await("a post with "+words, func() bool {
		found = slices.DeleteFunc(slices.Clone(s.posts), func(p Post) bool { return !strings.Contains(p.Text+p.File, words) })
		return len(found) >= n
	})
	return found[n-1]
}

// AwaitAcknowledged waits until a service has nothing left to deliver.
func AwaitAcknowledged(s Service) {
	stage := s.Backstage()
	stage.t.Helper()
	for {
		var seen chan struct{}
		if stage.Read(func() { seen = stage.changed }); s.Unacknowledged() == 0 {
			return
		}
		stage.await("an acknowledgement", func() bool { return stage.changed != seen })
	}
}
