package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/egress"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// Tenancy fences in a home whose user does not own the machine. The engine
// asks it, and nothing else, what such a user may have. A nil one allows all.
type Tenancy struct {
	Name    string
	Ceiling func() config.Ceiling
	// Afford says why a task cannot take another step, on a model whose price is known or not.
	Afford func(ctx context.Context, priced bool) error
	// Keys and Skills, a data folder, are those that all tenants share.
	Keys   *secret.Keys
	Skills string
	// Folders are the only ones that tasks may work in.
	Folders []string
	// Private lists the owner's files, which no sandbox shows.
	Private []string
	// Lender, if set, lends its credentials for the repositories whose webhooks it serves.
	Lender *Engine
	// Outward carries what MCP servers are sent.
	Outward *egress.Proxy
}

func forbidden(format string, args ...any) error {
	return fmt.Errorf("%w %s", config.ErrPolicy, fmt.Sprintf(format, args...))
}

// CheckTerms refuses those that reach beyond the fence.
func (e *Engine) CheckTerms(terms task.Terms) error {
	if e.Tenancy == nil {
		return nil
	}
	most, asked := guest.Limits(Limits(e.Settings.Limits)).OrDefault(0), terms.Limits
	switch {
	case terms.Sandbox == Unsandboxed || !e.Tenancy.Ceiling().Sandboxes.Admit(terms.Sandbox):
		return forbidden("the sandbox %s; name another with --sandbox", terms.Sandbox)
	case len(terms.Env) > 0:
		return forbidden("--env, which would be the server's variables; see `belay secret set --help`")
	case len(terms.Forward) > 0:
		return forbidden("--forward, which would be the server's ports")
	case policy.Windows(terms.Allow) != nil:
		return forbidden("window rules, which would be the server's desktop")
	case terms.Image != e.Settings.Image:
		return forbidden("another image than its own, %s", cmp.Or(e.Settings.Image, "the usual one"))
	case above(asked.Memory, most.Memory) || above(asked.Disk, most.Disk) || above(asked.CPUs, most.CPUs) || above(asked.Pids, most.Pids) || above(asked.CPUTime, most.CPUTime):
		return forbidden("a sandbox more memory, disk, CPUs, processes or CPU time than it has by default")
	}
	return nil
}

// checkProject refuses one that has been taken off the list since its task was made, or has become a link to somewhere else.
func (t *Tenancy) checkProject(project task.Path) error {
	if t == nil {
		return nil
	}
	resolved, err := filepath.EvalSymlinks(string(project))
	if err == nil && !tree.WithinAny(resolved, t.Folders) {
		return forbidden("work in %s", project)
	}
	return nil // one that is gone cannot be opened
}

func above[T ~int | ~int64 | ~float64](asked, most T) bool { return most > 0 && asked > most }

func (t *Tenancy) checkModel(ref string) error {
	if t == nil || t.Ceiling().Models.Admit(ref) {
		return nil
	}
	return forbidden("the model %s; `belay models` lists those that it does", ref)
}

func (t *Tenancy) checkHost(action policy.Action) error {
	if t == nil || action.Kind != policy.Host {
		return nil
	} else if hosts := t.Ceiling().Hosts; hosts != nil && !action.Among(hosts) {
		return forbidden("%s", action.Subject)
	}
	return nil
}

// fenceSkills adds the shared skills to some places, and leaves out those that the policy does.
func (t *Tenancy) fenceSkills(p skill.Places) skill.Places {
	if t != nil {
		allowed := t.Ceiling().Skills
		p.Shared, p.Admit = t.Skills, func(s *skill.Skill) bool { return allowed.Admit(string(s.Scope) + "/" + s.Name) }
	}
	return p
}

// Key is Getenv for what is sent to a provider and to nobody else, so it finds the shared keys too.
func (e *Engine) Key(name string) string {
	if value := e.Getenv(name); value != "" || e.Tenancy == nil {
		return value
	}
	return e.Tenancy.Keys.Get(name)
}

// NewModels returns the models that the user may have, under some settings.
func (e *Engine) NewModels(settings config.Models) *model.Registry {
	models := model.NewRegistry(settings, e.Key)
	if e.Tenancy != nil {
		models.Fence(e.Tenancy.checkModel)
	}
	return models
}

// proxy is the one way out, for sandboxes and for what is fetched on a user's behalf.
func (e *Engine) proxy(c egress.Config) *egress.Proxy {
	c.Internal, c.Getenv = e.Settings.Access.Internal, e.Getenv
	if admit := c.Admit; e.Tenancy != nil {
		c.Admit = func(ctx context.Context, action policy.Action) (named bool, err error) {
			if _, err := admit(ctx, action); err != nil { // first, so that a task's refusals are journaled
				return false, err
			}
			return false, e.Tenancy.checkHost(action) // and no rule of a tenant's opens a private address
		}
	}
	return egress.New(c)
}

// overQuota says whether a task has to wait until its user can afford more. That holds
// for all their tasks alike, so a root finds the reason that has suspended its child.
func (s *Session) overQuota(ctx context.Context) (stop task.Stopped, over bool, err error) {
	if t := s.engine.Tenancy; t != nil {
		if err := t.Afford(context.WithoutCancel(ctx), true); Passing(err) {
			return stop, false, err
		} else if err != nil {
			return task.Stopped{Status: task.BudgetExhausted, Limit: "quota", Reason: err.Error()}, true, nil //nolint:nilerr // the stop says it
		}
	}
	return stop, false, nil
}

// checkRequest refuses one to a model that the policy has dropped since it was opened, or that would get around a quota.
func (s *Session) checkRequest(ctx context.Context, ref string) error {
	t := s.engine.Tenancy
	if err := t.checkModel(ref); err != nil || t == nil || s.clients[ref].info.Price != nil {
		return err
	}
	return t.Afford(context.WithoutCancel(ctx), false)
}

// meter reports what a request has used.
func (s *Session) meter(ref string, used task.Usage) {
	s.engine.meter(cmp.Or(s.State.Root, s.ID), ref, used)
}

func (e *Engine) meter(root, ref string, used task.Usage) {
	if e.Meter != nil && used.Tokens() > 0 {
		e.Meter(root, ref, used)
	}
}

// Metered holds a model to the user's quota, for requests that are no steps of a task. id names the one that they are about, if any.
func (e *Engine) Metered(id string, m model.Model, info model.Info) model.Model {
	return metered{client{m, info}, e, id}
}

type metered struct {
	client
	engine *Engine
	id     string
}

func (m metered) Reply(ctx context.Context, req model.Request, stream func(model.Delta)) (task.Reply, error) {
	if t := m.engine.Tenancy; t != nil {
		if err := t.Afford(ctx, m.info.Price != nil); err != nil {
			return task.Reply{}, err
		}
	}
	reply, err := m.client.Reply(ctx, req, stream)
	used := reply.Usage
	if failure, ok := errors.AsType[*model.Error](err); ok {
		used = failure.Usage
	}
	m.engine.meter(m.id, m.info.Ref, used)
	return reply, err
}
