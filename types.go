package belay

import (
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

// Unsandboxed is the sandbox that confines nothing.
const Unsandboxed = engine.Unsandboxed

// The states of a task.
const (
	Running         = task.Running
	Done            = task.Done
	Blocked         = task.Blocked
	NeedsInput      = task.NeedsInput
	BudgetExhausted = task.BudgetExhausted
	Paused          = task.Paused
	Cancelled       = task.Cancelled
)

type (
	// Task is a task at a glance.
	Task = task.Summary
	// Status is where a task stands.
	Status = task.Status
	// FileChange says what happened to a path.
	FileChange = task.FileChange
	// Upstream is what has been pushed of a task, and its pull request.
	Upstream = task.Upstream
	// Path is a file name, which need not be UTF-8.
	Path = task.Path
	// Usage counts tokens and their price.
	Usage = task.Usage
	// Pending is something that only a person can settle.
	Pending = task.Request
	// Settings is what a config.yaml may say.
	Settings = config.Settings
	// Goal is the part of them that holds a task to more.
	Goal = config.Goal
	// Limits bound what a sandbox's commands may use.
	Limits = config.Limits
	// Trust is how a project's settings stand with the user.
	Trust = engine.Trust
	// Secret is all that is known of a secret but its value.
	Secret = secret.Secret
	// BadSecret is the error of one that cannot be stored as it is.
	BadSecret = secret.Refused
	// ModelInfo describes a model.
	ModelInfo = model.Info
	// Delta previews the reply in progress.
	Delta = model.Delta
	// ApplyOptions say how changes are delivered.
	ApplyOptions = engine.ApplyOptions
	// Delivery is what an apply or an unapply did.
	Delivery = engine.Delivery
	// FileDiff is a change to one file, line by line.
	FileDiff = workspace.FileDiff
	// Watch tells of changes to tasks.
	Watch = journal.Watch
	// Conflicts is the error that names the files that cannot be merged.
	Conflicts = workspace.Conflicts
	// Terminal is a person's command for a sandbox.
	Terminal = guest.Terminal
	// Console is their end of it.
	Console = guest.Console
	// Size is a terminal's size.
	Size = guest.Size
)
