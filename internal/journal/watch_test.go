package journal

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/belay/belay/internal/task"
)

// A second journal on the folder stands for another process. A wait that is never woken fails by the test's deadline.
func TestAWatchHearsOfOtherProcesses(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	here, there := open(t, dir), open(t, dir)
	o := create(t, there, "go")
	w := here.Watch("")
	defer w.Close()
	hear := func(want string) {
		for {
			check(t, w.Wait(ctx))
			if ids, all := w.News(); all || slices.Contains(ids, want) {
				return
			}
		}
	}
	hear("any")
	check(t, o.Append(ctx, task.Warned{Text: "news"}))
	hear(o.ID)

	halted := make(chan bool)
	go func(after int64) { halted <- o.AwaitHalt(ctx, after) }(o.State.Seq)
	check(t, here.Send(ctx, o.ID, task.Halted{Status: task.Paused}))
	if !<-halted || !here.Owned(o.ID) {
		t.Fatal("the owner was not told, or not seen")
	}
	hear(o.ID)
	check(t, o.lock.Close()) // as when it dies
	for here.Owned(o.ID) {
		hear(o.ID)
	}
	w.News()
	check(t, there.Delete(ctx, o.ID, func() error { return nil }))
	hear(o.ID)
}

func TestASummaryThatCatchesUpEqualsAReplay(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	j := open(t, dir)
	o := create(t, j, "go")
	defer o.Release()
	for _, fact := range []task.Fact{
		task.Warned{Text: "a"}, task.Replied{Reply: task.Reply{Text: "first", Usage: task.Usage{Input: 5}}},
		task.Rewound{Moment: task.Moment{To: 2}}, task.Said{Text: "b"}, task.Stopped{Status: task.Done}, task.Said{Text: "c"}, task.Resumed{},
	} {
		check(t, o.Append(ctx, fact))
		got, want := must(json.Marshal(must(j.Summary(ctx, o.ID)))), must(json.Marshal(must(j.Load(ctx, o.ID)).Summary(o.ID)))
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("after %s: %s", fact.Type(), diff)
		}
	}
	must(j.db.Exec(`UPDATE events SET data = 'unreadable' WHERE seq = 2`))
	check(t, o.Append(ctx, task.Warned{Text: "d"}))
	if _, err := j.Summary(ctx, o.ID); err != nil {
		t.Errorf("old events were read again: %v", err)
	}
}
