//go:build cluster

package cluster_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/test/rig"
)

// rang waits for the end of the timer that a name had at a time.
func rang(r *rig.Rig, name string, at time.Time) {
	r.T.Helper()
	r.Until("its timer has rung", func() bool {
		history := r.Sh(fmt.Sprintf("temporal workflow show --workflow-id %s/owner/%s@%d --address $BELAY_TEMPORAL_ADDRESS -o json || true", queue(r), name, at.UnixMilli()))
		return strings.Contains(history, "TIMER_FIRED") && strings.Contains(history, "WORKFLOW_EXECUTION_COMPLETED")
	})
}

func TestALongOutageOfTheModelHoldsNoWorker(t *testing.T) {
	t.Parallel()
	r := fleet(t)
	r.Settings("retry: {attempts: 1}\n")
	open := func(address string) (*http.Server, string) {
		l, err := net.Listen("tcp", address)
		r.Check(err)
		front := &http.Server{Handler: r.Model}
		front.SetKeepAlivesEnabled(false)
		go func() { _ = front.Serve(l) }()
		t.Cleanup(func() { _ = front.Close() })
		return front, l.Addr().String()
	}
	front, address := open("127.0.0.11:0") // where nobody else takes the port meanwhile
	r.Env = append(r.Env, "BELAY_BASE_URL=http://"+address+"/v1")
	api, old := r.Machine("api").Serve(), r.Machine("old").Worker("--slots", "1")
	r.Model.Add(rig.Meanwhile(func() { go func() { _ = front.Shutdown(t.Context()) }(); time.Sleep(100 * time.Millisecond) }, bash("echo once >> log")), bash("cat log"), say("done"))
	id := start(api, "go")
	var resting belay.Task
	r.Until("it rests", func() bool {
		resting = rig.JSON[belay.Task](api, 200, "GET /tasks/"+id, nil)
		return !resting.Wakes.IsZero()
	})
	rig.Contains(t, resting.Reason, "cannot be reached")
	r.Until("its workflow has ended", func() bool {
		return strings.Contains(temporal(r, fmt.Sprintf("show --workflow-id %s/owner/%s", queue(r), id)), "WORKFLOW_EXECUTION_COMPLETED")
	})
	r.Check(old.Process.Process.Signal(syscall.SIGTERM))
	old.Wait(0)
	open(address)
	r.Machine("new").Worker()
	rang(r, id, resting.Wakes)
	api.Settled(id, belay.Done)
	rig.Equal(t, strings.TrimSpace(r.Told(-1)), "once")
}

func TestAScheduleComesDueByATimer(t *testing.T) {
	t.Parallel()
	r := fleet(t)
	r.Model.Always(say("done"))
	api := r.Machine("api").Serve()
	r.Machine("worker").Worker()
	add := func(name string) {
		api.Call(201, "POST /schedules", rig.Object{"name": name, "cron": "0 0 29 feb *", "zone": "UTC", "prompt": name})
	}
	add("soon")
	at := time.Now().Add(8 * time.Second).Truncate(time.Second)
	r.SQL("journal.db", fmt.Sprint("UPDATE schedules SET next = ", at.Unix()))
	add("another") // which is news to the leader
	rang(r, "timetable", at)
	var runs []belay.ScheduledRun
	r.Until("it has run", func() bool {
		runs = rig.JSON[belay.Scheduled](api, 200, "GET /schedules/soon", nil).Runs
		return len(runs) > 0 && runs[0].State == belay.Done
	})
	rig.Equal(t, len(runs), 1)
}
