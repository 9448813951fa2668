// Package kubernetes runs a guest in a pod.
//
// All that is known of a sandbox is in its pod's labels, so any process on any
// machine can dial it or take it over. The pod's files are only a cache: with
// a new pod, the task goes on from its last snapshot. Package pod is the inside.
package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belay/belay/internal/cluster/kubernetes/pod"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/guest/limit"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/child"
	"github.com/belay/belay/internal/sandbox/contained"
)

// Backend implements sandbox.Backend and sandbox.Pooled.
type Backend struct {
	settings
	api    *api
	home   string
	notice func(string)
	// volumeFolder is where the claim has a named volume. Tests change it.
	volumeFolder func(sandbox.Volume) string

	pool    atomic.Pointer[pool]
	tending sync.Once
	taken   chan struct{}
	chores  sync.WaitGroup
	life    context.Context
	end     func()
}

// Open returns the back end that the environment describes, for the installation with a data folder.
// It asks the cluster nothing yet. notice is told why a start will take long.
func Open(getenv func(string) string, data string, notice func(string)) (*Backend, error) {
	s, err := readSettings(getenv)
	if err != nil {
		return nil, err
	}
	a, err := findAccess(getenv, accountDir)
	if err != nil {
		return nil, err
	}
	b := &Backend{settings: s, api: newAPI(a, s.namespace), home: sandbox.Digest(data), notice: notice, taken: make(chan struct{}, 1)}
	b.volumeFolder = func(v sandbox.Volume) string { return v.Name + "-" + sandbox.Digest(v.Dir) }
	b.life, b.end = context.WithCancel(context.Background())
	return b, nil
}

// Close leaves the pods, and those of the pool, to the other processes.
func (b *Backend) Close() error {
	b.end()
	b.chores.Wait()
	b.api.client.CloseIdleConnections()
	return nil
}

// Roams is true: see sandbox.Roams.
func (*Backend) Roams() bool { return true }

// Paths implements sandbox.Backend.
func (*Backend) Paths(sandbox.Spec) sandbox.Paths { return contained.Paths() }

// Start implements sandbox.Backend. With nothing to salvage, its error is guest.ErrLost.
func (b *Backend) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Box, error) {
	if spec.Image == "" {
		return nil, errNoImage
	} else if err := os.MkdirAll(spec.Dir, 0o700); err != nil {
		return nil, err
	}
	b.beginTending()
	const mostNewPods = 3
	for newPods := 0; ; {
		name, made, err := b.obtain(ctx, spec)
		if made {
			newPods++
		}
		var started sandbox.Box
		if err == nil {
			started, err = b.occupy(ctx, spec, name)
		}
		if !errors.Is(err, errGone) || spec.Salvage || newPods == mostNewPods {
			return started, err
		} else if err := b.api.change(ctx, name, spec.Epoch, b.api.remove); err != nil { // its node may be gone
			return nil, err
		}
	}
}

func (b *Backend) occupy(ctx context.Context, spec sandbox.Spec, name string) (sandbox.Box, error) {
	l, err := b.api.connect(ctx, name, pod.Start, spec.Epoch)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = l.Close() })()
	greeting, err := contained.Hear[contained.Greeting](l)
	if spec.Volumes = b.shared(spec); !greeting.Intact {
		spec.Kept = nil // so that the user's own are sent
	}
	var client *guest.Client
	if err == nil {
		client, err = contained.Begin(l, "kubernetes", spec, limit.Plan{Limits: limitsOf(spec), Quota: true, Uncounted: true})
	}
	if err != nil {
		if errors.Is(err, io.EOF) || errors.Is(err, net.ErrClosed) {
			err = errGone
		}
		_ = l.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return &box{contained.Started(spec, client, greeting.Intact), b, l, spec.Epoch}, nil
}

// Dial implements sandbox.Backend.
func (b *Backend) Dial(spec sandbox.Spec) (*guest.Client, error) {
	p, err := b.find(b.life, spec)
	if err != nil || !p.running() || p.number(restingLabel) != 0 {
		return nil, cmp.Or[error](err, pod.ErrIdle)
	}
	return b.dial(p.name())
}

func (b *Backend) dial(name string) (*guest.Client, error) {
	l, err := b.api.connect(b.life, name, pod.Dial, 0)
	if err != nil {
		return nil, err
	}
	return guest.NewClient(l)
}

