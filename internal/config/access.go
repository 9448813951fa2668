package config

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

// Access is the part of the settings that says what tasks may reach.
type Access struct {
	// Allow has rules for what needs no approval. See docs/permissions.md#the-network.
	Allow List `yaml:"allow,omitempty"`
	// Ask has rules for what needs one. They beat those of `allow`.
	Ask List `yaml:"ask,omitempty"`
	// Deny has rules for what is refused. They beat all others.
	Deny List `yaml:"deny,omitempty"`
	// Internal names domains and ranges that may lie at private addresses.
	Internal List `yaml:"internal,omitempty"`
	// Forward lists ports of this machine's loopback that tasks may use.
	Forward []int `yaml:"forward,omitempty"`
	// Env names the variables that are passed in.
	Env List `yaml:"env,omitempty"`
	// Hooks are your commands at points of a task. See docs/permissions.md#hooks.
	Hooks Hooks `yaml:"hooks,omitempty"`
}

// Hooks are the user's commands at points of a task.
type Hooks struct {
	// BeforeTool runs before a call, which a failure refuses.
	BeforeTool []Hook `yaml:"before_tool,omitempty"`
	// AfterTool runs after a call. A failure is reported to the model.
	AfterTool []Hook `yaml:"after_tool,omitempty"`
	// Attention runs when a task is done, blocked, out of budget or needs input.
	Attention []Hook `yaml:"attention,omitempty"`
}

// Hook is one such command. It gets the facts as JSON, on standard input.
type Hook struct {
	// Run is a line of bash.
	Run string `yaml:"run"`
	// Tool limits the hook to the calls of these tools.
	Tool List `yaml:"tool,omitempty"`
	// Host runs it on your machine. A project cannot set it.
	Host bool `yaml:"host,omitempty"`
	// Timeout is when it has failed, by default after a minute.
	Timeout time.Duration `yaml:"timeout,omitempty"`
}

// Size is a number of bytes, written as in 512MiB or 2GB.
type Size int64

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	const least = 1 << 20 // anything smaller has lost its unit
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n < least || n > 1<<60 {
		return fmt.Errorf("%s is no size of at least 1MiB; write it with a unit, as in 512MiB or 2GiB", text)
	}
	*s = Size(n)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (s Size) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s Size) String() string {
	if s == 0 {
		return "0"
	}
	return humanize.IBytes(uint64(s))
}

// Set and Type make a Size a flag's value.
func (s *Size) Set(text string) error { return s.UnmarshalText([]byte(text)) }

// Type names the kind of value.
func (*Size) Type() string { return "size" }
