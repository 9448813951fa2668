// Package config finds and reads Belay's settings.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/adrg/xdg"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/near"
	"github.com/belay/belay/internal/policy"
)

// Settings is what a config.yaml may say.
type Settings struct {
	Goal `yaml:",inline"`
	// Model is the model, as `PROVIDER/NAME`, or `auto`. Without it, Belay picks by the keys and local servers that it finds.
	Model string `yaml:"model,omitempty"`
	// Fallback is the model that takes over when the first stays down.
	Fallback string `yaml:"fallback,omitempty"`
	// ReviewModel judges `review`, in place of the task's own model.
	ReviewModel string `yaml:"review_model,omitempty"`
	// Sandbox is `native`, `docker` or `none`, and in belay-cluster also `kubernetes`. On macOS and Windows the default is
	// `docker`.
	Sandbox string `yaml:"sandbox,omitempty"`
	// Image is what a container or a pod starts from, in place of Belay's own image. See docs/docker.md#images.
	Image string `yaml:"image,omitempty"`
	// Runtime is the engine's runtime, such as `runsc`, or a pod's runtime class. See docs/kubernetes.md#the-sandbox.
	Runtime string `yaml:"runtime,omitempty"`
	// Setup is a command that is run once. Tasks and checks start from what it leaves. See docs/setup.md.
	Setup string `yaml:"setup,omitempty"`
	// SetupInputs has globs of the files that `setup` depends on.
	SetupInputs List `yaml:"setup_inputs,omitempty"`
	// Volumes maps names to folders of the sandbox's home that a project's tasks share. See docs/setup.md#named-volumes.
	Volumes map[string]string `yaml:"volumes,omitempty"`
	// Carry lists undelivered paths that checks may use, from the project's root.
	Carry List `yaml:"carry,omitempty"`
	// Apply applies every task that ends done.
	Apply bool `yaml:"apply,omitempty"`
	// Mounts lists more folders that sandboxes may read. See docs/sandbox.md#toolchains.
	Mounts List `yaml:"mounts,omitempty"`
	// MCP names servers of tools. See docs/mcp.md#settings.
	MCP Servers `yaml:"mcp,omitempty"`
	// Tools names scripts of your own. See docs/mcp.md#tools-of-your-own.
	Tools map[string]Script `yaml:"tools,omitempty"`
	// BackgroundAfter is when a command with no timeout moves to the background.
	BackgroundAfter time.Duration `yaml:"background_after,omitempty"`
	// VerifyTimeout is when a check is killed, and counts as failed.
	VerifyTimeout time.Duration `yaml:"verify_timeout,omitempty"`
	// Lease is how long a sandbox waits for a new owner after a crash.
	Lease time.Duration `yaml:"lease,omitempty"`
	// BrowserLease is how long a browser or a desktop waits for a person. See docs/actions.md#the-browsers-sandbox.
	BrowserLease time.Duration `yaml:"browser_lease,omitempty"`
	// Recall is `project` by default. `off` turns memory off, and `all` lets tasks search other projects' past tasks. See
	// docs/memory.md.
	Recall Recall `yaml:"recall,omitempty"`
	// Retention is how long a finished task with nothing unapplied is kept, if not for ever. A project cannot set it. See
	// docs/tasks.md#idle-tasks.
	Retention time.Duration `yaml:"retention,omitempty"`
	// Search says who searches the web. See docs/web.md#search.
	Search Search `yaml:"search,omitempty"`
	// Transcribe says who turns speech into text. A project cannot set it. See docs/server.md#voice.
	Transcribe Transcribe `yaml:"transcribe,omitempty"`
	// Previews says how a server shows the ports of sandboxes. A project cannot set it. See docs/previews.md.
	Previews Previews `yaml:"previews,omitempty"`
	// Display describes the virtual display of a sandbox. See docs/computer.md#the-virtual-display.
	Display Display `yaml:"display,omitempty"`
	// GitHub says which GitHub is meant, and what a server does about its webhooks. A project cannot set it. See docs/github.md.
	GitHub Hub `yaml:"github,omitempty"`
	// Subagents bounds the tree of a task's children. See docs/agents.md#subagents.
	Subagents Subagents `yaml:"subagents,omitempty"`
	Access    Access    `yaml:",inline"`
	Models    Models    `yaml:",inline"`
}

