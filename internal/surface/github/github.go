// Package github lets people start and continue tasks from issues and pull
// requests. Pushing, and the pull request itself, are the engine's.
package github

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/ghapi"
	"github.com/belay/belay/internal/surface/desk"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Path is where the server takes webhooks.
const Path = "/webhooks/github"

// The kinds of entries in the ledger, and of following.
const (
	kindRequest = "github.request"
	kindFailure = "github.failure"
	kindComment = "github.comment"
	kindNews    = "github"
)

const usualFixes = 3

// Surface is a server's.
type Surface struct {
	desk     *desk.Desk
	settings config.Hub
	site     ghapi.Client
	secret   []byte
}

// Open sets the surface to work. It returns nil if the settings list no repositories.
func Open(ctx context.Context, d *desk.Desk, owner *belay.Local) (_ *Surface, err error) {
	s := &Surface{desk: d, settings: d.Settings.GitHub}
	if len(s.settings.Repositories) == 0 {
		return nil, nil
	}
	set := &s.settings
	set.User, set.Label, set.Mention = cmp.Or(set.User, "owner"), cmp.Or(set.Label, "belay"), cmp.Or(strings.TrimPrefix(set.Mention, "@"), "belay")
	set.MaxFixes = cmp.Or(set.MaxFixes, new(usualFixes))
	secret, err := d.Secret(config.GitHubWebhookSecret)
	if s.secret = []byte(secret); err == nil {
		s.site, err = owner.GitHub()
	}
	switch {
	case err != nil:
		return nil, err
	case secret == "":
		return nil, fmt.Errorf("%w: github.repositories needs the webhook's secret; set %s", belay.ErrInvalid, config.GitHubWebhookSecret)
	case !s.site.Known():
		return nil, fmt.Errorf("%w: github.repositories needs credentials; set GITHUB_TOKEN, or %s and %s", belay.ErrInvalid, config.GitHubAppID, config.GitHubAppKey)
	}
	if _, err := s.actor().Who(ctx); err != nil {
		d.Log.Warn("github.user is the id of nobody who may use this server, so webhooks start nothing", "error", err)
	}
	if err := d.Migrate(ctx, "github", migrations); err != nil {
		return nil, err
	}
	desk.Handle(d, kindRequest, sorted(s.answer))
	desk.Handle(d, kindFailure, sorted(s.mend))
	desk.Handle(d, kindComment, sorted(s.comment))
	d.OnNews(kindNews, s.tell)
	d.Go("GitHub's missed deliveries", s.keepUp)
	return s, nil
}

func (s *Surface) actor() desk.Actor { return s.desk.As(s.settings.User, "github") }

// sorted tells the ledger which of GitHub's errors will pass.
func sorted[T any](do func(context.Context, *desk.Attempt, T) error) func(context.Context, *desk.Attempt, T) error {
	return func(ctx context.Context, a *desk.Attempt, body T) error { return sort(do(ctx, a, body)) }
}

func sort(err error) error {
	e, theirs := errors.AsType[*ghapi.Error](err)
	switch {
	case errors.Is(err, belay.ErrNotFetched):
		return errors.New(err.Error()) // and so no refusal
	case errors.Is(err, ghapi.ErrNotInstalled):
		return desk.Refuse(err)
	case !theirs:
		return err
	case e.Passing || e.Status == 0 || e.Status == http.StatusUnauthorized: // the owner can mend a token
		return desk.RetryAfter(max(0, time.Until(e.Until)), err)
	}
	return desk.Refuse(err)
}

// thread is an issue or a pull request.
type thread struct {
	Repo   ghapi.Repo
	Number int
	Pull   bool
}

func (t thread) String() string {
	return fmt.Sprintf("%s#%d", strings.ToLower(string(t.Repo)), t.Number)
}

// path is that of the thread among the repository's "issues" or "pulls".
func (t thread) path(among string) string {
	return fmt.Sprintf("/repos/%s/%s/%d", t.Repo, among, t.Number)
}

// scope is the permission that covers the thread's comments.
func (t thread) scope() string {
	if t.Pull {
		return "pull_requests"
	}
	return "issues"
}

// find returns the newest task that pushes to a repository and fits, or one with no id.
// It passes over those in a folder of the user's, which is not for everyone with write access to read.
func (s *Surface) find(ctx context.Context, repo ghapi.Repo, fits func(belay.Task) bool) (found belay.Task, err error) {
	err = s.actor().Look(ctx, func(c *belay.Local) error {
		tasks, _ := c.Tasks(ctx) // one that cannot be read cannot go on
		for _, t := range tasks {
			if to, _ := s.site.Repo(t.Push.Repository); t.Repository != "" && strings.EqualFold(string(to), string(repo)) && fits(t) {
				found = t
				break
			}
		}
		return ctx.Err()
	})
	return found, err
}
