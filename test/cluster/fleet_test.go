//go:build cluster

package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

// fleet is a rig whose machines share a queue of Temporal's.
func fleet(t testing.TB) *rig.Rig {
	r := rig.New(t, nil)
	r.Env = append(r.Env, "BELAY_TEMPORAL_ADDRESS="+os.Getenv("BELAY_TEST_TEMPORAL_ADDRESS"), "BELAY_TEMPORAL_QUEUE="+queue(r))
	return r
}

func queue(r *rig.Rig) string { return fmt.Sprint(r.T.Name(), os.Getpid()) }

func temporal(r *rig.Rig, args string) string {
	return r.Sh("temporal workflow " + args + " --address $BELAY_TEMPORAL_ADDRESS -o json")
}

func start(s *rig.Server, prompt string) string {
	return rig.JSON[belay.Task](s, 201, "POST /tasks", map[string]any{"prompt": prompt}).ID
}

func TestWaitingHoldsNoWorkerAndHistoriesHoldNoContent(t *testing.T) {
	t.Parallel()
	r := fleet(t)
	api := r.Machine("api").Serve()
	r.Cast(rig.Parts{
		"canary": {rig.Tool("delegate", "task", "child"), rig.Tool("ask", "question", "canary?"), bash("cat made"), say("canary")},
		"child":  {bash("echo by the child > made"), say("made")},
		"other":  {say("done")},
	})
	id := start(api, "canary") // before there is any worker
	r.Machine("worker").Worker("--slots", "1").Call(404, "GET /tasks", nil)
	api.Settled(id, belay.NeedsInput)
	api.Settled(start(api, "other"), belay.Done)
	api.Call(200, "POST /tasks/"+id+"/send", map[string]any{"text": "canary"})
	api.Settled(id, belay.Done)
	rig.Contains(t, r.Heard("canary"), "by the child")
	history := temporal(r, fmt.Sprintf("show --workflow-id %s/owner/%s", queue(r), id))
	rig.Contains(t, history, id, "ACTIVITY_TASK_SCHEDULED")
	rig.Lacks(t, history, "canary", "Y2FuYXJ5", "NhbmFye", "jYW5hcn") // as it is, and in base64
}

func TestAStoppedWorkerEndsItsStepFirst(t *testing.T) {
	t.Parallel()
	r := fleet(t)
	api, old := r.Machine("api").Serve(), r.Machine("old").Worker()
	r.Model.Add(rig.Meanwhile(func() {
		r.Check(old.Process.Process.Signal(syscall.SIGTERM))
		r.Until("it drains", func() bool { return strings.Contains(old.Output().Stderr, "after their steps") })
	}, bash("echo once >> log")), bash("cat log"), say("done"))
	id := start(api, "go")
	old.Wait(0)
	r.Machine("new").Worker()
	api.Settled(id, belay.Done)
	rig.Equal(t, strings.TrimSpace(r.Told(-1)), "once")
	rig.Equal(t, len(r.Model.Requests()), 3)
}

func TestAStoppedWorkerHandsSubagentsOver(t *testing.T) {
	t.Parallel()
	r := fleet(t)
	api, old := r.Machine("api").Serve(), r.Machine("old").Worker()
	r.Cast(rig.Parts{
		"root":  {rig.Tool("delegate", "task", "child"), bash("cat log"), say("done")},
		"child": {rig.Tool("delegate", "task", "leaf"), say("done")},
		"leaf": {rig.Meanwhile(func() {
			r.Check(old.Process.Process.Signal(syscall.SIGTERM))
			r.Until("it drains", func() bool { return strings.Contains(old.Output().Stderr, "after their steps") })
		}, bash("echo once >> log")), say("done")},
	})
	id := start(api, "root")
	old.Wait(0)
	rig.Equal(t, len(r.Model.Requests()), 3)
	r.Machine("new").Worker()
	api.Settled(id, belay.Done)
	rig.Equal(t, strings.TrimSpace(r.Heard("root")), "once")
	rig.Equal(t, len(r.Model.Requests()), 7)
}

