package agents_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/belay/belay/test/rig"
)

// Each child waits one second for the model. In the second case it also runs a command.
func BenchmarkChildren(b *testing.B) {
	wait := func() { time.Sleep(time.Second) }
	for name, child := range map[string]steps{"answering": {rig.Meanwhile(wait, say("done"))}, "working": {rig.Meanwhile(wait, bash("echo $RANDOM >file$RANDOM$RANDOM")), say("done")}} {
		b.Run(name, func(b *testing.B) {
			const children = 32
			r := rig.NewRepo(b, map[string]string{"README": "x"})
			r.Cast(rig.Parts{"lead": {calls(slices.Repeat(steps{delegate("child")}, children)...), say("ok")}, "child": child})
			for b.Loop() {
				r.Belay(0, "run", "lead")
			}
			rig.Equal(b, fmt.Sprint(r.Show().ChildSteps), fmt.Sprint(children*len(child)))
		})
	}
}

// A script delegates one item after the other, and each child adds a file.
func BenchmarkWorkflow(b *testing.B) {
	defer rig.BePatient()()
	for _, items := range []int{50, 500} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			for b.Loop() {
				r := rig.NewRepo(b, map[string]string{"README": "x"})
				script := fmt.Sprintf(`for i in {1..%d}; do %s'{"key":"'$i'","tool":"delegate","arguments":{"task":"child"}}'; done >/dev/null`, items, client)
				r.Cast(rig.Parts{"lead": {rig.Tool("bash", "command", script, "timeout", 3600), say("ok")}, "child": {bash("date +%N >$(date +%s%N)"), say("done")}})
				began := time.Now()
				r.Belay(0, "run", "lead", "--max-steps", "2000")
				b.ReportMetric(time.Since(began).Seconds()*1000/float64(items), "ms/item")
				rig.Equal(b, len(r.Show().Changes), items)
			}
		})
	}
}
