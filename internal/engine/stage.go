package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
)

const (
	// glance is how often a lock or a socket is tried again.
	glance = 25 * time.Millisecond
	// brief bounds what is asked of a driver or a guest outside any call.
	brief = 20 * time.Second
)

// stage is a task's browser or desktop, for as long as one session has the task. It starts
// nothing until it is used. Its methods take the session's lock, so the session has to be waiting.
type stage struct {
	s        *Session
	kit      act.Kit
	tools    func() []tool.Deferred
	blobs    *blob.Store
	confined bool
	// life ends when the session lets go.
	life context.Context
	end  func()

	turn    chan struct{} // for Plan and Do
	planned atomic.Pointer[plan]
	album   album

	opening sync.Mutex
	open    atomic.Pointer[driver]
	apart   *box // the driver's own sandbox, under opening

	typing  sync.Mutex
	typed   act.Typed
	hide    func(string) string // nil after typed has changed
	touches atomic.Int64        // a person's inputs
	present atomic.Int32        // those who have control
	serving sync.WaitGroup
	listen  func()

	hosts hosts
}

// driver is one that is open.
type driver struct {
	act.Driver
	place    act.Place
	guest    *guest.Client
	audience act.Audience
}

// memo is what the next owner needs of a stage. A guest holds it, and only Saved is also written to disk.
type memo struct {
	Saved []byte
	Typed act.Typed
}

// stage returns that of a surface, or nil if there is none, or the user's own tools have its name.
func (s *Session) stage(surface string) *stage {
	if st := s.stages[surface]; st != nil || surface != act.Browser && surface != act.Computer {
		return st
	}
	kits := s.engine.kits()
	i := slices.IndexFunc(kits, func(k act.Kit) bool { return k.Surface == surface })
	if i < 0 || slices.Contains(s.engine.serverNames(), surface) {
		return nil
	}
	st := &stage{s: s, kit: kits[i], blobs: s.blobs(), confined: s.State.Sandbox != Unsandboxed, turn: make(chan struct{}, 1)}
	st.hosts = hosts{admitted: map[string]bool{}, refused: map[string]bool{}}
	st.life, st.end = context.WithCancel(context.Background())
	st.tools, st.listen, st.album.stage = sync.OnceValue(st.listTools), sync.OnceFunc(st.admitViewers), st
	if s.stages == nil {
		s.stages = map[string]*stage{}
	}
	s.stages[surface] = st
	return st
}

// stageFile is one of the files that a surface has in its task's folder.
func (e *Engine) stageFile(id, surface, kind string) string {
	return filepath.Join(e.Journal.Dir(id), surface+"."+kind)
}

func (st *stage) file(kind string) string {
	return st.s.engine.stageFile(st.s.ID, st.kit.Surface, kind)
}

func (st *stage) locked(do func(*Session)) {
	st.s.mu.Lock()
	defer st.s.mu.Unlock()
	do(st.s)
}

func (st *stage) fences() (f fences) {
	st.locked(func(s *Session) { f = s.fences() })
	return f
}

