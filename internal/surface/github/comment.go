package github

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/ghapi"
	"github.com/belay/belay/internal/surface/desk"
	"github.com/belay/belay/internal/task"
)

// note is a comment to be made.
type note struct {
	Thread thread
	Text   string
}

func (s *Surface) note(th thread, key, text string) desk.Entry {
	return desk.Entry{Kind: kindComment, Key: key, Lane: th.String(), User: s.settings.User, Body: note{th, text}}
}

// comment makes a note's comment. Each has a mark of its own, by which it is found if a try was cut off.
func (s *Surface) comment(ctx context.Context, a *desk.Attempt, n note) error {
	api, err := s.site.On(ctx, n.Thread.Repo, ghapi.Permissions{n.Thread.scope(): "write"})
	if err != nil {
		return err
	}
	type comment struct {
		Body string `json:"body"`
		URL  string `json:"html_url,omitempty"`
	}
	path, mark := n.Thread.path("issues")+"/comments", ghapi.Mark(fmt.Sprintf("note %.12x", sha256.Sum256([]byte(a.Key))))
	if a.Tries > 1 {
		since := a.Created.Add(-time.Hour).UTC().Format(time.RFC3339) // either clock may be off
		for c, err := range ghapi.List[comment](ctx, api, path, url.Values{"since": {since}}) {
			if a.Receipt = c.URL; err != nil || strings.HasPrefix(c.Body, mark) {
				return err
			}
		}
	}
	var made comment
	err = api.Do(ctx, "POST "+path, comment{Body: mark + "\n" + n.Text}, &made)
	a.Receipt = made.URL
	return err
}

// asker is the data of a following. Each request has its own, so that the end of one never ends that of the next.
type asker struct {
	Thread thread
	Key    string
}

func (s *Surface) following(th thread, key, id string, after int64) desk.Following {
	data, _ := json.Marshal(asker{th, key}) // plain data always encodes
	return desk.Following{Kind: kindNews, User: s.settings.User, Task: id, After: after, Data: string(data)}
}

// tell says where it was asked for how a task has stopped.
func (s *Surface) tell(_ context.Context, n *desk.News) error {
	var by asker
	if err := json.Unmarshal([]byte(n.Data), &by); err != nil || n.Gone || !n.Stopped() {
		return desk.Refuse(err)
	}
	var stop int64
	for _, e := range n.Events {
		switch e.Fact.(type) {
		case belay.Stopped, belay.Halted:
			stop = e.Seq
		}
	}
	// Requests that one turn has served share the key, and so the comment.
	n.Post(s.note(by.Thread, fmt.Sprint(by.Thread, " ", n.Task, " ", stop), s.standing(n.Now, by.Thread)))
	if n.Now.State == belay.Done || n.Now.State == belay.Cancelled {
		n.Unfollow()
	}
	return nil
}

func (s *Surface) standing(t belay.Task, th thread) string {
	link, quoted := s.link(t.ID), ghapi.Quote(task.Clip(t.Reason, maxComment/8))
	switch u := t.Upstream; {
	case t.State == belay.Done && u.PullRequest != "" && u.Number != th.Number:
		return fmt.Sprintf("%s is done, in %s\n\n%s", link, u.PullRequest, ghapi.Report(t, u.Commit, u.Exact))
	case t.State == belay.Done && u.Commit != "":
		return fmt.Sprintf("%s is done.\n\n%s", link, ghapi.Report(t, u.Commit, u.Exact))
	case t.State == belay.Done && len(t.Changes) > 0:
		return fmt.Sprintf("%s is done. Its changes are not pushed; `belay diff %s` shows them.\n\n%s", link, t.ID, ghapi.Report(t, "", false))
	case t.State == belay.Done:
		return fmt.Sprintf("%s is done, and has changed nothing.\n\n%s", link, ghapi.Report(t, "", false))
	case len(t.Pending) > 0 && t.Pending[0].Kind == task.Question:
		question := strings.Join(append([]string{t.Pending[0].Summary}, t.Pending[0].Options...), "\n- ")
		return fmt.Sprintf("%s has a question:\n\n%s\n\nMention %s in your answer.", link, ghapi.Quote(task.Clip(question, maxComment)), s.handle())
	case len(t.Pending) > 0:
		return fmt.Sprintf("%s needs an approval:\n\n%s\n\nNo comment can give that. Use its page, or `belay approve %s %s`.",
			link, ghapi.Quote(task.Clip(t.Pending[0].Summary, maxComment/8)), t.ID, t.Pending[0].ID)
	case t.State == belay.Cancelled || t.State == belay.Paused:
		return fmt.Sprintf("%s is %s.", link, t.State)
	}
	return fmt.Sprintf("%s needs a person, as it is %s:\n\n%s\n\n`belay show %s` says how it can go on.", link, t.State, quoted, t.ID)
}

func (s *Surface) link(id string) string {
	return fmt.Sprintf("[Task %s](%s/tasks/%[1]s)", id, s.desk.URL)
}

// handle is how to mention Belay. As code it notifies nobody, and can be copied.
func (s *Surface) handle() string { return "`@" + s.settings.Mention + "`" }
