package acp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// The kinds of text in a transcript.
const (
	fromUser  = "user_message_chunk"
	fromAgent = "agent_message_chunk"
	thought   = "agent_thought_chunk"
)

// view shows a task's events to the editor, each once and in order.
type view struct {
	conn   *conn
	client belay.Client
	id     string // the session's
	// onTuned is called for news that may have changed the task's mode, model or effort.
	onTuned func(ctx context.Context, task string)

	mu   sync.Mutex
	task string
	seq  int64
	// past is set while history is gone through, and hidden if that is not to be shown.
	past, hidden bool
	// typed is set while the next message is one that the editor has sent, and so shows already.
	typed bool
	// streamed is the part of the reply in progress that has been shown.
	streamed strings.Builder
	// last is the kind of what the transcript ends with. An editor joins text of one kind.
	last   string
	usage  belay.Usage
	route  task.Route
	remark string // the last one, which is not repeated
	calls
}

// update tells the editor something of the session.
func (v *view) update(kind string, fields object) {
	fields["sessionUpdate"] = kind
	v.conn.notify("session/update", object{"sessionId": v.id, "update": fields})
}

func (v *view) locked(do func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	do()
}

func (v *view) taskID() (id string) {
	v.locked(func() { id = v.task })
	return id
}

// say adds a paragraph of Belay's own, in Markdown.
func (v *view) say(format string, args ...any) {
	v.locked(func() { v.paragraph(fromAgent, fmt.Sprintf(format, args...)) })
}

// replay goes through a task's history.
func (v *view) replay(ctx context.Context, t belay.Task, shown bool) error {
	v.locked(func() { v.task, v.project, v.past, v.hidden = t.ID, string(t.Project), true, !shown })
	defer v.locked(func() { v.past, v.hidden = false, false })
	_, err := v.catchUp(ctx, false)
	return err
}

// catchUp shows the events that have not been, and reports whether the task has stopped in them.
func (v *view) catchUp(ctx context.Context, follow bool) (stopped bool, _ error) {
	v.mu.Lock()
	id, after := v.task, v.seq
	v.mu.Unlock()
	for e, err := range v.client.Events(ctx, id, after, follow) {
		if err != nil {
			return stopped, err
		}
		_, stop := e.Fact.(belay.Stopped)
		stopped = stopped || stop
		v.event(ctx, id, e)
	}
	return stopped, nil
}

// event shows an event, after any that the view has missed.
func (v *view) event(ctx context.Context, id string, e belay.Event) {
	ctx = context.WithoutCancel(ctx) // an interrupted turn still shows how it ended
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.task = id; e.Seq > v.seq+1 {
		for missed, err := range v.client.Events(ctx, id, v.seq, false) {
			if err != nil || missed.Seq >= e.Seq {
				break
			}
			v.show(ctx, missed)
		}
	}
	if e.Seq > v.seq {
		v.show(ctx, e)
	}
}

func (v *view) delta(d belay.Delta) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if d.Retry != "" { // what has been shown cannot be taken back
		v.streamed.Reset()
		v.paragraph(fromAgent, plain(d.Retry))
	}
	v.chunk(thought, d.Reasoning)
	v.reply(d.Text)
}

// The methods below need the lock.

func (v *view) emit(kind string, fields object) {
	if kind == fromUser || kind == fromAgent || kind == thought || kind == "tool_call" {
		v.last = kind
	}
	if !v.hidden {
		v.update(kind, fields)
	}
}

func (v *view) chunk(kind, text string) {
	if text != "" {
		v.emit(kind, object{"content": textBlock(text)})
	}
}

func (v *view) paragraph(kind, text string) {
	if text != "" && v.last == kind {
		text = "\n\n" + text
	}
	v.chunk(kind, text)
}

// reply adds to the model's reply in progress.
func (v *view) reply(text string) {
	if v.streamed.Len() == 0 {
		v.paragraph(fromAgent, text)
	} else {
		v.chunk(fromAgent, text)
	}
	v.streamed.WriteString(text)
}

func (v *view) show(ctx context.Context, e belay.Event) {
	v.seq = e.Seq
	switch f := e.Fact.(type) {
	case belay.Created:
		v.place(ctx, f)
		v.emit("session_info_update", object{"title": title(f.Prompt)})
		if v.message(f.Prompt); f.Sandbox == belay.Unsandboxed {
			v.paragraph(fromAgent, "This task is "+words.Confinement(f.Sandbox)+".")
		}
		v.tuned(ctx)
	case belay.Tuned, belay.Amended, belay.HandedOff:
		v.tuned(ctx)
	case belay.Uploaded:
		if !v.typed {
			v.paragraph(fromUser, "Uploaded "+strings.Join(f.Names, ", "))
		}
	case belay.Said:
		v.message(f.Text)
	case belay.Routed:
		if f.Route != v.route {
			v.paragraph(fromAgent, plain(words.Remark(f)))
		}
		v.route = f.Route
	case belay.Replied:
		v.replied(f)
	case belay.Failed:
		v.usage = v.usage.Plus(f.Usage)
		v.streamed.Reset()
	case belay.Spent:
		v.usage = v.usage.Plus(f.Usage)
	case belay.Compacted:
		v.usage = v.usage.Plus(f.Usage)
		v.remarkOn(f)
	case belay.Asked:
		v.paragraph(fromAgent, question(f))
	case belay.Stopped:
		v.streamed.Reset()
	default:
		v.remarkOn(f)
	}
	v.showCalls(ctx, e)
}

func (v *view) tuned(ctx context.Context) {
	if !v.past {
		v.onTuned(ctx, v.task)
	}
}

func (v *view) message(text string) {
	if !v.typed {
		v.paragraph(fromUser, text)
	}
	v.typed, v.remark = false, ""
}

func (v *view) remarkOn(f task.Fact) {
	if text := words.Remark(f); text != "" && text != v.remark {
		v.remark = text
		v.paragraph(fromAgent, plain(text))
	}
}

// replied shows as much of a reply as has not streamed.
func (v *view) replied(f belay.Replied) {
	shown := v.streamed.String()
	if rest, ok := strings.CutPrefix(f.Text, shown); ok {
		v.reply(rest)
	} else if !strings.Contains(shown, strings.TrimSpace(f.Text)) {
		v.paragraph(fromAgent, f.Text)
	}
	v.streamed.Reset()
	v.usage, v.remark = v.usage.Plus(f.Usage), ""
	if v.route.Window > 0 {
		used := object{"used": cmp.Or(f.Context, f.Usage.Input) + f.Usage.Output, "size": v.route.Window}
		if v.usage.Cost != nil {
			used["cost"] = object{"amount": *v.usage.Cost, "currency": "USD"}
		}
		v.emit("usage_update", used)
	}
}

func question(f belay.Asked) string {
	text := f.Question + "\n"
	for i, option := range f.Options {
		text += fmt.Sprintf("\n%d. %s", i+1, option)
	}
	if f.Screen != "" {
		text += "\nYou can take the " + f.Screen + " over in the workbench, which `belay serve` starts."
	}
	return strings.TrimSpace(text)
}
