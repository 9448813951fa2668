package belay

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
)

// Finding is the result of one of Doctor's checks.
type Finding struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// Doctor checks what a task in dir would need. It starts a real sandbox, but
// sends nothing to a model.
func (c *Local) Doctor(ctx context.Context, dir string) (findings []Finding) {
	find := func(name, detail string, err error) {
		if err != nil {
			detail = err.Error()
		}
		findings = append(findings, Finding{name, err == nil, detail})
	}
	e := c.engine
	find("data", e.Home.Data, c.journal.Check(ctx))
	settings := e.Home.Config
	if _, err := os.Stat(settings); err != nil {
		settings += " (not there; the defaults hold)"
	}
	find("settings", settings, nil)

	detail := e.Settings.Sandbox + " starts and runs commands"
	if e.Settings.Sandbox == Unsandboxed {
		detail += ", unsandboxed"
	}
	probed, err := e.Probe(ctx, e.Settings.Sandbox)
	find("sandbox", detail, err)
	for _, line := range probed.Enforcement {
		find("limit", line, nil)
	}
	if err == nil {
		find("browser", probed.Browser, nil)
		find("desktop", probed.Desktop, nil)
	}

	ref := e.Settings.Model
	err = nil
	if ref == "" {
		ref, err = e.Models.Default(ctx)
	}
	if err == nil && ref == task.Auto {
		ref, _, err = e.Models.Tiers(ctx)
	}
	if err == nil {
		var info ModelInfo
		info, err = e.Models.Describe(ctx, ref)
		ref += fmt.Sprintf(", with a window of %d tokens", info.ContextWindow)
	}
	find("model", ref, err)

	git, _ := exec.LookPath("git")
	find("git", cmp.Or(git, "not found; only apply --commit and --branch need it"), nil)
	if root, rel, err := project.Locate(dir); err == nil {
		_, terms, err := c.usualTerms(ctx, root, Watcher{})
		if len(terms.Goal.Verify) == 0 {
			find("project", root+", with no check; `belay init` proposes one", err)
		} else {
			find("project", fmt.Sprintf("%s, verified by %q", root, terms.Goal.Verify), err)
		}
		resident, err := c.engine.Resident(root, rel)
		find("context", resident, err)
	}
	return findings
}
