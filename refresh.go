package belay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/ghapi"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
)

// Settings are those that hold for a task's project, with the defaults filled in.
func (c *Local) Settings(ctx context.Context, t Task) Settings {
	trust, _ := c.engine.Trust(ctx, string(t.Project)) // what cannot be read adds nothing
	return c.engine.For(trust).Settings
}

// Init saves the usual goal of the project that dir lies in, and returns it with
// the file's path. Checks and protected paths that the goal lacks are proposed
// from the project's files. Existing settings are kept unless replace is set.
func Init(dir string, goal Goal, replace bool) (saved Goal, file string, err error) {
	path, _, err := project.Locate(dir)
	if err != nil {
		return goal, "", invalid(err)
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return goal, "", err
	}
	defer func() { _ = root.Close() }()
	verify, protect := project.Propose(root)
	if goal.Verify == nil {
		goal.Verify = verify
	}
	if goal.Protect == nil {
		goal.Protect = protect
	}
	if _, err := termsOf(goal).over(task.Terms{}, "", ""); err != nil {
		return goal, "", invalid(err)
	} else if reflect.ValueOf(goal).IsZero() {
		return goal, "", invalid(errors.New("nothing here says how this project is tested; name the command with --verify"))
	}
	file = filepath.Join(path, config.ProjectFile)
	if err = config.SaveProject(root, goal, replace); errors.Is(err, fs.ErrExist) {
		err = invalid(fmt.Errorf("%s exists already; edit it, or replace it with --force", file))
	}
	return goal, file, err
}

// Refresh discards the base snapshots of the project that dir lies in, so that
// its set-up command runs again for the next task, and what skills have installed.
// It says how many snapshots there were.
func (c *Local) Refresh(dir string) (int, error) {
	root, _, err := project.Locate(dir)
	if err != nil {
		return 0, invalid(err)
	}
	return c.engine.Refresh(context.Background(), root)
}

// Models lists the models that can be used now.
func (c *Local) Models(ctx context.Context) ([]ModelInfo, error) {
	models, err := c.engine.Models.List(ctx)
	if err == nil && len(models) == 0 {
		_, err = c.engine.Models.Default(ctx) // which lists the ways to get one
	}
	return models, err
}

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
		find("project", fmt.Sprintf("%s, verified by %q", root, terms.Goal.Verify), err)
		resident, err := c.engine.Resident(root, rel)
		find("context", resident, err)
	}
	return findings
}

// GitHub is a site, with the credentials for it.
type GitHub = ghapi.Client

// GitHub returns the one that the settings name. It sends nothing.
func (c *Local) GitHub() (GitHub, error) {
	site, err := c.engine.GitHub()
	return site, invalid(err)
}
