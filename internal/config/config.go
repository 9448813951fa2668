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
	"github.com/belay/belay/internal/policy"
)

// Settings is what a config.yaml may say.
type Settings struct {
	Goal  `yaml:",inline"`
	Model string `yaml:"model,omitempty"`
	// Fallback takes over when the model stays down.
	Fallback string `yaml:"fallback,omitempty"`
	// ReviewModel judges a task's criteria, in place of its own model.
	ReviewModel string `yaml:"review_model,omitempty"`
	Sandbox     string `yaml:"sandbox,omitempty"`
	// Image and Runtime are those of the docker sandbox.
	Image   string `yaml:"image,omitempty"`
	Runtime string `yaml:"runtime,omitempty"`
	// Setup is run once, and tasks and checks start from what it leaves.
	// SetupInputs has globs of the files that it depends on.
	Setup       string `yaml:"setup,omitempty"`
	SetupInputs List   `yaml:"setup_inputs,omitempty"`
	// Volumes maps names to folders of the sandbox's home that a project's tasks share.
	Volumes map[string]string `yaml:"volumes,omitempty"`
	// Carry lists undelivered paths that checks may use.
	Carry List `yaml:"carry,omitempty"`
	// Apply makes every run that ends done apply its changes.
	Apply bool `yaml:"apply,omitempty"`
	// Mounts lists more folders that sandboxes may read.
	Mounts List `yaml:"mounts,omitempty"`
	// MCP names servers of tools, and Tools the user's own scripts.
	MCP   Servers           `yaml:"mcp,omitempty"`
	Tools map[string]Script `yaml:"tools,omitempty"`
	// BackgroundAfter is when a command with no timeout moves to the background.
	BackgroundAfter time.Duration `yaml:"background_after,omitempty"`
	// VerifyTimeout is when a check is killed, and counts as failed.
	VerifyTimeout time.Duration `yaml:"verify_timeout,omitempty"`
	// Lease is how long a sandbox waits for a new owner after a crash.
	Lease time.Duration `yaml:"lease,omitempty"`
	// BrowserLease is how long a browser or a desktop waits for a person.
	BrowserLease time.Duration `yaml:"browser_lease,omitempty"`
	// Recall says what tasks remember. Empty is RecallProject.
	Recall Recall `yaml:"recall,omitempty"`
	// Retention, if set, is how long a finished task with nothing unapplied is kept.
	Retention  time.Duration `yaml:"retention,omitempty"`
	Search     Search        `yaml:"search,omitempty"`
	Transcribe Transcribe    `yaml:"transcribe,omitempty"`
	Previews   Previews      `yaml:"previews,omitempty"`
	Display    Display       `yaml:"display,omitempty"`
	GitHub     Hub           `yaml:"github,omitempty"`
	Subagents  Subagents     `yaml:"subagents,omitempty"`
	Access     Access        `yaml:",inline"`
	Models     Models        `yaml:",inline"`
}

// Goal is the part of the settings that can only hold a task to more, and so
// is taken even from a project that nobody has vouched for.
type Goal struct {
	Verify  List `yaml:"verify,omitempty"`
	Review  List `yaml:"review,omitempty"`
	SignOff bool `yaml:"sign_off,omitempty"`
	Protect List `yaml:"protect,omitempty"`
	// Only limits the actions in a browser and on a desktop.
	Only      List          `yaml:"only,omitempty"`
	MaxSteps  int           `yaml:"max_steps,omitempty"`
	MaxTime   time.Duration `yaml:"max_time,omitempty"`
	MaxTokens int64         `yaml:"max_tokens,omitempty"`
	MaxCost   float64       `yaml:"max_cost,omitempty"`
	Limits    `yaml:",inline"`
}

// Limits bound what a sandbox's commands may use. Zero is the default.
type Limits struct {
	Memory  Size          `yaml:"memory,omitempty" json:"memory,omitempty"`
	Disk    Size          `yaml:"disk,omitempty" json:"disk,omitempty"`
	CPUs    float64       `yaml:"cpus,omitempty" json:"cpus,omitempty"`
	Pids    int           `yaml:"pids,omitempty" json:"pids,omitempty"`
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
	f, err := os.Open(home.Config)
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
