package task

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Confines are the bounds of a task's sandbox.
type Confines struct {
	// Allow lists rules for what needs no approval.
	Allow []string `json:"allow,omitempty"`
	// Forward lists ports of the host's loopback that the sandbox has on its own.
	Forward []int `json:"forward,omitempty"`
	// Env names variables that are passed in. Their values are never journaled.
	Env    []string `json:"env,omitempty"`
	Limits Limits   `json:"limits,omitzero"`
	// Image is that of a container, if not the default one.
	Image string `json:"image,omitempty"`
	// Only and ProjectOnly each limit the actions in a browser and on a desktop.
	Only        []string `json:"only,omitempty"`
	ProjectOnly []string `json:"project_only,omitempty"`
	// Profile names a kept one that the browser begins with.
	Profile string `json:"profile,omitempty"`
}

// Limits bound what a sandbox's commands may use together. Zero is the default.
type Limits struct {
	Memory int64   `json:"memory,omitempty"`
	Disk   int64   `json:"disk,omitempty"`
	CPUs   float64 `json:"cpus,omitempty"`
	Pids   int     `json:"pids,omitempty"`
	// CPUTime is for each command by itself.
	CPUTime time.Duration `json:"cpu_time_ns,omitempty"`
}

// Process is a command that outlived the call that started it.
type Process struct {
	ID      string `json:"id"`
	Command string `json:"command,omitempty"`
	Ended   bool   `json:"ended,omitempty"`
}

func (s *State) track(p Process) {
	if p.Ended {
		delete(s.background, p.ID)
	} else if p.Command != "" {
		s.background[p.ID] = p.Command
	}
}

// running names the background commands.
func (s *State) running() (list []string) {
	for _, id := range slices.Sorted(maps.Keys(s.background)) {
		list = append(list, fmt.Sprintf("%s (`%s`)", id, Clip(s.background[id], 50)))
	}
	return list
}

// Recover finds out what became of a call that was running when its owner died.
type Recover struct{}

// CutOff returns the call that began and has no result, unless it can be begun again.
func (s *State) CutOff() (Call, bool) {
	if len(s.open) > 0 && s.open[0].started && !Repeatable(s.open[0].Name) && s.Pending == nil {
		return s.open[0].Call, true
	}
	return Call{}, false
}

// Key is the idempotency key of an open call: a guest runs each key just once.
func (s *State) Key(call string) string { return s.open[s.openIndex(call)].key }

// Reattached says that the guest has outlived the last owner, and obeys the new one.
type Reattached struct{}

// Type implements Fact.
func (Reattached) Type() string { return "reattached" }

func (Reattached) fold(s *State) { s.Crashed, s.attached = false, true }

// Woke says that the task's last sandbox is gone, with all that ran in it.
type Woke struct{}

// Type implements Fact.
func (Woke) Type() string { return "woke" }

func (Woke) fold(s *State) {
	if ended := s.running(); ended != nil {
		s.asides = append(s.asides, note("The sandbox was restarted with its files. These background commands have ended: "+strings.Join(ended, ", ")))
	}
	clear(s.background)
	s.Crashed, s.attached, s.Tentative = false, false, false
}

// Asleep reports whether the state still counts on a sandbox of an earlier run.
func (s *State) Asleep() bool { return s.Crashed || s.attached || len(s.background) > 0 }

// Remains is what an interrupted call left behind.
type Remains struct {
	Printed string
	// Changed lists the files that it changed, and Kept says whether they still are.
	Changed []Path
	Kept    bool
}

// Interrupt gives the call that was cut off its result, and those behind it too.
func (s *State) Interrupt(why string, r Remains) []Fact {
	results := s.abandon(why)
	changed := "It changed no file of the project."
	if shown := r.Changed[:min(len(r.Changed), 50)]; len(shown) > 0 && r.Kept {
		changed = fmt.Sprintf("It had changed these files, which are as it left them: %q.", shown)
	} else if len(shown) > 0 {
		changed = fmt.Sprintf("It had changed these files, which are back as they were before it: %q.", shown)
	}
	call := s.open[0].Call
	results[0] = Failure{"interrupted", call.Name + " was interrupted, and was not run again: " + why,
		changed + " Look at how far it got before you repeat it. What it had printed follows."}.Of(call, Clip(r.Printed, s.ResultLimit()))
	return results
}