// takeTurn waits until no other call is at work, and no person has control. They hold a
// file lock, so that this is so in whichever process they are, and ends if that dies.
func (st *stage) takeTurn(ctx context.Context) (end func(), err error) {
	select {
	case st.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	control := flock.New(st.file("control"))
	end = func() {
		_ = control.Close()
		<-st.turn
	}
	if _, err = control.TryRLockContext(ctx, glance); err != nil {
		end()
	}
	return end, err
}

// hider returns a function that takes secrets, and what a person has typed, out of a text.
func (st *stage) hider() func(string) string {
	st.typing.Lock()
	defer st.typing.Unlock()
	if st.hide == nil {
		st.hide = st.typed.Hider()
	}
	hide := st.hide
	return func(text string) string { return hide(st.s.redact(text)) }
}

// driver returns the one that is open, or opens one.
func (st *stage) driver(ctx context.Context) (*driver, error) {
	st.opening.Lock()
	defer st.opening.Unlock()
	if d := st.open.Load(); d != nil && !d.guest.Closed() {
		return d, nil
	} else if st.shut(false); st.life.Err() != nil {
		return nil, errors.New("the task has stopped")
	}
	g, err := st.sandbox(ctx)
	if err != nil {
		return nil, err
	}
	return st.openIn(ctx, g)
}

func (st *stage) sandbox(ctx context.Context) (g *guest.Client, err error) {
	if st.kit.Apart {
		return st.sandboxApart(ctx)
	}
	st.locked(func(s *Session) {
		if err = errors.New("it ends whenever its task stops"); s.box != nil && !s.previewing {
			g, err = s.box.Guest(), s.box.filled()
		}
	})
	return g, err
}

func (st *stage) openIn(ctx context.Context, g *guest.Client) (_ *driver, err error) {
	d := &driver{guest: g}
	if d.place, err = act.NewPlace(ctx, g); err != nil {
		return nil, err
	}
	st.locked(func(s *Session) {
		if d.place.Getenv = s.engine.Getenv; s.engine.Tenancy == nil {
			d.place.Granted = policy.Windows(s.policy().Allow)
		}
	})
	if st.kit.Apart && st.confined {
		if err := st.s.engine.lendProxy(&d.place); err != nil {
			return nil, err
		}
	}
	d.place.Saved = st.recall(ctx, g)
	if d.Driver, err = st.kit.Open(ctx, d.place); err != nil {
		return nil, err
	}
	d.audience.Screen = d.Driver
	st.open.Store(d)
	st.listen()
	return d, nil
}

// recall returns what the last driver has saved, and takes up what was typed in its time.
func (st *stage) recall(ctx context.Context, g *guest.Client) []byte {
	var m memo
	if data, err := g.Memo(ctx, nil); err != nil || json.Unmarshal(data, &m) != nil {
		m.Saved, _ = os.ReadFile(st.file("saved")) // without, it starts afresh
	}
	st.typing.Lock()
	defer st.typing.Unlock()
	if st.typed.Runs == nil {
		st.typed, st.hide = m.Typed, nil
	}
	return m.Saved
}

// remember leaves a memo with the driver's guest.
func (st *stage) remember(d *driver) []byte {
	ctx, cancel := context.WithTimeout(context.Background(), brief)
	defer cancel()
	saved := d.Save()
	st.typing.Lock()
	data, _ := json.Marshal(memo{saved, st.typed}) // bytes and strings always encode
	st.typing.Unlock()
	_, _ = d.guest.Memo(ctx, data) // a guest that is lost has lost its pages too
	return saved
}

// notice drops a driver that an error shows to be of no more use, and adds the cause if that is a limit.
func (st *stage) notice(ctx context.Context, d *driver, err error) error {
	if err == nil || !errors.Is(err, act.ErrGone) && !d.guest.Closed() {
		return err
	}
	st.opening.Lock()
	defer st.opening.Unlock()
	if st.open.Load() != d {
		return err
	} else if st.shut(false); st.kit.Apart {
		o, _ := d.guest.Run(ctx, guest.Run{Command: ":"})
		for _, b := range o.Breaches {
			return fmt.Errorf("it was killed for passing the limit on %s, %s (--%[1]s)", b.Limit, b.Amount)
		}
	}
	return err
}

// shut closes the driver, if one is open. The caller holds opening.
func (st *stage) shut(keep bool) {
	d := st.open.Swap(nil)
	if d == nil {
		return
	}
	st.album.flush()
	d.audience.Close()
	saved := st.remember(d)
	_ = secret.Rewrite(st.file("saved"), func() ([]byte, error) { return saved, nil }) // without, old refs could pass for new ones
	_ = d.Close(keep)                                                                  // it is let go either way
}

// leave ends the session's dealings with a stage. With wait, a sandbox of its own runs on for the next.
func (st *stage) leave(wait bool) {
	st.end()
	st.opening.Lock()
	if st.open.Load() == nil && st.kit.Apart && !wait && st.attach() { // an earlier session has left it running
		ctx, cancel := context.WithTimeout(context.Background(), brief)
		_, _ = st.openIn(ctx, st.apart.Guest()) // only so that it ends in good order
		cancel()
	}
	wait = wait && (st.open.Load() != nil || st.touches.Load() > 0) // else it has no page, and no memo
	st.shut(wait && st.kit.Apart)
	st.leaveApart(wait)
	st.opening.Unlock()
	st.serving.Wait()
}

// takeUpStages lets people at the screens that a task has used, before it next does.
func (s *Session) takeUpStages() {
	for _, surface := range s.State.Screens {
		if st := s.stage(surface); st != nil && st.kit.Apart {
			st.listen()
		}
	}
}

// leaveStages is for a task that stops in some state. If that is to wait, its browser does too.
func (s *Session) leaveStages(status task.Status) {
	stages := s.stages
	if s.stages = nil; len(stages) == 0 {
		return
	}
	s.waiting(func() {
		for _, st := range stages {
			st.leave(status.Waits())
		}
	})
}

// shutStages closes the drivers that work in the task's own sandbox, before that ends.
func (s *Session) shutStages() {
	if st := s.stages[act.Computer]; st != nil {
		s.waiting(func() {
			st.opening.Lock()
			defer st.opening.Unlock()
			st.shut(false)
		})
	}
}
