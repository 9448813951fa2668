package belay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// Ceiling is the most that a server's users may have.
type Ceiling = config.Ceiling

// ErrPolicy marks what a Tenant may not have.
var ErrPolicy = config.ErrPolicy

// Tenant is the user of a home who does not own the machine. They get none of its
// environment, files, ports or private network, whatever their settings and terms say.
type Tenant struct {
	ID, Name string
	// Owner returns the client of the machine's owner, whose sandbox, limits and prices count.
	Owner func() *Local
	// Shared is a home whose keys and skills they may use.
	Shared *Local
	// Folders are those that their tasks may work in, besides their own folders and copies.
	// For anything else that takes a folder, the caller has to Confine it.
	Folders []string
	// Internal names the hosts at private addresses that they may reach.
	Internal []string
	Ceiling  func() Ceiling
	// Afford is asked before each action of a task. An error stops that, until it is resumed.
	Afford func(ctx context.Context, priced bool) error
}

// CheckCeiling says what is wrong with one.
func CheckCeiling(c Ceiling) error {
	guards := engine.Engine{Settings: Settings{Access: config.Access{Hooks: c.Hooks.Hooks()}}}
	return invalid(errors.Join(c.Check(), guards.CheckGuards(nil)))
}

// lentVariables say how this machine reaches the network and its containers. Only Belay itself reads them.
var lentVariables = []string{
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "TZ", "SEARXNG_URL", "SKILLS_API_URL", "AWS_REGION", "SYSTEMROOT",
	"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS", "DOCKER_TLS_VERIFY", "XDG_RUNTIME_DIR",
}

// environ is all of a tenant's environment. With a HOME of their own, nothing finds the owner's skills, agents or caches.
func (t *Tenant) environ(home string) []string {
	owner := sandbox.Spec{Environ: t.Owner().engine.Environ}
	theirs := owner.Getenv("HOME")
	programs := slices.DeleteFunc(owner.SearchPath(), func(dir string) bool {
		resolved, _ := filepath.EvalSymlinks(dir)
		return tree.Within(dir, theirs) || tree.Within(resolved, theirs)
	})
	env := []string{"HOME=" + filepath.Join(home, "home"), "PATH=" + strings.Join(programs, string(os.PathListSeparator)), "DOCKER_CONFIG=" + filepath.Join(theirs, ".docker")}
	for _, entry := range owner.Environ {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(lentVariables, strings.ToUpper(name)) {
			env = append(env, entry)
		}
	}
	return env
}

// fence gives an engine a tenant's settings.
func (t *Tenant) fence(e *engine.Engine, own Settings) {
	owner, shared, before := t.Owner().engine, t.Shared.keys(), e.Tenancy
	e.Tenancy = &engine.Tenancy{
		Name: t.Name, Ceiling: t.Ceiling, Afford: t.Afford, Keys: shared, Skills: t.Shared.Home().Data,
		Folders: append([]string{filepath.Join(e.Home.Data, "folders"), filepath.Join(e.Home.Data, "copies")}, t.Folders...),
		Private: []string{owner.Home.Data, owner.Home.Config, owner.Home.TeamFile()},
	}
	if t.ID != "" && t.ID == owner.Settings.GitHub.User {
		e.Tenancy.Lender = owner
	}
	e.Settings = own.ForTenant(owner.Settings, t.Ceiling())
	s := &e.Settings
	s.Access.Internal, s.Models = t.Internal, owner.Models.Lend(shared.Has)
	if shared.Has(config.TranscribeKey) {
		s.Transcribe = owner.Settings.Transcribe
	}
	e.Models = e.NewModels(s.Models)
	for ref, usual := range map[*string]string{&s.Model: owner.Settings.Model, &s.Fallback: owner.Settings.Fallback, &s.ReviewModel: owner.Settings.ReviewModel} {
		if _, _, err := e.Models.Open(usual); *ref == "" && (err == nil || usual == task.Auto) {
			*ref = usual
		}
	}
	if before != nil {
		e.Tenancy.Outward = before.Outward
	} else {
		e.Tenancy.Outward = e.Outward()
	}
}

// stamp changes when anything does that fence reads.
func (t *Tenant) stamp() string {
	if t == nil {
		return ""
	}
	return fmt.Sprintf("%s %s %#v", t.Owner().stamp(), t.Shared.engine.Keys.Stamp(), t.Ceiling())
}

// keys are the stored ones, as they are now.
func (c *Local) keys() *secret.Keys { return c.engine.OpenKeys() }

// StoredKeys names the variables that keys are stored for.
func (c *Local) StoredKeys() []string { return c.keys().Names() }

// ShareKey stores a key in the home that tenants share, if it is for a service that this client knows.
func (c *Local) ShareKey(shared *Local, variable, key string) error {
	known := append(c.engine.Models.KeyVariables(), "ELEVENLABS_API_KEY")
	key, err := cleanKey(key)
	if !slices.Contains(known, variable) {
		err = fmt.Errorf("no provider takes its key from %.80q; name one of %s", variable, strings.Join(known, ", "))
	}
	if err != nil {
		return invalid(err)
	}
	return shared.keys().Set(variable, key)
}

// ForgetKey deletes a stored key.
func (c *Local) ForgetKey(variable string) error { return c.keys().Set(variable, "") }
