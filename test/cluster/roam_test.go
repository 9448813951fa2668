//go:build cluster

package cluster_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/test/rig"
)

const (
	outputs = "/mnt/user-data/outputs/"
	look    = "cat /mnt/user-data/uploads/* small " + outputs + "report; wc -l < large; ls " + outputs
)

func TestATaskWakesOnAnyMachine(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	a, b, c := r.Machine("a"), r.Machine("b"), r.Machine("c")
	s := a.Serve()
	s.Call(204, "PUT /uploads/one?name=given", "given\n")
	r.Model.Add(bash("echo 1 > small; seq 100000 | tee "+outputs+"large > large; echo first > "+outputs+"report"), say("done"))
	id := rig.JSON[belay.Task](s, 201, "POST /tasks", map[string]any{"prompt": "go", "uploads": "one"}).ID
	s.Settled(id, belay.Done)
	s.Stop()

	b.Belay(0, "apply", id)
	b.Belay(0, "send", id, "more")
	r.Model.Add(bash(look+"; echo 2 > small; echo second > "+outputs+"report"), say("done"))
	c.Belay(0, "resume", id)
	rig.Contains(t, r.Told(-1), "given\n1\nfirst\n100000\nlarge\nreport")

	fork := strings.TrimSpace(b.Belay(0, "fork", id).Stdout)
	b.Belay(0, "rm", "--force", id)
	rig.Equal(t, a.Belay(0, "shell", fork, "--", look).Stdout, "given\n2\nsecond\n100000\nlarge\nreport\n")
	c.Belay(0, "rm", "--force", fork)
}

// freeze returns once every thread of a process has stopped.
func freeze(r *rig.Rig, p *os.Process) {
	var status syscall.WaitStatus
	r.Check(p.Signal(syscall.SIGSTOP))
	_, err := syscall.Wait4(p.Pid, &status, syscall.WUNTRACED, nil)
	r.Check(err)
}

func TestAFrozenOwnerThatWakesDoesNothing(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	a, b := r.Machine("a"), r.Machine("b")
	started, frozen := make(chan *os.Process, 1), make(chan *os.Process, 1)
	r.Model.Add(bash("echo one >> log"), rig.Meanwhile(func() {
		p := <-started
		freeze(r, p)
		frozen <- p
	}, bash("echo stale >> log")), bash("echo two >> log"), say("done"))
	old := a.Start("run", "go")
	started <- old.Process
	p := <-frozen
	b.Belay(0, "resume", "last") // which follows until the lease has run out
	seq := b.Show().Seq
	r.Check(p.Signal(syscall.SIGCONT))
	rig.Contains(t, old.Wait(1).Stderr, "taken the task over")
	rig.Equal(t, b.Show().Seq, seq)
	rig.Equal(t, a.Belay(0, "shell", "last", "--", "cat log").Stdout, "one\ntwo\n")
}
