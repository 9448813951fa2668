//go:build cluster

package cluster_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/test/rig"
)

// trial is the cluster of TestFaults, and the person who uses it.
type trial struct {
	*rig.Rig
	*world
	// processes has those that live, by machine, and former the others.
	processes, former map[string]*rig.Server
	ids               []string
	round             int
	// late is set until the last task has been told to begin this round.
	late bool
}

// add starts an API replica or a worker, on a new machine.
func (f *trial) add(kind string) {
	name := fmt.Sprint(kind, len(f.processes)+len(f.former))
	m := f.Machine(name)
	if m.Env = append(m.Env, "MACHINE="+name); kind == "api" {
		f.processes[name] = m.Serve("--rate", "10000")
	} else {
		f.processes[name] = m.Worker("--slots", fmt.Sprint(min(16, max(3, len(f.ids)/5))))
	}
}

// retire takes a process out of the cluster's count, and returns it.
func (f *trial) retire(name string) *rig.Server {
	s := f.processes[name]
	delete(f.processes, name)
	f.former[name] = s
	return s
}

func (f *trial) kill(name string) {
	s := f.retire(name)
	endSandboxesLater(f.T, s)
	f.Check(s.Process.Process.Kill())
	s.Wait(-1)
}

// endSandboxesLater is for a process that is about to be killed, whose sandboxes would outlast the test.
func endSandboxesLater(t testing.TB, s *rig.Server) {
	for _, pid := range family(s.Process.Process.Pid)[1:] {
		guest, _ := os.FindProcess(pid) // which stands for that process, whoever gets its number later
		t.Cleanup(func() { _ = guest.Kill() })
	}
}

func (f *trial) named(kind string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.processes)), func(name string) bool { return !strings.HasPrefix(name, kind) })
}

// api is each replica in turn, a round at a time.
func (f *trial) api() *rig.Server {
	names := f.named("api")
	return f.processes[names[f.round%len(names)]]
}

// leader is the process that has said last that it leads.
func (f *trial) leader() (leader string) {
	f.await("some process leads", func() bool {
		latest := ""
		for name, s := range f.processes {
			for line := range strings.Lines(s.Output().Stderr) { // each begins with its time
				if strings.Contains(line, "now starts the tasks") && line > latest {
					leader, latest = name, line
				}
			}
		}
		return leader != ""
	})
	return leader
}

// busiest is the worker that has the most commands at the gate, where those that are yet to do their deed count first.
func (f *trial) busiest() string {
	load := map[string]int{}
	f.locked(func() {
		for deed, machine := range f.held {
			load[machine] += 1 + 100*(1-f.done[deed])
		}
	})
	return slices.MaxFunc(f.named("worker"), func(a, b string) int { return load[a] - load[b] })
}

// await gives up when no task has moved for a long while, so it suits any number of them.
func (f *trial) await(what string, holds func() bool) {
	f.T.Helper()
	const stall = 90 * time.Second
	for deeds, since := 0, time.Now(); !holds(); time.Sleep(400 * time.Millisecond) {
		rounds := map[string]bool{} // a task that waits for a fault's end does deeds all the while
		for _, deed := range f.deeds("") {
			rounds[deed[:strings.LastIndex(deed, ".")]] = true
		}
		if len(rounds) > deeds {
			deeds, since = len(rounds), time.Now()
		} else if time.Since(since) > stall+time.Duration(len(f.ids))*time.Second {
			f.T.Fatalf("waited in vain until %s", what)
		}
	}
}

// attend approves what tasks ask for, and counts those that are done with this round.
func (f *trial) attend() (through int) {
	for _, t := range f.tasks() {
		switch {
		case t.State == belay.Done && slices.Contains(f.ids, t.ID):
			through++
		case t.State != belay.Running && t.State != belay.NeedsInput && t.State != belay.Done:
			f.T.Fatalf("%s (%s) is %s: %s", t.Prompt, t.ID, t.State, t.Reason)
		}
		for _, p := range t.Pending {
			if p.Kind != task.Question {
				f.api().Call(200, "POST /tasks/"+t.ID+"/decide", rig.Object{"request": p.ID, "answer": "task"})
			} else if t.State == belay.NeedsInput && p.Summary == fmt.Sprint("round ", f.round, " is over") {
				through++
			}
		}
	}
	return through
}

func (f *trial) tasks() []belay.Task {
	page := rig.JSON[struct {
		Tasks   []belay.Task
		Warning string
	}](f.api(), 200, "GET /tasks?limit=1000", nil)
	rig.Equal(f.T, page.Warning, "")
	return page.Tasks
}

func (f *trial) settle() {
	f.T.Helper()
	f.await(fmt.Sprint("all are through round ", f.round), func() bool { return f.attend() == len(f.ids) })
}

// answer is a message to a task that counts once in a round, however often it is sent.
func (f *trial) answer(s *rig.Server, id, text string) *http.Request {
	body, err := json.Marshal(rig.Object{"text": text})
	f.Check(err)
	req, err := http.NewRequest(http.MethodPost, s.URL+"/api/v1/tasks/"+id+"/send", bytes.NewReader(body))
	f.Check(err)
	req.Header = http.Header{"Authorization": {"Bearer " + s.Token}, "Content-Type": {"application/json"}, "Idempotency-Key": {fmt.Sprint(f.round)}}
	return req
}

func (f *trial) tell(id, text string) {
	resp, err := http.DefaultTransport.RoundTrip(f.answer(f.api(), id, text))
	f.Check(err)
	said, _ := io.ReadAll(resp.Body)
	if f.Check(resp.Body.Close()); resp.StatusCode != http.StatusOK {
		f.T.Fatalf("a message to %s got %s", id, said)
	}
}

// begin starts a round for all tasks but the last, and returns while they are at work.
func (f *trial) begin() {
	f.locked(func() { f.gate = make(chan struct{}) })
	f.round, f.late = f.round+1, true
	for _, id := range f.ids[:len(f.ids)-1] {
		f.tell(id, nextRound)
	}
	f.await("commands are under way", func() (ready bool) {
		f.attend()
		f.locked(func() {
			for deed, machine := range f.held {
				ready = ready || machine != "pod" && f.done[deed] == 0 && len(f.held) >= 4
			}
		})
		return ready
	})
}

// goOn lets the held commands end, and has the last task begin.
func (f *trial) goOn() {
	if f.release(); f.late {
		f.late = false
		f.tell(f.ids[len(f.ids)-1], nextRound)
	}
}

// end lets the tasks come to the end of the round, and waits for that.
func (f *trial) end() {
	f.T.Helper()
	f.locked(func() { f.past = f.round + 1 })
	f.goOn()
	f.settle()
}

func (f *trial) events(id string) (events []belay.Event) {
	stream := f.api().Watch("/tasks/" + id + "/events?until=now&attended=false")
	for m, ok := stream.Next(); ok; m, ok = stream.Next() {
		if m.ID != "" {
			events = append(events, belay.Event{})
			f.Check(json.Unmarshal([]byte(m.Data), &events[len(events)-1]))
		}
	}
	return events
}

// explain shows what the processes have complained of.
func (f *trial) explain(t *testing.T) {
	maps.Copy(f.former, f.processes)
	for _, name := range slices.Sorted(maps.Keys(f.former)) {
		for line := range strings.Lines(f.former[name].Output().Stderr) {
			if t.Failed() && !strings.Contains(line, `"INFO"`) && !strings.Contains(line, " WorkerID=") { // which is Temporal's library
				t.Logf("%s: %.400s", name, line)
			}
		}
	}
}
