package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

// services lists what a preview will have to start again, once the sandbox is gone.
func (s *Session) services(ctx context.Context) (services []task.Service) {
	if s.box == nil {
		return nil
	}
	listeners, _ := s.box.Guest().Listeners(ctx) // a guest that is lost serves nothing
	for _, l := range listeners {
		if l.Command != "" {
			services = append(services, task.Service{Port: l.Port, Command: s.redact(l.Command)})
		}
	}
	return services
}

// lookAt owns a stopped task for a person who only looks. The context ends when the task is wanted.
func (e *Engine) lookAt(ctx context.Context, id string) (_ context.Context, s *Session, leave func(), err error) {
	if s, err = e.Own(ctx, id); err != nil {
		return ctx, nil, nil, err
	}
	ctx, giveWay, err := s.Linger(ctx, journal.Preview)
	if err != nil {
		s.Close()
		return ctx, nil, nil, Explain(err)
	}
	s.previewing = true
	return ctx, s, func() { giveWay(); s.Close() }, nil
}

// Preview wakes a stopped task's sandbox, calls ready, and keeps it until the context
// ends or the task is wanted. What changes in the project there is not kept: looking
// at a result must not alter it.
func (e *Engine) Preview(ctx context.Context, id string, ready func()) error {
	ctx, s, leave, err := e.lookAt(ctx, id)
	if err != nil {
		return err
	}
	defer leave()
	if err := s.rouse(ctx); err != nil {
		return err
	}
	ready()
	lost := s.box.Guest().Done()
	s.waiting(func() {
		select {
		case <-ctx.Done():
		case <-lost:
		}
	})
	return nil
}

// ErrNotServing says that nothing listens on a port, and that nothing could be started to.
var ErrNotServing = errors.New("nothing listens on that port")

// Serve runs a command in a guest, and waits until it listens on its port. However
// often it is asked, and by whom, one guest runs the command once.
func (e *Engine) Serve(ctx context.Context, g *guest.Client, service task.Service) error {
	const (
		look     = 50 * time.Millisecond
		detached = 30 * time.Second // for what a command has left behind, as with &
		longest  = 3 * time.Minute
	)
	o, err := g.Keyed("serve "+workspace.Key(service.Command)).Run(ctx, guest.Run{Command: service.Command, Input: true, Patience: look, Limit: 4 << 10})
	printed, began, alive := o.Output, time.Now(), time.Now()
	failed := func(how string) error {
		return fmt.Errorf("%w: `%s` %s\n\n%s", ErrNotServing, service.Command, how, e.Redactor()(strings.TrimSpace(printed)))
	}
	for err == nil {
		var listeners []guest.Listener
		if listeners, err = g.Listeners(ctx); err != nil || slices.ContainsFunc(listeners, func(l guest.Listener) bool { return l.Port == service.Port }) {
			break
		}
		switch {
		case time.Since(began) > longest:
			return failed("has not opened it")
		case o.End == guest.StillRunning:
			o, err = g.Attend(ctx, guest.Attend{ID: o.ID, Wait: look})
			printed, alive = task.Clip(printed+o.Output, 1000), time.Now()
		case o.End != guest.Exited || o.Exit != 0 || time.Since(alive) > detached:
			return failed(fmt.Sprint("ended with exit status ", o.Exit))
		default:
			time.Sleep(look)
		}
	}
	return err
}
