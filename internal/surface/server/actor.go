package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/account"
	"github.com/belay/belay/internal/surface/desk"
)

// actor is a Caller who comes with no request. Its actions have the names of the API's operations.
type actor struct {
	s         *Server
	user, via string
}

// As implements desk.Host.
func (s *Server) As(user, via string) desk.Actor { return actor{s, user, via} }

var errUnwelcome = refuse(http.StatusForbidden, "disabled", "your account is disabled or gone; ask an administrator")

func (a actor) admit(ctx context.Context, scope Scope) (*Caller, error) {
	a.s.auth.leases.RLock()
	c, err := a.s.callerOf(ctx, account.Credential{User: a.user, Scopes: names(scopesOf[account.Owner])})
	a.s.auth.leases.RUnlock()
	switch {
	case errors.Is(err, errStranger), errors.Is(err, account.ErrNotFound):
		return nil, errUnwelcome
	case err != nil:
		return nil, err
	case !c.Can(scope):
		return nil, refuse(http.StatusForbidden, "scope", "your role is %s, which may only look; ask an administrator", c.member.Role)
	}
	c.Client, err = c.Home.Current(ctx)
	return c, err
}

// final marks what the API would refuse, unless that passes by itself.
func final(err error) error {
	p := classify(err)
	if p == nil || p.Status >= http.StatusInternalServerError || slices.Contains([]string{"busy", "gave_way", "too_many", "abandoned"}, p.Code) {
		return err
	}
	return desk.Refuse(err)
}

func looking[T any](ctx context.Context, a actor, look func(*Caller) (T, error)) (result T, err error) {
	c, err := a.admit(ctx, ScopeRead)
	if err == nil {
		result, err = look(c)
	}
	return result, final(err)
}

// act does something to a task, or makes one, and records that.
func (a actor) act(ctx context.Context, action, subject string, do func(context.Context, *Caller) (belay.Task, error)) (t belay.Task, err error) {
	e := &account.Entry{User: a.user, Action: action}
	c, err := a.admit(ctx, ScopeWrite)
	if err == nil {
		t, err = do(context.WithValue(ctx, entryKey{}, e), c)
	}
	if err == nil {
		e.Subject, e.Detail = cmp.Or(t.ID, subject), strings.TrimSpace(e.Detail+" (via "+a.via+")")
		a.s.audit(ctx, *e)
	}
	return shown(t, final(err))
}

func (a actor) Who(ctx context.Context) (desk.User, error) {
	return looking(ctx, a, func(c *Caller) (desk.User, error) {
		return desk.User{ID: c.User, Name: c.member.Name, CanWrite: c.Can(ScopeWrite), Admin: c.Can(ScopeAdmin)}, nil
	})
}

func (a actor) Folder(ctx context.Context, dir string) (string, error) {
	return looking(ctx, a, func(c *Caller) (string, error) { return c.project(dir) })
}

func (a actor) Start(ctx context.Context, key string, r desk.Request) (belay.Task, error) {
	order := belay.Order{Key: "desk " + cmp.Or(key, rand.Text())}
	return looking(ctx, a, func(c *Caller) (belay.Task, error) {
		return shown(c.once(ctx, order, func() (belay.Task, error) {
			return a.act(ctx, "createTask", "", func(ctx context.Context, c *Caller) (t belay.Task, err error) {
				body := NewTask{Prompt: r.Prompt, Dir: r.Dir, Repository: r.Repository, Agent: r.Agent, TermsBody: bodyOf(r.Terms), space: r.Space}
				if err = a.s.checkDisk(ctx, c.member, 0); err == nil {
					err = a.staging(ctx, c, r.Files, func(batch string) (err error) {
						body.Batch = batch
						t, err = c.submit(ctx, body, order)
						return err
					})
				}
				note(ctx, "", string(t.Project))
				return t, err
			})
		}))
	})
}

func bodyOf(t belay.Terms) TermsBody {
	return TermsBody{Terms: t, Time: Duration(t.MaxTime), Compute: Duration(t.CPUTime)}
}

