package server

import (
	"log/slog"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/server/telemetry"
)

// run logs, counts and traces a task from a start to its next stop. It passes on names and numbers, never content.
type run struct {
	*Server
	log      *slog.Logger
	id, user string

	span        telemetry.Span
	began, last time.Time                 // the last event is when a request to the model began
	tools       map[string]string         // by call, of the last reply
	open        map[string]telemetry.Span // by call, and under "" the checks
}

func (s *Server) observeRun(user string, t belay.Task) func(belay.Event) {
	r := &run{Server: s, log: s.log.With("user", user, "task", t.ID), id: t.ID, user: user, began: t.Updated, last: t.Updated, tools: map[string]string{}, open: map[string]telemetry.Span{}}
	r.span = s.tracer.Begin(telemetry.Context{}, "invoke_agent", telemetry.Internal, r.began)
	if r.log.Info("task runs"); t.Steps > 0 {
		s.meters.wakes.Add("", 1)
	}
	return r.event
}

func (r *run) event(e belay.Event) {
	switch f := e.Fact.(type) {
	case belay.Replied:
		r.asked(f.Model, f.Usage, e.Time, false)
		clear(r.tools)
		for _, call := range f.Calls {
			r.tools[call.ID] = call.Name
		}
	case belay.Compacted:
		r.asked(f.Model, f.Usage, e.Time, false)
	case belay.Failed:
		r.asked(f.Model, f.Usage, e.Time, true)
	case belay.Spent:
		r.meters.spend(f.Usage)
	case belay.Called:
		r.open[f.Call] = r.tracer.Begin(r.span.Context, "execute_tool "+r.tools[f.Call], telemetry.Internal, e.Time)
	case belay.Returned:
		r.tracer.Finish(r.open[f.Call], e.Time, f.Failed, map[string]any{"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": r.tools[f.Call]})
		delete(r.open, f.Call)
	case belay.Checking:
		r.open[""] = r.tracer.Begin(r.span.Context, "verify", telemetry.Internal, e.Time)
	case belay.Receipt:
		r.tracer.Finish(r.open[""], e.Time, !f.Passed, nil)
		delete(r.open, "")
	case belay.Stopped:
		r.stopped(f.Status, e.Time)
	case belay.Said, belay.Uploaded, belay.Tuned, belay.Halted, belay.Decided: // they may be folded along with a reply
		return
	}
	r.last = e.Time
}

func (r *run) asked(model string, u belay.Usage, at time.Time, failed bool) {
	r.meters.spend(u)
	r.tracer.Finish(r.tracer.Begin(r.span.Context, "chat "+model, telemetry.Client, r.last), at, failed, map[string]any{
		"gen_ai.operation.name": "chat", "gen_ai.request.model": model, "gen_ai.usage.input_tokens": u.Input, "gen_ai.usage.output_tokens": u.Output,
	})
}

func (r *run) stopped(state belay.Status, at time.Time) {
	seconds := at.Sub(r.began).Seconds()
	if r.meters.runs.Add(string(state), seconds); state != belay.Done && state != belay.Cancelled {
		r.meters.hibernations.Add("", 1)
	}
	r.log.Info("task stopped", "state", state, "seconds", seconds)
	r.tracer.Finish(r.span, at, state == belay.Blocked, map[string]any{
		"gen_ai.operation.name": "invoke_agent", "gen_ai.conversation.id": r.id, "user.id": r.user, "belay.state": string(state),
	})
}
