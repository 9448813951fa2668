package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/belay/belay/internal/egress"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/web"
)

// sightings returns the test of whether a task has not made a URL up.
func sightings(state *task.State) func(url string) bool {
	said := sync.OnceValue(func() []string { return web.Links(strings.Join(state.Words(), "\n")) })
	return func(url string) bool { return state.Sighted(task.LinkTo(url)) || slices.Contains(said(), url) }
}

// sighted returns the links in a text that pass it.
func sighted(state *task.State, text string) (links []task.Link) {
	seen := sightings(state)
	for _, url := range web.Links(text) {
		if seen(url) {
			links = append(links, task.LinkTo(url))
		}
	}
	return links
}

// browsing is the tools' way to the web, for use while the session is waiting.
type browsing struct{ s *Session }

func (b browsing) Sighted(url string) bool {
	b.s.mu.Lock()
	defer b.s.mu.Unlock()
	return sightings(b.s.State)(url)
}

func (b browsing) Cache() *web.Cache { return &b.s.pages }

func (b browsing) Search(ctx context.Context, query string) (web.Results, error) {
	b.s.mu.Lock()
	e, model := b.s.engine, b.s.State.Route.Model
	b.s.mu.Unlock()
	found, err := web.Searcher{Settings: e.Settings.Search, Getenv: e.Key, Models: e.Models}.Search(ctx, model, query)
	b.s.mu.Lock()
	defer b.s.mu.Unlock()
	b.s.meter(model, found.Usage)
	return found, err
}

func (b browsing) Client(first policy.Action, roam bool) (*http.Client, func()) {
	s := b.s
	host, _ := first.Target()
	roams := "a redirect from " + host
	if first.Kind == policy.Tool {
		roams = "the call of " + first.Subject
	}
	proxy := s.engine.proxy(egress.Config{
		Admit: func(ctx context.Context, action policy.Action) (named bool, err error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			if action == first {
				return s.policy().Names(action), nil
			}
			// A redirect. The one to HTTPS on the same host is no step further.
			to, port := action.Target()
			act := task.Act{Rule: action.Rule()}
			answer, err := s.rule(ctx, action, act)
			if usual := answer == (ruling{Verdict: policy.Ask}); usual && (roam || to == host && port == 443) {
				answer = ruling{Verdict: policy.Allow, by: roams}
			}
			switch {
			case err != nil:
			case answer.Verdict == policy.Deny:
				err = errors.Join(fmt.Errorf("%s is denied by %s", action.Subject, answer.by), s.record(ctx, task.Forbidden{Act: act, Why: "denied by " + answer.by}))
			case answer.Verdict == policy.Ask || answer.request != "" && !s.lasts(act):
				err = &web.Error{Failure: task.Failure{
					Code: "needs_approval", Step: action.Subject + " needs the user's approval", Suggestion: "Fetch that URL itself, which asks them.",
				}}
			default:
				err = s.record(ctx, task.Permitted{Act: act, By: answer.by, Outside: true})
			}
			return s.policy().Names(action), err
		},
	})
	return &http.Client{Transport: proxy}, proxy.Close
}

// lasts reports whether a person's yes to an act is for the whole task.
func (s *Session) lasts(act task.Act) bool {
	g, _ := s.grant(act)
	return g.Scope == task.ForTask
}

// Public returns a client that reaches any public address, and no private one but those that the settings name.
func (e *Engine) Public() (client *http.Client, done func()) {
	proxy := e.Outward()
	return &http.Client{Transport: proxy}, proxy.Close
}

// Outward is the transport of such a client.
func (e *Engine) Outward() *egress.Proxy {
	return e.proxy(egress.Config{Admit: func(context.Context, policy.Action) (named bool, err error) { return false, nil }})
}
