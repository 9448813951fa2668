package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/store/storetest"
	"github.com/belay/belay/internal/task"
)

type past struct {
	testing.TB
	Index
}

func newPast(t testing.TB) past {
	dir := t.TempDir()
	j, err := journal.OpenAt(t.Context(), storetest.Site(t, dir), dir)
	p := past{t, Index{File: filepath.Join(dir, "history.db"), Journal: j, Mask: func(s string) string { return strings.ReplaceAll(s, "hunter2", "[secret]") }}}
	p.check(err)
	t.Cleanup(func() { p.check(j.Close()) })
	return p
}

func (p past) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// begin makes a task that has called one tool and answered, and is still owned.
func (p past) begin(project, prompt, tool, args, output string) *journal.Owner {
	o, err := p.Journal.Reserve(p.Context())
	p.check(err)
	p.check(o.Append(p.Context(), task.Created{Charter: task.Charter{Prompt: prompt, Project: task.Path(project)}},
		task.Replied{Reply: task.Reply{Calls: []task.Call{{ID: "1", Name: tool, Args: json.RawMessage(args)}}}}, task.Returned{Call: "1", Output: output},
		task.Replied{Reply: task.Reply{Text: "Done."}}, task.Stopped{Status: task.Done}))
	return o
}

func (p past) task(prompt, output string) string {
	o := p.begin("/a", prompt, "bash", `{"command": "cd src\nmake"}`, output)
	o.Release()
	return o.ID
}

func (p past) remove(id string) {
	p.check(p.Journal.Delete(p.Context(), id, func() error { return p.Forget(p.Context(), id) }))
}

func (p past) finds(query string, want ...string) []Hit {
	p.Helper()
	hits, err := p.Search(p.Context(), Query{Text: query, Project: "/a", Limit: 3})
	p.check(err)
	var got []string
	for _, h := range hits {
		got = append(got, h.Task)
	}
	if !slices.Equal(got, want) {
		p.Fatalf("%q found %q, want %q", query, got, want)
	}
	return hits
}

func TestSearch(t *testing.T) {
	p := newPast(t)
	asked := p.task("Mend the flaky login test", "ok")
	chinese := p.task("修复数据库连接的超时问题", "猫在睡觉")
	printed := p.task("Tidy up", strings.Repeat("噪 noise ", 500)+"password hunter2 of the flaky login queries "+strings.Repeat("noise ", 500))
	partly := p.task("Speed the login up", "ok")
	p.begin("/b", "Mend the flaky login test", "bash", `{}`, "ok").Release()

	hits := p.finds("flaky LOGIN", asked, printed, partly)
	if h := hits[1]; h.Step != 1 || !strings.Contains(h.Excerpt, "[secret] of the flaky login") || len(h.Excerpt) > 2*width {
		t.Errorf("got %+v", h)
	}
	for _, query := range []string{"超时", "数据库连接", "猫", "数据库为什么超时", `"超时" NEAR( OR * -`} {
		p.finds(query, chinese)
	}
	p.finds("query", printed)
	p.finds("make", partly, printed, chinese)
	p.finds("时超")
	if all, err := p.Search(t.Context(), Query{Text: "mend", Except: asked, Limit: 5}); err != nil || len(all) != 1 || all[0].Project != "/b" {
		t.Errorf("got %v, %v", all, err)
	}
	if _, err := p.Search(t.Context(), Query{Text: "the ?"}); !errors.Is(err, ErrNoWords) {
		t.Errorf("got %v", err)
	}
}

func TestARareWordBeatsManyNewerTasks(t *testing.T) {
	p := newPast(t)
	old := p.task("Upgrade zookeeper", "ok")
	var newer []string
	for range 2 * depth {
		newer = append(newer, p.task("Fix the broken build", "ok"))
	}
	p.finds("fix broken zookeeper", old, newer[len(newer)-1], newer[len(newer)-2])
}

func TestWhatMemoryWasToldIsNotFound(t *testing.T) {
	p := newPast(t)
	p.begin("/a", "Note it", "memory", `{"text": "walrus"}`, "narwhal").Release()
	p.finds("walrus narwhal")
}

