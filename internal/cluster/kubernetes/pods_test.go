//go:build cluster && linux

package kubernetes

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/belay/belay/internal/cluster/kubernetes/pod"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/sandboxtest"
)

// apart is a back end whose pods no other test sweeps or makes room with.
func apart(t *testing.T, settings ...string) tested {
	b := open(t.TempDir(), settings...)
	t.Cleanup(func() { check(t, b.Close()) })
	return b
}

func until(t *testing.T, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Since(began) > 3*time.Minute {
			t.Fatal("waited in vain")
		}
	}
}

func (b tested) pods(t *testing.T, selectors ...string) []seen {
	t.Helper()
	pods, err := b.api.list(t.Context(), append(selectors, homeLabel+"="+b.home)...)
	check(t, err)
	return pods
}

// This one runs before the others, which are parallel.
func TestARestartOfTheAPIServerOnlyDelays(t *testing.T) {
	b, ctx, empty := apart(t), t.Context(), t.TempDir()
	spec := sandbox.Spec{Dir: t.TempDir(), Project: empty, Uploads: empty, Outputs: empty, Withheld: func() (map[string][]byte, error) { return nil, nil }}
	defer func() { check(t, b.Discard(ctx, spec)) }()
	box, err := b.Start(ctx, spec)
	check(t, err)
	check(t, box.Populate())
	o, err := box.Guest().Run(ctx, guest.Run{Command: "read -r word; echo $word", Input: true, Patience: time.Millisecond})
	check(t, err)

	down := write(t, cluster, "down", "")
	until(t, func() bool { return b.api.failed.Load() != nil })
	var meanwhile errgroup.Group
	meanwhile.Go(func() (err error) {
		o, err = box.Guest().Attend(ctx, guest.Attend{ID: o.ID, Input: "through\n", Wait: time.Hour})
		return err
	})
	meanwhile.Go(func() error {
		visitor, err := b.Dial(spec)
		if err == nil {
			err = visitor.Close()
		}
		return err
	})
	check(t, os.Remove(down))
	if check(t, meanwhile.Wait()); o.End != guest.Exited || o.Output != "through\n" {
		t.Errorf("got %+v", o)
	}
}

// The tests' cluster enforces no policy, as the second half shows. Its API server is at this address.
func TestCommandsHaveNoNetworkAndNoToken(t *testing.T) {
	const apiServer = "10.78.0.1:443"
	f := sandboxtest.New(t, shared)
	f.Prints("curl --silent --insecure --connect-timeout 2 https://"+apiServer+"; echo $?", "28")
	f.Prints("{ : >/dev/udp/127.0.0.1/9; } 2>&1 | grep -c 'socket: Protocol not supported'", "1")
	f.Prints("id -u; ls /run; ls /var; env | grep -c ^KUBERNETES_; grep -E '^(CapEff|NoNewPrivs)' /proc/self/status",
		"1000\nbelay\ntmp\n0\nCapEff:\t0000000000000000\nNoNewPrivs:\t1")
	f.Fails("echo >>" + pod.Will)
	f.Stop()

	_, err := apart(t, "BELAY_KUBERNETES_NETWORK=policy").Start(t.Context(), f.Spec)
	fails(t, err, "reaches the API server at "+apiServer+", so no network policy is enforced")
}

func TestAStalledOwnerLeavesALaterOnesPodAlone(t *testing.T) {
	f, ctx := sandboxtest.New(t, shared), t.Context()
	f.Spec.Epoch = 1
	f.Sh("echo kept >~/note; (sleep 600 &)")
	_, err := f.Box.Guest().Claim(ctx, guest.Claim{Lease: time.Hour, Epoch: 1})
	f.Check(err)
	stale, old := f.Spec, f.Box
	f.Check(errors.Join(old.Guest().Close(), old.Stop())) // it has found out before the next owner is here
	f.Spec.Epoch = 2
	f.Box, err = shared.Attach(f.Spec)
	f.Check(err)

	_, errStart := shared.Start(ctx, stale)
	_, errAttach := shared.Attach(stale)
	p, err := shared.find(ctx, f.Spec)
	f.Check(err)
	_, errLate := shared.occupy(ctx, stale, p.name()) // as if it had stalled after its look at the labels
	for _, err := range []error{errStart, errAttach, errLate} {
		fails(t, err, pod.ErrDeposed.Error())
	}
	f.Check(errors.Join(shared.stop(ctx, p.name(), pod.Hello{Verb: pod.Stop, Epoch: 1}), shared.Evict(ctx, stale), shared.Discard(ctx, stale)))
	f.Prints("cat ~/note; grep -lx sleep /proc/*/comm | wc -l", "kept\n1")
}

func TestPodsThatNobodyUsesAreCollected(t *testing.T) {
	b := apart(t, "BELAY_KUBERNETES_KEEP=10s")
	f := sandboxtest.New(t, b)
	f.Start()
	_, err := f.Box.Guest().Claim(t.Context(), guest.Claim{Lease: time.Millisecond})
	f.Check(errors.Join(err, f.Box.Guest().Close())) // and the owner is never heard of again
	until(t, func() bool { return len(b.pods(t)) == 0 })
}

func TestARestingPodMakesRoom(t *testing.T) {
	b := apart(t)
	f := sandboxtest.New(t, b)
	var node unix.Sysinfo_t
	f.Check(unix.Sysinfo(&node))
	f.Spec.Limits.Memory = int64(node.Totalram) * 4 // which asks for more than half of it
	f.Start()
	f.Stop()
	resting := f.Spec
	f.Spec.Dir += "-next"
	f.Prints("echo runs", "runs")
	_, err := b.find(t.Context(), resting)
	fails(t, err, errGone.Error())
}

func TestRuntimeClassesAndImages(t *testing.T) {
	b := apart(t)
	f := sandboxtest.New(t, b)
	f.Spec.Runtime = "none-such"
	_, err := b.Start(t.Context(), f.Spec)
	fails(t, err, `RuntimeClass "none-such" not found`)
	f.Spec.Runtime, f.Spec.Image = "other", "Not/A/Name"
	_, err = b.Start(t.Context(), f.Spec)
	fails(t, err, "InvalidImageName")

	f.Spec.Image = ""
	f.Start()
	p, err := b.find(t.Context(), f.Spec)
	f.Check(err)
	var got struct {
		Spec struct{ RuntimeClassName string }
	}
	if f.Check(b.api.call(t.Context(), "GET", "/"+p.name(), nil, &got)); got.Spec.RuntimeClassName != "other" {
		t.Errorf("the pod has the runtime class %q", got.Spec.RuntimeClassName)
	}
	if lines := strings.Join(f.Box.Enforcement(), "\n"); !strings.Contains(lines, "memory: 2 GiB, by cgroup") || !strings.Contains(lines, "pids: 4096, by the watchdog") {
		t.Error(lines)
	}
}
