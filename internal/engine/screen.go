package engine

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/socket"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/wait"
)

var (
	// ErrNoScreen says that there is no such surface.
	ErrNoScreen = errors.New("a task's screens are " + act.Browser + " and " + act.Computer)
	// ErrNoControl says that a person has to take control first.
	ErrNoControl = errors.New("take control first")

	errDark = errors.New("there is nothing on the screen")
)

// Screen is a person's live view of a task's browser or desktop. It follows
// the task from one owner to the next, and control that they have taken lasts meanwhile.
type Screen struct {
	engine      *Engine
	id, surface string
	frames      chan act.Frame
	close       func()

	mu      sync.Mutex // one wish at a time
	by      string
	control *flock.Flock // nil unless they have it
	line    *line        // nil between owners
}

// line is a connection to whoever has the stage.
type line struct {
	out     *gob.Encoder
	answers chan string // closed when it has ended
}

// Screen opens one, which has to be closed.
func (e *Engine) Screen(ctx context.Context, id, surface string) (*Screen, error) {
	if surface != act.Browser && surface != act.Computer {
		return nil, ErrNoScreen
	} else if err := e.screenReachable(ctx, id); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var all sync.WaitGroup
	v := &Screen{engine: e, id: id, surface: surface, frames: make(chan act.Frame, 1), close: func() { cancel(); all.Wait() }}
	all.Go(func() {
		for rest := glance; ctx.Err() == nil; wait.For(ctx, rest) {
			rest = min(2*rest, time.Second/2)
			if conn, err := socket.Dial(filepath.Split(e.stageFile(id, surface, "screen"))); err == nil {
				v.follow(ctx, conn)
				rest = glance
			} else if err := e.screenReachable(ctx, id); errors.Is(err, ErrElsewhere) {
				v.show(act.Frame{Title: err.Error()})
			} else if v.unattended(ctx) {
				ready, tell := context.WithCancel(ctx)
				all.Go(func() {
					defer tell()
					_ = e.host(ctx, id, tell) // the screen stays dark, and it is tried again
				})
				<-ready.Done()
			}
		}
	})
	return v, nil
}

// unattended reports whether the task has a browser that nobody serves, or is about to.
func (v *Screen) unattended(ctx context.Context) bool {
	j := v.engine.Journal
	if v.surface != act.Browser || j.SpokenFor(v.id) || j.Lingering(v.id, journal.Terminal) {
		return false
	}
	t, err := j.Summary(ctx, v.id)
	return err == nil && t.Parent == "" && t.State.Waits() && slices.Contains(t.Screens, v.surface)
}

func (v *Screen) follow(ctx context.Context, conn net.Conn) {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	defer func() { _ = conn.Close() }()
	l := &line{gob.NewEncoder(conn), make(chan string, 1)}
	var joined sync.WaitGroup
	joined.Go(func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.line = l
		_ = v.ask(wish{}) // it says who has control
	})
	for in := gob.NewDecoder(conn); ; {
		var a answer
		if in.Decode(&a) != nil {
			break
		}
		if a.Frame != nil {
			v.show(*a.Frame)
		} else {
			l.answers <- a.Error
		}
	}
	close(l.answers)
	joined.Wait()
	v.show(act.Frame{})
}

func (v *Screen) show(f act.Frame) {
	select {
	case <-v.frames:
	default:
	}
	v.frames <- f
}

// Frames has the latest. One without data says that there is nothing to show for now.
func (v *Screen) Frames() <-chan act.Frame { return v.frames }

func (v *Screen) ask(w wish) error {
	if w.Control = v.control != nil; v.line == nil || v.line.out.Encode(w) != nil {
		return errDark
	}
	if problem, ok := <-v.line.answers; !ok {
		return errDark
	} else if problem != "" {
		return errors.New(problem)
	}
	return nil
}

// Take gives the person control, once the action under way has ended. The agent's next ones wait.
func (v *Screen) Take(ctx context.Context, by string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.control != nil {
		return nil
	}
	control := flock.New(v.engine.stageFile(v.id, v.surface, "control"))
	for {
		if taken, err := control.TryLock(); taken {
			break
		} else if err != nil {
			return err
		} else if shared, _ := control.TryRLock(); !shared { // as the agent's is
			return errors.New("somebody else has control")
		} else if _ = control.Unlock(); !wait.For(ctx, glance/5) {
			return ctx.Err()
		}
	}
	if err := v.engine.Journal.Send(ctx, v.id, task.TookOver{Surface: v.surface, By: by}); err != nil {
		return errors.Join(err, control.Close())
	}
	v.control, v.by = control, by
	_ = v.ask(wish{}) // or else the next owner is told
	return nil
}

// Input passes on what the person does. It is not recorded anywhere.
func (v *Screen) Input(in act.Input) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.control == nil {
		return ErrNoControl
	} else if err := in.Check(); err != nil {
		return err
	}
	return v.ask(wish{Input: &in})
}

// Give hands control back, which answers a request for a takeover. Unless profile
// is empty, the browser's is first kept under that name.
func (v *Screen) Give(ctx context.Context, profile string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.control == nil {
		return ErrNoControl
	} else if profile != "" {
		if err := v.ask(wish{Keep: profile}); err != nil {
			return fmt.Errorf("you still have control: %w", err)
		}
	}
	return v.release(ctx, task.HandedBack{Profile: profile})
}

// Leave lets go of control, if the person has it, and answers nothing.
func (v *Screen) Leave() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.control == nil {
		return nil
	}
	return v.release(context.Background(), task.HandedBack{Left: true})
}

func (v *Screen) release(ctx context.Context, f task.HandedBack) error {
	control := v.control
	f.Surface, f.By, v.control = v.surface, v.by, nil
	_ = v.ask(wish{})
	return errors.Join(v.engine.Journal.Send(context.WithoutCancel(ctx), v.id, f), control.Close())
}

// Close is Leave, and ends the view.
func (v *Screen) Close() error {
	v.close()
	return v.Leave()
}
