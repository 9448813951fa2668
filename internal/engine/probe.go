package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/browser"
	"github.com/belay/belay/internal/computer"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/tree"
)

// Probe starts a sandbox of the named kind on an empty project, and runs a
// command in it. It returns how the limits are enforced.
func (e *Engine) Probe(ctx context.Context, name string) (p Probed, err error) {
	backend, err := e.Backend(name)
	if err != nil {
		return p, err
	}
	dir, err := os.MkdirTemp(e.Home.Data, "probe-")
	if err != nil {
		return p, Explain(err)
	}
	defer func() { _ = tree.RemoveAll(dir) }()
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return p, err
	}
	empty := filepath.Join(dir, "empty")
	if err := os.Mkdir(empty, 0o700); err != nil {
		return p, Explain(err)
	}
	spec := sandbox.Spec{
		Dir: filepath.Join(dir, name), Project: empty, WorkDir: ".", Uploads: empty, Outputs: empty,
		Mounts: e.Settings.MountPaths(e.Getenv("HOME")), Environ: e.Environ, Limits: guest.Limits(Limits(e.Settings.Limits)),
		Withheld: func() (map[string][]byte, error) { return nil, nil },
		Image:    e.Settings.Image, Runtime: e.Settings.Runtime,
	}
	defer func() { _ = backend.Discard(ctx, spec) }()
	b, err := backend.Start(ctx, spec)
	if err != nil {
		return p, err
	}
	if err := b.Populate(); err != nil {
		return p, errors.Join(err, b.Stop())
	}
	o, err := b.Guest().Run(ctx, guest.Run{Command: "echo ok > file && cat file"})
	if err == nil && o.Output != "ok\n" {
		err = fmt.Errorf("a first command ended with status %d: %s", o.Exit, o.Output)
	}
	p.Enforcement, p.Desktop = b.Enforcement(), computer.Examine(ctx, act.In(b.Guest()))
	p.Browser = browser.Describe(ctx, act.In(b.Guest()), e.Getenv)
	return p, errors.Join(err, b.Stop())
}

// Probed is what Probe has found: a line for each limit, and whether a browser and a desktop can be had.
type Probed struct {
	Enforcement []string
	Browser     string
	Desktop     string
}
