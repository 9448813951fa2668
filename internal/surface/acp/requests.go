package acp

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/wait"
)

// glance is how often a request that the user sees is checked for an answer from elsewhere.
const glance = 500 * time.Millisecond

var errElsewhere = errors.New("it was settled elsewhere")

// asking is one of a task's requests, on its way to the user and back.
type asking struct {
	done     chan struct{}
	answered bool
}

// settled waits, and reports whether the request has an answer: the user's here, or anyone's elsewhere.
func (a *asking) settled() bool {
	<-a.done
	return a.answered
}

// ask puts a request to the user, unless it has been in this turn.
func (t *turn) ask(ctx context.Context, p belay.Pending) *asking {
	t.askMu.Lock()
	defer t.askMu.Unlock()
	if a := t.asking[p.ID]; a != nil {
		return a
	}
	a := &asking{done: make(chan struct{})}
	t.asking[p.ID] = a
	ctx, withdraw := context.WithCancelCause(ctx)
	t.waiters.Go(func() {
		for wait.For(ctx, glance) {
			if t.isSettled(ctx, p) {
				withdraw(errElsewhere)
			}
		}
	})
	t.waiters.Go(func() {
		defer close(a.done)
		defer withdraw(nil)
		put := t.permission
		if p.Kind == task.Question {
			put = t.elicit
		}
		answered, err := put(ctx, p)
		if err != nil {
			t.warn("The answer could not be given: " + err.Error())
		}
		a.answered = answered && err == nil || errors.Is(context.Cause(ctx), errElsewhere)
	})
	return a
}

func (t *turn) isSettled(ctx context.Context, p belay.Pending) bool {
	now, err := t.client.Task(ctx, t.taskID())
	return err == nil && !slices.ContainsFunc(now.Pending, func(q belay.Pending) bool { return q.ID == p.ID })
}

func (t *turn) permission(ctx context.Context, p belay.Pending) (answered bool, err error) {
	options := []option{{string(belay.Once), "Yes", "allow_once"}, {string(belay.No), "No", "reject_once"}}
	if p.Kind == task.Approval {
		options = []option{
			{string(belay.Once), "Allow once", "allow_once"},
			{string(belay.ForTask), "Allow for this task", "allow_always"},
			{string(belay.Always), "Always allow", "allow_always"},
			{string(belay.No), "Deny", "reject_once"},
		}
	}
	// The title is cut short, and nobody is to approve what they cannot see in full.
	whole := p.Summary
	if p.Act != nil && !strings.Contains(whole, p.Act.Detail) {
		whole += "\n" + p.Act.Detail
	}
	content := notes(fenced("", words.Defuse(whole)))
	if p.Picture != nil {
		if data, err := t.client.Screenshot(ctx, t.taskID(), p.Picture.Blob); err == nil { // the words say it too
			content = append(content, object{"type": "content", "content": object{"type": "image", "mimeType": p.Picture.MediaType, "data": data}})
		}
	}
	answer := t.offer(ctx, words.Brief(p.Summary, 200), "other", content, options...)
	if answer == "" {
		return false, nil
	}
	ctx = context.WithoutCancel(ctx)
	if _, err = t.client.Decide(ctx, t.taskID(), p.ID, belay.Answer(answer)); err != nil && t.isSettled(ctx, p) {
		t.say("That was settled elsewhere meanwhile.")
		err = nil
	}
	return true, err
}

// option is an answer that the user can give to an offer.
type option struct {
	ID   string `json:"optionId"`
	Name string `json:"name"`
	Kind string `json:"kind"`
}

// offer has the user choose. It returns "" if they have not, or the context has ended first.
func (t *turn) offer(ctx context.Context, title, kind string, content []object, options ...option) string {
	id := rand.Text()
	call := func() object {
		return object{"toolCallId": id, "title": title, "kind": kind, "status": "pending", "content": content}
	}
	t.locked(func() { t.emit("tool_call", call()) })
	var result struct {
		Outcome struct{ Outcome, OptionID string }
	}
	err := t.conn.call(ctx, "session/request_permission", object{"sessionId": t.id, "toolCall": call(), "options": options}, &result)
	chosen := option{Name: "Not answered"}
	if i := slices.IndexFunc(options, func(o option) bool { return o.ID == result.Outcome.OptionID }); i >= 0 && err == nil && result.Outcome.Outcome == "selected" {
		chosen = options[i]
	} else if errors.Is(context.Cause(ctx), errElsewhere) {
		chosen.Name = "Settled elsewhere"
	} else if result.Outcome.Outcome == "cancelled" { // which may come before the session/cancel that it is part of
		t.stop(errInterrupted)
	}
	well := strings.HasPrefix(chosen.Kind, "allow") || errors.Is(context.Cause(ctx), errElsewhere)
	t.update("tool_call_update", object{"toolCallId": id, "status": status(well), "title": chosen.Name + ": " + title})
	return chosen.ID
}

// elicit puts a question in a form, if the editor has forms. Otherwise the next prompt is the answer.
func (t *turn) elicit(ctx context.Context, p belay.Pending) (answered bool, _ error) {
	t.editor.mu.Lock()
	forms := t.editor.forms
	t.editor.mu.Unlock()
	if !forms {
		return false, nil
	}
	fields := object{"answer": object{"type": "string", "title": "Your answer"}}
	if len(p.Options) > 0 {
		fields = object{"choice": object{"type": "string", "title": "Choose", "enum": p.Options}, "own": object{"type": "string", "title": "Or in your own words"}}
	}
	var result struct {
		Action  string
		Content struct{ Answer, Choice, Own string }
	}
	form := object{"sessionId": t.id, "mode": "form", "message": p.Summary, "requestedSchema": object{"type": "object", "properties": fields}}
	accepted := t.conn.call(ctx, "elicitation/create", form, &result) == nil && result.Action == "accept"
	answer := strings.TrimSpace(result.Content.Answer + result.Content.Choice + "\n" + result.Content.Own)
	if !accepted || answer == "" {
		return false, nil
	}
	_, err := t.client.Send(context.WithoutCancel(ctx), t.taskID(), answer)
	return true, err
}
