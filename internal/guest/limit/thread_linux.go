package limit

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// Thread is the one that all commands are forked from. They inherit its cgroups
// and its cores, at no cost, while the rest of the guest stays outside.
type Thread struct {
	plan   Plan
	held   map[string]bool // the limits whose cgroups it has joined
	events *os.File        // nil without a memory cgroup
	cores  *unix.CPUSet    // nil unless they stand in for a quota

	jobs    chan func()
	retired chan struct{}
}

// NewThread starts the thread. Call it while the host's files are in reach. A
// cgroup that cannot be joined leaves its limit to the watchdog.
func NewThread(plan Plan) *Thread {
	plan.Limits = plan.OrDefault(0)
	t := &Thread{plan: plan, held: map[string]bool{}, jobs: make(chan func()), retired: make(chan struct{})}
	go func() {
		runtime.LockOSThread() // for good, so it ends with this goroutine
		for {
			select {
			case job := <-t.jobs:
				job()
			case <-t.retired:
				return
			}
		}
	}()
	_ = t.Do(func() error { t.join(); return nil })
	return t
}

func (t *Thread) join() {
	for name, file := range t.plan.Joins {
		// Moving oneself, as "0", spares the kernel a lock that takes milliseconds.
		t.held[name] = put(file, "0") == nil
	}
	if t.plan.Shared {
		t.held[Memory], t.held[Pids], t.held[CPUs] = true, !t.plan.Uncounted, t.plan.Quota
	}
	if t.held[Memory] {
		t.events, _ = os.Open(t.plan.Events)
	}
	var cores unix.CPUSet
	if t.held[CPUs] || !t.plan.Throttles() || unix.SchedGetaffinity(0, &cores) != nil {
		return
	}
	// At random, so that sandboxes do not all crowd onto the same ones.
	for _, core := range rand.Perm(1024) {
		if cores.Count() > int(math.Ceil(t.plan.CPUs)) {
			cores.Clear(core)
		}
	}
	if unix.SchedSetaffinity(0, &cores) == nil {
		t.cores = &cores
	}
}

// Do calls job on the thread.
func (t *Thread) Do(job func() error) error {
	done := make(chan error, 1)
	select {
	case t.jobs <- func() { done <- job() }:
		return <-done
	case <-t.retired:
		return errors.New("the sandbox is stopping")
	}
}

// repin takes back the cores that a process has helped itself to.
func (t *Thread) repin(pid int) {
	for _, tid := range numbers("/proc/" + strconv.Itoa(pid) + "/task") {
		var has unix.CPUSet
		if unix.SchedGetaffinity(tid, &has) != nil {
			continue
		}
		for i := range has {
			if has[i]&^t.cores[i] != 0 {
				_ = unix.SchedSetaffinity(tid, t.cores) // it may have ended
			}
		}
	}
}

// starved returns how often the kernel has killed for want of memory, and
// whether it is holding commands up for that now.
func (t *Thread) starved() (kills int64, waiting bool) {
	if t.events == nil {
		return 0, false
	}
	var buf [512]byte
	n, _ := t.events.ReadAt(buf[:], 0) // it ends in io.EOF
	text := string(buf[:n])
	return field(text, "oom_kill "), field(text, "under_oom ") > 0
}
