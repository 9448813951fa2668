package docker

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/belay/belay/internal/sandbox/child"
	"github.com/belay/belay/internal/version"
)

// buildStamp differs between builds of this program, and is quick to tell.
func buildStamp() (string, error) {
	self, err := child.Self()
	if err != nil {
		return "", err
	}
	info, err := os.Stat(self)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}

// guestFor returns the guest for a processor: an embedded one, this very
// program, or else one that Go builds, as `go install` embeds none.
func (b *Backend) guestFor(ctx context.Context, arch string) ([]byte, error) {
	if data, err := guests.ReadFile("guests/" + arch + ".gz"); err == nil {
		return unzip(data)
	}
	info, _ := debug.ReadBuildInfo()
	fits := runtime.GOOS == "linux" && runtime.GOARCH == arch
	// With cgo it needs a C library like this machine's, which not every image has.
	if fits && (info == nil || !slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"})) {
		return readSelf()
	}
	program, err := b.buildGuest(ctx, published(info), arch)
	if err != nil && fits && ctx.Err() == nil {
		return readSelf()
	} else if err != nil {
		return nil, fmt.Errorf("this build of Belay has no guest for images of linux/%s, and cannot build one: %w. "+
			"Install a release from %s, or run `make build TAGS=guests` in Belay's source", arch, err, version.Releases)
	}
	return program, nil
}

func readSelf() ([]byte, error) {
	self, err := child.Self()
	if err != nil {
		return nil, err
	}
	return os.ReadFile(self)
}

func unzip(data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// published returns the version of Belay's module that a program was built from, or "" if that was a working copy.
func published(info *debug.BuildInfo) string {
	if m := version.Recorded(info); m.Sum != "" && m.Replace == nil {
		return m.Version
	}
	return ""
}

// buildGuest has the user's Go build the guest of a version, whose source its cache is likely to have.
func (b *Backend) buildGuest(ctx context.Context, release, arch string) ([]byte, error) {
	if release == "" {
		return nil, errors.New("it was not made from a published version")
	}
	b.notice("Building the sandbox's guest with Go, once.")
	dir, err := os.MkdirTemp("", "belay-guest-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	// With a go line, only the modules that the guest imports are needed.
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), fmt.Appendf(nil, "module builder\ngo 1.21\nrequire %s %s\n", version.Module, release), 0o600); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-mod=mod", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", "guest", version.Module+"/cmd/belay-guest")
	cmd.Dir, cmd.Env = dir, slices.Concat(b.environ, []string{"GOOS=linux", "GOARCH=" + arch, "CGO_ENABLED=0", "GOWORK=off"})
	if said, err := cmd.CombinedOutput(); err != nil {
		return nil, errors.New(strings.TrimSpace(fmt.Sprintf("%v\n%s", err, said)))
	}
	return os.ReadFile(filepath.Join(dir, "guest"))
}
