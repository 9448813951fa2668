// Package tool holds what the model can do, one file a tool.
package tool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/guest/files"
	"github.com/belay/belay/internal/task"
)

// Env is what a call runs with.
type Env struct {
	Guest *guest.Client
	Blobs *blob.Store
	// Patience is how long a command may run before it moves to the background.
	Patience time.Duration
	// Limit is how many tokens the result may have.
	Limit int
	// Call is the call's id. Script is set if a script makes it, and not the model.
	Call   string
	Script bool
	// Key is the same each time that a call is begun. Again is set if it was begun before a crash.
	Key   string
	Again bool
	// Agent is who calls, and May says whether it may call a deferred tool.
	Agent task.Agent
	May   func(tool string) bool
	// Sources offer the deferred tools.
	Sources []Source
	Library Library
	Web     Web
	Memory  func() Memory
}

// Result is how a call ended.
type Result struct {
	task.Returned
	// Question, if set, takes the place of Returned: the answer will be the result.
	Question *task.Asked
	// Brief and Handover, if set, are for the engine to carry out.
	Brief    *task.Brief
	Handover *task.Handover
	// Facts are journaled with the result, and Warnings shown to the user.
	Facts    []task.Fact
	Warnings []string
	// Touched is the file that the call was about, by its path in the sandbox.
	Touched string
	// Harmless is set if it has changed no file, though its tool could have.
	Harmless bool
	// Breaches are the commands that limits have killed meanwhile.
	Breaches []guest.Breach
}

// failure is an error that the model can act on.
type failure struct {
	task.Failure
	printed   string
	untrusted bool // what it printed is from outside
}

func (f failure) Error() string { return f.Step }

func fail(code, step, suggestion string) failure {
	return failure{Failure: task.Failure{Code: code, Step: step, Suggestion: suggestion}}
}

type tool struct {
	name, description string
	// properties is that part of the JSON Schema. Descriptions say the rest.
	properties string
	required   []string
	// writes is set if a call may change files.
	writes bool
	// needs, if set, lists what a call has to be allowed, given the need to call the tool itself.
	needs func(ctx context.Context, env Env, args json.RawMessage, itself Need) ([]Need, error)
	run   func(context.Context, Env, json.RawMessage) (Result, error)
}

var resident []*tool

func init() { // some of them look at the list
	resident = []*tool{&bash, &process, &read, &write, &edit, &search, &todo, &ask, &loadSkill, &delegate, &webSearch, &webFetch, &remember, &findTools, &callTool}
}

// Specs describes the resident tools.
func Specs() []task.ToolSpec {
	specs := make([]task.ToolSpec, len(resident))
	for i, t := range resident {
		schema, _ := json.Marshal(struct { // our own constants
			Type       string          `json:"type"`
			Properties json.RawMessage `json:"properties"`
			Required   []string        `json:"required,omitempty"`
		}{"object", json.RawMessage(t.properties), t.required})
		specs[i] = task.ToolSpec{Name: t.name, Description: strings.TrimSpace(t.description), Schema: schema}
	}
	return specs
}

// Names lists the resident tools.
func Names() (names []string) {
	for _, t := range resident {
		names = append(names, t.name)
	}
	return names
}

func find(name string) *tool {
	if i := slices.IndexFunc(resident, func(t *tool) bool { return t.name == name }); i >= 0 {
		return resident[i]
	}
	return nil
}

// Writes reports whether a tool's calls may change files.
func Writes(name string) bool {
	t := find(name)
	return t != nil && t.writes
}

// Failed makes an error of this package's the result of a call.
func Failed(call task.Call, err error) task.Returned {
	f, _ := errors.AsType[failure](err)
	return f.Of(call, f.printed)
}

// Run runs a call. Whatever the model can mend is a failed result, and not an error.
func Run(ctx context.Context, env Env, call task.Call) (Result, error) {
	var result Result
	env.Call = call.ID
	t, err := env.resolve(call)
	if err == nil {
		result, err = t.run(ctx, env, call.Args)
	}
	return conclude(env, t, call, result, err)
}

