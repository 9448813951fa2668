package server

import (
	"context"
	"net/http"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/account"
)

// maxTaskBody leaves room for the longest text, however JSON escapes it.
const maxTaskBody = 6*belay.MaxText + 1<<20

func (s *Server) taskRoutes() {
	route(s, ScopeWrite, "POST /tasks", "createTask", "Start a task", s.createTask, status(http.StatusCreated), maxBody(maxTaskBody))
	route(s, ScopeRead, "GET /tasks", "listTasks", "List tasks, the newest first", s.listTasks)
	route(s, ScopeRead, "GET /tasks/{id}", "getTask", "Describe a task", func(ctx context.Context, c *Caller, in *TaskID) (belay.Task, error) {
		return shown(c.Client.Task(ctx, in.ID))
	})
	route(s, ScopeWrite, "DELETE /tasks/{id}", "removeTask", "Delete a task and all that it stored", s.removeTask)
}

// TaskID is the parameter of a route about one task.
type TaskID struct {
	ID string `path:"id" maxLength:"64" doc:"The task's id, a unique prefix of it, or last."`
}

// shown is a task as the API has it. One that is queued goes on by itself, so it counts as running.
func shown(t belay.Task, err error) (belay.Task, error) {
	if t.Queued {
		t.State = belay.Running
	}
	return t, err
}

// Duration is written as in 30m.
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if *d = Duration(parsed); err != nil {
		return invalid("%q is no duration; write it with a unit, as in 90s or 30m", text)
	}
	return nil
}

// TermsBody is belay.Terms, with what has another form in a request.
type TermsBody struct {
	belay.Terms
	Time    Duration `json:"max_time,omitempty" example:"30m"`
	Compute Duration `json:"cpu_time,omitempty" example:"10m"`
	Batch   string   `json:"uploads,omitempty" doc:"A batch of uploads to give the task."`
}

// terms is the one place where a caller's terms are taken in.
func (c *Caller) terms(body TermsBody) (t belay.Terms, err error) {
	t = body.Terms
	t.MaxTime, t.CPUTime = time.Duration(body.Time), time.Duration(body.Compute)
	t.Uploads, err = c.Client.Staged(body.Batch)
	return t, err
}

// NewTask is a request for a task.
type NewTask struct {
	Prompt     string `json:"prompt"`
	Dir        string `json:"dir,omitempty" doc:"The full path of a folder on the server. Without it, the task gets a folder of its own."`
	Repository string `json:"repository,omitempty" maxLength:"2000" doc:"OWNER/NAME on GitHub, or a git URL, to fill that folder from, with #REF at its end for a branch, tag or commit."`
	Agent      string `json:"agent,omitempty" doc:"A named agent to take the task on."`
	TermsBody

	space string // which no request can name
}

func (s *Server) createTask(ctx context.Context, c *Caller, in *struct {
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"A repeat of the request with this key returns the task that the first has made."`
	Body NewTask
}) (belay.Task, error) {
	order := belay.Order{Key: in.Key, Of: in.Body}
	t, err := c.once(ctx, order, func() (belay.Task, error) { return c.submit(ctx, in.Body, order) })
	if err == nil {
		exchangeOf(ctx).w.Header().Set("Location", prefix+"/tasks/"+t.ID)
	}
	return shown(t, err)
}

// once returns the task that an order has made, and otherwise has it made.
func (c *Caller) once(ctx context.Context, order belay.Order, submit func() (belay.Task, error)) (belay.Task, error) {
	t, found, err := c.Client.Ordered(ctx, order)
	if err == nil && !found {
		if t, err = submit(); err != nil {
			if twin, found, _ := c.Client.Ordered(ctx, order); found { // it came at the same time
				t, err = twin, nil
			}
		}
	}
	return t, err
}

func (c *Caller) submit(ctx context.Context, body NewTask, order belay.Order) (_ belay.Task, err error) {
	req := belay.Request{Prompt: body.Prompt, Agent: body.Agent, Repository: body.Repository, Space: body.space}
	req.Terms, err = c.terms(body.TermsBody)
	switch {
	case err != nil:
	case body.Dir != "":
		req.Dir, err = c.project(body.Dir)
	case body.Repository == "":
		if req.Dir, err = c.Client.OwnFolder(ctx, "", true); err == nil {
			defer func() {
				if err != nil {
					_ = c.Client.DropFolder(context.WithoutCancel(ctx), req.Dir) // the first error is the one to tell
				}
			}()
		}
	}
	if err != nil {
		return belay.Task{}, err
	}
	t, err := c.Client.Submit(ctx, req, order)
	c.spend(body.Batch, err)
	return t, err
}

// TaskPage is some of a user's tasks.
type TaskPage struct {
	Tasks   []belay.Task `json:"tasks" nullable:"false"`
	Next    int64        `json:"next,omitempty" doc:"The cursor of the next page, if there may be one."`
	Warning string       `json:"warning,omitempty" doc:"Names a task that cannot be read."`
}

func (s *Server) listTasks(ctx context.Context, c *Caller, in *struct {
	States  []string `query:"state" enum:"running,done,blocked,needs-input,budget-exhausted,paused,cancelled"`
	Project string   `query:"project" doc:"The full path of a project."`
	Text    string   `query:"q" maxLength:"1000" doc:"Text in the prompt or the answer."`
	Cursor  int64    `query:"cursor" minimum:"0"`
	Limit   int      `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}) (page TaskPage, err error) {
	filter := belay.Filter{Project: belay.Path(in.Project), Text: in.Text}
	for _, state := range in.States {
		filter.States = append(filter.States, belay.Status(state))
	}
	if page.Tasks, page.Next, err = c.Client.Page(ctx, filter, in.Cursor, in.Limit); err != nil {
		page.Warning = err.Error()
	}
	for i, t := range page.Tasks {
		page.Tasks[i], _ = shown(t, nil)
	}
	return page, ctx.Err()
}

// Removed names a task that is gone.
type Removed struct {
	ID string `json:"id"`
}

func (s *Server) removeTask(ctx context.Context, c *Caller, in *struct {
	TaskID
	Force bool `query:"force" doc:"Delete unapplied changes and outputs too."`
}) (Removed, error) {
	id, err := c.Client.Remove(context.WithoutCancel(ctx), in.ID, in.Force)
	if err == nil {
		err = s.team.RevokeNamed(context.WithoutCancel(ctx), c.User, account.Share, id)
	}
	return Removed{id}, err
}
