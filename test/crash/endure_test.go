//go:build linux && endure

package crash_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

var (
	endure  = flag.Duration("for", 20*time.Second, "how long TestAServerStaysFlat goes on")
	breathe = flag.Duration("pause", 0, "between its tasks")
)

// errand has a subagent, a command in the background, a large file, a connection and a check.
func errand(req modeltest.Request) modeltest.Answer {
	steps := []modeltest.Step{
		rig.Tool("bash", "command", "sleep 600", "background", true),
		bash("head -c 400000 /dev/urandom > large; seq 30000; curl -s --max-time 1 http://127.0.0.1:1; echo made > /mnt/user-data/outputs/made"),
		modeltest.Calls(rig.Tool("delegate", "task", "the part"), rig.Tool("delegate", "task", "the part")),
		modeltest.Calls(rig.Tool("read", "path", "kept"), rig.Tool("search", "pattern", "old")),
		bash("touch finished"),
	}
	if strings.Contains(req.Messages[0].Text, "the part") {
		steps = []modeltest.Step{bash("echo > part$RANDOM")}
	}
	for _, m := range req.Messages {
		if m.Role == "assistant" && len(steps) > 0 {
			steps = steps[1:]
		}
	}
	if len(steps) > 0 {
		return steps[0](req)
	} else if strings.Contains(req.Last(), "error_code") || strings.Contains(req.Last(), "Not done") {
		return bash(fmt.Sprint("touch finished; echo ", len(req.Messages)))(req)
	}
	return say("done")(req)
}

// TestAServerStaysFlat keeps one server at work, while sandboxes and the commands whose tasks it has to adopt are killed.
func TestAServerStaysFlat(t *testing.T) {
	t.Cleanup(rig.BePatient())
	random := rand.New(rand.NewPCG(*seed, 0))
	r := rig.NewRepo(t, map[string]string{"kept": "old\n"})
	r.Model.Always(errand)
	s := r.Serve("--rate", "10000")
	tasks, kills, usual := 0, 0, time.Second/2
	round := func() {
		instant := func() { time.Sleep(time.Duration(random.Int64N(int64(usual)))) }
		if tasks++; tasks%2 == 0 {
			s.Call(201, "POST /tasks", rig.Object{"prompt": "go", "dir": r.Project, "verify": []string{jobCheck}})
		} else {
			run := r.Start("run", "go", "--verify", jobCheck)
			r.Until("it has made its task", func() bool { return strings.Contains(run.Output().Stderr, "Task ") })
			instant()
			if _ = run.Process.Kill(); run.Cmd.Wait() != nil {
				kills++
			}
		}
		watcher := s.Watch("/tasks/last/events?attended=false")
		switch instant(); random.IntN(3) {
		case 0:
			kills += len(guests(r))
			killGuests(r)
		case 1:
			r.Check(s.Request("POST /tasks/last/pause", nil).Body.Close()) // it may be over
		}
		r.Check(watcher.Close())
		var task belay.Task
		r.Until("it is done", func() bool {
			task = rig.JSON[belay.Task](s, 200, "GET /tasks/last", nil)
			if task.State == belay.Paused && !task.Queued {
				r.Check(s.Request("POST /tasks/last/resume", rig.Object{}).Body.Close())
			} else if task.State != belay.Done && task.State != belay.Running && !task.Queued {
				t.Fatalf("the task is %s: %s", task.State, task.Reason)
			}
			return task.State == belay.Done
		})
		rig.Equal(t, task.Verified, true)
		rig.Contains(t, s.Call(200, "GET /tasks/last/diff", nil), "finished")
		r.Until("it is removed", func() bool {
			resp := s.Request("DELETE /tasks/"+task.ID+"?force=true", nil)
			return resp.Body.Close() == nil && resp.StatusCode < 300
		})
		r.Model.Forget()
		time.Sleep(*breathe)
	}

	const periods = 6 // of which the first is for warming up
	var first vitals
	for period, warm := 1, 0; period <= periods; period++ {
		for end := time.Now().Add(*endure / periods); time.Now().Before(end) || tasks < 4*period; {
			round()
		}
		untilNothingRuns(r)
		now := takeVitals(r, s)
		if period == 1 {
			first, warm = now, tasks
		}
		// The audit log and the spending are kept for good, and each database's write-ahead log fills up to 4 MiB.
		const mib = 1 << 20
		most := vitals{first.resident*3/2 + 16*mib, first.heap*5/4 + 4*mib, first.descriptors + 6, first.goroutines + 6, first.disk + 12*mib + 1000*(tasks-warm)}
		for until := time.Now().Add(20 * time.Second); !now.within(most) && time.Now().Before(until); now = takeVitals(r, s) {
			time.Sleep(time.Second / 4) // for what is still on its way out
		}
		if t.Logf("after %d tasks and %d kills: %+v", tasks, kills, now); !now.within(most) {
			t.Errorf("that is more than %+v", most)
		}
	}
}

type vitals struct{ resident, heap, descriptors, goroutines, disk int }

func (v vitals) within(most vitals) bool {
	return v.resident <= most.resident && v.heap <= most.heap && v.descriptors <= most.descriptors && v.goroutines <= most.goroutines && v.disk <= most.disk
}

func takeVitals(r *rig.Rig, s *rig.Server) vitals {
	number := func(pattern, text string) int {
		n, err := strconv.ParseFloat(regexp.MustCompile(pattern).FindStringSubmatch(text)[1], 64)
		r.Check(err)
		return int(n)
	}
	proc, metrics := fmt.Sprint("/proc/", s.Process.Process.Pid), s.Call(200, "GET /metrics", nil)
	open, err := os.ReadDir(proc + "/fd")
	r.Check(err)
	return vitals{
		resident: number(`RssAnon:\s+(\d+)`, r.Sh("cat "+proc+"/status")) << 10, descriptors: len(open),
		heap: number(`\ngo_gc_heap_live_bytes (\S+)`, metrics), goroutines: number(`\ngo_goroutines (\S+)`, metrics),
		disk: number(`(\d+)`, r.Sh(`du -sb "$BELAY_HOME" 2>/dev/null || true`)),
	}
}
