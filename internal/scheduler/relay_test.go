package scheduler

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// end is one of a bus between two processes, which delivers only when it is told to.
type end struct {
	hear func(string)
	sent []string
}

func (e *end) Publish(_, message string) { e.sent = append(e.sent, message) }

func (e *end) Subscribe(_ string, hear func(string)) func() {
	e.hear = hear
	return func() { e.hear = nil }
}

func (e *end) deliver(t *rapid.T, to *end) {
	sent := e.sent
	e.sent = nil
	for _, message := range sent {
		if len(message) > store.MaxMessage {
			t.Fatalf("a message has %d bytes", len(message))
		} else if to.hear != nil {
			to.hear(message)
		}
	}
}

func TestAWatcherInAnotherProcessGetsTheWholeReply(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			worker, replica end
			seat            *Seat
			want, got       Draft
			decides         bool
			seq             int64
		)
		stage, afar := (&Audience{Bus: &worker}).Stage("t", 0), &Audience{Bus: &replica}
		words := rapid.Custom(func(t *rapid.T) string {
			return strings.Repeat(rapid.SampledFrom([]string{"a", "é\n", "<😀"}).Draw(t, "word"), rapid.SampledFrom([]int{0, 1, 400}).Draw(t, "times"))
		})
		t.Repeat(map[string]func(*rapid.T){
			"delta": func(t *rapid.T) {
				d := model.Delta{Text: words.Draw(t, "text"), Reasoning: words.Draw(t, "reasoning")}
				stage.Delta(d)
				want.Text, want.Reasoning = want.Text+d.Text, want.Reasoning+d.Reasoning
			},
			"retry": func(*rapid.T) { stage.Delta(model.Delta{Retry: "busy"}); want = Draft{Retry: "busy"} },
			"reply": func(*rapid.T) {
				seq++
				e := task.Event{Seq: seq, Fact: task.Replied{}}
				if stage.Event(e); seat != nil {
					seat.Saw(e)
				}
				want, got = Draft{}, Draft{}
			},
			"come or go": func(t *rapid.T) {
				if got = (Draft{}); seat != nil {
					seat.Leave()
					seat, decides = nil, false
					return
				}
				decides = rapid.Bool().Draw(t, "decides")
				seat = afar.Sit("t", decides)
				seat.Saw(task.Event{Seq: seq, Fact: task.Replied{}})
			},
			"outage": func(*rapid.T) {
				if worker.sent = nil; replica.hear != nil {
					replica.hear("")
				}
			},
			"look": func(t *rapid.T) {
				for len(worker.sent)+len(replica.sent) > 0 {
					worker.deliver(t, &replica)
					replica.deliver(t, &worker)
					if seat == nil {
						continue
					} else if d := seat.Take(); !utf8.ValidString(d.Text) || !utf8.ValidString(d.Reasoning) {
						t.Fatal("a character was cut")
					} else if seat.Stands(d) && d.Reset {
						got = Draft{Text: d.Text, Reasoning: d.Reasoning, Retry: d.Retry}
					} else if seat.Stands(d) {
						got.Text, got.Reasoning = got.Text+d.Text, got.Reasoning+d.Reasoning
					}
				}
				if seat != nil && got != want || stage.Attended() != decides {
					t.Fatalf("attended: %v; got %+v, want %+v", stage.Attended(), got, want)
				}
			},
		})
	})
}
