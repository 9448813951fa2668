package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/clone"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/ghapi"
	"github.com/belay/belay/internal/task"
)

// pushTime bounds one try at a push.
const pushTime = 10 * time.Minute

// aim names the repository in terms that want a push, so that the consent is
// for that one alone, and refuses them now if they could only fail later.
func (s *Session) aim(ctx context.Context, terms *task.Terms) (err error) {
	p, e := &terms.Push, s.engine
	switch {
	case !p.Wanted():
		return nil
	case p.Branch != "" && !clone.ValidBranch(p.Branch):
		return fmt.Errorf("%q is no valid name for a branch", p.Branch)
	case p.Repository != "":
	case s.State.Repository != "":
		p.Repository, p.Base, err = e.Locate(s.State.Repository)
		p.Base = strings.TrimPrefix(p.Base, "refs/heads/")
	case s.ws.Repo != nil:
		if p.Repository, p.Base = s.ws.Repo.Origin(ctx); filepath.IsAbs(p.Repository) {
			p.Repository = "file://" + filepath.ToSlash(p.Repository)
		}
		if p.Repository != "" {
			p.Repository, _, err = e.Locate(p.Repository)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot push to the project's remote: %w", err)
	} else if p.Repository == "" {
		return errors.New("there is nowhere to push to: the project is no git repository with a remote; name one with `belay run --repo`")
	} else if i := slices.IndexFunc(terms.Env, func(name string) bool { return slices.Contains(config.GitHubSecrets(), name) }); i >= 0 {
		return fmt.Errorf("%s stays out of the sandbox of a task that pushes; leave it out of --env", terms.Env[i])
	}
	repo, onSite := e.Site().Repo(p.Repository)
	if !onSite || !p.PullRequest {
		return nil
	}
	c, err := e.gitHubFor(repo)
	if err == nil && !c.Known() {
		web := c.Web[strings.Index(c.Web, "//")+2:]
		err = fmt.Errorf("a pull request needs a token or a GitHub App; set GITHUB_TOKEN, or store it with `belay secret set GITHUB_TOKEN --host %s`", web)
	}
	return err
}

// publish makes one try at getting the work to its branch and its pull request.
// Each step first looks at the other side, so it can be repeated after any crash.
func (s *Session) publish(ctx context.Context, after time.Time) error {
	if time.Now().Before(after) {
		s.closeBox()
		return errors.Join(s.waitUntil(ctx, after, "its repository's host"), s.CatchUp(context.WithoutCancel(ctx)))
	}
	try, cancel := context.WithTimeoutCause(ctx, pushTime, fmt.Errorf("%w: it takes too long", clone.ErrUnreached))
	defer cancel()
	err := s.atBranch(try, func(b *branch) error { return b.publish(try) })
	refusal, _ := errors.AsType[*ghapi.Error](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return nil //nolint:nilerr // Next knows why
	case errors.Is(err, errPulled): // the task meets what is new, and the checks see it
		return s.wake(ctx)
	case refusal != nil && refusal.Passing:
		return s.Append(ctx, task.Delayed{Reason: s.redact(err.Error()), Until: refusal.Until})
	case errors.Is(err, clone.ErrUnreached), errors.Is(err, clone.ErrMoved), try.Err() != nil:
		return s.Append(ctx, task.Delayed{Reason: s.redact(err.Error())})
	}
	return fmt.Errorf("the work is done, but not delivered to %s: %w", s.State.Push.Repository, err)
}

// followBranch lets a turn in a clone begin from what others have pushed. If that fails, publish makes up for it.
func (s *Session) followBranch(ctx context.Context) {
	if st := s.State; st.Repository == "" || !st.Push.Wanted() || st.Push.Branch+st.Upstream.Branch == "" || s.parent != nil || !st.Between() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	_ = s.atBranch(ctx, func(b *branch) error { return b.pull(ctx) })
}

func (b *branch) publish(ctx context.Context) error {
	repo, onSite := b.engine.Site().Repo(b.State.Push.Repository)
	if !onSite || !b.State.Push.PullRequest {
		if err := b.push(ctx); err != nil {
			return err
		} else if b.State.Push.PullRequest {
			note := fmt.Sprintf("No pull request is opened, as the repository is not on %s. For a GitHub Enterprise, set GH_HOST.", b.engine.Site().Web)
			return b.Append(ctx, append(b.warnings([]string{note}), task.Published{})...)
		}
		return b.Append(ctx, task.Published{})
	}
	c, err := b.engine.gitHubFor(repo)
	if err != nil {
		return err
	}
	// Opening one reads its branches.
	api, err := c.On(ctx, repo, ghapi.Permissions{"pull_requests": "write", "contents": "read"})
	if err != nil {
		return err
	}
	pull, err := api.FindPull(ctx, repo, b.name, b.ID, b.State.Upstream.Number)
	if err != nil {
		return err
	} else if pull != nil && !pull.Open() {
		return fmt.Errorf("%s is closed; reopen it, or have another opened with `belay resume %s --push NEW-BRANCH`", pull.URL, b.ID)
	} else if err := b.push(ctx); err != nil {
		return err
	} else if b.tip == "" {
		return b.Append(ctx, task.Published{})
	}
	text := ghapi.Report(b.State.Summary(b.ID), b.tip, b.State.Upstream.Exact)
	if pull == nil {
		pull, err = api.OpenPull(ctx, repo, b.name, b.base, b.ID, ghapi.Inert(task.Subject(b.State.Prompt)), text)
		if ghapi.StatusOf(err) == http.StatusUnprocessableEntity { // a request from before a crash may have got there first
			if twin, _ := api.FindPull(ctx, repo, b.name, b.ID, 0); twin != nil {
				pull, err = twin, nil
			}
		}
	}
	if err == nil {
		err = api.Describe(ctx, repo, *pull, b.ID, text)
	}
	if err != nil {
		return err
	}
	return b.Append(ctx, task.Published{PullRequest: pull.URL, Number: pull.Number})
}
