package contained

import (
	"cmp"
	"errors"
	"io"
	"math/rand/v2"
	"path"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/guest/limit"
	"github.com/belay/belay/internal/sandbox"
)

const home = Files + "/home"

// Paths is sandbox.Backend.Paths for any container.
func Paths() sandbox.Paths {
	return sandbox.Paths{
		Project: Files + "/workspace", Uploads: Files + "/uploads", Outputs: Files + "/outputs",
		Skills: sandbox.Skills, Bundle: Shown + "/certificates", Mounts: Shown + "/mounts", Image: true,
	}
}

// Begin answers a guest's Greeting with what it is to serve, for the back end of a name.
func Begin(conn io.ReadWriteCloser, backend string, spec sandbox.Spec, limits limit.Plan) (*guest.Client, error) {
	project := Paths().Project
	limits.Cgroup, limits.Shared = "of the container", true
	failure, err := "", Say(conn, guest.Config{
		Project: project, Dir: path.Join(project, spec.WorkDir), Home: home, Spool: "/tmp/belay", Copy: projectFolder,
		// Images point these at folders that are read-only here.
		Env:   spec.ImageEnv(backend, home, "GOPATH="+home+"/go", "CARGO_HOME="+home+"/.cargo"),
		Ports: spec.Ports, Links: spec.Links(), Clan: guest.Clan(rand.Uint32()), Limits: limits,
	})
	if err == nil {
		failure, err = Hear[string](conn)
	}
	if err == nil && failure == "" {
		return guest.NewClient(conn)
	}
	_ = conn.Close()
	return nil, cmp.Or(err, errors.New(failure))
}
