//go:build linux

package bench_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/tree"
	"github.com/belay/belay/test/rig"
)

// BenchmarkOverhead gives Belay's side of the comparison with other harnesses. Each run has
// a new home. Memory is weighed at the last request, and the wall time includes the scripted model's.
func BenchmarkOverhead(b *testing.B) {
	for _, files := range []int{0, 50_000} {
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			r := newProject(b, files)
			r.Sh("sync")
			for _, steps := range []int{20, 200} {
				b.Run(fmt.Sprint(steps, " steps"), func(b *testing.B) { overhead(b, r, steps) })
			}
		})
	}
}

func overhead(b *testing.B, r *rig.Rig, steps int) {
	times, peak := map[string][]time.Duration{}, 0
	for b.Loop() {
		r.Check(tree.RemoveAll(r.BelayHome))
		r.Sh("rm -f log.txt")
		for i := range steps {
			r.Model.Add(rig.Bash(fmt.Sprintf("echo step-%d >> log.txt; echo ok-%[1]d", i)))
		}
		pid := make(chan int, 1)
		r.Model.Add(rig.Meanwhile(func() { peak = max(peak, pss(<-pid)) }, modeltest.Say("done")))
		clock, began := timeRequests(r), time.Now()
		p := r.Start("run", "go", "--apply", "--max-steps", "1000")
		pid <- p.Process.Pid
		p.Wait(0)
		times["wall"] = append(times["wall"], time.Since(began))
		times["start"], times["step"] = append(times["start"], clock.first.Sub(began)), append(times["step"], clock.gaps...)
		rig.Equal(b, strings.Count(r.Read("log.txt"), "\n"), steps)
	}
	for name, list := range times {
		b.ReportMetric(rig.Median(list), name+"-ms")
	}
	b.ReportMetric(float64(peak)/1024, "MiB")
}

// pss is the memory of a process and all below it, in KiB.
func pss(pid int) (sum int) {
	for _, p := range family(pid) {
		sum += procField(p, "smaps_rollup", "Pss:")
	}
	return sum
}
