package belay

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/task"
)

// RunSkill runs one of a skill's scripts as a task that has no model: sandboxed
// and journaled as any other. What the script prints is the task's answer.
func (c *Local) RunSkill(ctx context.Context, dir, name, script string, args []string, terms Terms, w Watcher) (Task, error) {
	req, err := c.ScriptRequest(dir, name, script, args, terms)
	if err != nil {
		return Task{}, err
	}
	return c.Run(ctx, req, w)
}

// ScriptRequest returns the request that RunSkill runs, for Submit.
func (c *Local) ScriptRequest(dir, name, script string, args []string, terms Terms) (Request, error) {
	root, _, err := project.Locate(dir)
	if err != nil {
		return Request{}, invalid(err)
	}
	k := c.engine.Skills(root).Get(name)
	if k == nil {
		return Request{}, invalid(fmt.Errorf("there is no skill %q; `belay skills list` shows them", name))
	}
	file, err := k.Script(path.Clean(filepath.ToSlash(script)))
	if err != nil {
		return Request{}, invalid(err)
	}
	command := skill.Interpreter(file) + `"$BELAY_SKILLS"/` + guest.Quote(path.Join(k.Path(), file))
	for _, arg := range args {
		command += " " + guest.Quote(arg)
	}
	call := func(tool string, args map[string]any) task.Call {
		data, _ := json.Marshal(args) // strings and numbers
		return task.Call{Name: tool, Args: data}
	}
	const day = 24 * 3600 // the limit on time is what ends it
	req := Request{Prompt: strings.Join(append([]string{"belay skills run", k.Name, file}, args...), " "), Dir: dir, Terms: terms}
	req.script = []task.Call{call("skill", map[string]any{"name": k.Name}), call("bash", map[string]any{"command": command, "timeout": 7 * day})}
	if req.Verify == nil { // the project's checks are of its own work
		req.Verify = []string{}
	}
	req.Review = []string{}
	return req, nil
}
