package engine

import (
	"context"
	"encoding/gob"
	"errors"
	"net"
	"path/filepath"
	"sync"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/socket"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/wait"
)

// A screen is served on a socket in its task's folder, as the person may be with another process.
// Each wish gets one answer.
type (
	wish struct {
		// Control says whether the person has it, Input is what they do, and Keep names a profile.
		Control bool
		Input   *act.Input
		Keep    string
	}
	answer struct {
		// Frame is set on what is no answer.
		Frame *act.Frame
		Error string
	}
)

func (st *stage) admitViewers() {
	listener, err := socket.Listen(filepath.Split(st.file("screen")))
	if err != nil {
		return // the task can do without being watched
	}
	st.serving.Go(func() {
		<-st.life.Done()
		_ = listener.Close()
	})
	st.serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			st.serving.Go(func() { st.serveViewer(conn) })
		}
	})
}

func (st *stage) serveViewer(conn net.Conn) {
	ctx, hangUp := context.WithCancel(st.life)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var sending sync.Mutex
	out := gob.NewEncoder(conn)
	send := func(a answer) {
		sending.Lock()
		defer sending.Unlock()
		_ = out.Encode(a) // if they have left, reading shows it
	}
	st.serving.Go(func() {
		for ; ctx.Err() == nil; wait.For(ctx, time.Second/4) {
			st.show(ctx, send)
		}
	})
	present := int32(0)
	defer func() { st.present.Add(-present) }()
	for in := gob.NewDecoder(conn); ; {
		var w wish
		if in.Decode(&w) != nil {
			return
		}
		now := map[bool]int32{true: 1}[w.Control]
		st.present.Add(now - present)
		present = now
		if err := st.grant(ctx, w); err != nil {
			send(answer{Error: st.hider()(err.Error())})
		} else {
			send(answer{})
		}
	}
}

// show sends frames for as long as the driver lasts. It starts no desktop: that would be an empty one.
func (st *stage) show(ctx context.Context, send func(answer)) {
	d, err := st.open.Load(), error(nil)
	if st.kit.Apart {
		d, err = st.driver(st.life) // a viewer who leaves must not break off what the task may wait for
	}
	if d == nil {
		send(answer{Frame: &act.Frame{}})
		wait.For(ctx, map[bool]time.Duration{true: brief}[err != nil])
		return
	}
	frames, leave := d.audience.Join()
	defer leave()
	for {
		select {
		case f, ok := <-frames:
			if !ok {
				return
			}
			send(answer{Frame: &f})
		case <-ctx.Done():
			return
		}
	}
}

func (st *stage) grant(ctx context.Context, w wish) error {
	if w.Keep != "" {
		return st.keepProfile(ctx, w.Keep)
	} else if w.Input == nil {
		return nil
	}
	d := st.open.Load()
	if d == nil {
		return errors.New("there is nothing on the screen")
	}
	ctx, cancel := context.WithTimeout(ctx, brief)
	defer cancel()
	st.album.flush()
	st.touches.Add(1)
	st.typing.Lock()
	st.typed.Add(*w.Input)
	st.hide = nil
	st.typing.Unlock()
	err := d.Input(ctx, *w.Input)
	if w.Input.Type == act.TextInput || w.Input.Type == act.KeyPress {
		st.remember(d) // so that it stays hidden after a crash
	}
	return st.notice(ctx, d, err)
}

// host serves a stopped task's browser until the context ends or the task is wanted.
// The task's servers are started again for it, as for a preview.
func (e *Engine) host(ctx context.Context, id string, ready func()) error {
	ctx, s, leave, err := e.lookAt(ctx, id)
	if err != nil {
		return err
	}
	defer leave()
	s.Attended = func() bool { return true }
	if s.stage(act.Browser) == nil || !s.State.Status.Waits() {
		return ErrNoScreen
	}
	s.stage(act.Browser).listen()
	ready()
	if served := s.State.Served; len(served) > 0 && !s.State.Crashed && s.rouse(ctx) == nil {
		for _, service := range served {
			go func(g *box) { _ = e.Serve(ctx, g.Guest(), service) }(s.box) // a page that needs it says so
		}
	}
	news := e.Journal.Watch(id)
	defer news.Close()
	for s.CatchUp(context.WithoutCancel(ctx)) == nil && s.State.Status.Waits() && ctx.Err() == nil {
		s.waiting(func() { _ = news.Wait(ctx) })
	}
	return nil
}

// awaitPerson is for a task that is about to stop until somebody takes over its desktop, which
// would end with its sandbox. It waits a while instead, and reports whether there is news.
func (s *Session) awaitPerson(ctx context.Context) bool {
	asked := s.State.Pending
	if asked == nil || asked.Screen != act.Computer || s.box == nil || s.State.Halting() || s.awaited == asked.ID {
		return false
	}
	s.awaited = asked.ID
	wait, cancel := context.WithTimeout(ctx, s.engine.Settings.BrowserLease)
	defer cancel()
	news := s.engine.Journal.Watch(s.ID)
	defer news.Close()
	for s.CatchUp(ctx) == nil && s.State.Status == task.Running && s.State.Pending == asked && wait.Err() == nil {
		s.waiting(func() { _ = news.Wait(wait) })
	}
	return true
}
