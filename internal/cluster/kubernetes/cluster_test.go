//go:build cluster && linux

package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/sandboxtest"
)

// tested is the back end on the tests' cluster and image. Its volumes are their own folders, as the suite needs.
type tested struct{ *Backend }

var (
	cluster = os.Getenv("BELAY_TEST_KUBERNETES")
	claimed = filepath.Join(cluster, "volumes")
	shared  tested
)

func TestMain(m *testing.M) {
	if cluster != "" {
		shared = open("shared", "BELAY_KUBERNETES_VOLUMES=volumes")
	}
	sandboxtest.Main(shared) // in a pod, the probe needs no back end
	if cluster == "" {
		panic("run these tests with `make test-cluster`")
	}
	_ = os.Setenv("TMPDIR", claimed)
	m.Run()
}

func open(home string, settings ...string) tested {
	env := sandbox.Spec{Environ: append([]string{
		NamespaceVariable + "=belay-sandboxes", "BELAY_KUBERNETES_IMAGE=belay.test/belay:1", "KUBECONFIG=" + os.Getenv("BELAY_TEST_KUBECONFIG"),
	}, settings...)}
	b, err := Open(env.Getenv, home, func(string) {})
	if err != nil {
		panic(err)
	}
	b.volumeFolder = func(v sandbox.Volume) string { return strings.TrimPrefix(v.Dir, claimed+"/") }
	return tested{b}
}

func withImage(spec sandbox.Spec) sandbox.Spec {
	spec.Image = cmp.Or(spec.Image, "belay.test/sandbox:1")
	return spec
}

func (b tested) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Box, error) {
	for _, v := range spec.Volumes {
		if err := os.Chmod(v.Dir, 0o777); err != nil {
			return nil, err
		}
	}
	return b.Backend.Start(ctx, withImage(spec))
}

func (b tested) Clone(from, to sandbox.Spec) error { return b.Backend.Clone(from, withImage(to)) }

// Kill is what the kernel does to a container that has run out of memory.
// A pod's status lags, and for a moment names no container or the last one.
func (b tested) Kill(spec sandbox.Spec) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		p, err := b.find(b.life, spec)
		if err != nil {
			return err
		}
		for _, c := range p.Status.ContainerStatuses {
			id := strings.TrimPrefix(c.ContainerID, "containerd://")
			if c.Name == guestContainer && exec.Command("ctr", "--address", cluster+"/containerd.sock", "--namespace", "k8s.io", "tasks", "kill", "--signal", "KILL", id).Run() == nil {
				return nil
			}
		}
	}
	return errors.New("the pod's status names no guest that can be killed")
}

func TestConformance(t *testing.T) {
	t.Parallel()
	sandboxtest.Run(t, shared)
}

func TestConfinement(t *testing.T) {
	t.Parallel()
	sandboxtest.RunConfined(t, shared)
}
