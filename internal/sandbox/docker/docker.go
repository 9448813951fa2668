// Package docker runs a guest in a container, through the Engine API.
//
// Nothing of the host is mounted, so the engine may be anywhere. A sandbox is a
// few volumes, which the guest fills with copies of the host's folders, and a
// container on them for as long as a guest runs. For a large project they start
// as overlays on a template.
package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/guest/limit"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/child"
	"github.com/belay/belay/internal/sandbox/contained"
)

// Options say how a Backend is set up.
type Options struct {
	// Data is Belay's folder, which all its sandboxes lie in.
	Data string
	// Environ is the user's, and says where the engine is.
	Environ []string
	// Notice, if set, is told why a start will take long.
	Notice func(string)
}

// Backend implements sandbox.Backend. It looks for no engine until it needs one.
type Backend struct {
	environ []string
	api     *api
	records records
	notice  func(string)
	pool    pool

	// Tests change these. stale is how long an image or a template is kept that nothing needs.
	stale                   time.Duration
	dockerfile, overlayType string
	large                   int64

	machine atomic.Pointer[machine]
	imaging sync.Mutex
	inUse   map[string]bool // the guest images that this process has needed
	swept   sync.Once
	chores  sync.WaitGroup
}

// New returns a back end, which has to be closed.
func New(o Options) *Backend {
	b := &Backend{environ: o.Environ, api: newAPI(o.Environ), records: newRecords(o.Data), notice: o.Notice, inUse: map[string]bool{}}
	b.dockerfile, b.overlayType, b.large = dockerfile, "overlay", sandbox.Large
	b.stale = 7 * 24 * time.Hour
	if b.notice == nil {
		b.notice = func(string) {}
	}
	b.pool.ctx, b.pool.cancel = context.WithCancel(context.Background())
	return b
}

// Close removes the pool's containers.
func (b *Backend) Close() {
	b.pool.cancel()
	b.chores.Wait()
	for _, g := range b.pool.ready {
		b.retire(g)
	}
	b.api.transport.CloseIdleConnections()
}

// Paths implements sandbox.Backend.
func (*Backend) Paths(sandbox.Spec) sandbox.Paths { return contained.Paths() }

// Start implements sandbox.Backend.
func (b *Backend) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Box, error) {
	box, err := b.start(ctx, spec)
	if err != nil {
		return nil, err
	}
	return box, nil
}

func (b *Backend) start(ctx context.Context, spec sandbox.Spec) (*box, error) {
	s, err := b.shape(ctx, spec)
	if err != nil {
		return nil, err
	}
	b.swept.Do(func() { b.chores.Go(b.sweep) })
	if name := b.records.name(spec); name != "" {
		return b.startAs(ctx, name, spec, s)
	} else if b.suitsTemplate(spec) {
		return b.startOnTemplate(ctx, spec, s)
	}
	if len(spec.Volumes) == 0 {
		defer b.refill(s)
		if g := b.pool.take(s); g != nil {
			if box, err := b.occupy(ctx, spec, s, g); err == nil {
				return box, nil
			}
			b.retire(g) // it has died in the pool, as when the engine restarts
		}
	}
	return b.startAs(ctx, newName(), spec, s)
}

// startAs starts a container on the volumes of a name, which may be new.
func (b *Backend) startAs(ctx context.Context, name string, spec sandbox.Spec, s shape) (*box, error) {
	if err := b.records.claim(spec, name); err != nil {
		return nil, err
	}
	g, err := b.launch(ctx, name, s, b.mounts(name, templateOf(spec), spec.Volumes))
	if err != nil {
		return nil, err
	}
	return b.occupy(ctx, spec, s, g)
}

