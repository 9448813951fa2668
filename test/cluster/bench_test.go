//go:build cluster

package cluster_test

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/test/rig"
)

var statements = flag.Bool("statements", false, "have BenchmarkSteps list the most frequent statements")

// counter is the model of BenchmarkSteps, which costs next to nothing. It answers "N steps..." with N commands and then "done".
type counter struct {
	// ends has a channel for each prompt that is waited for.
	ends sync.Map
}

var buffers = sync.Pool{New: func() any { return &bytes.Buffer{} }}

var order = regexp.MustCompile(`"((\d+) steps[^"]*)"`)

func (c *counter) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	_, _ = buffer.ReadFrom(req.Body)
	body := buffer.Bytes()
	at := bytes.Index(body, []byte(` steps to `))
	if at < 0 {
		http.NotFound(w, req)
		return
	}
	asked := order.FindSubmatch(body[at-8:])
	steps, _ := strconv.Atoi(string(asked[2]))
	done := bytes.Count(body, []byte(`"tool_call_id"`))
	message, ending := rig.Object{"role": "assistant", "content": "done"}, "stop"
	if done < steps {
		command := fmt.Sprintf(`{"command":"echo %d > count; printf '%%s\\n' {%d..%d}"}`, done, 1000+done*100, 1099+done*100)
		message["content"], ending = "", "tool_calls"
		message["tool_calls"] = []rig.Object{{"index": 0, "id": "call_" + rand.Text(), "type": "function", "function": rig.Object{"name": "bash", "arguments": command}}}
	} else if steps > 0 && !bytes.Contains(body, fmt.Append(nil, `\n`, 999+steps*100)) {
		message["content"] = "the last command has not run"
	}
	field, frame, kind := "message", "%s", "application/json"
	if bytes.Contains(body, []byte(`"stream":true`)) {
		field, frame, kind = "delta", "data: %s\n\ndata: [DONE]\n\n", "text/event-stream"
	}
	reply, _ := json.Marshal(rig.Object{
		"id": "chatcmpl-" + rand.Text(), "model": "scripted", "choices": []rig.Object{{"index": 0, field: message, "finish_reason": ending}},
		"usage": rig.Object{"prompt_tokens": len(body) / 4, "completion_tokens": 20, "total_tokens": len(body)/4 + 20},
	})
	w.Header().Set("Content-Type", kind)
	_, _ = fmt.Fprintf(w, frame, reply)
	if done == steps {
		if end, waited := c.ends.LoadAndDelete(string(asked[1])); waited {
			close(end.(chan struct{}))
		}
	}
}

// runner does tasks, so many at a time.
type runner func(atOnce int, prompts []string)

// onBelay asks an API replica, which runs the tasks itself unless Temporal hands them to a worker.
func onBelay(g *gauge, model *counter, url string, temporal bool) runner {
	g.Env = append(g.Env, "BELAY_DATABASE_URL="+g.url, "BELAY_BASE_URL="+url, "BELAY_WORKER_LEASE=")
	if !temporal {
		g.Env = append(g.Env, "BELAY_TEMPORAL_ADDRESS=")
	}
	api := g.Machine("api").Serve("--rate", "10000")
	if g.pids = []int{api.Process.Process.Pid}; temporal {
		g.pids = append(g.pids, g.Machine("worker").Worker().Process.Process.Pid)
	}
	return func(atOnce int, prompts []string) {
		var clients sync.WaitGroup
		for client := range atOnce {
			clients.Go(func() {
				for i := client; i < len(prompts); i += atOnce {
					end := make(chan struct{})
					model.ends.Store(prompts[i], end)
					t := rig.JSON[belay.Task](api, 201, "POST /tasks", rig.Object{"prompt": prompts[i], "max_steps": 100_000, "context_window": 10_000_000})
					select {
					case <-end:
					case <-time.After(5 * time.Minute):
					}
					rig.Equal(g.T, api.Settled(t.ID, belay.Done).Answer, "done")
				}
			})
		}
		clients.Wait()
	}
}

func onLangGraph(g *gauge, url, variant string) runner {
	script, err := filepath.Abs("langgraph/agent.py")
	g.Check(err)
	p := g.Command(cmp.Or(os.Getenv("BELAY_TEST_LANGGRAPH"), "python3"), script, g.url, url, variant)
	p.Stdout = nil
	in, err := p.StdinPipe()
	g.Check(err)
	out, err := p.StdoutPipe()
	g.Check(err)
	g.Check(p.Start())
	g.T.Cleanup(func() { _ = in.Close(); p.Wait(0) })
	g.pids = []int{p.Process.Pid}
	return func(atOnce int, prompts []string) {
		if _, _ = fmt.Fprintln(in, atOnce, strings.Join(prompts, ",")); !bufio.NewScanner(out).Scan() {
			g.T.Fatalf("LangGraph has failed; `make bench-cluster` installs it: %s", p.Output().Stderr)
		}
	}
}

type load struct{ tasks, steps, atOnce int }

func (l load) prompts() (list []string) {
	for range l.tasks {
		list = append(list, fmt.Sprint(l.steps, " steps to take for ", rand.Text()))
	}
	return list
}

