// Package bench_test measures the built program. Run it with `make bench`.
package bench_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// BenchmarkLongTask times the gap from each reply to the next request, in a
// 16,000-token window, and weighs what the task has stored.
func BenchmarkLongTask(b *testing.B) {
	for _, steps := range []int{200, 2000, 20_000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			for b.Loop() {
				longTask(b, steps)
			}
		})
	}
}

// requests is when a model was first asked, and the gap from each of its replies to the next request.
type requests struct {
	first time.Time
	gaps  []time.Duration
}

// timeRequests stands before the scripted server, which checks each request at length. That is not Belay's time.
func timeRequests(r *rig.Rig) *requests {
	var (
		seen    requests
		replied time.Time
	)
	timer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if replied.IsZero() {
			seen.first = time.Now()
		} else {
			seen.gaps = append(seen.gaps, time.Since(replied))
		}
		r.Model.ServeHTTP(w, req)
		replied = time.Now()
	}))
	r.T.Cleanup(timer.Close)
	r.Env = append(r.Env, "BELAY_BASE_URL="+timer.URL+"/v1")
	return &seen
}

// newProject is a repository of so many files, in folders of 50.
func newProject(b *testing.B, files int) *rig.Rig {
	r := rig.New(b, nil)
	for i := range files {
		r.Write(fmt.Sprintf("pkg%d/mod%d/file%d.txt", i/1000, i/50, i), strings.Repeat(fmt.Sprintln("generated file", i), 20))
	}
	r.Sh("git init -q && git add -A && git -c gc.auto=0 commit -q --allow-empty -m start && git repack -adq")
	return r
}

func longTask(b *testing.B, steps int) {
	r := rig.New(b, nil)
	step := 0
	r.Model.Always(func(req modeltest.Request) modeltest.Answer {
		if len(req.Tools) == 0 {
			return modeltest.Answer{Text: "so far so good"}
		} else if step++; step == steps {
			return modeltest.Answer{Text: "done"}
		}
		return rig.Bash(fmt.Sprintf("echo %d > count; echo counted %[1]d", step))(req)
	})
	clock := timeRequests(r)
	r.Belay(0, "run", "count", "--context-window", "16000", "--max-steps", fmt.Sprint(steps), "--verify", fmt.Sprint("grep -x ", steps-1, " count"))

	var stored int64
	r.Check(filepath.Walk(r.BelayHome, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			stored += info.Size()
		}
		return nil
	}))
	gaps := clock.gaps
	tenth := len(gaps) / 10
	b.ReportMetric(rig.Median(gaps[:tenth]), "first-ms")
	b.ReportMetric(rig.Median(gaps[len(gaps)-tenth:]), "last-ms")
	b.ReportMetric(float64(stored)/float64(steps), "bytes/step")
	began := time.Now()
	r.Belay(0, "rewind", "last", "1")
	b.ReportMetric(rig.Median([]time.Duration{time.Since(began)}), "rewind-ms")
}

// BenchmarkTravel compares fork, rewind and wake with `git worktree add`, in a
// project of 50,000 files of which a task has changed 100. A wake lasts from
// the start of `belay resume` to the result of the first command.
func BenchmarkTravel(b *testing.B) {
	r := newProject(b, 50_000)
	r.Model.Add(rig.Bash("true"), rig.Bash("for i in $(seq 0 500 49999); do echo more >> pkg$((i/1000))/mod$((i/50))/file$i.txt; done"), modeltest.Say("done"))
	r.Belay(0, "run", "go")
	rig.Equal(b, len(r.Show().Changes), 100)
	id, times := r.Show().ID, map[string][]time.Duration{}
	timed := func(name string, do func()) {
		began := time.Now()
		do()
		times[name] = append(times[name], time.Since(began))
	}
	for n := 0; b.Loop(); n++ {
		timed("worktree", func() { r.Sh(fmt.Sprint("git worktree add -q --detach ../tree", n)) })
		r.Sh("sync")
		timed("fork", func() { r.Belay(0, "fork", id, "2") })
		r.Belay(0, "rewind", id, "1")
		timed("rewind", func() { r.Belay(0, "rewind", id, "2") })
		woke := make(chan struct{})
		r.Model.Add(rig.Bash("true"), rig.Meanwhile(func() { close(woke) }, modeltest.Say("done")))
		var resume *rig.Process
		timed("wake", func() {
			resume = r.Start("resume", id)
			<-woke
		})
		resume.Wait(0)
	}
	for name, list := range times {
		b.ReportMetric(rig.Median(list), name+"-ms")
	}
}