// Attach implements sandbox.Backend.
func (b *Backend) Attach(spec sandbox.Spec) (sandbox.Box, error) {
	for {
		p, err := b.find(b.life, spec)
		if err != nil || p.Status.Phase == "Pending" || p.number(restingLabel) != 0 {
			return nil, cmp.Or[error](err, pod.ErrIdle)
		} else if err := b.own(b.life, spec, p); outdated(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		l, err := b.api.connect(b.life, p.name(), pod.Dial, spec.Epoch)
		if errors.Is(err, errGone) { // spare each next step the same wait
			err = errors.Join(err, b.api.change(b.life, p.name(), spec.Epoch, b.api.remove))
		}
		if err != nil {
			return nil, err
		}
		client, err := guest.NewClient(l)
		return &box{contained.Attached(spec, client), b, l, spec.Epoch}, err
	}
}

// Evict implements sandbox.Backend.
func (b *Backend) Evict(ctx context.Context, spec sandbox.Spec) error {
	p, err := b.find(ctx, spec)
	switch {
	case errors.Is(err, errGone) || errors.Is(err, pod.ErrDeposed) || p.number(restingLabel) != 0:
		return nil
	case err != nil:
		return err
	case !p.running():
		return b.api.change(ctx, p.name(), spec.Epoch, b.api.remove)
	}
	return b.stop(ctx, p.name(), pod.Hello{Verb: pod.Stop, Epoch: spec.Epoch})
}

// stop ends a guest, and leaves its pod to rest.
func (b *Backend) stop(ctx context.Context, name string, hello pod.Hello) error {
	answer, err := b.api.ask(ctx, name, hello)
	switch {
	case errors.Is(err, errGone):
		return b.api.change(ctx, name, hello.Epoch, b.api.remove)
	case errors.Is(err, pod.ErrDeposed) || answer.Busy:
		return nil
	case err != nil:
		return err
	}
	return b.api.change(ctx, name, hello.Epoch, b.rest)
}

func (b *Backend) rest(ctx context.Context, p seen) error {
	return b.api.relabel(ctx, p, object{restingLabel: strconv.FormatInt(time.Now().UnixMilli(), 10)})
}

// Discard implements sandbox.Backend.
func (b *Backend) Discard(ctx context.Context, spec sandbox.Spec) error {
	pods, err := b.api.list(ctx, sandboxLabel+"="+nameOf(spec))
	for _, p := range pods {
		err = errors.Join(err, b.api.change(ctx, p.name(), spec.Epoch, b.api.remove))
	}
	return err
}

// Remains implements sandbox.Backend.
func (b *Backend) Remains(spec sandbox.Spec, key string) (printed string, intact bool) {
	p, err := b.find(b.life, spec)
	if err != nil || p.Status.Phase == "Pending" {
		return "", false
	}
	answer, err := b.api.ask(b.life, p.name(), pod.Hello{Verb: pod.Remains, Epoch: spec.Epoch})
	if errors.Is(err, errGone) {
		_ = b.api.change(b.life, p.name(), spec.Epoch, b.api.remove) // or else the next start does
	}
	return guest.Printed(answer.Remains.Transcript, key), answer.Remains.Intact
}

// Clone implements sandbox.Backend. It leaves a sandbox alone that has a pod, which another machine may have given it.
func (b *Backend) Clone(from, to sandbox.Spec) error {
	ctx := b.life
	if _, err := b.find(ctx, to); !errors.Is(err, errGone) {
		return err
	} else if err := (child.Folder{}).Clone(from, to); err != nil {
		return err
	}
	source, err := b.find(ctx, from)
	if errors.Is(err, errGone) || err == nil && !source.running() {
		return nil
	} else if err != nil {
		return err
	}
	target, _, err := b.obtain(ctx, to)
	if err != nil {
		return err
	}
	if b.copyFiles(ctx, source.name(), target) != nil { // no cache is better than half of one
		return b.api.change(ctx, target, to.Epoch, b.api.remove)
	}
	return b.api.change(ctx, target, to.Epoch, b.rest)
}

func (b *Backend) copyFiles(ctx context.Context, from, to string) error {
	packer, err := b.api.exec(ctx, from, pod.Pack)
	if err != nil {
		return err
	}
	defer func() { _ = packer.Close() }()
	unpacker, err := b.api.exec(ctx, to, pod.Unpack)
	if err != nil {
		return err
	}
	defer func() { _ = unpacker.Close() }()
	go func() {
		_, _ = io.Copy(unpacker, packer)
		time.AfterFunc(patience, func() { _ = unpacker.Close() }) // if the archive was cut short, it would wait for the rest
	}()
	_, err = contained.Hear[string](unpacker)
	return err
}
