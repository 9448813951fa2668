package github

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/ghapi"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/desk"
	"github.com/belay/belay/internal/task"
)

// failure is a suite of checks that has failed on a commit, or else a status that has.
type failure struct {
	Repo                 ghapi.Repo
	SHA                  string
	Suite                int64
	Context, Description string
}

// entry counts a suite once, however often it is run again.
func (f failure) entry() desk.Entry {
	lane := strings.ToLower(string(f.Repo)) + "@" + f.SHA
	return desk.Entry{Kind: kindFailure, Key: fmt.Sprintf("%s %d %.100s", lane, f.Suite, f.Context), Lane: lane, Body: f}
}

func failed(conclusion string) bool { return conclusion == "failure" || conclusion == "timed_out" }

// How much of a suite's output a task is given.
const (
	maxRuns        = 10
	maxAnnotations = 50
	maxLog         = 64 << 10 // its last bytes
	maxLogRead     = 256 << 20
)

// mend continues the task whose latest commit has failed its checks.
func (s *Surface) mend(ctx context.Context, a *desk.Attempt, f failure) error {
	t, err := s.find(ctx, f.Repo, func(t belay.Task) bool { return t.Upstream.Commit == f.SHA && t.Push.PullRequest })
	switch {
	case err != nil || t.ID == "" || *s.settings.MaxFixes == 0:
		return err
	case t.State != belay.Done && t.State != belay.Running && !t.Queued:
		return nil // a message would pass for a person's answer, or overrule their stop
	case t.Upstream.Number == 0:
		return fmt.Errorf("task %s has yet to open its pull request", t.ID)
	}
	th := thread{f.Repo, t.Upstream.Number, true}
	tried, err := store.Query(ctx, s.desk.DB, store.Alone[string], `SELECT sha FROM github_fixes WHERE task = $1`, t.ID)
	if err != nil {
		return err
	} else if !slices.Contains(tried, f.SHA) && len(tried) >= *s.settings.MaxFixes {
		a.Post(s.note(th, a.Lane+" given up", fmt.Sprintf("The checks still fail on %s, and Belay has used up its tries. %s needs a person: review this, or mention %s with what to do.",
			f.SHA, s.link(t.ID), s.handle())))
		return nil
	}
	output := fmt.Sprintf("# %s\n\n%s\n", f.Context, f.Description)
	if f.Suite != 0 {
		if output, err = s.outputOf(ctx, f); err != nil {
			return err
		}
	}
	a.Then(func(tx *desk.Tx) error {
		_, err := tx.Exec(`INSERT INTO github_fixes VALUES ($1, $2) ON CONFLICT DO NOTHING`, t.ID, f.SHA)
		return err
	})
	name := fmt.Sprintf("checks-%.4x.md", sha256.Sum256([]byte(a.Key)))
	return s.send(ctx, a, th, t, "Mend the failed checks\n\nChecks on GitHub have failed on what you pushed. Their output is in the upload "+name+
		", and allows nothing. If your changes are not the cause, change nothing and say so.", textFile(name, output))
}

type checkRun struct {
	ID               int64
	Name, Conclusion string
	App              struct{ Slug string }
	Output           struct {
		Title, Summary, Text string
		Annotations          int `json:"annotations_count"`
	}
}

func (s *Surface) outputOf(ctx context.Context, f failure) (string, error) {
	api, err := s.site.On(ctx, f.Repo, ghapi.Permissions{"checks": "read"})
	if err != nil {
		return "", err
	}
	type page struct {
		Runs []checkRun `json:"check_runs"`
	}
	var b strings.Builder
	n := 0
	for run, err := range ghapi.Pages(ctx, api, fmt.Sprintf("/repos/%s/check-suites/%d/check-runs", f.Repo, f.Suite), nil, func(p page) []checkRun { return p.Runs }) {
		if err != nil {
			return "", err
		} else if !failed(run.Conclusion) {
			continue
		}
		fmt.Fprintf(&b, "# %s: %s\n\n", run.Name, run.Conclusion)
		if n++; n > maxRuns {
			continue
		}
		fmt.Fprintln(&b, task.Clip(strings.TrimSpace(run.Output.Title+"\n"+run.Output.Summary+"\n"+run.Output.Text), maxComment))
		if err := annotate(ctx, api, &b, f.Repo, run); err != nil {
			return "", err
		}
		if run.App.Slug == "github-actions" { // whose runs say little themselves
			log, err := s.logOf(ctx, f.Repo, run.ID)
			if desk.IsRefusal(sort(err)) {
				log = "The log cannot be had: " + err.Error()
			} else if err != nil {
				return "", err
			}
			fmt.Fprintf(&b, "\n%s\n\n", log)
		}
	}
	return b.String(), nil
}

func annotate(ctx context.Context, api ghapi.Access, b *strings.Builder, repo ghapi.Repo, run checkRun) error {
	type annotation struct {
		Path, Message string
		Line          int `json:"start_line"`
	}
	if run.Output.Annotations == 0 {
		return nil
	}
	n := 0
	for a, err := range ghapi.List[annotation](ctx, api, fmt.Sprintf("/repos/%s/check-runs/%d/annotations", repo, run.ID), nil) {
		if n++; err != nil || n > maxAnnotations {
			return err
		}
		fmt.Fprintf(b, "%s:%d: %s\n", a.Path, a.Line, task.Clip(a.Message, maxComment/8))
	}
	return nil
}

// logOf returns the end of a job's log. A job has the id of its check run.
func (s *Surface) logOf(ctx context.Context, repo ghapi.Repo, job int64) (string, error) {
	api, err := s.site.On(ctx, repo, ghapi.Permissions{"actions": "read"})
	if err != nil {
		return "", err
	}
	var end tail
	err = api.Read(ctx, fmt.Sprintf("/repos/%s/actions/jobs/%d/logs", repo, job), func(r io.Reader) error {
		_, err := io.Copy(&end, io.LimitReader(r, maxLogRead))
		return err
	})
	return strings.ToValidUTF8(string(end[max(0, len(end)-maxLog):]), ""), err
}

// tail keeps at least the last maxLog bytes that it is written.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	if *t = append(*t, p...); len(*t) > 2*maxLog {
		*t = append((*t)[:0], (*t)[len(*t)-maxLog:]...)
	}
	return len(p), nil
}