func TestTheIndexCatchesUp(t *testing.T) {
	p := newPast(t)
	running := p.begin("/a", "apples", "bash", `{}`, "ok")
	newest := p.task("pears", "ok")
	p.finds("apples")
	running.Release() // with no further event, as in a crash
	p.finds("apples", running.ID)

	// The next task's events take the rows of the one that is removed.
	p.remove(newest)
	next := p.task("plums", "ok")
	p.finds("plums pears", next)

	p.check(p.Journal.Send(t.Context(), running.ID, task.Said{Text: "and quinces"}))
	p.finds("quinces", running.ID)
	p.check(p.Forget(t.Context(), next)) // by a removal that then failed
	p.finds("plums", next)

	for _, damage := range []func() error{
		func() error { return os.WriteFile(p.File, bytes.Repeat([]byte("junk"), 5000), 0o600) },
		func() error { return os.Truncate(p.File, 5000) },
		func() error { return os.Remove(p.File) },
	} {
		p.check(damage())
		p.finds("plums", next)
	}
}

func TestOnlyWhatIsNewIsRead(t *testing.T) {
	p := newPast(t)
	p.task("one", "ok")
	p.task("two", "ok")
	heads, _, err := p.Journal.Heads(t.Context(), journal.Position{})
	p.check(err)
	third := p.task("three", "ok")
	if heads, all, err := p.Journal.Heads(t.Context(), heads[1]); err != nil || all || len(heads) != 1 || heads[0].Task != third {
		t.Errorf("got %v, %v, %v", heads, all, err)
	}
}

func TestNothingIsLeftOfARemovedTask(t *testing.T) {
	p := newPast(t)
	id := p.task("walrus", "ok")
	for i := range 20 { // in as many segments, which get merged
		p.finds(fmt.Sprint("w", i), p.task(fmt.Sprint("w", i), "ok"))
	}
	holds := func(text string) bool {
		data, err := os.ReadFile(p.File)
		p.check(err)
		return bytes.Contains(data, []byte(text))
	}
	// FTS5 leaves out the start that a token shares with the one before.
	digest := token(anywhere, "walrus")[3:]
	if holds("walrus") || !holds(digest) {
		t.Fatal("the index should hold digests, and no words")
	}
	if p.remove(id); holds(digest) {
		t.Error("the index still holds the task")
	}
}

// BenchmarkSearch fails if ten times the tasks take twice the time.
func BenchmarkSearch(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.1, 1, 50_000)
	prose := func(words int) string {
		var text strings.Builder
		for range words {
			n := zipf.Uint64()
			fmt.Fprintf(&text, "w%d %c%c ", n, 0x4e00+n%500, 0x4e00+n/500)
		}
		return text.String()
	}
	queries := [][2]string{
		{"common", "w0"}, {"three common", "w1 w2 w3"}, {"rare", "zookeeper"}, {"rare and common", "zookeeper w0"},
		{"middling", "w150 w200"}, {"never together", "even odd"}, {"Chinese", "丁一"}, {"absent", "walrus"},
	}
	fill := func(size int) past {
		p := newPast(b)
		for i := range size {
			p.task(prose(15)+map[bool]string{true: "zookeeper"}[i%(size/5) == 0], prose(150)+[]string{"even", "odd"}[i%2])
			if i > size-100 { // the index is built at once, and then grows task by task
				p.finds("walrus")
			}
		}
		return p
	}
	pasts := []past{fill(1000), fill(10_000)}
	for _, q := range queries {
		b.Run(q[0], func(b *testing.B) {
			// By turns, so that a busy machine slows both alike.
			var times [2][]float64
			for b.Loop() {
				for i, p := range pasts {
					began := time.Now()
					if hits, err := p.Search(b.Context(), Query{Text: q[1], Project: "/a", Limit: 5}); err != nil || len(hits) < 5 && q[0] != "absent" {
						b.Fatal(hits, err)
					}
					times[i] = append(times[i], time.Since(began).Seconds()*1000)
				}
			}
			few, many := slices.Sorted(slices.Values(times[0]))[b.N/2], slices.Sorted(slices.Values(times[1]))[b.N/2]
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(few, "ms/1000-tasks")
			b.ReportMetric(many, "ms/10000-tasks")
			if b.ReportMetric(many/few, "ratio"); many >= 2*few {
				b.Errorf("%.2f ms against %.2f ms", many, few)
			}
		})
	}
}
