package tool

import (
	"context"
	_ "embed"
	"encoding/json"
)

//go:embed call_tool.md
var callToolDescription string

type callArgs struct {
	Name      string
	Arguments json.RawMessage
}

// object returns the arguments. Models leave them out, or send them as a string of JSON.
func (a callArgs) object() json.RawMessage {
	var quoted string
	if len(a.Arguments) == 0 || json.Unmarshal(a.Arguments, &quoted) == nil && quoted == "" {
		return json.RawMessage("{}")
	} else if json.Valid([]byte(quoted)) {
		return json.RawMessage(quoted)
	}
	return a.Arguments
}

func (a callArgs) resolve(ctx context.Context, env Env) (*Deferred, error) {
	var object map[string]json.RawMessage
	if json.Unmarshal(a.object(), &object) != nil {
		return nil, badArguments("arguments has to be a JSON object")
	}
	return env.deferred(ctx, a.Name)
}

var callTool = tool{
	name: "call_tool", description: callToolDescription, writes: true, required: []string{"name"},
	properties: `{"name": {"type": "string"}, "arguments": {"type": "object"}}`,
	needs: needing(func(ctx context.Context, env Env, args callArgs, itself Need) ([]Need, error) {
		d, err := args.resolve(ctx, env)
		if err != nil {
			return nil, err
		}
		need := needTool(d.Name, args.object(), d.Risky)
		if d.Purpose != "" {
			need.Summary = d.Purpose + ": " + need.Act.Detail
		}
		if d.Needs == nil {
			return []Need{itself, need}, nil
		}
		more, err := d.Needs(ctx, env, args.object())
		return append([]Need{itself, need}, more...), err
	}),
	run: typed(func(ctx context.Context, env Env, args callArgs) (Result, error) {
		d, err := args.resolve(ctx, env)
		if err != nil {
			return Result{}, err
		} else if d.Risky && env.Again {
			return Result{}, Unknown(d.Name, "Belay stopped unexpectedly")
		}
		return d.Run(ctx, env, args.object())
	}),
}

// Unknown is the failure of a call that may or may not have had its effect.
func Unknown(name, why string) error {
	return fail("outcome_unknown", name+" was interrupted, and was not run again: "+why, "It may have had its effect. Find out before you repeat it.")
}
