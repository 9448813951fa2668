package belay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/belay/belay/internal/remote"
)

// task describes a task as the server has it, and returns its folder on this machine, or "".
func (r *Remote) task(ctx context.Context, id string) (t Task, root string, err error) {
	if id == "" {
		return t, "", fmt.Errorf("%w: the id is empty", ErrNotFound)
	}
	t, err = call[Task](ctx, r, nil, "GET /tasks/%s", id)
	return t, r.link.Origin(string(t.Project)), err
}

// localized gives a task this machine's paths, and fetches the outputs of one that has stopped.
func (r *Remote) localized(ctx context.Context, t Task, err error) (Task, error) {
	if t.Project = Path(r.origin(string(t.Project))); err == nil && len(t.Outputs) > 0 && t.State != Running {
		t.Outputs, err = r.link.Outputs(ctx, t.ID)
	}
	return t, err
}

// Task implements Client.
func (r *Remote) Task(ctx context.Context, id string) (Task, error) {
	t, _, err := r.task(ctx, id)
	return r.localized(ctx, t, err)
}

// Tasks implements Client. It fetches no outputs, so their paths are the server's.
func (r *Remote) Tasks(ctx context.Context) (tasks []Task, warnings error) {
	tasks = []Task{}
	for cursor := int64(0); ; {
		page, err := call[struct {
			Tasks   []Task
			Next    int64
			Warning string
		}](ctx, r, nil, "GET /tasks?limit=1000&cursor=%s", strconv.FormatInt(cursor, 10))
		for _, t := range page.Tasks {
			t.Project = Path(r.origin(string(t.Project)))
			tasks = append(tasks, t)
		}
		if page.Warning != "" {
			warnings = errors.Join(warnings, errors.New(page.Warning))
		}
		if cursor = page.Next; cursor == 0 {
			return tasks, errors.Join(warnings, err)
		}
	}
}

// fresh is task, after which the server has the user's latest files for its next turn.
func (r *Remote) fresh(ctx context.Context, id string) (t Task, root string, err error) {
	if t, root, err = r.task(ctx, id); err == nil && exists(root) {
		_, err = r.link.Send(ctx, root, remote.Whole)
	}
	return t, root, err
}

// post makes a request of a task, and returns the task that the answer is.
func (r *Remote) post(ctx context.Context, id, action string, in any) (Task, error) {
	t, err := call[Task](ctx, r, in, "POST /tasks/%s/%s", id, action)
	return r.localized(ctx, t, err)
}

// Send implements Client.
func (r *Remote) Send(ctx context.Context, id, text string) (Task, error) {
	return r.Say(ctx, id, Message{Text: text})
}

// Say implements Client. The task goes on by itself, unless it was paused.
func (r *Remote) Say(ctx context.Context, id string, m Message) (Task, error) {
	t, _, err := r.fresh(ctx, id)
	if err != nil {
		return t, err
	}
	body, err := r.wire(ctx, Terms{Uploads: m.Files}, sent{}, Watcher{})
	if err != nil {
		return t, err
	}
	t, err = remote.Call[Task](ctx, r.link.Conn, remote.Path("POST /tasks/%s/send", t.ID), object{"text": m.Text, "uploads": body.Batch}, "Idempotency-Key", m.Key)
	return r.localized(ctx, t, err)
}

// Tune implements Client.
func (r *Remote) Tune(ctx context.Context, id string, t Tuning) (Task, error) {
	return r.post(ctx, id, "tune", t)
}

// Decide implements Client. The task goes on by itself, unless it was paused.
func (r *Remote) Decide(ctx context.Context, id, request string, answer Answer) (Task, error) {
	t, _, err := r.fresh(ctx, id)
	if err != nil {
		return t, err
	}
	return r.post(ctx, t.ID, "decide", object{"request": request, "answer": answer})
}

// Pause implements Client.
func (r *Remote) Pause(ctx context.Context, id string) (Task, error) {
	return r.post(ctx, id, "pause", nil)
}

// Cancel implements Client.
func (r *Remote) Cancel(ctx context.Context, id string) (Task, error) {
	return r.post(ctx, id, "cancel", nil)
}

// Fork implements Client.
func (r *Remote) Fork(ctx context.Context, id string, step int) (Task, error) {
	return r.post(ctx, id, "fork", object{"step": step})
}

// Rewind implements Client.
func (r *Remote) Rewind(ctx context.Context, id string, step int) (Rewound, error) {
	t, _, err := r.fresh(ctx, id)
	if err != nil {
		return Rewound{}, err
	}
	return call[Rewound](ctx, r, object{"step": step}, "POST /tasks/%s/rewind", t.ID)
}

// Remove implements Client.
func (r *Remote) Remove(ctx context.Context, id string, force bool) (string, error) {
	t, root, err := r.task(ctx, id)
	if errors.Is(err, ErrNotFound) {
		return "", err
	} else if err == nil { // one that is damaged must be removable all the same
		id = t.ID
	}
	if exists(root) {
		if err := r.link.Settle(ctx, root); err != nil {
			return id, err
		}
	}
	removed, err := call[struct{ ID string }](ctx, r, nil, "DELETE /tasks/%s?force=%s", id, strconv.FormatBool(force))
	if err != nil {
		return id, err
	}
	return removed.ID, r.link.Forget(id)
}

// Diff implements Client.
func (r *Remote) Diff(ctx context.Context, id string, w io.Writer) error {
	return r.link.Copy(ctx, w, remote.Path("GET /tasks/%s/diff", id))
}

// Edits implements Client.
func (r *Remote) Edits(ctx context.Context, id string, seq int64, whole bool) ([]FileDiff, error) {
	edits, err := call[struct{ Files []FileDiff }](ctx, r, nil, "GET /tasks/%s/edits/%s?whole=%s", id, strconv.FormatInt(seq, 10), strconv.FormatBool(whole))
	return edits.Files, err
}

// Apply implements Client. A task that works in a folder of the server's is applied there.
func (r *Remote) Apply(ctx context.Context, id string, opts ApplyOptions) (Delivery, error) {
	t, root, err := r.task(ctx, id)
	if err != nil {
		return Delivery{}, err
	} else if root == "" {
		return remote.Delivered(call[Delivery](ctx, r, opts, "POST /tasks/%s/apply", t.ID))
	}
	return r.link.Apply(ctx, t.ID, root, opts)
}

// Unapply implements Client.
func (r *Remote) Unapply(ctx context.Context, id string) (Delivery, error) {
	t, root, err := r.task(ctx, id)
	if err != nil {
		return Delivery{}, err
	} else if root == "" {
		return remote.Delivered(call[Delivery](ctx, r, nil, "POST /tasks/%s/unapply", t.ID))
	}
	return r.link.Unapply(ctx, t.ID, root)
}

// Shell implements Client.
func (r *Remote) Shell(ctx context.Context, id string, terminal Terminal, console Console) (int, error) {
	t, _, err := r.fresh(ctx, id)
	if err != nil {
		return 0, err
	}
	return r.link.Terminal(ctx, t.ID, terminal, console)
}
