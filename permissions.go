package belay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/user"
	"slices"

	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
)

// Answer is what a person says to a request.
type Answer string

// Once lets one command or call go ahead. No holds for the rest of the task.
const (
	No      Answer = "no"
	Once    Answer = Answer(task.Once)
	ForTask Answer = Answer(task.ForTask)
	Always  Answer = Answer(task.Always)
)

// Decide answers one of a task's pending requests. The request may be left
// empty if there is only one.
func (c *Local) Decide(ctx context.Context, id, request string, answer Answer) (Task, error) {
	return c.input(ctx, id, func(t Task) (task.Input, error) {
		i := slices.IndexFunc(t.Pending, func(p Pending) bool { return request == "" || p.ID == request })
		switch {
		case !slices.Contains([]Answer{No, Once, ForTask, Always}, answer):
			return nil, invalid(fmt.Errorf("%q is no answer", answer))
		case t.Parent != "":
			return nil, invalid(fmt.Errorf("task %s is a subagent of task %s, which has its requests", t.ID, t.Parent))
		case i < 0:
			return nil, invalid(fmt.Errorf("task %s waits for no such decision; `belay show %[1]s` says how it stands", t.ID))
		case request == "" && len(t.Pending) > 1:
			return nil, invalid(fmt.Errorf("task %s has several requests; name one, as `belay show %[1]s` lists them", t.ID))
		case t.Pending[i].Kind == task.Question:
			return nil, invalid(fmt.Errorf("task %s asks a question; answer it with `belay send %[1]s TEXT`", t.ID))
		}
		p := t.Pending[i]
		decided := Decided{Request: p.ID, Approved: answer != No, By: c.person()}
		if decided.Approved {
			decided.Scope = task.Scope(answer)
		}
		if answer != Always {
			return decided, nil
		} else if p.Act == nil {
			return nil, invalid(errors.New("that cannot be allowed always; undelivered paths go under `carry` in the settings"))
		}
		return decided, c.journal.Consent(ctx, journal.Consent{Kind: journal.AllowedRule, Subject: p.Act.Rule, By: decided.By})
	})
}

// person names the user, for the record.
func (c *Local) person() string {
	if t := c.engine.Tenancy; t != nil {
		return t.Name
	} else if u, err := user.Current(); err == nil {
		return u.Username
	}
	return cmp.Or(c.engine.Getenv("USER"), "the user")
}

// Permission is a rule or an answer that is in force.
type Permission struct {
	Rule string `json:"rule"`
	// Detail narrows an answer for once, or a no, to a call with these arguments.
	Detail string `json:"detail,omitempty"`
	// Effect is allow, ask, deny or trust.
	Effect string `json:"effect"`
	// Scope is settings, always, task or once. The last two name a Task.
	Scope string `json:"scope"`
	Task  string `json:"task,omitempty"`
	By    string `json:"by,omitempty"`

	request string
}

// Permissions lists the rules of the user's settings, their answers that still
// hold, and the projects that they trust.
func (c *Local) Permissions(ctx context.Context) ([]Permission, error) {
	list, access := []Permission{}, c.engine.Settings.Access
	for i, rules := range [][]string{access.Deny, access.Ask, access.Allow} {
		for _, rule := range rules {
			list = append(list, Permission{Rule: rule, Effect: []string{"deny", "ask", "allow"}[i], Scope: "settings"})
		}
	}
	for _, kind := range [][2]string{{journal.AllowedRule, "allow"}, {journal.TrustedProject, "trust"}} {
		consents, err := c.journal.Consents(ctx, kind[0])
		if err != nil {
			return nil, err
		}
		for _, consent := range consents {
			list = append(list, Permission{Rule: consent.Subject, Effect: kind[1], Scope: string(Always), By: consent.By})
		}
	}
	tasks, err := c.journal.Summaries(ctx)
	for _, t := range tasks {
		for _, g := range t.Grants {
			p := Permission{Rule: g.Rule, Detail: g.Detail, Effect: "deny", Scope: string(ForTask), Task: t.ID, By: g.By, request: g.Request}
			if g.Approved {
				p.Effect = "allow"
			}
			if g.Scope == task.ForTask {
				p.Detail = ""
			} else if g.Approved {
				p.Scope = string(Once)
			}
			list = append(list, p)
		}
	}
	return list, err
}

// Revoke takes back every answer for a rule, as Permissions spells it, or the
// trust in a project. It returns what it took back.
func (c *Local) Revoke(ctx context.Context, rule string) (revoked []Permission, err error) {
	all, err := c.Permissions(ctx)
	for _, p := range all {
		switch {
		case err != nil:
			return revoked, engine.Explain(err)
		case p.Rule != rule || p.Scope == "settings":
			continue
		case p.Task != "":
			err = c.journal.Send(ctx, p.Task, task.Revoked{Request: p.request, By: c.person()})
		case p.Effect == "trust":
			_, err = c.journal.Revoke(ctx, journal.TrustedProject, rule)
		default:
			_, err = c.journal.Revoke(ctx, journal.AllowedRule, rule)
		}
		revoked = append(revoked, p)
	}
	if err == nil && revoked == nil {
		err = invalid(fmt.Errorf("there is no answer or trust to revoke for %q; spell it as `belay permissions` does, or edit %s", rule, c.engine.Home.Config))
	}
	return revoked, err
}

// Trust reads the settings of the project that dir lies in, and says whether they are trusted.
func (c *Local) Trust(ctx context.Context, dir string) (root string, t Trust, err error) {
	if root, _, err = project.Locate(dir); err == nil {
		t, err = c.engine.Trust(ctx, root)
	}
	return root, t, invalid(err)
}

// Vouch trusts the settings that Trust has returned for a project, until they change.
func (c *Local) Vouch(ctx context.Context, root string, t Trust) error {
	return c.journal.Consent(ctx, journal.Consent{Kind: journal.TrustedProject, Subject: root, Digest: t.Digest, By: c.person()})
}
