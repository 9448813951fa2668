// Package prompt words what Belay itself says to the model.
package prompt

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/task"
)

//go:embed system.md
var system string

// Setting is where a task takes place, in the paths that its commands see.
type Setting struct {
	Project, Dir, Uploads, Outputs, Skills string
	Sandboxed                              bool
	Date                                   time.Time
}

// System is the system prompt, followed by those of the parts that are not empty.
func System(s Setting, parts []string) string {
	confinement := "Commands run in a sandbox. Its only network is an HTTP proxy, and a new host needs the user's approval."
	if !s.Sandboxed {
		confinement = "Commands run on the user's machine with no sandbox, so change nothing outside these folders."
	}
	text := strings.NewReplacer(
		"{project}", s.Project, "{dir}", s.Dir, "{uploads}", s.Uploads, "{outputs}", s.Outputs,
		"{confinement}", confinement, "{date}", s.Date.Format(time.DateOnly),
	).Replace(strings.TrimSpace(system))
	return strings.Join(slices.DeleteFunc(append([]string{text}, parts...), func(part string) bool { return part == "" }), "\n\n")
}

// Goal tells the model what it will be held to. It is "" if that is nothing.
func Goal(g task.Goal) string {
	var parts []string
	if len(g.Verify) > 0 {
		parts = append(parts, "The task is done only when this passes in a fresh sandbox, on the project with your changes: `"+
			strings.Join(g.Verify, "` and `")+"`.")
	}
	if len(g.Review) > 0 {
		parts = append(parts, fmt.Sprintf("A reviewer who sees only your files has to find these criteria met: %q.", g.Review))
	}
	if g.Schema != nil {
		parts = append(parts, "Your last reply has to be nothing but JSON that fits this schema: "+string(g.Schema))
	}
	if len(g.Protect) > 0 {
		parts = append(parts, "These paths are protected, and changes to them are discarded: "+strings.Join(g.Protect, " "))
	}
	return strings.Join(parts, " ")
}

// GoAhead tells a model that has finished its plan to carry it out.
const GoAhead = "The user accepts your plan. Carry it out."

// Undone says that plan mode has taken back what a command did.
func Undone(paths []task.Path) string {
	return fmt.Sprintf("This is plan mode, so the changes to %q were undone.", paths[:min(len(paths), 20)])
}

// Moved says where things are, now that the task runs in another kind of sandbox.
func Moved(s Setting) string {
	return fmt.Sprintf("The task has moved. The project is now at %s, uploads are in %s, and outputs go in %s.", s.Project, s.Uploads, s.Outputs)
}

// Uploaded names files that the user has given.
func Uploaded(s Setting, names []string) string {
	return fmt.Sprintf("The user has uploaded to %s: %q", s.Uploads, names)
}

// Protected warns that a call has changed protected paths.
func Protected(paths []task.Path) string {
	return fmt.Sprintf("Protected, so your changes to these are neither checked nor delivered: %q", paths[:min(len(paths), 20)])
}

// Merged names files of the task's that now have the user's edits too.
func Merged(paths []task.Path) string {
	return fmt.Sprintf("The user's edits were merged into %q. Read them again before you rewrite them.", paths[:min(len(paths), 20)])
}

// SetAside reports conflicts that the user's version has won.
func SetAside(paths []task.Path, folder string) string {
	return fmt.Sprintf("The user's files conflict with your changes to %q. Those changes are gone from the project, which now has "+
		"the user's versions; yours are under %s. Make them again where they are still needed, keeping the user's work.", paths, folder)
}
