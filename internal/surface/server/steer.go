package server

import (
	"context"
	"errors"
	"net/http"
	"reflect"

	"github.com/belay/belay"
)

func (s *Server) steerRoutes() {
	route(s, ScopeWrite, "POST /tasks/{id}/send", "sendMessage", "Steer a task, answer its question, or give it more to do", send, maxBody(maxTaskBody),
		explained("The task goes on by itself, unless a person has paused it."))
	route(s, ScopeWrite, "POST /tasks/{id}/tune", "tuneTask", "Change the mode, the effort or the model, or have the conversation compacted", tune)
	route(s, ScopeWrite, "POST /tasks/{id}/decide", "decide", "Answer a request for approval", decide)
	route(s, ScopeWrite, "POST /tasks/{id}/pause", "pauseTask", "Stop a task until it is resumed", func(ctx context.Context, c *Caller, in *TaskID) (belay.Task, error) {
		return shown(c.Client.Pause(ctx, in.ID))
	})
	route(s, ScopeWrite, "POST /tasks/{id}/cancel", "cancelTask", "Give a task up", func(ctx context.Context, c *Caller, in *TaskID) (belay.Task, error) {
		return shown(c.Client.Cancel(ctx, in.ID))
	})
	route(s, ScopeWrite, "POST /tasks/{id}/resume", "resumeTask", "Go on with a task, under new terms if any are given", resume)
	route(s, ScopeWrite, "POST /tasks/{id}/rewind", "rewindTask", "Put files and conversation back as they were after a step", rewind)
	route(s, ScopeWrite, "POST /tasks/{id}/fork", "forkTask", "Make a new task from a step, which waits to be resumed", fork, status(http.StatusCreated))
}

// Message is what a person says to a task.
type Message struct {
	Text  string `json:"text"`
	Batch string `json:"uploads,omitempty" doc:"A batch of uploads that comes with it."`
}

func send(ctx context.Context, c *Caller, in *struct {
	TaskID
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"A repeat of the message with this key counts for nothing."`
	Body Message
}) (belay.Task, error) {
	if got, err := c.Client.Got(ctx, in.ID, in.Key); err != nil {
		return belay.Task{}, err
	} else if got { // its batch has been spent
		return shown(c.Client.Task(ctx, in.ID))
	}
	files, err := c.Client.Staged(in.Body.Batch)
	if err != nil {
		return belay.Task{}, err
	}
	t, err := c.Client.Say(ctx, in.ID, belay.Message{Text: in.Body.Text, Files: files, Key: in.Key})
	c.spend(in.Body.Batch, err)
	return shown(t, err)
}

func tune(ctx context.Context, c *Caller, in *struct {
	TaskID
	Body belay.Tuning
}) (belay.Task, error) {
	note(ctx, "", in.Body.Mode)
	return shown(c.Client.Tune(ctx, in.ID, in.Body))
}

// Decision answers a pending request.
type Decision struct {
	Request string       `json:"request,omitempty" doc:"The request's id. It may be left out if there is only one."`
	Answer  belay.Answer `json:"answer" enum:"no,once,task,always"`
}

func decide(ctx context.Context, c *Caller, in *struct {
	TaskID
	Body Decision
}) (belay.Task, error) {
	noteDecision(ctx, c, in.ID, in.Body)
	return shown(c.Client.Decide(ctx, in.ID, in.Body.Request, in.Body.Answer))
}

// orZero reads a body that may be left out.
func orZero[T any](body *T) (v T) {
	if body != nil {
		v = *body
	}
	return v
}

func resume(ctx context.Context, c *Caller, in *struct {
	TaskID
	Body *TermsBody
}) (belay.Task, error) {
	return c.resume(ctx, in.ID, orZero(in.Body))
}

func (c *Caller) resume(ctx context.Context, id string, body TermsBody) (belay.Task, error) {
	terms, err := c.terms(body)
	if err != nil {
		return belay.Task{}, err
	}
	t, err := c.Client.Requeue(ctx, id, terms)
	c.spend(body.Batch, err)
	if errors.Is(err, belay.ErrBusy) && reflect.ValueOf(body).IsZero() {
		if t, readErr := shown(c.Client.Task(ctx, id)); t.State == belay.Running {
			return t, readErr
		}
	}
	return shown(t, err)
}

// Step names a moment of a task.
type Step struct {
	Step int `json:"step" minimum:"-2" doc:"0 is the start, -1 the latest step, and -2 where the last rewind began."`
}

func rewind(ctx context.Context, c *Caller, in *struct {
	TaskID
	Body Step
}) (belay.Rewound, error) {
	return c.Client.Rewind(context.WithoutCancel(ctx), in.ID, in.Body.Step)
}

func fork(ctx context.Context, c *Caller, in *struct {
	TaskID
	Body *Step
}) (belay.Task, error) {
	if in.Body == nil {
		in.Body = &Step{belay.Latest}
	}
	return shown(c.Client.Fork(ctx, in.ID, in.Body.Step))
}