func conclude(env Env, t *tool, call task.Call, result Result, err error) (Result, error) {
	if bad, ok := errors.AsType[badArguments](err); ok {
		var schema bytes.Buffer
		_ = json.Compact(&schema, []byte(t.properties))
		err = fail("invalid_arguments", t.name+" did not run: "+string(bad), "Its arguments are "+strings.ReplaceAll(schema.String(), `"`, ""))
	} else if e, ok := errors.AsType[*files.Error](err); ok {
		err = fail(e.Code, e.Message, e.Suggestion)
	} else if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		err = interrupted("")
	}
	if f, ok := errors.AsType[failure](err); ok {
		f.Step = task.Clip(f.Step, env.Limit)
		failed := f.Of(call, task.Clip(f.printed, env.Limit))
		failed.Process, failed.Untrusted = result.Process, result.Untrusted || f.untrusted
		return Result{Returned: failed, Breaches: result.Breaches, Facts: result.Facts, Warnings: result.Warnings}, nil
	}
	result.Output = task.Clip(result.Output, env.Limit)
	if result.Call = call.ID; result.Question != nil {
		result.Question.Call = call.ID
	}
	return result, err
}

func interrupted(printed string) failure {
	f := fail("interrupted", "the call was interrupted, as the task was stopped", "Look at how far it got before you run it again.")
	f.printed = printed
	return f
}

// resolve returns a call's tool, and says why it cannot run if that is so.
func (env Env) resolve(call task.Call) (*tool, error) {
	t := find(call.Name)
	switch {
	case call.Fault != "":
		return t, fail("invalid_arguments", call.Name+" did not run: "+call.Fault,
			"Call it again with one valid JSON object. Split long content over several calls.")
	case t == nil || !env.Agent.Has(call.Name):
		var names []string
		for _, spec := range env.Agent.Tools {
			names = append(names, spec.Name)
		}
		return t, fail("unknown_tool", fmt.Sprintf("there is no tool %q", call.Name), "Use one of: "+strings.Join(names, ", ")+".")
	}
	return t, t.check(call.Args)
}

// badArguments says what is wrong with a call's arguments.
type badArguments string

func (b badArguments) Error() string { return string(b) }

// check refuses missing arguments, and unknown ones, which may be misspellings.
func (t *tool) check(raw json.RawMessage) error {
	var args map[string]json.RawMessage
	if err := json.Unmarshal(raw, &args); err != nil {
		return badArguments("the arguments are no JSON object")
	}
	for _, name := range t.required {
		if value, ok := args[name]; !ok || string(value) == "null" {
			return badArguments(name + " is missing")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		// Models that were trained on other harnesses like to add a description.
		if name != "description" && !strings.Contains(t.properties, `"`+name+`": {`) {
			return badArguments("it takes no argument " + name)
		}
	}
	return nil
}

// typed adapts a function that takes its arguments as a struct.
func typed[Args any](run func(context.Context, Env, Args) (Result, error)) func(context.Context, Env, json.RawMessage) (Result, error) {
	return func(ctx context.Context, env Env, raw json.RawMessage) (Result, error) {
		args, err := decode[Args](raw)
		if err != nil {
			return Result{}, err
		}
		return run(ctx, env, args)
	}
}

// needing is typed for a tool's needs.
func needing[Args any](needs func(context.Context, Env, Args, Need) ([]Need, error)) func(context.Context, Env, json.RawMessage, Need) ([]Need, error) {
	return func(ctx context.Context, env Env, raw json.RawMessage, itself Need) ([]Need, error) {
		args, err := decode[Args](raw)
		if err != nil {
			return nil, err
		}
		return needs(ctx, env, args, itself)
	}
}

func decode[Args any](raw json.RawMessage) (args Args, err error) {
	err = json.Unmarshal(raw, &args)
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return args, badArguments(fmt.Sprintf("%s cannot be a JSON %s", e.Field, e.Value))
	} else if err != nil {
		return args, badArguments(err.Error())
	}
	return args, nil
}

func text(output string) Result { return Result{Returned: task.Returned{Output: output}} }
