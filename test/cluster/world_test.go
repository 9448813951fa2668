//go:build cluster

package cluster_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

// world is all that TestFaults has outside the cluster: a site that counts deeds, and the model that does them.
//
// Tasks work in rounds, one for each fault. In a round a task does deeds until the fault is
// over, and at least one, and then asks what is next. A deed is a POST and a line in a file.
type world struct {
	mu sync.Mutex
	// past is how many rounds have had their fault.
	past int
	// gate holds some commands until it is closed, and held has the machine of each such agent.
	gate chan struct{}
	held map[string]string
	// done counts the deeds, which are named TASK.ROUND.AGENT.NUMBER.
	done map[string]int
	// interrupted has the calls that the model was told were cut off.
	interrupted map[string]bool
}

// role says how a task works. All mixes of these occur.
type role struct {
	number int
	// children do its deeds in each round, if it has any. A second one may be lent to another worker.
	children []string
	// asksLeave does them at a host that needs approval.
	asksLeave bool
	// large writes an output that goes to the object store.
	large bool
	inPod bool
	// waits is where the gate holds its commands: "before" the deed, "after" it, or "never".
	waits string
}

func roleOf(n int) role {
	return role{n, map[int][]string{1: {"child", "twin"}, 5: {"child"}}[n%8], n%4 == 2 || n%8 == 5, n%4 == 3, *pods && slices.Contains([]int{3, 4, 6}, n), []string{"before", "after", "never"}[n%3]}
}

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// ServeHTTP answers /wait/DEED, /do/DEED and /done/DEED.
func (w *world) ServeHTTP(out http.ResponseWriter, req *http.Request) {
	verb, deed, _ := strings.Cut(req.URL.Path[1:], "/")
	var gate chan struct{}
	w.locked(func() {
		if verb == "do" {
			w.done[deed]++
		}
		if _, _ = fmt.Fprint(out, w.done[deed]); req.URL.Query().Has("at") && w.gate != nil {
			gate, w.held[deed] = w.gate, req.URL.Query().Get("at")
		}
	})
	if gate != nil {
		select {
		case <-gate:
		case <-req.Context().Done():
			w.locked(func() { delete(w.held, deed) })
		}
	}
}

// release opens the gate.
func (w *world) release() {
	w.locked(func() {
		if w.gate != nil {
			close(w.gate)
		}
		w.gate, w.held = nil, map[string]string{}
	})
}

// deeds lists those of the agents whose names begin so, each as often as it was done.
func (w *world) deeds(agent string) (list []string) {
	w.locked(func() {
		for _, deed := range slices.Sorted(maps.Keys(w.done)) {
			if strings.HasPrefix(deed, agent) {
				list = append(list, slices.Repeat([]string{deed}, w.done[deed])...)
			}
		}
	})
	return list
}

// The words that a person answers with, and that a command ends with.
const (
	nextRound = "go on to the next round"
	finish    = "that is all, so finish"
	succeeded = "went well"
)

const largeLines = 60_000

// reply is the model. It goes by the conversation alone, so it answers a repeated request as it would the first.
func (w *world) reply(req modeltest.Request) modeltest.Answer {
	var (
		agent, last         string
		number, round, made int
		finished, delegated bool
	)
	_, _ = fmt.Sscanf(req.Messages[0].Text, "%s %d %d", &agent, &number, &round)
	for _, m := range req.Messages[1:] {
		switch {
		case m.Role == "assistant" && len(m.Calls) > 0:
			last = m.Calls[0].Name
			delegated = delegated || last == "delegate"
		case strings.Contains(m.Text, nextRound):
			round, made, delegated = round+1, 0, false
		case strings.Contains(m.Text, finish):
			made, finished = 0, true
		case strings.Contains(m.Text, "was interrupted"):
			w.locked(func() { w.interrupted[m.CallID] = true })
		case strings.Contains(m.Text, succeeded):
			made++
		}
	}
	r, over := roleOf(number), agent == "scheduled"
	w.locked(func() { over = over || round < w.past })
	told := req.Last()
	failed := last == "bash" && (!strings.Contains(told, succeeded) || strings.Contains(told, "was interrupted"))
	switch {
	case finished && made == 0:
		return bash("cat log/* | sort > " + outputs + "log && echo " + succeeded)(req)
	case finished:
		return say("done")(req)
	case agent == "task" && r.children != nil && !delegated:
		var calls []modeltest.Step
		for _, child := range r.children {
			calls = append(calls, rig.Tool("delegate", "task", fmt.Sprint(child, " ", number, " ", round)))
		}
		return modeltest.Calls(calls...)(req)
	case !delegated && (failed || made == 0 || !over):
		if made > 0 {
			time.Sleep(300 * time.Millisecond) // it thinks, and leaves the processors to the others
		}
		return bash(r.command(agent, round, made, failed) + fmt.Sprint(" # ", len(req.Messages)))(req)
	case agent == "task":
		return rig.Tool("ask", "question", fmt.Sprint("round ", round, " is over"))(req)
	}
	return say("done")(req)
}

// command does a deed. After a failure it looks at how far the last try got, as Belay advises.
func (r role) command(agent string, round, made int, again bool) string {
	file := fmt.Sprintf("task%d.%02d.%s", r.number, round, agent)
	if agent == "scheduled" {
		file = agent
	}
	deed, host := fmt.Sprintf("%s.%04d", file, made), "site.onion"
	if r.asksLeave {
		host = fmt.Sprintf("round%d.site.onion", round)
	}
	machine := map[bool]string{false: "$MACHINE", true: "pod"}[r.inPod]
	curl := func(verb, moment string) string {
		query := map[bool]string{true: "?at=" + machine}[r.waits == moment && agent != "scheduled"]
		return fmt.Sprintf(`curl -fsS -d '' "https://%s/%s/%s%s"`, host, verb, deed, query)
	}
	do, write := curl("do", "after"), "echo "+deed+" >> log/"+file
	if again {
		do = fmt.Sprintf(`n=$(%s) && { [ "$n" != 0 ] || %s; }`, curl("done", ""), do)
		write = fmt.Sprintf("{ grep -qsx %s log/* || %s; }", deed, write)
	} else if r.waits == "before" {
		do = curl("wait", "before") + " && " + do
	}
	if r.large {
		write += fmt.Sprintf(" && { echo %s; seq %d; } > %sround%d", deed, largeLines, outputs, round)
	}
	return fmt.Sprintf("mkdir -p log && %s && %s && echo ' %s'", do, write, succeeded)
}
