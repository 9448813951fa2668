package scheduler

import (
	"testing"

	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/task"
)

func TestAReaderHearsEachWordOnceThoughItLosesItsSeat(t *testing.T) {
	var (
		audience Audience
		reader   Reader
	)
	stage, seat := audience.Stage("t", 1), audience.Sit("t", false)
	for i, step := range []struct {
		ended, broken bool
		said          model.Delta
	}{
		{said: model.Delta{Reasoning: "Hm.", Text: "One"}},
		{said: model.Delta{Text: " two"}},
		{broken: true, said: model.Delta{Text: " three"}},
		{said: model.Delta{Retry: "overloaded", Text: "One"}},
		{broken: true, said: model.Delta{Text: " more"}},
		{ended: true, said: model.Delta{Text: "One more"}},
		{ended: true, broken: true, said: model.Delta{Text: "One more"}},
	} {
		if e := (task.Event{Seq: int64(i + 2), Fact: task.Replied{}}); step.ended {
			stage.Event(e)
			reader.Saw(e)
		}
		if step.broken {
			seat = audience.Sit("t", false)
		}
		stage.Delta(step.said)
		if got := reader.News(seat.Take()); got != step.said {
			t.Errorf("step %d: got %+v, want %+v", i, got, step.said)
		}
	}
	if got := reader.News(Draft{Reset: true, Text: "Other"}); got.Retry == "" || got.Text != "Other" {
		t.Errorf("another reply came as %+v", got)
	}
}
