package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/prompt"
	"github.com/belay/belay/internal/task"
)

// Resolve names the model that a choice stands for under the given terms.
func (e *Engine) Resolve(ctx context.Context, terms task.Terms, choice task.Choice) (string, error) {
	switch choice {
	case task.Named:
		return terms.Model, nil
	case task.Fallback:
		return terms.Fallback, nil
	}
	standard, flagship, err := e.Models.Tiers(ctx)
	if choice == task.Standard {
		return standard, err
	}
	return flagship, err
}

// Unpriced is the error for a limit on cost that could not be kept.
func Unpriced(ref string) error {
	return fmt.Errorf("--max-cost cannot be kept, as the price of %s is unknown; give it under `models` in the settings, or use --max-tokens instead", ref)
}

func (s *Session) route(ctx context.Context, choice task.Choice) (task.Route, error) {
	ref, err := s.engine.Resolve(ctx, s.State.Terms, choice)
	if err != nil {
		return task.Route{}, err
	}
	c, ok := s.clients[ref]
	if !ok {
		if c.Model, c.info, err = s.engine.Models.Open(ref); err != nil {
			return task.Route{}, err
		}
		s.clients[ref] = c
	}
	// If a local server does not say, the request will fail too, and that is dealt with.
	info, err := s.engine.Models.Describe(ctx, ref)
	if err != nil {
		info = c.info
	}
	if ctx.Err() != nil {
		return task.Route{}, ctx.Err()
	} else if info.Price == nil && s.State.Goal.Budget.Priced {
		return task.Route{}, Unpriced(ref)
	}
	r := task.Route{Choice: choice, Model: ref, Window: info.ContextWindow, Output: info.MaxOutput}
	if window := s.State.Window; window > 0 {
		r.Window, r.Output = window, min(r.Output, window/4)
	}
	return r, nil
}

func (s *Session) choose(ctx context.Context, choose task.Choose) error {
	route, err := s.route(ctx, choose.Choice)
	if err != nil {
		return err
	}
	return s.Append(ctx, task.Routed{Route: route, Reason: choose.Reason})
}

// client is a model that is open, with the encoded conversation that it keeps.
type client struct {
	model.Model
	info model.Info
}

// request asks a model that route has opened. It returns a whole reply or, if the model fails, the fact that says so.
func (s *Session) request(ctx context.Context, route task.Route, req model.Request) (task.Replied, *task.Failed) {
	c := s.clients[route.Model]
	if route.Output != c.info.MaxOutput {
		req.MaxOutput = route.Output
	}
	summary, wasted := req.Epoch < 0, int64(0)
	var (
		reply task.Reply
		err   error
	)
	s.waiting(func() {
		reply, err = c.Reply(ctx, req, func(d model.Delta) {
			if wasted += d.Wasted.Input; s.Stream != nil && (!summary || d.Retry != "") {
				s.mu.Lock()
				defer s.mu.Unlock()
				s.Stream(d)
			}
		})
	})
	if err == nil {
		if e, root := s.engine, cmp.Or(s.State.Root, s.ID); e.Meter != nil { // beside the reply's commit
			s.metering.Go(func() { e.meter(root, route.Model, reply.Usage) })
		}
		return task.Replied{Reply: reply, Context: reply.Usage.Input - wasted}, nil
	}
	failed := &task.Failed{Fault: task.Refused, Message: err.Error(), Model: route.Model, Summary: summary, Usage: reply.Usage}
	e, ok := errors.AsType[*model.Error](err)
	switch {
	case ctx.Err() != nil:
		failed.Fault, failed.Message = task.Abandoned, ""
	case !ok:
	case e.Kind == model.Overflow:
		failed.Fault, failed.Limit = task.Overflow, e.Limit
	case e.Kind == model.Transient:
		failed.Fault = task.Down
	case e.Kind == model.Unreachable:
		failed.Fault = task.Unreachable
	}
	if ok {
		failed.Usage = e.Usage
	}
	s.meter(route.Model, failed.Usage)
	return task.Replied{}, failed
}

func (s *Session) callModel(ctx context.Context) error {
	state, blobs := s.State, s.blobs()
	replied, failed := s.request(ctx, state.Route, model.Request{
		System: state.Agent.System, Tools: state.Agent.Tools, Messages: state.Messages, Epoch: state.Epoch, Effort: state.Effort,
		Blob: func(digest string) ([]byte, error) { return blobs.Get(ctx, digest) },
	})
	if failed != nil {
		return s.Append(ctx, *failed)
	}
	facts := []task.Fact{replied}
	if cut := model.PromptCut(int64(state.Context()), replied.Context); cut != "" && !s.warnedOfCut {
		s.warnedOfCut, facts = true, slices.Insert(facts, 0, task.Fact(task.Warned{Text: cut}))
	}
	return s.Append(ctx, facts...)
}

// compact has the oldest messages summarised. If that fails, nothing changes.
func (s *Session) compact(ctx context.Context, keep int) error {
	state, route := s.State, s.State.Route
	if route.Choice == task.Flagship && !state.IsDown(task.Standard) {
		if standard, err := s.route(ctx, task.Standard); err == nil && s.checkRequest(ctx, standard.Model) == nil {
			route = state.Within(standard)
		}
	}
	// The estimate has proved too low if requests were refused.
	room := state.Estimated(route.Window-route.Output) * 9 / 10 >> max(0, state.Overflows()-1)
	summary := prompt.Summarize(state, keep, room)
	replied, failed := s.request(ctx, route, model.Request{
		System: summary.System, Messages: []task.Message{{Role: task.RoleUser, Text: summary.Text}}, Epoch: -1,
	})
	text := task.Clip(strings.TrimSpace(replied.Text), summary.Length)
	switch {
	case failed != nil:
		return s.Append(ctx, *failed)
	case text == "":
		return s.Append(ctx, task.Failed{Fault: task.Blank, Message: route.Model + " gave no summary of the conversation; resume to try again, or use another model",
			Model: route.Model, Summary: true, Usage: replied.Usage})
	}
	return s.Append(ctx, task.Compacted{
		Bare: true,
		Keep: summary.Keep, Text: prompt.Recap(state, summary.Keep, text), Summary: text, Model: route.Model, Usage: replied.Usage,
	})
}
