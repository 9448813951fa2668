//go:build cluster

package cluster_test

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/test/cluster/engines"
	"github.com/belay/belay/test/rig"
)

var (
	taskCount = flag.Int("tasks", 20, "how many tasks TestFaults has, at least 12")
	pods      = flag.Bool("pods", true, "run three of them in pods, which takes test/cluster/with-kubernetes")
	only      = flag.String("faults", "", "only those whose names match this regular expression")
)

// faults strike in turn, each while commands are under way and other tasks wait for a worker.
var faults = []struct {
	name   string
	strike func(*trial)
	// cuts is set if some call has to be interrupted by it.
	cuts bool
}{
	{"a killed worker", func(f *trial) {
		f.kill(f.busiest())
		f.end()
	}, true},
	{"a frozen worker", func(f *trial) {
		s := f.processes[f.busiest()]
		freeze(f.Rig, s.Process.Process)
		defer func() { _ = s.Process.Process.Signal(syscall.SIGCONT) }()
		f.end()
		f.Check(s.Process.Process.Signal(syscall.SIGCONT)) // its commands would now do what others have done
		f.await("it knows that it is too late", func() bool { return strings.Contains(s.Output().Stderr, "has taken a task over") })
	}, true},
	{"a killed leader", func(f *trial) { f.kill(f.leader()) }, false},
	{"a replica killed with an input", (*trial).killWithInput, false},
	{"a restart of PostgreSQL", func(f *trial) { f.restart(engines.Postgres, syscall.SIGINT, f.release) }, false},
	{"a crash of PostgreSQL", func(f *trial) { f.release(); f.restart(engines.Postgres, syscall.SIGQUIT, f.outlastLease) }, false},
	{"a crash of Temporal", func(f *trial) { f.restart(engines.Temporal, syscall.SIGKILL, func() { f.goOn(); f.outlastLease() }) }, false},
	{"a crash of the object store", func(f *trial) { f.restart(engines.S3, syscall.SIGKILL, f.goOn) }, false},
	{"deleted pods", func(f *trial) {
		f.await("a pod is at work", func() (held bool) {
			f.locked(func() { held = slices.Contains(slices.Collect(maps.Values(f.held)), "pod") })
			return held
		})
		f.Kubectl("delete --grace-period=1", "belay/sandbox")
	}, true},
	{"a rolling upgrade", func(f *trial) {
		for _, kind := range []string{"worker", "api"} {
			for _, name := range f.named(kind) {
				f.add(kind)
				old := f.retire(name)
				f.Check(old.Process.Process.Signal(syscall.SIGTERM))
				f.goOn()
				old.Wait(0)
			}
		}
	}, false},
}

const lease = 3 * time.Second

// outlastLease makes an outage longer than a worker may be silent.
func (f *trial) outlastLease() { time.Sleep(lease + time.Second) }

func (f *trial) restart(name string, signal syscall.Signal, meanwhile func()) {
	running[name].Stop(signal)
	defer func() { f.Check(running[name].Start()) }()
	meanwhile()
}

// killWithInput kills a replica whose statement is with the database and waits for a row. So the input is
// committed, and neither its sender nor any other process is told.
func (f *trial) killWithInput() {
	ctx, id := f.T.Context(), f.ids[len(f.ids)-1]
	leader := f.leader()
	victim := slices.DeleteFunc(f.named("api"), func(name string) bool { return name == leader })[0]
	db, err := pgx.Connect(ctx, rig.Database)
	f.Check(err)
	defer func() { _ = db.Close(ctx) }()
	_, err = db.Exec(ctx, fmt.Sprintf(`SET search_path = %s; BEGIN; SELECT FROM heads JOIN tasks ON task = key WHERE id = '%s' FOR UPDATE OF heads`, f.Schema("journal.db"), id))
	f.Check(err)
	message := f.answer(f.processes[victim], id, nextRound)
	go func() { _, _ = http.DefaultTransport.RoundTrip(message) }() // which gets no answer
	f.await("the input is with the database", func() (waits bool) {
		f.Check(db.QueryRow(ctx, `SELECT count(*) > 0 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))`).Scan(&waits))
		return waits
	})
	f.kill(victim)
	_, err = db.Exec(ctx, `COMMIT`)
	f.Check(err)
	f.late = false
	f.end()
	f.tell(id, nextRound) // as its sender would, who has not heard
}

