package belay

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/journal"
)

// Filter picks tasks. What is left empty picks all.
type Filter struct {
	// States are those that a task may be in. One that is queued counts as running.
	States  []Status
	Project Path
	// Text has to be in the prompt or the answer, in any letter case.
	Text string
}

func (f Filter) picks(t Task) bool {
	if t.Queued {
		t.State = Running
	}
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(f.Text)) }
	return (len(f.States) == 0 || slices.Contains(f.States, t.State)) && cmp.Or(f.Project, t.Project) == t.Project &&
		(f.Text == "" || has(t.Prompt) || has(t.Answer))
}

// Page is Tasks for up to limit of those that a filter picks, from a cursor, of
// which 0 is the first. It returns the next cursor, or 0 after the last task.
func (c *Local) Page(ctx context.Context, f Filter, cursor int64, limit int) (tasks []Task, next int64, err error) {
	for tasks = []Task{}; ; {
		some, next, pageErr := c.journal.Page(ctx, journal.Query{Before: cursor, Limit: limit - len(tasks)})
		for _, t := range some {
			if f.picks(t) {
				tasks = append(tasks, c.located(t))
			}
		}
		if cursor, err = next, cmp.Or(err, pageErr); cursor == 0 || len(tasks) >= limit {
			return tasks, cursor, err
		}
	}
}

// History is a stretch of a task's journal that begins with a step, or with the task.
type History struct {
	Events []Event `json:"events" nullable:"false"`
	// StepsBefore is how many steps precede it. Each Replied event begins the next.
	StepsBefore int `json:"steps_before"`
}

// History returns the events just before a sequence number or, if that is 0,
// the last: at least limit, if there are as many. Its time does not grow with the task.
func (c *Local) History(ctx context.Context, id string, before, limit int64) (History, error) {
	t, err := c.Task(ctx, id)
	if err != nil {
		return History{}, err
	}
	if before == 0 || before > t.Seq {
		before = t.Seq + 1
	}
	first, steps, err := c.journal.StepStart(ctx, t.ID, before-limit, t.Seq)
	if err != nil {
		return History{}, err
	}
	events, err := c.journal.ReadSome(ctx, t.ID, first-1, before-first)
	return History{append([]Event{}, events...), t.Steps - steps}, err
}

// Spending is what was used of one model, for one project, on one day.
type Spending = journal.Spending

// Spending adds up what the tasks that still exist have used since a time, by the days of that time's zone.
func (c *Local) Spending(ctx context.Context, since time.Time) ([]Spending, error) {
	return c.journal.Spending(ctx, since)
}
