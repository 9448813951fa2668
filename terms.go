package belay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/ignore"
	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/schema"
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
		return base, errNegative
	}
	base.Model, base.Sandbox = cmp.Or(t.Model, base.Model), cmp.Or(t.Sandbox, base.Sandbox)
	base.Image, base.Apply = cmp.Or(t.Image, base.Image), cmp.Or(t.Apply, base.Apply)
	base.Push.Branch, base.Push.PullRequest = cmp.Or(t.Push, base.Push.Branch), base.Push.PullRequest || t.PullRequest
	manner := task.Manner{Mode: t.Mode, Effort: t.Effort}
	base.Manner = manner.Over(base.Manner)
	return base, cmp.Or(checkManner(manner), checkGoal(*goal))
}

// Check finds what is wrong with the terms' goal, whatever the project and the settings.
func (t Terms) Check() error {
	_, err := t.over(task.Terms{}, "", ".")
	return invalid(err)
}

var errNegative = errors.New("a limit has to be a number above zero")

func union[T comparable](list, more []T) []T {
	list = slices.Clone(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// checkConfines refuses ways out of the sandbox that are malformed, or would leak a key.
func checkConfines(e *engine.Engine, c task.Confines) (err error) {
	_, err = act.ParseLimits(c.Only)
	for _, rule := range c.Allow {
		err = errors.Join(err, policy.Check(rule))
	}
	for _, port := range c.Forward {
		if port < 1 || port > math.MaxUint16 || port == engine.ProxyPort {
			err = errors.Join(err, fmt.Errorf("cannot forward %d: name a port from 1 to 65535, other than the proxy's %d", port, engine.ProxyPort))
		}
	}
	for _, name := range c.Env {
		if key, _, assigned := strings.Cut(name, "="); assigned {
			err = errors.Join(err, fmt.Errorf("--env takes only a name, so that no value is stored; export %s, and pass --env %[1]s", key))
		} else if slices.Contains(e.Models.KeyVariables(), name) {
			err = errors.Join(err, fmt.Errorf("%s is a provider's key, which stays out of sandboxes; see `belay secret set --help`", name))
		}
	}
	return err
}

func checkGoal(goal task.Goal) error {
	for _, command := range goal.Verify {
		if strings.TrimSpace(command) == "" || strings.ContainsRune(command, 0) {
			return fmt.Errorf("%q is no command to verify with, and would pass whatever the task did", command)
		} else if command[0] == '-' {
			return fmt.Errorf("%q is no command; in the settings, put one that begins with [ in quotes", command)
		}
	}
	if slices.ContainsFunc(goal.Review, func(criterion string) bool { return strings.TrimSpace(criterion) == "" }) {
		return errors.New("a criterion for the reviewer is empty")
	}
	if goal.Schema != nil {
		if _, err := schema.Compile(goal.Schema); err != nil {
			return fmt.Errorf("cannot hold the answer to that schema: %w", err)
		}
	}
	for _, pattern := range goal.Protect {
		if err := ignore.Check(pattern); err != nil {
			return fmt.Errorf("cannot protect that: %w", err)
		} else if strings.Contains(pattern, ",*") || strings.Contains(pattern, ", ") {
			return fmt.Errorf("cannot protect %q, which looks like a list; give each pattern by itself", pattern)
		}
	}
	if b := goal.Budget; b.Steps < 0 || b.Time < 0 || b.Tokens < 0 || !(b.Cost >= 0) || math.IsInf(b.Cost, 0) {
		return errNegative
	}
	return nil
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

// check refuses terms that name a sandbox or a model that does not exist. A
// missing key is not its business: that stops the task, which can go on later.
func check(ctx context.Context, e *engine.Engine, terms task.Terms, w Watcher) error {
	if _, err := e.Backend(terms.Sandbox); err != nil {
		return err
	} else if err := errors.Join(checkConfines(e, terms.Confines), e.CheckGuards(terms.Allow)); err != nil {
		return err
	}
	if terms.Image != e.Settings.Image && terms.Sandbox != Docker && terms.Sandbox != Kubernetes {
		w.warn("the image %s is not used, as only --sandbox %s takes one", terms.Image, Docker)
	}
	for _, name := range terms.Env {
		if e.Getenv(name) == "" {
			w.warn("%s is not set, so the task does not get it", name)
		}
	}
	if ref := e.Settings.ReviewModel; ref != "" && ref != task.Auto && len(terms.Goal.Review) > 0 { // or it would come out only when the work is done
		if _, _, err := e.Models.Open(ref); err != nil {
			return fmt.Errorf("review_model in the settings: %w", err)
		}
	}
	choices := []task.Choice{task.Named}
	switch terms.Model {
	case task.NoModel:
		choices = nil
	case task.Auto:
		choices = []task.Choice{task.Standard, task.Flagship}
	}
	if terms.Fallback != "" {
		choices = append(choices, task.Fallback)
	}
	for _, choice := range choices {
		ref, err := e.Resolve(ctx, terms, choice)
		if err != nil {
			return err
		}
		_, info, err := e.Models.Open(ref)
		if failure, ok := errors.AsType[*model.Error](err); ok && failure.Kind == model.Auth && choice != task.Fallback {
			continue
		} else if err != nil {
			return err
		} else if terms.Goal.Budget.Priced && info.Price == nil {
			return engine.Unpriced(ref)
		}
	}
	return nil
}

// termsOf spells out the goal of some settings.
func termsOf(g config.Goal) Terms {
	return Terms{Verify: g.Verify, Review: g.Review, SignOff: g.SignOff, Protect: g.Protect, MaxSteps: g.MaxSteps, MaxTime: g.MaxTime, MaxTokens: g.MaxTokens, MaxCost: g.MaxCost, Limits: g.Limits}
}