// TestFaults runs alone, since it restarts the engines.
func TestFaults(t *testing.T) {
	defer rig.BePatient()()
	w := &world{done: map[string]int{}, held: map[string]string{}, interrupted: map[string]bool{}, past: 1}
	f := &trial{Rig: fleet(t), world: w, processes: map[string]*rig.Server{}, former: map[string]*rig.Server{}, ids: make([]string, *taskCount)}
	defer f.explain(t)
	defer f.release()
	f.Env = append(f.Env, fmt.Sprint("BELAY_WORKER_LEASE=", lease))
	if f.Internet(w); *pods {
		f.InPods(false)
		defer f.Kubectl("delete --wait=false")
	}
	f.Model.Always(w.reply)
	staff := func() {
		for _, kind := range []string{"worker", "api"} {
			for len(f.named(kind)) < map[string]int{"worker": 3, "api": 2}[kind] {
				f.add(kind)
			}
		}
	}
	staff()
	order := func(prompt string) rig.Object {
		return rig.Object{
			"prompt": prompt, "verify": []string{`test -n "$(cat log/*)" -a -z "$(sort log/* | uniq -d)"`},
			"allow": []string{"host:site.onion"}, "env": []string{"MACHINE"}, "max_steps": 100_000, "context_window": 10_000_000,
		}
	}
	for n := range f.ids {
		request := order(fmt.Sprint("task ", n, " 0"))
		if roleOf(n).inPod {
			request["sandbox"] = "kubernetes"
		}
		f.ids[n] = rig.JSON[belay.Task](f.api(), 201, "POST /tasks", request).ID
	}
	f.settle()
	schedule := order("scheduled 0 0")
	schedule["name"], schedule["cron"] = "once", time.Now().UTC().Add(65*time.Second).Format("4 15 2 1 *")
	f.api().Call(201, "POST /schedules", schedule)

	for _, fault := range faults {
		if !regexp.MustCompile(*only).MatchString(fault.name) || fault.name == "deleted pods" && !*pods {
			continue
		}
		began, before := time.Now(), len(w.interrupted)
		t.Log(fault.name)
		f.begin()
		fault.strike(f)
		f.end()
		cut := 0
		w.locked(func() { cut = len(w.interrupted) - before })
		if t.Logf("\tover after %.0f s, with %d calls interrupted", time.Since(began).Seconds(), cut); fault.cuts && cut == 0 {
			t.Error("it has struck nothing")
		}
		staff()
	}

	f.round++
	for _, id := range f.ids {
		f.tell(id, finish)
	}
	f.settle()
	for n, id := range f.ids {
		f.judge(roleOf(n), id)
	}
	var runs []belay.ScheduledRun
	f.await("the schedule has run", func() bool {
		runs = rig.JSON[belay.Scheduled](f.api(), 200, "GET /schedules/once", nil).Runs
		return len(runs) > 0 && runs[0].Verified
	})
	rig.Equal(t, fmt.Sprint(len(runs), w.deeds("scheduled"), len(f.tasks())), fmt.Sprint(1, []string{"scheduled.0000"}, len(f.ids)+1))
}

// judge compares what the site has counted of a task with its files, its outputs and its journal.
func (f *trial) judge(r role, id string) {
	t, deeds := f.T, f.deeds(fmt.Sprint("task", r.number, "."))
	end := rig.JSON[belay.Task](f.api(), 200, "GET /tasks/"+id, nil)
	output := func(name string) string {
		return f.api().Call(200, "GET /tasks/"+id+"/outputs/content?path="+name, nil)
	}
	if logged := strings.Fields(output("log")); !end.Verified || !slices.Equal(logged, deeds) || len(slices.Compact(logged)) != len(deeds) {
		t.Errorf("task %d (verified: %t) has logged %v, and the site has counted %v", r.number, end.Verified, logged, deeds)
	}
	rig.Equal(t, len(end.Changes), f.round*max(1, len(r.children))) // a file for each agent and round
	for round := 0; r.large && round < f.round; round++ {
		its := f.deeds(fmt.Sprintf("task%d.%02d.", r.number, round))
		lines := strings.Fields(output(fmt.Sprint("round", round)))
		rig.Equal(t, fmt.Sprint(lines[0], len(lines)), fmt.Sprint(its[len(its)-1], largeLines+1))
	}

	count := f.audit(id)
	rig.Equal(t, count["said"], f.round)
	rig.Equal(t, len(end.Children), f.round*len(r.children))
	for _, child := range end.Children {
		rig.Equal(t, child.Status, belay.Done)
		f.audit(child.ID)
	}
	if r.asksLeave && count["decided"] < f.round {
		t.Errorf("task %d had %d approvals for %d hosts", r.number, count["decided"], f.round)
	}
}

// audit checks that a journal has each call once with one result, and ends done once. It counts the events by type.
func (f *trial) audit(id string) map[string]int {
	count, calls, ends := map[string]int{}, map[string]string{}, 0
	for i, e := range f.events(id) {
		count[e.Fact.Type()]++
		rig.Equal(f.T, e.Seq, int64(i+1))
		switch fact := e.Fact.(type) {
		case task.Called:
			calls[fact.Call] += "("
		case task.Returned:
			calls[fact.Call] += ")"
		case task.Stopped:
			if fact.Status == belay.Done {
				ends++
			} else if fact.Status != belay.NeedsInput && fact.Status != belay.Paused {
				f.T.Errorf("task %s was %s: %s", id, fact.Status, fact.Reason)
			}
		}
	}
	for call, marks := range calls {
		if strings.Count(marks, ")") > 1 || marks == "(()" && count["delegated"] == 0 {
			f.T.Errorf("task %s has %s for %s", id, marks, call)
		}
	}
	rig.Equal(f.T, ends, 1)
	return count
}