// staging has files in a batch while it is used. They count against the same limits as uploads.
func (a actor) staging(ctx context.Context, c *Caller, files []desk.File, use func(batch string) error) error {
	if len(files) == 0 {
		return use("")
	}
	batch, room := rand.Text(), &c.Home.staged
	defer c.spend(batch, nil)
	room.enter(c.Client)
	defer room.leave()
	for _, f := range files {
		content, err := f.Open(ctx)
		if err == nil {
			err = cmp.Or(c.Client.Stage(batch, f.Name, counted{content, room}), content.Close(), a.s.checkDisk(ctx, c.member, 0))
		}
		if err != nil {
			return err
		}
	}
	return use(batch)
}

func (a actor) Send(ctx context.Context, key, id, text string, files ...desk.File) (belay.Task, error) {
	if got, _ := looking(ctx, a, func(c *Caller) (bool, error) { return c.Client.Got(ctx, id, key) }); got { // so no file is fetched again
		return a.Task(ctx, id)
	}
	return a.act(ctx, "sendMessage", id, func(ctx context.Context, c *Caller) (t belay.Task, err error) {
		err = a.staging(ctx, c, files, func(batch string) error {
			paths, err := c.Client.Staged(batch)
			if err == nil {
				t, err = c.Client.Say(ctx, id, belay.Message{Text: text, Files: paths, Key: key})
			}
			return err
		})
		return t, err
	})
}

func (a actor) Decide(ctx context.Context, id, request string, answer belay.Answer) (belay.Task, error) {
	return a.act(ctx, "decide", id, func(ctx context.Context, c *Caller) (belay.Task, error) {
		t, err := c.Client.Task(ctx, id)
		if err != nil {
			return t, err
		} else if !slices.ContainsFunc(t.Pending, func(p belay.Pending) bool { return p.ID == request }) {
			return t, desk.Refuse(desk.ErrStale)
		}
		noteDecision(ctx, c, id, Decision{Request: request, Answer: answer})
		return c.Client.Decide(ctx, id, request, answer)
	})
}

func (a actor) Pause(ctx context.Context, id string) (belay.Task, error) {
	return a.act(ctx, "pauseTask", id, func(ctx context.Context, c *Caller) (belay.Task, error) { return c.Client.Pause(ctx, id) })
}

func (a actor) Cancel(ctx context.Context, id string) (belay.Task, error) {
	return a.act(ctx, "cancelTask", id, func(ctx context.Context, c *Caller) (belay.Task, error) { return c.Client.Cancel(ctx, id) })
}

func (a actor) Resume(ctx context.Context, id string, terms belay.Terms) (belay.Task, error) {
	return a.act(ctx, "resumeTask", id, func(ctx context.Context, c *Caller) (belay.Task, error) { return c.resume(ctx, id, bodyOf(terms)) })
}

func (a actor) Task(ctx context.Context, id string) (belay.Task, error) {
	return looking(ctx, a, func(c *Caller) (belay.Task, error) { return shown(c.Client.Task(ctx, id)) })
}

func (a actor) Outputs(ctx context.Context, id string) ([]belay.Output, error) {
	return looking(ctx, a, func(c *Caller) ([]belay.Output, error) { return c.Client.Outputs(ctx, id) })
}

func (a actor) OpenOutput(ctx context.Context, id string, name belay.Path) (content io.ReadSeekCloser, o belay.Output, err error) {
	err = a.Look(ctx, func(c *belay.Local) (err error) {
		content, o, err = c.OpenOutput(ctx, id, name)
		return err
	})
	return content, o, err
}

func (a actor) Look(ctx context.Context, look func(*belay.Local) error) error {
	_, err := looking(ctx, a, func(c *Caller) (none, error) { return none{}, look(c.Client) })
	return err
}

func (a actor) Do(ctx context.Context, action, subject string, do func(*belay.Local) error) error {
	_, err := a.act(ctx, action, subject, func(_ context.Context, c *Caller) (belay.Task, error) { return belay.Task{}, do(c.Client) })
	return err
}
