package belay

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/scheduler"
)

// Schedule says how a Scheduler works. Its fields are all optional.
type Schedule struct {
	// Limit returns how many tasks may run at a time, or 0 for any number. The others stay queued.
	Limit func() int
	// Observe is called as a task begins to run. The function that it returns is given
	// the events of that run. The task waits for both.
	Observe func(Task) func(Event)
	Log     *slog.Logger

	// Leads, if set, reports whether this is the one scheduler of several that may start tasks. Limit then holds for them all.
	Leads func() bool
	// Wake, if set, has a task run elsewhere: see Fleet.
	Wake func(ctx context.Context, id string) error
	// Remind, if set, is a timer that outlives this process: see Fleet. A task then holds no worker while it waits for a service.
	Remind func(ctx context.Context, name string, at time.Time) error
	// Drain, once it is closed, has the tasks that run here pause after their steps, for another to go on with.
	Drain <-chan struct{}
}

// Scheduler runs a home's tasks in the background: those that are queued, have
// new input or have lost their owner. It leaves alone those that a person has paused.
type Scheduler struct {
	schedule Schedule
	audience scheduler.Audience
	life     context.Context
	stop     func()
	running  sync.WaitGroup

	mu       sync.Mutex
	client   *Local
	settings string // what client was made from
}

// Schedule starts a scheduler. Close that before the client.
func (c *Local) Schedule(schedule Schedule) *Scheduler {
	schedule.Log = cmp.Or(schedule.Log, slog.Default())
	if schedule.Limit == nil {
		schedule.Limit = func() int { return 0 }
	}
	s := &Scheduler{schedule: schedule, client: c}
	s.settings, s.audience.Bus, s.audience.Dir = c.stamp(), c.journal.Site().Bus(), c.journal.Dir("")
	ctx, cancel := context.WithCancelCause(context.Background())
	s.life, s.stop = ctx, func() {
		s.mu.Lock() // see enter
		cancel(engine.ErrShutdown)
		s.mu.Unlock()
		s.running.Wait()
	}
	queue := &scheduler.Scheduler{Journal: c.journal, Advance: s.advance, Limit: schedule.Limit, Leads: schedule.Leads, Remind: schedule.Remind, Log: schedule.Log}
	if schedule.Wake != nil {
		queue.Advance, queue.Window = s.wake, window
	}
	s.running.Go(func() { queue.Run(ctx) })
	s.running.Go(func() { s.prune(ctx) })
	return s
}

// prune does for a home that is only served what the command line does after each run.
func (s *Scheduler) prune(ctx context.Context) {
	for tick := time.Tick(10 * time.Minute); ; {
		if c := s.Client(); c.engine.Depot != nil {
			if err := c.sweep(ctx); err != nil && ctx.Err() == nil {
				s.schedule.Log.Warn("what removed tasks have left on this machine was not all deleted", "error", err)
			}
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		if leads := s.schedule.Leads; leads != nil && !leads() {
			continue
		} else if removed, err := s.Client().Prune(ctx); len(removed) > 0 || err != nil {
			s.schedule.Log.Info("removed tasks past the retention period", "tasks", removed, "error", err)
		}
	}
}

// Close pauses the running tasks, until there is a scheduler again.
func (s *Scheduler) Close() { s.stop() }

// Client returns the scheduler's client, with the settings as they are now. If
// those have become unreadable, it keeps the last that were good. Do not close it.
func (s *Scheduler) Client() *Local {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.client
	text := c.stamp()
	if text == s.settings {
		return c
	}
	s.settings = text
	settings, err := config.Load(c.engine.Home, c.engine.Getenv)
	if err != nil {
		s.schedule.Log.Warn("the changed settings are not used", "error", err)
		return c
	}
	if c.options.Configure != nil {
		c.options.Configure(&settings)
	}
	fresh, e := *c, *c.engine
	c.options.configure(&e, settings)
	fresh.engine, s.client = &e, &fresh
	return s.client
}

// stamp changes when the settings or the stored keys do.
func (c *Local) stamp() string {
	text, _ := os.ReadFile(c.engine.Home.Config) // Load says what is wrong
	return string(text) + c.engine.Keys.Stamp() + c.options.Tenant.stamp()
}

// Seat is a watcher's view of the reply in progress.
type Seat = scheduler.Seat

// Draft is a piece of the reply in progress.
type Draft = scheduler.Draft

// Sit takes a seat at a task, by its whole id. While one is taken by a person who
// can decide, the task counts as attended.
func (s *Scheduler) Sit(id string, canDecide bool) *Seat { return s.audience.Sit(id, canDecide) }

func (s *Scheduler) advance(ctx context.Context, id string) error {
	c, err := s.Current(ctx)
	if err != nil {
		return err
	}
	defer c.engine.Depot.Follow(c.options.folders(c.engine.Home)...)()
	session, err := c.engine.Own(ctx, id)
	if engine.Passing(err) || errors.Is(err, ErrNotFound) || err != nil && ctx.Err() != nil {
		return err
	} else if err != nil {
		return c.block(ctx, id, err)
	}
	defer session.Close()
	if !session.State.Due {
		return applyOwed(ctx, session)
	} else if err := session.Append(ctx, Resumed{IfDue: true, Apply: c.applies(session)}); err != nil || session.State.Status != Running {
		return err
	}
	observe := func(Event) {}
	if s.schedule.Observe != nil {
		observe = s.schedule.Observe(session.State.Summary(id))
	}
	stage := s.audience.Stage(id, session.State.Seq)
	defer stage.Close()
	session.Stream, session.Attended, session.Drain = stage.Delta, stage.Attended, s.schedule.Drain
	session.Timed = s.schedule.Remind != nil
	session.Lend(s.schedule.Wake)
	session.Observe = func(e Event) { stage.Event(e); observe(e) }
	if err := session.Advance(ctx); err != nil {
		return err
	}
	return applyOwed(ctx, session)
}

// applies reports whether a task is to be applied if it ends done. A folder that Belay has made
// for it holds none of the user's files, and a copy's are on another machine.
func (c *Local) applies(s *engine.Session) bool {
	wanted := cmp.Or(s.State.Apply, &s.Engine().Settings.Apply)
	return *wanted && !c.isOwn(string(s.State.Project)) && c.inPlace(s, "apply") == nil
}

// applyOwed makes one try. Until that has ended the task stays queued, so neither a crash nor a shutdown loses it.
func applyOwed(ctx context.Context, s *engine.Session) error {
	if !s.State.Owed() {
		return nil
	}
	_, err := s.Apply(ctx, ApplyOptions{})
	if ctx.Err() != nil || engine.Passing(err) || err == nil && !s.State.Owed() {
		return err
	}
	return s.AppendDurably(ctx, Warned{Text: "It was not applied: " + cmp.Or(err, errors.New("none of its changes can be")).Error(), Unapplied: true})
}

// block stops a task that cannot even be opened, as when its project is gone.
func (c *Local) block(ctx context.Context, id string, why error) error {
	owner, err := c.journal.Own(ctx, id)
	if err != nil {
		return err
	}
	defer owner.Release()
	return owner.AppendDurably(ctx, Stopped{Status: Blocked, Reason: why.Error()})
}