func (b *Backend) occupy(ctx context.Context, spec sandbox.Spec, s shape, g *greeted) (*box, error) {
	defer context.AfterFunc(ctx, func() { _ = g.conn.Close() })()
	var client *guest.Client
	err := cmp.Or(b.records.claim(spec, g.name), os.WriteFile(filepath.Join(spec.Dir, containerFile), []byte(g.id), 0o600))
	if err == nil {
		client, err = contained.Begin(g.conn, "docker", spec, limit.Plan{Limits: s.limits, Quota: s.quota})
	}
	if err != nil {
		_ = g.conn.Close()
		return nil, errors.Join(cmp.Or(ctx.Err(), err), b.Evict(ctx, spec))
	}
	return &box{contained.Started(spec, client, g.Intact), b, spec, g.id}, nil
}

// Dial implements sandbox.Backend.
func (b *Backend) Dial(spec sandbox.Spec) (*guest.Client, error) {
	id := containerOf(spec)
	if id == "" {
		return nil, fmt.Errorf("%s has no container", spec.Dir)
	}
	return b.dial(id)
}

func (b *Backend) dial(container string) (*guest.Client, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := b.api.exec(ctx, container, contained.Program, contained.Again)
	if err != nil {
		return nil, err
	}
	return guest.NewClient(conn)
}

// Attach implements sandbox.Backend.
func (b *Backend) Attach(spec sandbox.Spec) (sandbox.Box, error) {
	client, err := b.Dial(spec)
	return &box{contained.Attached(spec, client), b, spec, containerOf(spec)}, err
}

// Evict implements sandbox.Backend. A guest whose engine is out of reach is
// only forgotten: nothing can take it over then, and its lease ends it.
func (b *Backend) Evict(ctx context.Context, spec sandbox.Spec) error {
	id := containerOf(spec)
	if id == "" {
		return nil
	}
	if err := b.api.removeContainer(ctx, id); err != nil && !errors.Is(err, errNoEngine) {
		return err
	}
	return os.RemoveAll(filepath.Join(spec.Dir, containerFile))
}

// Discard implements sandbox.Backend. What the engine does not give up now is an orphan, and swept later.
func (b *Backend) Discard(ctx context.Context, spec sandbox.Spec) error {
	if name := b.records.name(spec); name != "" {
		b.erase(ctx, name)
	}
	return nil
}

// Remains implements sandbox.Backend.
func (b *Backend) Remains(spec sandbox.Spec, key string) (printed string, intact bool) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	name := b.records.name(spec)
	s, err := b.shape(ctx, spec)
	if name == "" || err != nil {
		return "", false
	}
	g, err := b.launch(ctx, name, s, b.mounts(name, templateOf(spec), nil))
	if err != nil {
		return "", false
	}
	_, _ = g.conn.Close(), b.api.removeContainer(ctx, g.id) // or else the next start does
	return guest.Printed(g.Transcript, key), g.Intact
}

// Clone implements sandbox.Backend.
func (b *Backend) Clone(from, to sandbox.Spec) error {
	ctx, source, target := context.Background(), b.records.name(from), newName()
	if source == "" {
		return nil
	}
	image, err := b.image(ctx, from.Image)
	if err != nil {
		return err
	}
	if err := cmp.Or(child.Folder{}.Clone(from, to), b.records.claim(to, target)); err != nil {
		return err
	}
	var mounts []mount
	copied := kinds[:len(kinds)-1]
	for _, kind := range copied {
		mounts = append(mounts, b.own(source, kind, "/from/"+kind), b.own(target, kind, "/to/"+kind))
	}
	// An engine serves one archive of a container at a time.
	return b.withStill(ctx, image, contained.User, mounts, func(reader string) error {
		return b.withStill(ctx, image, contained.User, mounts, func(writer string) error {
			for _, kind := range copied {
				files, err := b.api.open(ctx, "GET /containers/"+reader+"/archive?path=/from/"+kind+"/.", nil)
				if err == nil { // the request closes its body
					err = b.api.call(ctx, "PUT /containers/"+writer+"/archive?copyUIDGID=false&path=/to/"+kind, files, nil)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}
