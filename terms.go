package belay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// Terms are what a task is held to, and what it runs on. What is left at its
// zero value stays as the settings have it or, on Resume, as it was. Their JSON
// has no uploads, which are paths of this machine, and leaves durations to the HTTP API.
type Terms struct {
	// Verify lists the commands that must pass, in place of any others. An
	// empty list that is not nil means none.
	Verify []string `json:"verify,omitzero"`
	// Review lists criteria for an independent reviewer, in the same way.
	Review []string `json:"review,omitzero"`
	// SignOff has a person accept the work, once all else has passed.
	SignOff bool `json:"sign_off,omitempty"`
	// Schema is the JSON Schema that the answer has to fit.
	Schema json.RawMessage `json:"schema,omitempty"`
	// Protect adds .gitignore patterns of paths whose changes do not count.
	Protect []string `json:"protect,omitempty"`
	// Carry adds undelivered paths that the checks may use: ignored ones,
	// relative to the working folder, or "~" and paths under it.
	Carry []string `json:"carry,omitempty"`
	// Apply says, in place of the setting, whether a Scheduler applies the task when it ends done.
	Apply *bool `json:"apply,omitempty"`
	// Uploads are files and folders to give the task.
	Uploads []string `json:"-"`

	// PullRequest has the work pushed each time that it is done, and a pull request opened or updated for it.
	PullRequest bool `json:"pull_request,omitempty"`
	// Push names the branch to push to, with or without one. It defaults to one of the task's own.
	Push string `json:"push,omitempty"`

	// Allow adds rules for what needs no approval, such as host:example.org.
	Allow []string `json:"allow,omitempty"`
	// Forward adds ports of this machine's loopback that the sandbox may use.
	Forward []int `json:"forward,omitempty"`
	// Env adds variables to pass in, by name.
	Env []string `json:"env,omitempty"`
	// Only adds to the limits on actions in a browser and on a desktop, such as domain:example.org.
	Only []string `json:"only,omitempty"`
	// Profile names a kept one for the browser to begin with.
	Profile string `json:"profile,omitempty"`
	Limits

	MaxSteps  int           `json:"max_steps,omitempty"`
	MaxTime   time.Duration `json:"-"`
	MaxTokens int64         `json:"max_tokens,omitempty"`
	// MaxCost is in US dollars. It is refused for a model of unknown price.
	MaxCost float64 `json:"max_cost,omitempty"`

	// Model is PROVIDER/NAME, or "auto" for two tiers. Fallback takes over when it stays down.
	Model    string `json:"model,omitempty"`
	Fallback string `json:"fallback,omitempty"`
	// ContextWindow, in tokens, stands in for the model's.
	ContextWindow int    `json:"context_window,omitempty"`
	Sandbox       string `json:"sandbox,omitempty"`
	// Image is the one that the docker or kubernetes sandbox starts from.
	Image string `json:"image,omitempty"`
	// Mode says what becomes of the task's changes, and Effort how hard its model thinks.
	Mode   Mode   `json:"mode,omitempty" enum:"normal,plan,live"`
	Effort Effort `json:"effort,omitempty" enum:"default,low,medium,high,max"`
}

// over lays the terms over others, for a task that works in dir of project.
func (t Terms) over(base task.Terms, project, dir task.Path) (task.Terms, error) {
	goal := &base.Goal
	if t.Verify != nil {
		goal.Verify = t.Verify
	}
	if t.Review != nil {
		goal.Review = t.Review
	}
	if goal.SignOff = goal.SignOff || t.SignOff; t.Schema != nil {
		goal.Schema = t.Schema
	}
	goal.Protect = slices.Clone(goal.Protect)
	for _, pattern := range t.Protect {
		if project != "" && tree.Within(pattern, string(project)) { // as a pattern, a full path would match nothing
			pattern = cmp.Or(filepath.ToSlash(pattern[len(project):]), "*")
		}
		goal.Protect = append(goal.Protect, pattern)
	}
	for _, name := range t.Carry {
		carried, err := carryPath(name, string(project), string(dir))
		if err != nil {
			return base, err
		}
		goal.Carry = union(goal.Carry, []string{carried})
	}
	goal.Budget.Steps = cmp.Or(t.MaxSteps, goal.Budget.Steps)
	goal.Budget.Time = cmp.Or(t.MaxTime, goal.Budget.Time)
	goal.Budget.Tokens = cmp.Or(t.MaxTokens, goal.Budget.Tokens)
	goal.Budget.Cost, goal.Budget.Priced = cmp.Or(t.MaxCost, goal.Budget.Cost), goal.Budget.Priced && t.MaxTokens == 0 || t.MaxCost != 0
	if t.Model != "" && t.Model != base.Model {
		base.Window = 0 // it was the other model's
	}
	base.Fallback, base.Window = cmp.Or(t.Fallback, base.Fallback), cmp.Or(t.ContextWindow, base.Window)
	base.Allow, base.Forward, base.Env = union(base.Allow, t.Allow), union(base.Forward, t.Forward), union(base.Env, t.Env)
	base.Only, base.Profile = union(base.Only, t.Only), cmp.Or(t.Profile, base.Profile)
	was, now := &base.Limits, engine.Limits(t.Limits)
	was.Memory, was.Disk, was.CPUs = cmp.Or(now.Memory, was.Memory), cmp.Or(now.Disk, was.Disk), cmp.Or(now.CPUs, was.CPUs)
	was.Pids, was.CPUTime = cmp.Or(now.Pids, was.Pids), cmp.Or(now.CPUTime, was.CPUTime)
	if base.Window < 0 || was.Pids < 0 || was.CPUTime < 0 || !(was.CPUs >= 0) || math.IsInf(was.CPUs, 0) {
		return base, engine.ErrNegative
	}
	base.Model, base.Sandbox = cmp.Or(t.Model, base.Model), cmp.Or(t.Sandbox, base.Sandbox)
	base.Image, base.Apply = cmp.Or(t.Image, base.Image), cmp.Or(t.Apply, base.Apply)
	base.Push.Branch, base.Push.PullRequest = cmp.Or(t.Push, base.Push.Branch), base.Push.PullRequest || t.PullRequest
	manner := task.Manner{Mode: t.Mode, Effort: t.Effort}
	base.Manner = manner.Over(base.Manner)
	return base, cmp.Or(checkManner(manner), engine.CheckGoal(*goal))
}

// Check finds what is wrong with the terms' goal, whatever the project and the settings.
func (t Terms) Check() error {
	_, err := t.over(task.Terms{}, "", ".")
	return invalid(err)
}

func union[T comparable](list, more []T) []T {
	list = slices.Clone(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// carryPath turns a path as the user gave it into one from the project's root or from "~".
func carryPath(name, project, dir string) (string, error) {
	clean := path.Clean(filepath.ToSlash(name))
	if filepath.IsAbs(name) {
		rel, _ := filepath.Rel(project, name)
		clean = filepath.ToSlash(rel)
	} else if !tree.Within(clean, "~") {
		clean = path.Join(dir, clean)
	}
	if !tree.Local(clean) {
		return "", fmt.Errorf("cannot carry %s: name a path in the project, or in the sandbox's home as '~/PATH', in quotes", name)
	}
	return clean, nil
}

// termsOf spells out the goal of some settings.
func termsOf(g config.Goal) Terms {
	return Terms{Verify: g.Verify, Review: g.Review, SignOff: g.SignOff, Protect: g.Protect, MaxSteps: g.MaxSteps, MaxTime: g.MaxTime, MaxTokens: g.MaxTokens, MaxCost: g.MaxCost, Limits: g.Limits}
}
