package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/ignore"
	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/schema"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
)

// Vet refuses terms that name a sandbox or a model that does not exist. A
// missing key is not its business: that stops the task, which can go on later.
func (e *Engine) Vet(ctx context.Context, terms task.Terms, warn func(format string, args ...any)) error {
	if _, err := e.Backend(terms.Sandbox); err != nil {
		return err
	} else if err := errors.Join(e.checkConfines(terms.Confines), e.CheckGuards(terms.Allow)); err != nil {
		return err
	}
	if terms.Image != e.Settings.Image && terms.Sandbox != Docker && terms.Sandbox != Kubernetes {
		warn("the image %s is not used, as only --sandbox %s takes one", terms.Image, Docker)
	}
	for _, name := range terms.Env {
		if e.Getenv(name) == "" {
			warn("%s is not set, so the task does not get it", name)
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
			return Unpriced(ref)
		}
	}
	return nil
}

// checkConfines refuses ways out of the sandbox that are malformed, or would leak a key.
func (e *Engine) checkConfines(c task.Confines) (err error) {
	_, err = act.ParseLimits(c.Only)
	for _, rule := range c.Allow {
		err = errors.Join(err, policy.Check(rule))
	}
	for _, port := range c.Forward {
		if port < 1 || port > math.MaxUint16 || port == ProxyPort {
			err = errors.Join(err, fmt.Errorf("cannot forward %d: name a port from 1 to 65535, other than the proxy's %d", port, ProxyPort))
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

// ErrNegative refuses a limit.
var ErrNegative = errors.New("a limit has to be a number above zero")

// CheckGoal refuses one that could not be checked, or could not fail.
func CheckGoal(goal task.Goal) error {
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
		return ErrNegative
	}
	return nil
}

// CheckGuards refuses a rule or a hook for a tool that does not exist, which
// would guard nothing.
func (e *Engine) CheckGuards(allow []string) error {
	access := e.Settings.Access
	var names []string
	for _, rule := range slices.Concat(allow, access.Allow, access.Ask, access.Deny) {
		if name, ok := strings.CutPrefix(rule, string(policy.Tool)+":"); ok && !strings.ContainsAny(name, "*/") {
			names = append(names, name)
		}
	}
	for _, hook := range slices.Concat(access.Hooks.BeforeTool, access.Hooks.AfterTool) {
		names = append(names, slices.DeleteFunc(slices.Clone(hook.Tool), func(name string) bool { return strings.Contains(name, "/") })...)
	}
	for _, name := range names {
		if !slices.Contains(tool.Names(), name) {
			return fmt.Errorf("a rule or a hook names the tool %q, but the tools are %s", name, strings.Join(tool.Names(), ", "))
		}
	}
	return nil
}
