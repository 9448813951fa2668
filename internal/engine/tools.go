package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/prompt"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
)

// sideBySide is how many reads run at once.
const sideBySide = 8

// runTools journals the intent, runs the calls, and commits their results
// together with the snapshot that they led to.
func (s *Session) runTools(ctx context.Context, calls []task.Call) error {
	_, again := s.State.CutOff()
	calls, err := s.begin(ctx, calls, again)
	var facts []task.Fact
	if err == nil && len(calls) > 0 {
		if calls[0].Name == task.Delegate {
			return s.delegateAll(ctx, calls)
		}
		facts, err = s.finish(ctx, calls, again)
	}
	if !errors.Is(err, guest.ErrLost) {
		return errors.Join(err, s.Append(ctx, facts...))
	}
	s.closeBox()
	if _, ok := s.State.CutOff(); ok {
		return s.salvage(context.WithoutCancel(ctx), "the sandbox was lost", true)
	}
	// A read is not simply repeated here, as it may be what killed the guest.
	lost := task.Failure{Code: "interrupted", Step: err.Error(), Suggestion: "Try again, or do it another way."}
	for _, call := range calls {
		if call.Name != task.Delegate { // which goes on in the next sandbox
			facts = append(facts, lost.Of(call, ""))
		}
	}
	return s.Append(ctx, facts...)
}

// begin returns the calls that may run, once their intent is in the journal.
func (s *Session) begin(ctx context.Context, calls []task.Call, again bool) (admitted []task.Call, err error) {
	if again {
		return calls, s.box.Withhold() // the last owner began it
	}
	if err := s.refresh(); err != nil {
		return calls, err
	}
	var facts []task.Fact
	for _, call := range calls {
		a, err := s.admitCall(ctx, s.env(s.State.Key(call.ID), s.State.ResultLimit()), call)
		if err != nil {
			return calls, err
		}
		switch facts = append(facts, a.facts...); {
		case a.refused != nil:
			facts = append(facts, *a.refused)
		case a.run:
			facts, admitted = append(facts, task.Called{Call: call.ID}), append(admitted, call)
		}
	}
	if calls[0].Name == "bash" || calls[0].Name == "call_tool" {
		s.visits.newCommand()
	}
	return admitted, s.record(ctx, facts...)
}

// finish runs calls, and returns all that is to be journaled of them.
func (s *Session) finish(ctx context.Context, calls []task.Call, again bool) (facts []task.Fact, err error) {
	results, err := s.call(ctx, calls, again)
	if err != nil {
		return nil, err
	}
	for i, call := range calls {
		if err := s.afterTool(ctx, call, s.State.Key(call.ID), &results[i].Returned); err != nil {
			return nil, err
		}
	}
	var changed task.Changed
	if tool.Writes(calls[0].Name) && !results[0].Harmless {
		s.probed = false
		if changed, facts, err = s.snapshot(ctx, false); err != nil {
			return nil, err
		}
	}

	news := s.visits.untold
	if s.visits.untold = nil; len(changed.Protected) > 0 {
		news = append(news, prompt.Protected(changed.Protected))
	}
	if s.strayed != nil {
		news = append(news, prompt.Undone(s.strayed))
		s.closeBox()
	}
	shown := map[string]bool{}
	for i, r := range results {
		if r.Question != nil {
			facts = append(facts, *r.Question)
			continue
		}
		for _, b := range r.Breaches {
			if r.Warnings = append(r.Warnings, breach(b)); !b.Own {
				news = append(news, breach(b))
			}
		}
		var handedOff task.Fact
		if r.Handover != nil {
			handedOff = s.handOff(calls[i], &r)
		}
		for _, text := range news[:min(len(news), 20)] {
			r.Output += "\n[Belay] " + text
		}
		news = nil
		s.addRules(&r, changed, shown)
		if facts = append(slices.Concat(facts, s.warnings(r.Warnings), r.Facts), r.Returned); handedOff != nil {
			facts = append(facts, handedOff)
		}
	}
	return facts, nil
}

func breach(b guest.Breach) string {
	return fmt.Sprintf("`%s` was killed for passing the limit on %s, %s (--%[2]s).", task.Clip(b.Command, 50), b.Limit, b.Amount)
}

// env is what a call runs with. Its functions are for use while the session is waiting.
func (s *Session) env(key string, limit int) tool.Env {
	env := tool.Env{
		Blobs: s.blobs(), Patience: s.engine.Settings.BackgroundAfter, Limit: limit, Key: key, Agent: s.State.Agent,
		May: func(name string) bool {
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.may(name)
		},
		Sources: []tool.Source{s.installing(), tool.Fixed{tool.Handoff}, s.engine.Tools, tool.Scripts(s.engine.Settings.Tools), acting{s}}, Library: library{s}, Web: browsing{s}, Memory: s.memory,
	}
	if s.box != nil {
		env.Guest, env.Sources = s.box.Guest(), append(env.Sources, s.servers(s.box)...)
	}
	return env
}

func (s *Session) call(ctx context.Context, calls []task.Call, again bool) (results []tool.Result, err error) {
	results = make([]tool.Result, len(calls))
	runs := make([]func() error, len(calls))
	for i, call := range calls {
		env := s.env(s.State.Key(call.ID), s.State.ResultLimit())
		if env.Again = again; !task.ReadsOnly(call.Name) {
			env.Guest = env.Guest.Keyed(env.Key)
		}
		runs[i] = func() (err error) {
			results[i], err = tool.Run(ctx, env, call)
			return err
		}
	}
	s.waiting(func() {
		var group errgroup.Group
		group.SetLimit(sideBySide - 1)
		for _, run := range runs[1:] {
			group.Go(run)
		}
		err = errors.Join(runs[0](), group.Wait())
	})
	return results, err
}
