package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

// wake gets the task a sandbox: the one that a crash left running, if it can.
func (s *Session) wake(ctx context.Context) error {
	if s.State.Crashed && s.reattach(ctx) {
		return s.Append(ctx, task.Reattached{})
	}
	if _, ok := s.State.CutOff(); ok {
		return s.salvage(ctx, diedToo, s.State.Crashed)
	}
	return s.beginTurn(ctx)
}

// Collect keeps what a crashed task's sandbox has done, and ends it. Whatever is
// about to make that sandbox useless has to come after this.
func (s *Session) Collect(ctx context.Context) error {
	if !s.State.Crashed {
		return nil
	}
	call, cutOff := s.State.CutOff()
	if !s.reattach(ctx) {
		if cutOff {
			return s.salvage(ctx, diedToo, true)
		}
		return s.engine.Evict(ctx, s.ID)
	}
	defer s.closeBox()
	if cutOff {
		const moment = 200 * time.Millisecond // to fetch a result that is there
		brief, cancel := context.WithTimeout(ctx, moment)
		defer cancel()
		if err := s.runTools(brief, []task.Call{call}); err != nil {
			return err
		}
	}
	if err := s.takeStock(ctx); err != nil {
		return err
	}
	return s.forgetSandbox(ctx)
}

const diedToo = "Belay stopped unexpectedly, and so did the sandbox"

func (s *Session) reattach(ctx context.Context) bool {
	backend, spec, err := s.prepare(s.spec())
	if err != nil {
		return false
	}
	attached, err := backend.Attach(spec)
	if err != nil {
		return false
	}
	claim := guest.Claim{Lease: s.engine.Settings.Lease, Committed: s.State.LastChange, Epoch: s.Epoch}
	if usable, err := attached.Guest().Claim(context.WithoutCancel(ctx), claim); err != nil || !usable {
		_ = attached.Stop() // its files can still be salvaged
		return false
	}
	s.box = &box{Box: attached, filled: attached.Populate, paths: backend.Paths(spec), seen: workspace.Sightings{s.ws.LastSighting()}}
	s.box.disconnect = s.relay(s.box)
	return true
}

// salvage gives a call whose guest died a result, with what it printed and
// changed. matches says that the sandbox's files still follow from the snapshot.
func (s *Session) salvage(ctx context.Context, why string, matches bool) error {
	call, _ := s.State.CutOff()
	backend, err := s.engine.Backend(s.State.Sandbox)
	if err != nil {
		return err
	}
	var (
		remains task.Remains
		changed task.Changed
	)
	remains.Printed, remains.Kept = backend.Remains(s.spec(), s.State.Key(call.ID))
	remains.Printed = s.redact(remains.Printed)
	if matches && !s.stranded {
		if changed, err = s.scanRemains(ctx); errors.Is(err, guest.ErrLost) {
			changed = task.Changed{}
		} else if err != nil {
			return err
		}
	}
	remains.Changed, remains.Kept = append(pathsOf(changed.Set), changed.Drop...), remains.Kept && !s.State.Tentative
	var facts []task.Fact
	if remains.Kept {
		facts = changeFacts(s.State.Own(changed))
	}
	return s.Append(ctx, append(append(facts, s.State.Interrupt(why, remains)...), task.Woke{})...)
}

func (s *Session) scanRemains(ctx context.Context) (task.Changed, error) {
	spec, files := s.spec(), s.State.Files
	spec.Salvage = true
	b, err := s.start(ctx, spec, 0, func(ctx context.Context, g *guest.Client) error { return s.ws.Salvage(ctx, g, files) })
	if err != nil {
		return task.Changed{}, err
	}
	defer s.close(b)
	if err := cmp.Or(b.filled(), b.Collect(ctx)); err != nil {
		return task.Changed{}, err
	}
	return s.ws.Scan(context.WithoutCancel(ctx), b.Guest(), s.State, workspace.Sightings{s.ws.LastSighting()})
}

// Evict ends the guests that a crash has left running, of a task and its subagents.
func (e *Engine) Evict(ctx context.Context, id string) error {
	return e.eachSandbox(ctx, id, sandbox.Backend.Evict)
}

// Discard is Evict for a task that is about to be deleted.
func (e *Engine) Discard(ctx context.Context, id string) error {
	return errors.Join(e.Evict(ctx, id), e.Depot.Forget(ctx, e.Journal.Dir(id)), e.Shed(ctx, id))
}

// Shed deletes what back ends keep for a stopped task outside its folder.
func (e *Engine) Shed(ctx context.Context, id string) error {
	return e.eachSandbox(ctx, id, sandbox.Backend.Discard)
}

func (e *Engine) eachSandbox(ctx context.Context, root string, do func(sandbox.Backend, context.Context, sandbox.Spec) error) error {
	children, err := e.Journal.Descendants(ctx, root)
	for _, id := range append(children, root) {
		for name, backend := range e.Backends {
			spec := e.spec(id, &task.State{Charter: task.Charter{Terms: task.Terms{Sandbox: name}}})
			err = errors.Join(err, do(backend, ctx, spec), do(backend, ctx, forCheck(spec)), do(backend, ctx, forBrowser(spec)))
		}
	}
	return err
}
