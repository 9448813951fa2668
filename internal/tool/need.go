package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/task"
)

// Need is something that a call has to be allowed before it runs.
type Need struct {
	Action policy.Action
	Act    task.Act
	// Summary puts it to a person.
	Summary string
	// Outside is set if no rewind can take it back.
	Outside bool
	// Or lists what does as well where no rule speaks of Action. A person is asked for the last.
	Or []Need
	// Call is set if it amounts to a call of another tool, whose hooks then have a say too.
	Call *task.Call
	// Barred, if set, says why it is refused whatever the rules say.
	Barred string
	// Picture, if set, is called if a person is asked, and returns what to show them or nil.
	Picture func() *task.Image
	// Intent, if set, takes the place of all else. It is journaled as the call begins.
	Intent task.Fact
}

// needTool is the need to call a tool with these arguments.
func needTool(name string, args json.RawMessage, risky bool) Need {
	action := policy.Action{Kind: policy.Tool, Subject: name, Risky: risky}
	return Need{Action: action, Act: task.Act{Rule: action.Rule(), Detail: string(args)}, Summary: fmt.Sprintf("Run the tool %s with %s", name, args), Outside: risky}
}

// Needs lists what a call has to be allowed. If it is sure to fail, that is
// the result, so that nobody is asked in vain.
func Needs(ctx context.Context, env Env, call task.Call) (needs []Need, failed *task.Returned, err error) {
	env.Call = call.ID
	t, err := env.resolve(call)
	if needs = []Need{needTool(call.Name, call.Args, false)}; err == nil && t.needs != nil {
		needs, err = t.needs(ctx, env, call.Args, needs[0])
	}
	if err == nil {
		return needs, nil, nil
	}
	result, err := conclude(env, t, call, Result{}, err)
	return nil, &result.Returned, err
}

// Slow reports whether Needs may have to wait for something.
func Slow(call task.Call) bool {
	t := find(call.Name)
	return t != nil && t.needs != nil
}

// Harmless reports whether a tool does nothing by itself that a skill would have to declare.
func Harmless(name string) bool {
	return slices.Contains([]string{"read", "search", "todo", "ask", "process", "skill", "find_tools", "call_tool"}, name) || strings.HasPrefix(name, Setup)
}

// Subject returns the tool that a call is really of, and its arguments.
func Subject(call task.Call) (name string, args json.RawMessage) {
	var inner callArgs
	if call.Name == callTool.name && json.Unmarshal(call.Args, &inner) == nil && inner.Name != "" {
		return inner.Name, inner.object()
	}
	return call.Name, call.Args
}
