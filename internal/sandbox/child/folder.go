package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/cgroup"
	"github.com/belay/belay/internal/tree"
)

// Folder is the part of sandbox.Backend that needs only the sandbox's folder.
type Folder struct{}

// Dial implements sandbox.Backend.
func (Folder) Dial(spec sandbox.Spec) (*guest.Client, error) { return Dial(spec.Dir) }

// Evict implements sandbox.Backend.
func (Folder) Evict(ctx context.Context, spec sandbox.Spec) error { return evict(ctx, spec.Dir) }

// Discard implements sandbox.Backend.
func (Folder) Discard(context.Context, sandbox.Spec) error { return nil }

func evict(ctx context.Context, dir string) error {
	lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	for deadline := time.Now().Add(patience); ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		if free, err := lock.TryLock(); free || errors.Is(err, fs.ErrNotExist) {
			return cgroup.Remove(dir)
		} else if err != nil {
			return err
		} else if time.Now().After(deadline) {
			return fmt.Errorf("the task's last sandbox does not end; kill the belay-guest process that holds %s", lock.Path())
		}
		if client, err := Dial(dir); err == nil {
			client.Quit()
		}
	}
	return ctx.Err()
}

// Vacate readies a sandbox's folder for a new guest, and ends the old one.
func Vacate(ctx context.Context, dir string) error {
	if err := errors.Join(os.MkdirAll(dir, 0o700), evict(ctx, dir)); err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(dir, socketName))
	return os.WriteFile(filepath.Join(dir, bootName), boot(), 0o600)
}

// boot identifies this run of the machine, where the system says so.
func boot() []byte {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return id
}

// Remains implements sandbox.Backend.
func (Folder) Remains(spec sandbox.Spec, key string) (printed string, intact bool) {
	transcript, _ := os.ReadFile(filepath.Join(spec.Dir, transcriptName))
	then, _ := os.ReadFile(filepath.Join(spec.Dir, bootName))
	return guest.Printed(transcript, key), len(then) > 0 && bytes.Equal(then, boot())
}

// Clone implements sandbox.Backend. The source may be running, and what cannot
// be read of it is left out, as it is only a cache.
func (Folder) Clone(from, to sandbox.Spec) error {
	return Clone(from, to, func(string) bool { return false })
}

// Clone copies a sandbox's folder, but for its guest's own files and what skip names.
func Clone(from, to sandbox.Spec, skip func(name string) bool) error {
	src, err := os.OpenRoot(from.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = src.Close() }()
	if err := os.MkdirAll(to.Dir, 0o700); err != nil {
		return err
	}
	dst, err := os.OpenRoot(to.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = dst.Close() }()
	return tree.Copy(dst, ".", src, ".", func(name string, info fs.FileInfo) bool {
		return skip(name) || !tree.Readable(src, name, info) || path.Dir(name) == "." && strings.HasPrefix(name, "guest.")
	})
}

// Running is a guest, whether or not this process has started it.
type Running interface {
	Guest() *guest.Client
	Stop() error
}

// Attach connects to a guest that some other process started.
func Attach(dir string) (Running, error) {
	client, err := Dial(dir)
	return stranger{client, dir}, err
}

type stranger struct {
	client *guest.Client
	dir    string
}

func (s stranger) Guest() *guest.Client { return s.client }

func (s stranger) Stop() error {
	if Deposed(s.client, s.dir) {
		return nil
	}
	s.client.Quit()
	return evict(context.Background(), s.dir)
}

// Deposed is sandbox.Deposed for the sandbox in dir.
func Deposed(client *guest.Client, dir string) bool {
	return sandbox.Deposed(client, func() (*guest.Client, error) { return Dial(dir) })
}