// Goal is the part of the settings that can only hold a task to more, and so
// is taken even from a project that nobody has vouched for.
type Goal struct {
	// Verify lists the commands that have to pass. `belay init` proposes some. See docs/tasks.md#checks.
	Verify List `yaml:"verify,omitempty"`
	// Review lists criteria that an independent agent has to find met.
	Review List `yaml:"review,omitempty"`
	// SignOff makes a task done only when you accept it.
	SignOff bool `yaml:"sign_off,omitempty"`
	// Protect has patterns, as in .gitignore, of the paths whose changes are discarded.
	Protect List `yaml:"protect,omitempty"`
	// Only limits the actions in a browser and on a desktop. A project's limits hold beside yours. See docs/actions.md#limits.
	Only List `yaml:"only,omitempty"`
	// MaxSteps bounds the replies of the model. See docs/tasks.md#budgets.
	MaxSteps int `yaml:"max_steps,omitempty"`
	// MaxTime bounds the time that a task runs.
	MaxTime time.Duration `yaml:"max_time,omitempty"`
	// MaxTokens bounds a task's tokens, in and out.
	MaxTokens int64 `yaml:"max_tokens,omitempty"`
	// MaxCost bounds a task's cost in US dollars, where the price is known.
	MaxCost float64 `yaml:"max_cost,omitempty"`
	Limits  `yaml:",inline"`
}

// Limits bound what a sandbox's commands may use. Zero is the default.
type Limits struct {
	// Memory bounds the memory of a sandbox's commands, by default to half of the machine's. See docs/sandbox.md#resource-limits.
	Memory Size `yaml:"memory,omitempty" json:"memory,omitempty"`
	// Disk bounds what commands write, by default to 20 GiB.
	Disk Size `yaml:"disk,omitempty" json:"disk,omitempty"`
	// CPUs bounds the cores that commands use.
	CPUs float64 `yaml:"cpus,omitempty" json:"cpus,omitempty"`
	// Pids bounds a sandbox's processes and threads, by default to 4096.
	Pids int `yaml:"pids,omitempty" json:"pids,omitempty"`
	// CPUTime bounds how long one command computes, by default to an hour.
	CPUTime time.Duration `yaml:"cpu_time,omitempty" json:"-"`
}

// Home is where one user's Belay keeps things.
type Home struct {
	// Config is the file of their settings, and Data the folder of their tasks.
	Config, Data string
}

// Locate returns the home in dir or, if that is "", in the platform's usual places.
func Locate(dir string) (Home, error) {
	if dir == "" {
		return Home{filepath.Join(xdg.ConfigHome, "belay", "config.yaml"), filepath.Join(xdg.DataHome, "belay")}, nil
	}
	dir, err := filepath.Abs(dir)
	return Home{filepath.Join(dir, "config.yaml"), filepath.Join(dir, "data")}, err
}

// Load returns the defaults, under the user's settings, under the environment's.
func Load(home Home, getenv func(string) string) (Settings, error) {
	var s Settings
	f, err := openSettings(os.Open, home.Config)
	if err == nil {
		_, err = decode(f, &s)
		err = errors.Join(err, f.Close())
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, fmt.Errorf("%s: %w", home.Config, err)
	}
	s.Model = cmp.Or(getenv("BELAY_MODEL"), s.Model)
	s.Sandbox = cmp.Or(getenv("BELAY_SANDBOX"), s.Sandbox, usualSandbox(runtime.GOOS))
	s.Image = cmp.Or(getenv("BELAY_IMAGE"), s.Image)
	s.GitHub = s.GitHub.withEnv(getenv)
	// Generous: these are there to end a task that has run away.
	s.MaxSteps, s.MaxTime = cmp.Or(s.MaxSteps, 10_000), cmp.Or(s.MaxTime, 24*time.Hour)
	s.MaxTokens, s.MaxCost = cmp.Or(s.MaxTokens, 1_000_000_000), cmp.Or(s.MaxCost, 100)
	s.BackgroundAfter = cmp.Or(s.BackgroundAfter, time.Minute)
	s.VerifyTimeout = cmp.Or(s.VerifyTimeout, 30*time.Minute)
	s.BrowserLease = cmp.Or(s.BrowserLease, 2*time.Hour)
	s.Previews.Idle = cmp.Or(s.Previews.Idle, 15*time.Minute)
	s.Lease, s.Subagents = cmp.Or(s.Lease, 10*time.Minute), s.Subagents.orDefault()
	return s, nil
}

