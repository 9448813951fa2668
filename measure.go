package belay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/task"
)

// Apart opens another home, for measuring. Its tasks have this home's models, keys,
// sandbox, limits and rules that deny. They have no memory, fallback, servers, hooks,
// secrets or permissions, and see neither this home nor the hidden folders.
// configure, unless it is nil, may change the settings after that.
func (c *Local) Apart(ctx context.Context, home string, hidden []string, configure func(*Settings)) (*Local, error) {
	e := c.engine
	opts := Options{Home: home, Environ: slices.Clone(e.Environ), Notice: e.Notice, Sandboxes: c.options.Sandboxes}
	for _, name := range e.Models.KeyVariables() {
		if c.keyPlace(name) == "stored" {
			opts.Environ = append(opts.Environ, name+"="+e.Getenv(name))
		}
	}
	opts.Configure = func(s *Settings) {
		own := e.Settings
		s.Model, s.Models, s.Search = own.Model, own.Models, own.Search
		s.Sandbox, s.Image, s.Runtime, s.Mounts, s.Limits = own.Sandbox, own.Image, own.Runtime, own.Mounts, own.Limits
		s.VerifyTimeout, s.Access.Deny, s.Recall = own.VerifyTimeout, own.Access.Deny, config.RecallOff
		if configure != nil {
			configure(s)
		}
	}
	apart, err := Open(ctx, opts)
	if err == nil {
		apart.engine.Hidden = append(e.Private(), hidden...)
	}
	return apart, err
}

// Admit finds what is wrong with the terms, their model and their sandbox included, without making a task.
func (c *Local) Admit(ctx context.Context, t Terms) error {
	terms, err := t.over(task.Terms{Sandbox: c.engine.Settings.Sandbox}, "", ".")
	if err == nil {
		err = c.engine.Vet(ctx, terms, Watcher{}.warn)
	}
	return invalid(err)
}

// Shed deletes the caches that a container engine keeps for a task that has stopped. Its journal and its changes stay.
func (c *Local) Shed(ctx context.Context, id string) error {
	_, err := owning(ctx, c, id, func(s *engine.Session) (any, error) { return nil, c.engine.Shed(ctx, s.ID) })
	return err
}

// Grade judges a task that is done by commands that its model has not seen. They take the
// place of its verifiers and run in a fresh sandbox, with the files as uploads. The verdict
// is the task's Receipt and Verified. The model is not asked again, and the task stays done.
func (c *Local) Grade(ctx context.Context, id string, commands, files []string) (Task, error) {
	if len(commands) == 0 {
		return Task{}, invalid(errors.New("there is no command to grade with"))
	} else if err := (Terms{Verify: commands}).Check(); err != nil {
		return Task{}, err
	}
	return owning(ctx, c, id, func(s *engine.Session) (Task, error) {
		if s.State.Status != Done {
			return Task{}, invalid(fmt.Errorf("task %s is not done, and so cannot be graded", s.ID))
		}
		err := s.Grade(ctx, commands, files)
		return c.located(s.State.Summary(s.ID)), err
	})
}
