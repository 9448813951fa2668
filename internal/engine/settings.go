package engine

import (
	"context"
	"os"
	"slices"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/task"
)

// Getenv looks a variable up in the user's environment, and then among their stored keys.
func (e *Engine) Getenv(name string) string {
	if value := (sandbox.Spec{Environ: e.Environ}).Getenv(name); value != "" || e.Keys == nil {
		return value
	}
	return e.Keys.Get(name)
}

// Trust is how a project's own settings stand with the user.
type Trust struct {
	config.Project
	// Trusted is set if the user has vouched for just these settings, and
	// Changed if for others.
	Trusted bool `json:"trusted"`
	Changed bool `json:"changed"`
}

// Trust reads a project's settings.
func (e *Engine) Trust(ctx context.Context, project string) (t Trust, err error) {
	root, err := os.OpenRoot(project)
	if err != nil {
		return t, err
	}
	defer func() { _ = root.Close() }()
	if t.Project, err = config.ReadProject(root); err != nil || t.Text == "" || e.Tenancy != nil { // a tenant cannot vouch
		return t, err
	}
	consents, err := e.Journal.Consents(ctx, journal.TrustedProject)
	if i := slices.IndexFunc(consents, func(c journal.Consent) bool { return c.Subject == project }); i >= 0 {
		t.Trusted, t.Changed = consents[i].Digest == t.Digest, consents[i].Digest != t.Digest
	}
	return t, err
}

// For returns the engine with as much of a project's settings as their trust allows.
func (e *Engine) For(t Trust) *Engine {
	if t.Text == "" {
		return e
	}
	scoped, l := *e, guest.Limits(Limits(e.Settings.Limits)).OrDefault(0)
	inForce := config.Limits{Memory: config.Size(l.Memory), Disk: config.Size(l.Disk), CPUs: l.CPUs, Pids: l.Pids, CPUTime: l.CPUTime}
	if scoped.Settings = e.Settings.With(t.Project, t.Trusted, inForce, e.Getenv); t.Trusted {
		scoped.Models = e.NewModels(scoped.Settings.Models)
	}
	return &scoped
}

// Limits are those of some settings, as a task's terms hold them.
func Limits(l config.Limits) task.Limits {
	return task.Limits{Memory: int64(l.Memory), Disk: int64(l.Disk), CPUs: l.CPUs, Pids: l.Pids, CPUTime: l.CPUTime}
}

// Secrets is where the user's secrets are kept.
func (e *Engine) Secrets() *secret.Store { return e.openSecrets(e.secretsFolder()) }