func usualSandbox(system string) string {
	if system == "linux" {
		return "native"
	}
	return "docker"
}

// MountPaths are the Mounts, with ~ spelt out.
func (s Settings) MountPaths(home string) (paths []string) {
	for _, dir := range s.Mounts {
		if rest, ok := strings.CutPrefix(dir, "~/"); ok {
			dir = filepath.Join(home, rest)
		}
		paths = append(paths, dir)
	}
	return paths
}

// check finds what is wrong with settings that have the right shape.
func (s Settings) check() error {
	if !(min(float64(s.MaxSteps), float64(s.MaxTokens), s.MaxCost, s.CPUs, float64(s.Pids)) >= 0) ||
		min(s.MaxTime, s.CPUTime, s.BackgroundAfter, s.VerifyTimeout, s.Lease, s.BrowserLease, s.Retention, s.Previews.Idle) < 0 ||
		min(s.Subagents.Depth, s.Subagents.Total, s.Subagents.Parallel) < 0 {
		return errors.New("a limit cannot be negative")
	}
	_, err := act.ParseLimits(s.Only)
	err = errors.Join(err, s.Search.check(), s.Transcribe.check(), s.Previews.check(), s.GitHub.check(), s.Display.check())
	// Which sandboxes there are depends on the program, so only a slip can be told here.
	if meant, likely := near.Word(s.Sandbox, []string{"native", "docker", "kubernetes", "none"}); likely && meant != s.Sandbox {
		err = errors.Join(err, fmt.Errorf("there is no sandbox %q; did you mean %q?", s.Sandbox, meant))
	}
	for _, dir := range s.Mounts {
		if !filepath.IsAbs(dir) && !strings.HasPrefix(dir, "~/") {
			err = fmt.Errorf("the mount %q has to begin with / or ~/", dir)
		}
	}
	for _, glob := range s.SetupInputs {
		if _, bad := path.Match(glob, ""); bad != nil || !fs.ValidPath(glob) || strings.Contains(glob, "**") {
			err = errors.Join(err, fmt.Errorf("the set-up input %q has to be a path from the project's root, and may have * but not **", glob))
		}
	}
	for name, at := range s.Volumes {
		if rest, ok := strings.CutPrefix(at, "~/"); !ok || !fs.ValidPath(rest) || rest == "." {
			err = errors.Join(err, fmt.Errorf("the volume %s has to be a folder in the sandbox's home, such as ~/.npm", name))
		} else if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			err = errors.Join(err, fmt.Errorf("the name of the volume %q may have only small letters, digits, - and _", name))
		}
	}
	for name, script := range s.Tools {
		err = errors.Join(err, script.check(name))
	}
	a := s.Access
	for _, rule := range slices.Concat(a.Allow, a.Ask, a.Deny) {
		err = errors.Join(err, policy.Check(rule))
	}
	for _, entry := range a.Internal {
		err = errors.Join(err, policy.CheckInternal(entry))
	}
	for _, hook := range slices.Concat(a.Hooks.BeforeTool, a.Hooks.AfterTool, a.Hooks.Attention) {
		if strings.TrimSpace(hook.Run) == "" {
			err = errors.Join(err, errors.New("a hook has no command; give it under `run`"))
		}
	}
	return err
}
