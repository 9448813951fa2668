package engine

import (
	"bytes"
	"context"
	"sync"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/task"
)

const (
	// settle is how long after an action its picture is taken. No model answers sooner.
	settle = 50 * time.Millisecond
	// mostShared is how many actions may share a picture.
	mostShared = 32
)

// album takes the pictures of receipts while the model thinks, so that no result waits for one.
// Actions that follow at once share the next, unless one of them is outside the sandbox.
type album struct {
	stage *stage

	mu      sync.Mutex // held while one is taken
	timer   *time.Timer
	driver  *driver
	owed    []string
	outside bool
}

// before returns once the screen may change.
func (a *album) before(outside bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if outside || a.outside || len(a.owed) >= mostShared {
		a.take()
	} else if a.timer != nil {
		a.timer.Stop()
	}
}

func (a *album) after(d *driver, key string, outside bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.driver, a.owed, a.outside, a.timer = d, append(a.owed, key), outside, time.AfterFunc(settle, a.flush)
}

func (a *album) flush() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.take()
}

// take leaves the receipts without a picture if none can be had.
func (a *album) take() {
	keys := a.owed
	if a.owed, a.outside = nil, false; keys == nil {
		return
	}
	a.timer.Stop()
	ctx, cancel := context.WithTimeout(context.Background(), brief)
	defer cancel()
	if shot, err := a.driver.Shot(ctx); err == nil {
		if image := a.stage.keepPicture(ctx, shot); image != nil {
			a.stage.locked(func(s *Session) { _ = s.Append(ctx, task.Pictured{Keys: keys, Picture: *image}) })
		}
	}
}

func (st *stage) keepPicture(ctx context.Context, p act.Picture) *task.Image {
	digest, err := st.blobs.Put(ctx, bytes.NewReader(p.Data))
	if err != nil {
		return nil
	}
	return &task.Image{MediaType: p.MediaType, Blob: digest}
}

// pictureTarget shows a person what they are asked about, or returns nil if it cannot be shown.
func (st *stage) pictureTarget(ctx context.Context, p plan) *task.Image {
	ctx, cancel := context.WithTimeout(ctx, brief)
	defer cancel()
	target := p.Target.Box
	if target.Empty() && p.Point != nil {
		target = act.Box{X: p.Point.X, Y: p.Point.Y}
	}
	shot, err := p.driver.Shot(ctx)
	if err == nil && target != (act.Box{}) {
		shot, err = shot.Mark(target)
	}
	if err != nil {
		return nil
	}
	return st.keepPicture(ctx, shot)
}