func TestLimitsHoldAcrossWorkersAndNobodyStarves(t *testing.T) {
	t.Parallel()
	r := fleet(t)
	var (
		mu      sync.Mutex
		now     = map[string]int{}
		most    int
		order   []string
		release = make(chan struct{})
	)
	r.Model.Always(func(req modeltest.Request) modeltest.Answer {
		who := req.Messages[0].Text
		mu.Lock()
		now[who]++
		most, order = max(most, now["limited"]), append(order, who)
		mu.Unlock()
		<-release
		mu.Lock()
		defer mu.Unlock()
		now[who]--
		return modeltest.Answer{Text: "done"}
	})
	api := r.Serve()
	api.Call(204, "PUT /admin/keys/BELAY_API_KEY", map[string]any{"value": "test-key"})
	api.Call(200, "PUT /admin/groups", map[string]any{"groups": []any{map[string]any{"name": "*", "role": "member", "quota": map[string]any{"running": 2}}}})
	other := r.Serve()
	ada := other.Invite("Ada")
	var ids, hers []string
	for range 24 {
		ids = append(ids, start(api, "flood"))
	}
	for range 6 {
		hers = append(hers, start(ada, "limited"))
	}
	r.Worker("--slots", "3")
	r.Worker("--slots", "3")
	r.Until("every slot is taken", func() bool { mu.Lock(); defer mu.Unlock(); return len(order) == 6 })
	close(release)
	for _, id := range hers {
		ada.Settled(id, belay.Done)
	}
	for _, id := range ids {
		other.Settled(id, belay.Done)
	}
	rig.Contains(t, strings.Join(order[:18], " "), "limited")
	if len(order) != 30 || most > 2 {
		t.Errorf("%d of hers ran at once, in %v", most, order)
	}
}

func TestSubagentsSpreadOverWorkersAndComeHomeForAnAnswer(t *testing.T) {
	t.Parallel()
	r := fleet(t)
	r.Settings("ask: [tool:write]\n")
	api, first := r.Machine("api").Serve(), r.Machine("first")
	first.Worker("--slots", "1")
	var (
		begun, ready = make(chan struct{}), make(chan struct{})
		all          sync.WaitGroup
	)
	all.Add(3)
	together := func(step modeltest.Step) modeltest.Step {
		return rig.Meanwhile(func() { all.Done(); all.Wait() }, step)
	}
	delegate := func(name string) modeltest.Step { return rig.Tool("delegate", "task", name) }
	r.Cast(rig.Parts{
		"root":  {rig.Meanwhile(func() { close(begun); <-ready }, modeltest.Calls(delegate("one"), delegate("two"), delegate("three"))), say("done")},
		"one":   {together(bash("touch one")), say("done")},
		"two":   {together(bash("touch two")), say("done")},
		"three": {together(bash("touch early")), rig.Tool("write", "path", "three", "content", "3"), say("done")},
		"warm":  {say("done")},
	})
	id := start(api, "root")
	<-begun
	second := r.Machine("second")
	second.Worker()
	api.Settled(start(api, "warm"), belay.Done)
	close(ready)
	rig.Equal(t, len(api.Settled(id, belay.NeedsInput).Pending), 1)
	api.Call(200, "POST /tasks/"+id+"/decide", map[string]any{"answer": "once"})
	done := api.Settled(id, belay.Done)
	rig.Equal(t, fmt.Sprint(done.Changes), "[{early added } {one added } {three added } {two added }]")
	rig.Equal(t, done.ChildSteps, 7)
	lent := 0
	for _, c := range done.Children {
		if _, err := os.Stat(filepath.Join(second.Disk, "tasks", c.ID)); err == nil {
			lent++
		}
	}
	if lent == 0 {
		t.Error("all ran on one worker")
	}
}
