package tool

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/belay/belay/internal/history"
	"github.com/belay/belay/internal/memory"
)

//go:embed memory.md
var memoryDescription string

// Memory is a task's view of what is remembered.
type Memory struct {
	Off   bool
	Store memory.Store
	// Task is the one that calls. What it writes is only proposed if it is Tainted.
	Task    string
	Tainted bool
	Past    history.Index
	// Project, if set, is the only one whose past tasks it may see.
	Project string
	// Space, if set, is the only one whose past tasks it may see, and has entries of no project.
	Space string
}

type memoryArgs struct {
	Action, Text, ID, Expires string
	Kind                      memory.Kind
	Scope                     memory.Scope
}

var remember = tool{
	name: "memory", description: memoryDescription, required: []string{"action"},
	properties: `{"action": {"type": "string", "enum": ["add", "replace", "forget", "search", "history"]}, "text": {"type": "string"}, "id": {"type": "string"},
		"kind": {"type": "string", "enum": ["preference", "fact", "summary"]}, "scope": {"type": "string", "enum": ["project", "user"]}, "expires": {"type": "string"}}`,
	run: typed(func(ctx context.Context, env Env, args memoryArgs) (Result, error) {
		m := env.Memory()
		if m.Off {
			return Result{}, fail("memory_off", "the user has turned memory off", "Go on without it.")
		}
		r, err := m.act(ctx, args, env.Again)
		switch _, bad := errors.AsType[badArguments](err); {
		case err == nil, bad, ctx.Err() != nil:
		case errors.Is(err, memory.ErrNoEntry):
			err = fail("not_found", err.Error(), "Search for the entry's id, which changes with its text.")
		case errors.Is(err, memory.ErrRefused), errors.Is(err, history.ErrNoWords):
			err = fail("refused", err.Error(), "Mend that, or go on without it.")
		default: // the task can do without its memory
			err, r.Warnings = fail("memory_failed", err.Error(), "Go on without it."), []string{"Memory has failed: " + err.Error()}
		}
		return r, err
	}),
}

func (m Memory) act(ctx context.Context, args memoryArgs, again bool) (Result, error) {
	entry := &memory.Entry{Scope: args.Scope, Kind: args.Kind, Text: args.Text, Expires: args.Expires, Source: memory.FromTask(m.Task)}
	if m.Space != "" {
		entry.Scope = memory.User
	}
	switch args.Action {
	case "search":
		return m.search(args.Text), nil
	case "history":
		return m.history(ctx, args.Text)
	case "add":
		return m.change(memory.Change{New: entry})
	case "replace", "forget":
		if args.ID == "" {
			return Result{}, badArguments("id is missing")
		} else if args.Action == "replace" {
			return m.change(memory.Change{Old: args.ID, New: entry})
		}
		r, err := m.change(memory.Change{Old: args.ID})
		if again && errors.Is(err, memory.ErrNoEntry) {
			return text(forgotten), nil
		}
		return r, err
	}
	return Result{}, badArguments(fmt.Sprintf("there is no action %.40q", args.Action))
}

const forgotten = "Forgotten."

func (m Memory) change(c memory.Change) (Result, error) {
	if !m.Tainted {
		e, err := m.Store.Make(c)
		if c.New == nil {
			return text(forgotten), err
		}
		return text(fmt.Sprintf("Remembered as %s.", e.ID)), err
	}
	_, err := m.Store.Propose(memory.Proposal{Task: m.Task, Change: c, Tainted: true})
	if errors.Is(err, memory.ErrKnown) {
		return text("That is remembered already."), nil
	} else if err != nil {
		return Result{}, err
	}
	r := text("This task has read outside content, so that is only proposed. It counts once the user accepts it.")
	r.Warnings = []string{"It has proposed changes to memory; `belay memory review` shows them."}
	return r, nil
}

func (m Memory) search(query string) Result {
	const most = 20
	var lines []string
	for _, e := range m.Store.Search(query, most) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s %s", e.ID, e.Kind, memory.Quote(e.Words()), e.Date)))
	}
	return text(cmp.Or(strings.Join(lines, "\n"), "No entry matches. The action history searches past tasks."))
}

func (m Memory) history(ctx context.Context, query string) (r Result, err error) {
	const most = 5
	hits, err := m.Past.Search(ctx, history.Query{Text: query, Project: m.Project, Space: m.Space, Except: m.Task, Limit: most})
	for _, h := range hits {
		r.Output += fmt.Sprintf("Task %s, %s on %s", h.Task, h.State, h.Updated.Local().Format(time.DateOnly))
		if m.Project == "" {
			r.Output += ", in " + memory.Quote(string(h.Project))
		}
		if h.Tainted {
			r.Output, r.Untrusted = r.Output+", with outside content", true
		}
		r.Output += fmt.Sprintf("\nasked: %s\nanswered: %s\n", memory.Quote(h.Prompt), memory.Quote(h.Answer))
		if h.Excerpt != h.Prompt && h.Excerpt != h.Answer {
			r.Output += fmt.Sprintf("step %d: %s\n", h.Step, memory.Quote(h.Excerpt))
		}
	}
	r.Output = cmp.Or(strings.TrimSpace(r.Output), "No past task matches.")
	return r, err
}
