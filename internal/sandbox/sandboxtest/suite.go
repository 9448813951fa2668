// Package sandboxtest is the conformance suite of sandbox back ends.
package sandboxtest

import (
	"testing"

	"github.com/belay/belay/internal/sandbox"
)

type cases map[string]func(*Fixture)

func (c cases) run(t *testing.T, backend sandbox.Backend) {
	for name, test := range c {
		t.Run(name, func(t *testing.T) { test(New(t, backend)) })
	}
}

// Run checks what every back end must do. TestMain has to call Main.
func Run(t *testing.T, backend sandbox.Backend) {
	cases{
		"exit status":      exitStatus,
		"fresh shell":      freshShell,
		"no prompts":       noPrompts,
		"long output":      longOutput,
		"invalid output":   invalidOutput,
		"daemon":           daemonOutlivesCommand,
		"timeout":          timeout,
		"cancel":           cancellation,
		"background":       background,
		"kill":             killBackground,
		"side by side":     sideBySide,
		"stop":             stop,
		"dial":             dial,
		"odd paths":        oddPaths,
		"piped terminal":   pipedTerminal,
		"pseudo-terminal":  pseudoTerminal,
		"slow terminal":    slowTerminal,
		"terminal hang-up": terminalHangUp,
		"stdio server":     stdioServer,
		"skills":           skills,
		"ports":            ports,
		"programs":         programs,
		"calls":            calls,

		"keyed request": keyedRequest,
		"claim":         claim,
		"epochs":        epochs,
		"lease":         lease,
		"evict":         evict,
	}.run(t, backend)
	RunFiles(t, backend)
	systemCases.run(t, backend)
}

// RunFiles is the part of Run that is about the project's files.
func RunFiles(t *testing.T, backend sandbox.Backend) {
	cases{
		"files":            projectFiles,
		"restart":          restart,
		"differences":      differences,
		"scans":            scans,
		"random scans":     randomScans,
		"held scans":       heldScans,
		"uncommitted scan": uncommittedScan,
		"salvage":          salvage,
		"clone":            clone,
	}.run(t, backend)
}
