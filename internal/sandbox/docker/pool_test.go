//go:build docker && linux

package docker

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/sandboxtest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// awaitPool returns the container that the next start should take.
func (b tested) awaitPool(t testing.TB) string {
	for range 6000 {
		b.pool.mu.Lock()
		ready := slices.Clone(b.pool.ready)
		b.pool.mu.Unlock()
		if len(ready) == b.pool.size {
			return ready[0].id
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("the pool does not fill")
	return ""
}

func TestThePoolHandsOutEachContainerOnce(t *testing.T) {
	b := open(t.TempDir())
	b.Warm(withImage(sandbox.Spec{}), 1)
	f := sandboxtest.New(t, b)
	f.Spec.Volumes = nil
	const marks = "mark ~/mark /tmp/mark /var/tmp/mark /dev/shm/mark"
	for i, name := range []string{"first", "second", "after the pool's has died"} {
		f.Spec.Dir = filepath.Join(f.Base, name)
		waiting := b.awaitPool(t)
		if i == 2 {
			f.Check(b.api.removeContainer(t.Context(), waiting))
		}
		f.Prints("cat file "+marks+" 2>&-; echo used | tee "+marks+" >/dev/null", "the user's")
		if pooled := containerOf(f.Spec) == waiting; pooled != (i < 2) {
			t.Errorf("%s: from the pool: %t", name, pooled)
		}
		f.Start()
		f.Prints("cat ~/mark", "used")
		f.Stop()
		f.Check(b.Discard(t.Context(), f.Spec))
	}
	b.Close()
	var left struct{ Volumes []any }
	if f.Check(b.api.call(t.Context(), "GET /volumes?"+labelled(homeLabel+"="+b.records.home()), nil, &left)); len(left.Volumes) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// The real Dockerfile needs the internet, which the engine does not have.
func TestTheDefaultImageIsBuiltOnce(t *testing.T) {
	t.Parallel()
	b, builds := open(t.TempDir()), 0
	defer b.Close()
	b.notice, b.dockerfile = func(string) { builds++ }, "FROM belay-test\nRUN echo broken; false\n"
	if _, err := b.image(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "broken") || !strings.Contains(err.Error(), "--image") {
		t.Errorf("a failed build gave %v", err)
	}
	b.dockerfile = "FROM belay-test\nRUN echo " + newName() + " >/built\nENV OWN=kept\nUSER 7\nENTRYPOINT false\n"
	for range 2 {
		spec := emptySpec(t)
		spec.Image = ""
		box, err := b.Backend.Start(t.Context(), spec)
		check(t, err)
		o, err := box.Guest().Run(t.Context(), guest.Run{Command: "test -s /built && echo $OWN $UID"})
		if check(t, box.Stop()); o.Output != "kept 1000\n" {
			t.Errorf("got %+v, %v", o, err)
		}
	}
	if builds != 2 {
		t.Errorf("%d builds were begun", builds)
	}
}

// The ssh here stays on this machine, and runs the command that it is given.
func TestAnEngineBehindSSH(t *testing.T) {
	bin := t.TempDir()
	write(t, filepath.Join(bin, "ssh"), "#!/bin/bash\n[[ $* = *'-l me -p 2 -- far.invalid '* ]] || { echo wrong host >&2; exit 255; }\n"+
		"DOCKER_HOST=$BELAY_TEST_ENGINE exec \"${@: -3}\"\n")
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	through := func(host string) tested {
		b := tested{New(Options{Data: t.TempDir(), Environ: append(os.Environ(), "DOCKER_HOST="+host)})}
		t.Cleanup(b.Close)
		return b
	}
	if _, err := through("ssh://other.invalid").Start(t.Context(), emptySpec(t)); err == nil || !strings.Contains(err.Error(), "wrong host") {
		t.Errorf("a failing ssh gave %v", err)
	}
	box, err := through("ssh://me@far.invalid:2").Start(t.Context(), emptySpec(t))
	check(t, err)
	o, err := box.Guest().Run(t.Context(), guest.Run{Command: "echo far"})
	if check(t, box.Stop()); o.Output != "far\n" {
		t.Errorf("got %+v, %v", o, err)
	}
}

func emptySpec(t testing.TB) sandbox.Spec {
	return withImage(sandbox.Spec{
		Dir: t.TempDir(), Project: t.TempDir(), Uploads: t.TempDir(), Outputs: t.TempDir(),
		Withheld: func() (map[string][]byte, error) { return nil, nil },
	})
}

// BenchmarkAgainstTheDockerCommand reports medians. Each start includes a first
// command, and a step is a command with its snapshot of the project and the outputs.
func BenchmarkAgainstTheDockerCommand(b *testing.B) {
	pooled, ctx, times := open(b.TempDir()), b.Context(), map[string][]time.Duration{}
	defer pooled.Close()
	pooled.Warm(withImage(sandbox.Spec{}), 1)
	timed := func(name string, do func()) {
		pooled.awaitPool(b) // so that nothing else is going on
		time.Sleep(20 * time.Millisecond)
		began := time.Now()
		do()
		times[name] = append(times[name], time.Since(began))
	}
	cli := func(args ...string) func() { return func() { check(b, exec.Command("docker", args...).Run()) } }
	var box sandbox.Box
	command := func() {
		_, err := box.Guest().Run(ctx, guest.Run{Command: "echo step >file"})
		check(b, err)
	}
	for b.Loop() {
		timed("docker-run", cli("run", "--rm", "--network=none", "belay-test", "bash", "-c", "echo step >file"))
		for name, backend := range map[string]tested{"cold-start": shared, "pool-start": pooled} {
			spec := emptySpec(b)
			timed(name, func() {
				var err error
				box, err = backend.Start(ctx, spec)
				check(b, err)
				check(b, box.Populate())
				command()
			})
			check(b, box.Guest().Restore(ctx, nil, nil, func(guest.Visit) error { return nil }))
			timed("docker-exec", cli("exec", containerOf(spec), "bash", "-c", "echo step >/dev/null"))
			timed("command", command)
			timed("step", func() {
				command()
				check(b, box.Collect(ctx))
				check(b, box.Guest().Scan(ctx, nil, func(guest.Touch, io.Reader) error { return nil }))
			})
			timed("stop", func() { check(b, box.Stop()) })
			check(b, backend.Discard(ctx, spec))
		}
	}
	for name, all := range times {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2].Seconds()*1000, "ms/"+name)
	}
}