// BenchmarkSteps gives each contender the same tasks, model and PostgreSQL, and times them from the first request to the last result.
//
// In a step, the model is asked over HTTP with the whole conversation, and bash runs a command that writes a file and prints
// 100 lines. On both sides the reply is committed before the command runs, and the result before the model is asked again.
// Belay also runs the command in a sandbox, commits its intent and the changed file, and books the spending. LangGraph runs
// with durability="sync", once with its usual state and once with DeltaChannel, which is in beta. It has no server to go through.
func BenchmarkSteps(b *testing.B) {
	defer rig.BePatient()()
	model := &counter{}
	server := httptest.NewServer(model)
	defer server.Close()
	url := server.URL + "/v1"
	contenders := []struct {
		name  string
		start func(*gauge) runner
	}{
		{"langgraph", func(g *gauge) runner { return onLangGraph(g, url, "usual") }},
		{"langgraph-delta", func(g *gauge) runner { return onLangGraph(g, url, "delta") }},
		{"belay-postgres", func(g *gauge) runner { return onBelay(g, model, url, false) }},
		{"belay-temporal", func(g *gauge) runner { return onBelay(g, model, url, true) }},
	}
	usual := map[load]cost{}
	for _, contender := range contenders {
		b.Run(contender.name, func(b *testing.B) {
			g := newGauge(fleet(b))
			run := contender.start(g)
			run(4, load{8, 2, 4}.prompts())
			for _, l := range []load{{8, 25, 1}, {16, 25, 4}, {1, 200, 1}, {4, 200, 4}, {40, 0, 4}} {
				b.Run(fmt.Sprintf("%d-steps/%d-at-once", l.steps, l.atOnce), func(b *testing.B) {
					c := g.measure(func() { run(l.atOnce, l.prompts()) })
					if contender.name == "langgraph" {
						usual[l] = c
					}
					c.report(b, l, usual[l])
				})
			}
		})
	}
}

// report gives costs for each step or, of tasks that only answer, for each task. LangGraph's own is the measure, if it has run.
func (c cost) report(b *testing.B, l load, usual cost) {
	unit, n := "step", float64(l.tasks*l.steps)
	if l.steps == 0 {
		unit, n = "task", float64(l.tasks)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(n/c.seconds, unit+"s/s")
	for name, value := range map[string]float64{
		"cpu-ms": 1000 * c.cpu, "pg-cpu-ms": 1000 * c.databaseCPU, "temporal-cpu-ms": 1000 * c.temporalCPU, "bytes": c.bytes, "commits": c.commits, "statements": c.statements,
	} {
		b.ReportMetric(value/n, name+"/"+unit)
	}
	if usual.seconds > 0 {
		b.ReportMetric(usual.seconds/c.seconds, "x-speed")
		b.ReportMetric(c.bytes/usual.bytes, "x-storage")
	}
}

// BenchmarkTakeover times how long a task stands still, from a signal to its worker until another asks the model.
// LangGraph has nothing to set beside it: a thread whose process has died waits until someone invokes it again.
func BenchmarkTakeover(b *testing.B) {
	for _, c := range []struct {
		name, lease string
		signal      syscall.Signal
	}{{"stopped", "", syscall.SIGTERM}, {"killed", "", syscall.SIGKILL}, {"killed-with-2s-lease", "2s", syscall.SIGKILL}} {
		b.Run(c.name, func(b *testing.B) {
			r := fleet(b)
			r.Env = append(r.Env, "BELAY_WORKER_LEASE="+c.lease)
			api, old := r.Machine("api").Serve(), r.Machine("old").Worker()
			asked, signalled, askedAgain := make(chan struct{}), make(chan struct{}), make(chan time.Time, 1)
			r.Model.Add(bash("echo one > log"), rig.Meanwhile(func() { close(asked); <-signalled }, bash("true")),
				rig.Meanwhile(func() { askedAgain <- time.Now() }, say("done")))
			id := start(api, "go")
			<-asked
			r.Machine("new").Worker()
			endSandboxesLater(b, old)
			began := time.Now()
			r.Check(old.Process.Process.Signal(c.signal))
			if c.signal == syscall.SIGTERM {
				r.Until("it drains", func() bool { return strings.Contains(old.Output().Stderr, "after their steps") })
			}
			close(signalled)
			api.Settled(id, belay.Done)
			old.Wait(map[bool]int{true: -1}[c.signal == syscall.SIGKILL])
			b.ReportMetric(0, "ns/op")
			b.ReportMetric((<-askedAgain).Sub(began).Seconds(), "s")
		})
	}
}

// BenchmarkMemory weighs a worker and its sandboxes: idle, and for each task that has run a command and waits for the model.
func BenchmarkMemory(b *testing.B) {
	const tasks = 32
	r := fleet(b)
	api, worker := r.Machine("api").Serve(), r.Machine("worker").Worker("--slots", fmt.Sprint(tasks))
	var waiting sync.WaitGroup
	weighed := make(chan struct{})
	r.Cast(rig.Parts{"first": {bash("true"), say("done")}, "wait": {bash("echo 1 > count"), rig.Meanwhile(func() { waiting.Done(); <-weighed }, say("done"))}})
	api.Settled(start(api, "first"), belay.Done)
	idle := memory(worker.Process.Process.Pid)
	for range tasks {
		waiting.Add(1)
		start(api, "wait")
	}
	waiting.Wait()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(idle, "idle-MiB")
	b.ReportMetric((memory(worker.Process.Process.Pid)-idle)/tasks, "MiB/task")
	close(weighed)
}
