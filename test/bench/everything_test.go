//go:build linux

package bench_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/belay/belay/test/rig"
)

var (
	program = flag.String("program", "", "a build of Belay for BenchmarkEverything to time, in place of this checkout's")
	shrink  = flag.Int("shrink", 1, "divides BenchmarkEverything's large sizes")
)

// A world has one thing that grows, to $n.
type world struct {
	name, unit   string
	small, large int
	// before and after surround the run of the task, in which the model has work run.
	before, after func(*trial)
	work          string
	// more are the world's own rows.
	more string
}

var worlds = []world{
	{name: "files", unit: "files in the project", small: 500, large: 500_000, before: (*trial).addFiles, more: ofProject},
	{name: "changes", unit: "changed files", small: 100, large: 10_000, work: `for ((i = 0; i < $n; i++)); do ((i % 100)) || mkdir d$((i / 100)); echo $i >d$((i / 100))/$i; done`},
	{name: "steps", unit: "steps", small: 20, large: 20_000, after: (*trial).addSteps, more: ofJournals},
	{name: "tasks", unit: "tasks", small: 10, large: 10_000, after: (*trial).addTasks, more: ofJournals + ofHome},
	{name: "binary", unit: "bytes of a changed binary file", small: 200 << 10, large: 200 << 20, work: `head -c $n /dev/urandom >main.bin`, more: `
		GET /tasks/$task/files/content?path=main.bin`},
	{name: "output", unit: "bytes of output", small: 1 << 20, large: 1 << 30, more: `
		tool 1 bash {"command": "yes $i is a line of some length | head -c $n | tee /tmp/long"}
		tool 1 read {"path": "/tmp/long", "offset": 10000000} | !
		tool 1 search {"pattern": "needle", "path": "/tmp/long"}
		tool 1 bash {"command": "mv /tmp/long /mnt/user-data/outputs/long.txt"}
		tool 4 bash {"command": "echo $i"}
		GET /tasks/$task/outputs/content?path=long.txt`},
	{name: "upload", unit: "bytes of an upload", small: 100 << 10, large: 100 << 20, before: (*trial).addUpload, more: `
		belay run idle --upload $home/upload
		PUT /uploads/one?name=upload <upload
		POST /tasks {"prompt": "idle", "dir": "$dir", "uploads": "one"} | other=id
		GET /tasks/$other/events?attended=false
		PUT /uploads/two?name=upload <upload
		DELETE /uploads/two`},
}

// BenchmarkEverything times commands, resident tools and routes in a small and a large
// world of each kind, and prints a table for each. It needs GNU time.
func BenchmarkEverything(b *testing.B) {
	defer rig.BePatient()()
	if built := rig.Program; *program != "" {
		rig.Program = *program
		defer func() { rig.Program = built }()
	}
	for _, w := range worlds {
		b.Run(w.name, func(b *testing.B) {
			for b.Loop() {
				large := max(w.small, w.large / *shrink)
				report(fmt.Sprintf("%d / %d %s", w.small, large, w.unit), w.try(b, w.small), w.try(b, large))
			}
		})
	}
}

// TestEveryRowCanBeTimed keeps the tables in step with the program.
func TestEveryRowCanBeTimed(t *testing.T) {
	if _, err := os.Stat(gnuTime); err != nil {
		gnuTime = ""
	}
	all := world{name: "all", more: ofProject + ofJournals + ofHome, after: func(t *trial) { t.addSteps(); t.addTasks() }}
	for _, f := range all.try(t, 3) {
		if f.wall <= 0 {
			t.Errorf("%s took no time", f.row)
		}
	}
}

func (w world) try(tb testing.TB, n int) []figure {
	t := newTrial(tb, w.work, n)
	defer t.end()
	if w.before != nil {
		w.before(t)
	}
	t.Sh("git init -q && git config gc.auto 0 && git add -A && git commit -qm start")
	t.Belay(0, "run", "idle") // a new home's first task writes the skills out
	if t.do(`belay run work --verify true --max-steps 100000 --max-tokens 1000000000`); w.after != nil {
		w.after(t)
	}
	rows := slices.DeleteFunc(strings.Split(strings.ReplaceAll(ofTask+w.more, "\t", ""), "\n"), func(row string) bool { return row == "" })
	for _, kind := range []string{"belay", "tool", "route"} {
		for _, row := range rows {
			if kindOf(row) == kind {
				t.do(row)
			}
		}
	}
	return t.figures
}

func report(title string, small, large []figure) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintf(table, "\nwall, ms\t\tCPU, ms\t\tpeak, MiB\t\t  %s\n", title)
	for i, s := range small {
		l := large[i]
		_, _ = fmt.Fprintf(table, "%.1f\t%.1f\t%.1f\t%.1f\t%d\t%d\t  %.70s\n",
			s.wall.Seconds()*1000, l.wall.Seconds()*1000, s.cpu.Seconds()*1000, l.cpu.Seconds()*1000, s.peak>>10, l.peak>>10, s.row)
	}
	_ = table.Flush()
}
