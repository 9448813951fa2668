package journal

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/belay/belay/internal/task"
)

func TestEveryWayToFoldALongJournalAgrees(t *testing.T) {
	j, ctx := open(t, t.TempDir()), t.Context()
	o := create(t, j, "go")
	defer o.Release()
	for round, back := range []int64{0, stretch + 7, 5, 3 * stretch, 0} {
		var facts []task.Fact
		for i := range stretch - 1 {
			facts = append(facts, task.Changed{Set: []task.Change{{Path: task.Path(fmt.Sprint(i % 50)), New: task.File{Blob: fmt.Sprint(round, i)}}}})
		}
		check(t, o.Append(ctx, facts...))
		before := must(j.Look(ctx, o.ID)).Files
		if back > 0 {
			check(t, o.Rewind(ctx, task.Rewound{Moment: task.Moment{To: back}}))
		}
		want := task.Replay(must(j.Read(ctx, o.ID, 0)))
		if reflect.DeepEqual(before, want.Files) != (back == 0) {
			t.Errorf("round %d: a look from before has the wrong files", round)
		}
		if !reflect.DeepEqual(must(j.Load(ctx, o.ID)), want) {
			t.Errorf("round %d: Load differs", round)
		}
		if !reflect.DeepEqual(o.State, want) {
			t.Errorf("round %d: the owner differs", round)
		}
		if !reflect.DeepEqual(must(j.Look(ctx, o.ID)).Files, want.Files) {
			t.Errorf("round %d: Look differs", round)
		}
	}
}
