package scheduler

import (
	"strings"

	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/task"
)

// Reader turns drafts back into deltas, for someone who cannot take back what they have shown.
// Each new seat is given the reply from its start, so one Reader has to outlast them all.
type Reader struct {
	text, reasoning strings.Builder
	retry           string
}

// Saw is given the task's events.
func (r *Reader) Saw(e task.Event) {
	if endsReply(e) {
		*r = Reader{}
	}
}

// News returns what a draft adds to those before it.
func (r *Reader) News(d Draft) model.Delta {
	news := model.Delta{Text: d.Text, Reasoning: d.Reasoning}
	if d.Reset {
		text, sameText := strings.CutPrefix(d.Text, r.text.String())
		reasoning, sameReasoning := strings.CutPrefix(d.Reasoning, r.reasoning.String())
		if sameText && sameReasoning && d.Retry == r.retry {
			news.Text, news.Reasoning = text, reasoning
		} else if *r, news.Retry = (Reader{retry: d.Retry}), d.Retry; d.Retry == "" {
			news.Retry = "The reply begins again."
		}
	}
	r.text.WriteString(news.Text)
	r.reasoning.WriteString(news.Reasoning)
	return news
}
