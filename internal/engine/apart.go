package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/tree"
)

// forBrowser turns the spec of a task's sandbox into that of its browser's, which has none of the task's files.
func forBrowser(own sandbox.Spec) sandbox.Spec {
	dir := filepath.Join(filepath.Dir(own.Dir), "browser")
	programs := slices.DeleteFunc(own.SearchPath(), func(dir string) bool { return own.Project != "" && tree.Within(dir, own.Project) })
	return sandbox.Spec{
		Dir: filepath.Join(dir, filepath.Base(own.Dir)), Epoch: own.Epoch, Project: filepath.Join(dir, "empty"), WorkDir: ".",
		Uploads: filepath.Join(dir, "empty"), Outputs: filepath.Join(dir, "outputs"),
		Private: append(slices.Clone(own.Private), own.Project), Mounts: slices.DeleteFunc(slices.Clone(own.Mounts), func(dir string) bool {
			return tree.Within(dir, own.Project) || tree.Within(own.Project, dir)
		}),
		Withheld: func() (map[string][]byte, error) { return nil, nil },
		Environ: []string{
			"HOME=" + own.Getenv("HOME"), "TZ=" + own.Getenv("TZ"), "LANG=" + own.Getenv("LANG"), "SYSTEMROOT=" + own.Getenv("SYSTEMROOT"),
			"PATH=" + strings.Join(programs, string(filepath.ListSeparator)),
		},
		Image: own.Image, Runtime: own.Runtime, Limits: own.Limits,
	}
}

func (st *stage) specApart() (backend sandbox.Backend, spec sandbox.Spec, err error) {
	st.locked(func(s *Session) {
		spec = forBrowser(s.engine.spec(s.ID, s.State))
		if backend, err = s.engine.Backend(s.State.Sandbox); err != nil {
			return
		} else if err = s.engine.CheckTerms(s.State.Terms); st.confined {
			spec.Ports = []int{ProxyPort}
		} else if err == nil {
			err = s.connect(&spec, backend)
		}
	})
	return backend, spec, err
}

// sandboxApart returns the guest of the driver's own sandbox: one that has waited, or else a new one.
func (st *stage) sandboxApart(ctx context.Context) (*guest.Client, error) {
	if st.apart != nil && st.apart.Guest().Closed() {
		st.leaveApart(false)
	}
	if st.attach() {
		return st.apart.Guest(), nil
	}
	backend, spec, err := st.specApart()
	if err = cmp.Or(err, os.MkdirAll(spec.Project, 0o755), os.MkdirAll(spec.Outputs, 0o755)); err != nil {
		return nil, err
	}
	started, err := backend.Start(ctx, spec)
	if err != nil {
		return nil, fmt.Errorf("its sandbox cannot start: %w", err)
	}
	g := started.Guest()
	if err = started.Populate(); err == nil {
		err = g.Restore(ctx, nil, nil, func(guest.Visit) error { return nil })
	}
	if err == nil {
		err = st.loadProfile(ctx, g)
	}
	if err != nil || !st.adopt(started) {
		return nil, errors.Join(cmp.Or(err, errors.New("its sandbox does not answer")), started.Stop())
	}
	return g, nil
}

// attach reports whether the stage has a running sandbox, which may have been an earlier session's.
func (st *stage) attach() bool {
	if st.apart != nil {
		return true
	}
	backend, spec, err := st.specApart()
	if err != nil {
		return false
	}
	attached, err := backend.Attach(spec)
	if err == nil && !st.adopt(attached) {
		_ = attached.Stop() // it is of another version
	}
	return st.apart != nil
}

func (st *stage) adopt(running sandbox.Box) bool {
	ctx, cancel := context.WithTimeout(context.Background(), brief)
	defer cancel()
	if usable, err := running.Guest().Claim(ctx, guest.Claim{Lease: st.s.engine.Settings.Lease}); err != nil || !usable {
		return false
	}
	st.apart = &box{Box: running}
	st.apart.disconnect = st.relay(st.apart)
	return true
}

// leaveApart stops the driver's own sandbox or, with wait, leaves it running with no way out.
func (st *stage) leaveApart(wait bool) {
	b := st.apart
	if st.apart = nil; b == nil {
		return
	}
	if backend, spec, err := st.specApart(); wait && err == nil {
		// Stop spares a guest that has another owner, and that one's lease is what counts.
		if heir, err := backend.Dial(spec); err == nil {
			defer func() { _ = heir.Close() }()
			ctx, cancel := context.WithTimeout(context.Background(), brief)
			defer cancel()
			if _, err := heir.Claim(ctx, guest.Claim{Lease: st.s.engine.Settings.BrowserLease}); err == nil {
				_ = b.Guest().Close()
			}
		}
	}
	_ = b.Stop() // it is gone, or another's, either way
	b.disconnect()
}
