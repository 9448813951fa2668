package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/belay/belay/internal/schema"
)

// Deferred is a tool that costs a request nothing until the model looks for it.
type Deferred struct {
	// Name is SERVER/TOOL.
	Name, Description string
	Schema            json.RawMessage
	// Guide is what its server says of all its tools.
	Guide string
	// Risky is set if it acts outside the sandbox. Then it needs approval, and is never repeated after a crash.
	Risky bool
	// Purpose, if set, tells a person what they are asked to allow.
	Purpose string
	// Needs, if set, lists what else a call has to be allowed.
	Needs func(context.Context, Env, json.RawMessage) ([]Need, error)
	Run   func(context.Context, Env, json.RawMessage) (Result, error)
}

// Server is the first part of its name.
func (d Deferred) Server() string {
	server, _, _ := strings.Cut(d.Name, "/")
	return server
}

// Checked returns the tool with its arguments held to its schema, before anything else sees them.
func (d Deferred) Checked() Deferred {
	compile := sync.OnceValues(func() (schema.Schema, error) { return schema.Compile(d.Schema) })
	check := func(args json.RawMessage) error {
		if s, err := compile(); err != nil {
			return fail("broken_tool", fmt.Sprintf("the schema of %s is wrong: %v", d.Name, err), "Do without it, and tell the user.")
		} else if err := s.Check(args); err != nil {
			return fail("invalid_arguments", fmt.Sprintf("%s did not run: %v", d.Name, err), "Its arguments are "+string(d.Schema))
		}
		return nil
	}
	checked := d
	checked.Run = func(ctx context.Context, env Env, args json.RawMessage) (Result, error) {
		if err := check(args); err != nil {
			return Result{}, err
		}
		return d.Run(ctx, env, args)
	}
	if d.Needs != nil {
		checked.Needs = func(ctx context.Context, env Env, args json.RawMessage) ([]Need, error) {
			if err := check(args); err != nil {
				return nil, err
			}
			return d.Needs(ctx, env, args)
		}
	}
	return checked
}

// Source offers deferred tools.
type Source interface {
	// List returns those that can be had now, and says what keeps the others away.
	List(context.Context) (tools []Deferred, problems []string)
	// Get returns nil if the tool is not this source's.
	Get(ctx context.Context, name string) (*Deferred, error)
}

// Fixed is a source whose tools are known beforehand. It holds their arguments to their schemas.
type Fixed []Deferred

// List implements Source.
func (f Fixed) List(context.Context) ([]Deferred, []string) { return f, nil }

// Get implements Source.
func (f Fixed) Get(_ context.Context, name string) (*Deferred, error) {
	for _, d := range f {
		if d.Name == name {
			return new(d.Checked()), nil
		}
	}
	return nil, nil
}

func (env Env) deferred(ctx context.Context, name string) (*Deferred, error) {
	for _, source := range env.Sources {
		if d, err := source.Get(ctx, name); d != nil || err != nil {
			return d, err
		}
	}
	if find(name) != nil {
		return nil, fail("unknown_tool", name+" is not called through call_tool", "Call it by itself.")
	}
	return nil, fail("unknown_tool", fmt.Sprintf("there is no tool %q", name), "Look for it with find_tools, and use the name that it gives.")
}
