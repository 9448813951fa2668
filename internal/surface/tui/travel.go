package tui

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/paint"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// firstTask returns the whole id of the task to open with, or "".
func (u *ui) firstTask(ctx context.Context) (string, error) {
	if u.Task != "" {
		t, err := u.Client.Task(ctx, u.Task)
		return t.ID, err
	} else if !u.Continue {
		return "", nil
	}
	tasks, err := u.tasks(ctx)
	if len(tasks) > 0 && string(tasks[0].Project) == u.project {
		return tasks[0].ID, nil
	} else if err == nil {
		err = fmt.Errorf("%w: %s has no task to continue; `belay` starts one", belay.ErrInvalid, u.project)
	}
	return "", err
}

// tasks lists this project's first, and of those the one last worked on.
func (u *ui) tasks(ctx context.Context) ([]belay.Task, error) {
	tasks, err := u.Client.Tasks(ctx)
	tasks = slices.DeleteFunc(tasks, func(t belay.Task) bool { return t.Parent != "" })
	slices.SortStableFunc(tasks, func(a, b belay.Task) int {
		if here := string(a.Project) == u.project; here != (string(b.Project) == u.project) {
			return map[bool]int{true: -1, false: 1}[here]
		}
		return b.Updated.Compare(a.Updated)
	})
	return tasks, err
}

// open shows a task. If any terms are given, it goes on under those.
func (u *ui) open(id string, terms belay.Terms) {
	t := u.newThread()
	u.switchTo(t)
	t.loading, u.unplanned = true, belay.Normal // another task's live mode is not this one's
	u.occupy(t, func(ctx context.Context, r *reader) {
		r.id = id
		past, from, err := r.load(ctx)
		u.post(func() {
			if t.loading = false; t != u.thread || u.failed(err) {
				t.early = nil // they were meant for that task, and are in the history
				return
			}
			u.retell(t, id, past, from)
			if !reflect.ValueOf(terms).IsZero() {
				u.Request.Uploads, t.loading = nil, true // messages wait until the terms hold
				u.resume(t, terms)
				return
			}
			u.watch(t)
			t.release()
		})
	})
}

func (u *ui) retell(t *thread, id string, past []news, from int) {
	t.id, t.eventful, t.began = id, true, past[len(past)-1].Time
	for _, n := range past {
		t.events = append(t.events, n.Event)
	}
	t.state = task.Replay(t.events)
	u.page.marked(paint.Dim, "─", paint.Text(paint.Bold, "Task "+id).Add(paint.Dim, " · "+humanize.Time(t.state.Started)))
	for i, n := range past {
		if i == 0 || i >= from {
			t.story.tell(id, n)
		} else if i == 1 {
			u.page.note(paint.Dim, "Earlier steps are left out. They are in: belay log "+id)
		}
	}
	u.syncPrompt()
}

func (u *ui) newTask(string) {
	u.switchTo(u.newThread())
	u.page.marked(paint.Dim, "─", paint.Text(paint.Bold, "New task"))
}

func (u *ui) pickTask(id string) {
	if id != "" {
		call(u, func(ctx context.Context) (belay.Task, error) { return u.Client.Task(ctx, id) }, orFail(u, func(t belay.Task) { u.open(t.ID, belay.Terms{}) }))
		return
	}
	call(u, u.tasks, func(tasks []belay.Task, err error) {
		u.failed(err) // the others can still be listed
		var items []item
		for _, t := range tasks {
			about := words.Verdict(t) + " · " + humanize.Time(t.Updated)
			if len(t.Changes) > 0 {
				about += " · " + words.Count(len(t.Changes), "file")
			}
			if string(t.Project) != u.project {
				about += " · " + filepath.Base(string(t.Project))
			}
			items = append(items, item{words.Brief(t.Prompt, 200), about + " · " + t.ID, func() { u.open(t.ID, belay.Terms{}) }})
		}
		u.pick("Tasks", items)
	})
}

// pickMoment offers the time before each message, and the end of each step.
func (u *ui) pickMoment(step string) {
	if n, err := strconv.Atoi(step); err == nil && n >= 0 {
		u.rewind(n, "")
		return
	} else if step == "undo" {
		u.rewind(belay.BeforeRewind, "")
		return
	}
	var items []item
	steps, at := 0, 0 // at is where the conversation stands, which a rewind moves
	for _, e := range u.thread.events {
		to := at
		switch f := e.Fact.(type) {
		case belay.Created:
			items = append(items, item{"> " + words.Brief(f.Prompt, 200), "start over from this message", func() { u.rewind(0, "") }})
		case belay.Said:
			items = append(items, item{"> " + words.Brief(f.Text, 200), "go back before it, and edit it", func() { u.rewind(to, f.Text) }})
		case belay.Rewound:
			at = f.Step
		case belay.Replied:
			steps++
			label, step := f.Text, steps
			if at = steps; len(f.Calls) > 0 {
				label = f.Calls[0].Name + " " + words.Subject(f.Calls[0])
			}
			items = append(items, item{"  " + words.Brief(label, 200), fmt.Sprint("after step ", step), func() { u.rewind(step, "") }})
		}
	}
	slices.Reverse(items)
	u.pick("Rewind the task's files and conversation", items)
}

// rewind goes back to a step, and hands back the message that followed it.
func (u *ui) rewind(step int, message string) {
	t, id := u.thread, u.thread.id
	inOrder(u, func(ctx context.Context) (belay.Rewound, error) { return u.Client.Rewind(ctx, id, step) }, orFail(u, func(belay.Rewound) {
		u.restore(u.editor.Drafted(message))
		u.flash = "/rewind undo goes forward again"
		u.watch(t)
	}))
}

func (u *ui) fork(string) {
	id := u.thread.id
	inOrder(u, func(ctx context.Context) (belay.Task, error) { return u.Client.Fork(ctx, id, belay.Latest) }, orFail(u, func(t belay.Task) { u.open(t.ID, belay.Terms{}) }))
}
