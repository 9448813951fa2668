package journal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/belay/belay/internal/store/storetest"
	"github.com/belay/belay/internal/task"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Journal {
	j := must(OpenAt(t.Context(), storetest.Site(t, dir), dir))
	t.Cleanup(func() { check(t, j.Close()) })
	return j
}

func create(t *testing.T, j *Journal, prompt string) *Owner {
	o := must(j.Reserve(t.Context()))
	check(t, o.Append(t.Context(), task.Created{Charter: task.Charter{Prompt: prompt}}))
	return o
}

func TestTheOwnerSeesEveryWritersInputInOrder(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	o := create(t, open(t, dir), "go")
	last := o.State.Seq
	o.Observe = func(e task.Event) {
		if last++; e.Seq != last {
			t.Errorf("saw event %d in place of %d", e.Seq, last)
		}
	}
	var writers errgroup.Group
	for range 4 {
		j := open(t, dir)
		writers.Go(func() (err error) {
			for range 25 {
				err = errors.Join(err, j.Send(ctx, o.ID, task.Said{Text: "hi"}))
			}
			return err
		})
	}
	for range 100 {
		check(t, o.Append(ctx, task.Noted{}, task.Noted{}))
	}
	check(t, errors.Join(writers.Wait(), o.CatchUp(ctx)))
	if last != 301 {
		t.Errorf("saw %d events", last)
	}
}

func TestOneOwnerAtATime(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	first, other := create(t, open(t, dir), "go"), open(t, dir)
	if _, err := other.Own(ctx, first.ID); !errors.Is(err, ErrOwned) || must(other.Summary(ctx, first.ID)).State != task.Running {
		t.Errorf("a second owner got %v", err)
	}
	first.Release() // with no stop, as in a crash
	if state := must(other.Summary(ctx, first.ID)).State; state != task.Paused {
		t.Errorf("an ownerless task is %s", state)
	}
	must(other.Own(ctx, first.ID)).Release()
}

func TestASummaryIsNeverStale(t *testing.T) {
	j, ctx := open(t, t.TempDir()), t.Context()
	o := create(t, j, "go")
	check(t, o.Append(ctx, task.Stopped{Status: task.Done}))
	o.Release()
	check(t, j.Send(ctx, o.ID, task.Said{Text: "more"}))
	if state := must(j.Summaries(ctx))[0].State; state != task.Paused {
		t.Errorf("got %s", state)
	}
}

func TestFind(t *testing.T) {
	j, ctx := open(t, t.TempDir()), t.Context()
	byFirst, last := map[string]int{}, ""
	for range 17 { // so two begin alike
		last = create(t, j, "go").ID
		byFirst[last[:1]]++
	}
	for _, ref := range []string{"last", last, strings.ToUpper(last[:7])} {
		if got := must(j.Find(ctx, ref)); got != last {
			t.Errorf("%s is %s, not %s", ref, got, last)
		}
	}
	byFirst[""], byFirst["%"], byFirst["' OR 1 --"] = 0, 0, 0
	for ref, n := range byFirst {
		if _, err := j.Find(ctx, ref); errors.Is(err, ErrNotFound) == (n == 1) {
			t.Errorf("%q, which begins %d ids: %v", ref, n, err)
		}
	}
}

func TestDamageIsReportedAndSparesOtherTasks(t *testing.T) {
	for damage, want := range map[string]string{
		`DELETE FROM events WHERE task = 1 AND seq = 2`:              "event 2: it is missing",
		`UPDATE events SET data = '{' WHERE task = 1 AND seq = 2`:    "damaged at event 2",
		`UPDATE events SET type = 'next' WHERE task = 1 AND seq = 2`: "a newer Belay",
	} {
		j, ctx := open(t, t.TempDir()), t.Context()
		check(t, create(t, j, "damaged").Append(ctx, task.Noted{}, task.Noted{}))
		create(t, j, "whole")
		must(j.db.Exec(damage))
		if list, err := j.Summaries(ctx); len(list) != 1 || list[0].Prompt != "whole" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %d tasks and %v", damage, len(list), err)
		}
	}
}

func TestBlobsComeBackWholeOrNotAtAll(t *testing.T) {
	j, ctx := open(t, t.TempDir()), t.Context()
	id := create(t, j, "go").ID
	blobs := j.Blobs(id)
	for _, size := range []int{0, 1, 256 << 10, 256<<10 + 1, 5 << 20} {
		want := bytes.Repeat([]byte{7}, size)
		digest := must(blobs.Put(ctx, bytes.NewReader(want)))
		if got := must(blobs.Get(ctx, digest)); !bytes.Equal(got, want) {
			t.Errorf("%d bytes came back as %d", size, len(got))
		}
		must(j.db.Exec(`UPDATE blobs SET data = 'other'`))
		_ = os.WriteFile(filepath.Join(j.Dir(id), "blobs", digest), []byte("other"), 0o600)
		if _, err := blobs.Get(ctx, digest); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("a damaged blob of %d bytes: %v", size, err)
		}
	}
}
