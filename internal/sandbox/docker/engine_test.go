//go:build docker && linux

package docker

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/sandboxtest"
)

// tested is the back end on the test's engine and image. Its volumes are bound
// to their folders, as the suite needs.
type tested struct{ *Backend }

var shared tested

func TestMain(m *testing.M) {
	if os.Getenv("BELAY_TEST_ENGINE") == "" && filepath.Base(os.Args[0]) != "belay-probe" {
		panic("run these tests with `make test-docker`")
	}
	shared = open(os.Getenv("BELAY_TEST_DATA"))
	sandboxtest.Main(shared)
	data, err := os.MkdirTemp("", "belay-docker-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(data) }()
	_ = os.Setenv("BELAY_TEST_DATA", data)
	shared = open(data)
	defer shared.Close()
	m.Run()
}

func open(data string) tested {
	return tested{New(Options{Data: data, Environ: []string{"DOCKER_HOST=" + os.Getenv("BELAY_TEST_ENGINE")}})}
}

func withImage(spec sandbox.Spec) sandbox.Spec {
	spec.Image = cmp.Or(spec.Image, "belay-test")
	return spec
}

func (b tested) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Box, error) {
	for _, v := range spec.Volumes {
		bind := object{"Name": volumeName(v), "DriverOpts": object{"type": "none", "o": "bind", "device": v.Dir}}
		if err := b.api.call(ctx, "POST /volumes/create", bind, nil); err != nil {
			return nil, err
		}
	}
	return b.Backend.Start(ctx, withImage(spec))
}

func (b tested) Remains(spec sandbox.Spec, key string) (string, bool) {
	return b.Backend.Remains(withImage(spec), key)
}

func (b tested) Clone(from, to sandbox.Spec) error { return b.Backend.Clone(withImage(from), to) }

func (b tested) Kill(spec sandbox.Spec) error {
	return b.api.call(context.Background(), "POST /containers/"+containerOf(spec)+"/kill", nil, nil)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	sandboxtest.Run(t, shared)
}

func TestConfinement(t *testing.T) {
	t.Parallel()
	sandboxtest.RunConfined(t, shared)
}
