package engine

import (
	"context"
	"errors"
	"time"

	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// Advance runs the task until it stops. Ending the context pauses it. An error
// means that even the stop could not be journaled; the task can still be resumed.
func (s *Session) Advance(ctx context.Context) error {
	if s.State.Status != task.Running {
		if err := s.Append(ctx, task.Resumed{}); err != nil {
			return Explain(err)
		}
	}
	if err := s.withdrawSettled(ctx); err != nil {
		return Explain(err)
	}
	s.takeUpStages()
	s.followBranch(ctx)
	for s.State.Status == task.Running {
		if err := s.proceed(ctx); err != nil {
			s.leaveStages(task.Blocked)
			s.closeBox() // it may hold changes that no snapshot has
			if s.Epoch != 0 && Passing(err) {
				return err
			} else if err := s.AppendDurably(ctx, task.Stopped{Status: task.Blocked, Reason: s.redact(Explain(err).Error())}); err != nil {
				return Explain(err)
			}
		}
	}
	defer s.closeBox()
	return Explain(s.callAttention(context.WithoutCancel(ctx)))
}

// Passing reports whether an error lies with the cluster and not with the task, which the next owner goes on
// with as after a crash. A subagent is in use for as long as a worker that has lost its root has not noticed.
func Passing(err error) bool {
	return errors.Is(err, journal.ErrDeposed) || errors.Is(err, journal.ErrOwned) || errors.Is(err, store.ErrUnavailable) || errors.Is(err, depot.ErrOvertaken)
}

// proceed does what Next says until the task stops, fails or is rewound. A
// request to halt or to rewind interrupts whatever is under way.
func (s *Session) proceed(ctx context.Context) error {
	work, interrupt := context.WithCancel(ctx)
	defer interrupt()
	go func(after int64) {
		if s.AwaitHalt(work, after) {
			interrupt()
		}
	}(s.State.Seq)
	go func(lost <-chan struct{}) {
		select {
		case <-lost:
			interrupt()
		case <-work.Done():
		}
	}(s.Lost())

	for s.State.Status == task.Running {
		if work.Err() != nil {
			if err := s.noticeHalt(ctx); err != nil {
				return err
			}
		}
		if err := s.applyLive(ctx); err != nil {
			return err
		}
		action := task.Next(s.State, time.Now())
		if back, ok := action.(task.Rewind); ok {
			return s.Rewind(ctx, back.Moment)
		}
		if _, between := action.(task.CallModel); between && s.draining() {
			action = task.Record{Facts: []task.Fact{drained}}
		}
		err := errors.Join(s.perform(work, action), s.pay(ctx))
		if s.metering.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// drained pauses a task for another worker to go on with.
var drained = task.Halted{Status: task.Paused, Shutdown: true}

func (s *Session) draining() bool {
	select {
	case <-s.Drain:
		return true
	default:
		return false
	}
}

// noticeHalt folds the request that interrupted the work, or makes it if that was Ctrl-C.
func (s *Session) noticeHalt(ctx context.Context) error {
	select {
	case <-s.Lost():
		return journal.ErrDeposed
	default:
	}
	if err := s.CatchUp(ctx); err != nil || s.State.Halting() || ctx.Err() == nil {
		return err
	}
	return s.Append(ctx, task.Halted{Status: task.Paused, Shutdown: errors.Is(context.Cause(ctx), ErrShutdown)})
}

// ErrShutdown is a cause for a context to end that pauses a task only until a server is there again.
var ErrShutdown = errors.New("the server is stopping")

func (s *Session) perform(ctx context.Context, action task.Action) (err error) {
	switch action := action.(type) {
	case task.Record:
		return s.Append(ctx, action.Facts...)
	case task.Stop:
		if s.awaitPerson(ctx) {
			return nil
		}
		return s.stop(context.WithoutCancel(ctx), action.Stopped)
	}

	if stop, over, err := s.overQuota(ctx); err != nil {
		return err
	} else if over {
		return s.suspend(ctx, stop)
	} else if s.heldUp { // the model could only run the script again, in vain
		s.heldUp = false
		return s.awaitChildren(ctx)
	}
	if limit := s.State.Goal.Budget.Time; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit-s.State.Worked(time.Now()))
		defer cancel()
	}
	defer func() {
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) || errors.Is(err, errSetupWaits) {
			err = nil // Next knows why
		}
	}()
	if s.box != nil && (s.box.lost.Load() || s.strayed != nil) { // between two calls, so there is nothing to salvage
		s.closeBox()
	}
	if err := s.noticeUploads(ctx); err != nil {
		return err
	}
	if choose, ok := action.(task.Choose); ok {
		return s.choose(ctx, choose)
	} else if publish, ok := action.(task.Publish); ok {
		return s.publish(ctx, publish.After)
	} else if s.box == nil && s.needsBox(action) {
		return s.wake(ctx) // it may have news, so Next is asked again
	}
	if _, running := s.State.CutOff(); s.outdated && !running {
		defer s.closeBox()
		s.outdated = false
		return s.takeStock(ctx)
	}
	switch action := action.(type) {
	case task.RunTools:
		return s.runTools(ctx, action.Calls)
	case task.Verify:
		if err = s.verify(ctx, action.Probe); errors.Is(err, guest.ErrLost) && ctx.Err() == nil {
			err = s.verify(ctx, action.Probe) // a check changes nothing, so it can be repeated
		}
		return err
	case task.Recover:
		s.closeBox() // and wake finds out
		return nil
	case task.Wait:
		return s.waitUntil(ctx, action.Until, "its model, which cannot be reached")
	}
	if stop, over := s.overdrawn(ctx); over {
		return s.suspend(ctx, stop)
	} else if err := s.checkRequest(ctx, s.State.Route.Model); err != nil {
		return err
	} else if compact, ok := action.(task.Compact); ok {
		return s.compact(ctx, compact.Keep)
	}
	return s.callModel(ctx)
}

// needsBox reports whether an action has to wait for the sandbox. A root's all
// do, so that no token is spent on a task that could run nothing.
func (s *Session) needsBox(action task.Action) bool {
	switch action.(type) {
	case task.RunTools, task.Recover:
		return true
	}
	return s.parent == nil || s.State.Crashed
}

func (s *Session) stop(ctx context.Context, stopped task.Stopped) error {
	s.leaveStages(stopped.Status)
	if s.box == nil && !s.State.Crashed { // the goal may have come to protect more
		if err := s.Append(ctx, changeFacts(s.ws.Unprotected(s.State))...); err != nil {
			return err
		}
	}
	// What was verified is final, whatever a background command has done since.
	if s.box != nil && !s.State.Verified() {
		if err := s.takeStock(ctx); err != nil {
			return err
		} else if err := s.applyLive(ctx); err != nil {
			return err
		}
	}
	if s.State.Crashed { // it stops before it could take its old sandbox over
		if err := s.engine.Evict(ctx, s.ID); err != nil {
			return err
		}
	}
	if s.parent != nil { // its root's stop is the one that has to last
		s.closeBox()
		return s.Append(ctx, stopped)
	}
	stopped.Serving = s.services(ctx)
	// Only a hook can still need the sandbox. Otherwise whoever sees the stop may count on it being gone.
	if len(s.engine.Settings.Access.Hooks.Attention) == 0 {
		s.closeBox()
	}
	return s.AppendDurably(ctx, stopped)
}
