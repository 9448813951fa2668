package docker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/contained"
)

// patience bounds what nobody could interrupt, such as a stop.
const patience = time.Minute

// shape is all that is fixed when a container is made, but for named volumes.
type shape struct {
	image, runtime string
	limits         guest.Limits
	// quota says that the engine holds the limit on processors.
	quota bool
}

// machine is what an engine says of itself.
type machine struct {
	MemTotal        int64
	NCPU            int
	CPUCfsQuota     bool
	SecurityOptions []string
}

func (b *Backend) shape(ctx context.Context, spec sandbox.Spec) (s shape, err error) {
	m := b.machine.Load()
	if m == nil {
		if err := b.api.call(ctx, "GET /info", nil, &m); err != nil {
			return s, err
		}
		b.machine.Store(m)
	}
	s = shape{runtime: spec.Runtime, limits: spec.Limits.On(m.MemTotal, m.NCPU)}
	s.quota = m.CPUCfsQuota && s.limits.CPUs < float64(m.NCPU)
	s.image, err = b.image(ctx, spec.Image)
	return s, err
}

func newName() string { return "belay-" + strings.ToLower(rand.Text()[:16]) }

func (b *Backend) describe(s shape, mounts []object) object {
	host := object{
		"NetworkMode": "none", "ReadonlyRootfs": true, "Mounts": mounts,
		"Tmpfs": object{contained.Sockets: "size=64k", path.Dir(sandbox.Socket): "size=64k,mode=755"},
		// The guest gives these up before it runs anything.
		"CapDrop": []string{"ALL"}, "CapAdd": []string{"CHOWN", "SETUID", "SETGID"}, "SecurityOpt": []string{"no-new-privileges"},
		"Memory": s.limits.MemoryCap(), "MemorySwap": s.limits.MemoryCap(), "ShmSize": s.limits.ShmCap(), "PidsLimit": s.limits.PidsCap(),
		"Init": false, "IpcMode": "private", "Runtime": s.runtime, "Sysctls": object{"net.ipv4.ip_unprivileged_port_start": "0"},
	}
	if s.quota {
		host["NanoCpus"] = int64(max(s.limits.CPUs, 0.01) * 1e9)
	}
	return object{
		"Image": s.image, "Entrypoint": []string{contained.Program}, "Cmd": []string{contained.Serve}, "User": "0:0", "WorkingDir": "/",
		"Hostname": "localhost", "Healthcheck": object{"Test": []string{"NONE"}}, "Labels": b.labels(), "HostConfig": host,
	}
}

// greeted is a running container whose guest waits to be told what to serve.
// It ends when the connection does.
type greeted struct {
	name, id string
	conn     io.ReadWriteCloser
	contained.Greeting
}

func (b *Backend) launch(ctx context.Context, name string, s shape, mounts []mount) (*greeted, error) {
	described, err := b.api.provide(ctx, mounts)
	if err != nil {
		return nil, err
	}
	var created struct{ ID string }
	create := func() error {
		return b.api.call(ctx, "POST /containers/create?name="+name, b.describe(s, described), &created)
	}
	err = create()
	if refused(err, http.StatusConflict) || refused(err, http.StatusInternalServerError) { // the last guest has the name; the second is Podman's way to say so
		err = cmp.Or(b.api.removeContainer(ctx, name), create())
	}
	if err != nil {
		return nil, err
	}
	g := &greeted{name: name, id: created.ID}
	if err = b.api.checkRuntime(ctx, g.id, s.runtime); err == nil {
		err = b.api.call(ctx, "POST /containers/"+g.id+"/start", nil, nil)
	}
	if err == nil {
		g.conn, err = b.api.exec(ctx, g.id, contained.Program, contained.First)
	}
	if err == nil {
		defer context.AfterFunc(ctx, func() { _ = g.conn.Close() })()
		if g.Greeting, err = contained.Hear[contained.Greeting](g.conn); err == nil {
			return g, nil
		}
		_ = g.conn.Close()
	}
	if said := b.api.lastWords(ctx, g.id); said != "" {
		err = fmt.Errorf("the guest does not run in this image: %s", said)
	}
	return nil, errors.Join(cmp.Or(ctx.Err(), err), b.api.removeContainer(ctx, g.id))
}

// checkRuntime keeps a task that asks for gVisor from running without: Podman passes over the wish.
func (a *api) checkRuntime(ctx context.Context, container, wanted string) error {
	if wanted == "" {
		return nil
	}
	var got struct{ HostConfig struct{ Runtime string } }
	if err := a.call(ctx, "GET /containers/"+container+"/json", nil, &got); err != nil || got.HostConfig.Runtime == wanted {
		return err
	}
	return fmt.Errorf("the container engine ignores the runtime %q; make that its default (for Podman, in containers.conf) and remove the `runtime` setting", wanted)
}

func (a *api) lastWords(ctx context.Context, container string) string {
	log, err := a.open(ctx, "GET /containers/"+container+"/logs?stderr=1&tail=5", nil)
	if err != nil {
		return ""
	}
	defer func() { _ = log.Close() }()
	text, _ := io.ReadAll(io.LimitReader(&frames{r: log}, 2<<10))
	return strings.TrimSpace(string(text))
}

// removeContainer goes on when the context has ended. It waits if somebody else is at it.
func (a *api) removeContainer(ctx context.Context, container string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	for faults := 0; ; time.Sleep(20 * time.Millisecond) {
		err := a.remove(ctx, "/containers/"+container+"?force=1&v=1")
		if refused(err, http.StatusInternalServerError) && faults < 5 { // Podman fails to kill what has just ended
			faults++
		} else if !refused(err, http.StatusConflict) {
			return err
		}
	}
}

// withStill lends use a container that never runs, as a way to an image's or a volume's files.
// Podman gives each file that passes to the container's user.
func (b *Backend) withStill(ctx context.Context, image string, user int, mounts []mount, use func(container string) error) error {
	described, err := b.api.provide(ctx, mounts)
	if err != nil {
		return err
	}
	var created struct{ ID string }
	if err := b.api.call(ctx, "POST /containers/create", object{
		"Image": image, "Entrypoint": []string{contained.Program}, "User": fmt.Sprintf("%d:%[1]d", user), "Labels": b.labels(),
		"HostConfig": object{"NetworkMode": "none", "Mounts": described},
	}, &created); err != nil {
		return err
	}
	return errors.Join(use(created.ID), b.api.removeContainer(ctx, created.ID))
}
