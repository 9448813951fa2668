// Package schedule starts the runs of a server's schedules, as their users, and has the results delivered.
//
// A run is first recorded in its user's home, then accepted by the desk, and then started, each under
// the same key. So whichever of those a crash cuts off is done again, and makes no second task.
package schedule

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/desk"
)

const kind = "schedule"

// Courier takes results to chat channels.
type Courier interface {
	// Space refuses a channel that a user is not entitled to. It returns the space that
	// its tasks work in, so that the user's own memory does not reach a shared room,
	// and whether others there have a say in them.
	Space(ctx context.Context, user, to string) (space string, shared bool, err error)
	// Report announces a task there, and follows it. Tell only says something.
	Report(tx *desk.Tx, key, user, to, title, task string) error
	Tell(tx *desk.Tx, key, user, to, text string) error
}

type runner struct {
	*desk.Desk
	courier Courier
}

// Timer is a belay.Schedule's Remind.
type Timer = func(ctx context.Context, name string, at time.Time) error

// Staff has a desk run the schedules of all its homes. timer returns a user's, or nil.
func Staff(d *desk.Desk, courier Courier, timer func(user string) Timer) {
	r := runner{d, courier}
	d.InEachHome("the schedules", func(ctx context.Context, user string, home *belay.Local) error {
		return home.KeepTime(ctx, timer(user), func(run belay.DueRun) error { return r.accept(ctx, user, home, run) })
	})
	desk.Handle(d, kind, r.start)
}

func (r runner) accept(ctx context.Context, user string, home *belay.Local, run belay.DueRun) error {
	key := fmt.Sprint("schedule ", run.Schedule, " ", run.Number)
	known, err := r.Lookup(ctx, kind, key)
	if errors.Is(err, sql.ErrNoRows) {
		_, err = r.Accept(ctx, desk.Entry{Kind: kind, Key: key, Lane: "schedule " + run.Schedule, User: user, Body: run})
	} else if err == nil && known.State != desk.Waiting { // as when the home is from an older backup than the desk
		err = home.StartedRun(ctx, run, known.Receipt, known.Error)
	}
	return err
}

func (r runner) start(ctx context.Context, a *desk.Attempt, run belay.DueRun) error {
	var home *belay.Local
	if err := r.As(a.User, kind).Look(ctx, func(c *belay.Local) error { home = c; return nil }); err != nil {
		return errors.New(err.Error()) // no refusal: a disabled user's run waits, as their schedules do
	}
	s, err := home.Scheduled(ctx, run.Schedule)
	if errors.Is(err, belay.ErrNoSchedule) {
		return nil
	} else if err != nil {
		return err
	}
	i := slices.IndexFunc(s.Runs, func(known belay.ScheduledRun) bool { return known.Number == run.Number })
	if i < 0 {
		return nil
	}
	var (
		space  string
		shared bool
		barred error
	)
	if s.To != "" {
		if space, shared, barred = r.courier.Space(ctx, a.User, s.To); barred != nil && !desk.IsRefusal(barred) {
			return barred
		}
	}
	id, failure := s.Runs[i].Task, s.Runs[i].Error
	if s.Runs[i].Unstarted() {
		if err = barred; err == nil {
			id, err = r.submit(ctx, a, home, s, space, shared)
		}
		if desk.IsRefusal(err) || err != nil && a.Tries >= mostTries && !a.Unsure {
			failure = err.Error()
		} else if err != nil {
			return err
		}
		if err := home.StartedRun(ctx, run, id, failure); err != nil {
			return err
		}
	}
	if s.To != "" && barred == nil {
		a.Then(func(tx *desk.Tx) error {
			if id == "" {
				return r.courier.Tell(tx, a.Key, a.User, s.To, fmt.Sprintf("The schedule %s could not start: %s", s.Name, failure))
			}
			return r.courier.Report(tx, a.Key, a.User, s.To, "Schedule "+s.Name, id)
		})
	}
	if a.Receipt = id; id == "" {
		return desk.Refuse(fmt.Errorf("%s did not start; `belay schedule show %[1]s` says why", s.Name))
	}
	return nil
}

// mostTries is when a run is given up, for a fault that might have passed, so that its user hears of it.
const mostTries = 10

func (r runner) submit(ctx context.Context, a *desk.Attempt, home *belay.Local, s belay.Scheduled, space string, shared bool) (id string, err error) {
	req := desk.Request{Prompt: s.Prompt, Dir: string(s.Dir), Repository: s.Repository, Agent: s.Agent, Space: space}
	if req.Terms, err = s.RunTerms(); err != nil {
		return "", desk.Refuse(err)
	} else if shared { // what others have a say in is not applied unseen
		if req.Apply = new(false); req.Mode == belay.Live {
			req.Mode = belay.Normal
		}
	}
	for _, name := range s.Files {
		req.Files = append(req.Files, desk.File{Name: name, Open: func(ctx context.Context) (io.ReadCloser, error) {
			data, err := home.ScheduledFile(ctx, s, name)
			return io.NopCloser(bytes.NewReader(data)), err
		}})
	}
	t, err := r.As(a.User, "schedule "+s.Name).Start(ctx, a.Key, req)
	return t.ID, err
}
