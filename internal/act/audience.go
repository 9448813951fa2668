package act

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
)

// Audience lets any number of people share a screen's one Watch, which runs only while somebody looks.
type Audience struct {
	Screen Screen

	turn  sync.Mutex // held by the Watch
	mu    sync.Mutex
	seats []chan Frame
	last  *Frame
	stop  func()
}

// Join returns the frames, until leave is called or the screen fails. One who is slow misses all but the latest.
func (a *Audience) Join() (frames <-chan Frame, leave func()) {
	seat := make(chan Frame, 1)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.seats = append(a.seats, seat); a.stop == nil {
		var ctx context.Context
		ctx, a.stop = context.WithCancel(context.Background())
		go a.watch(ctx)
	} else if a.last != nil {
		seat <- *a.last
	}
	return seat, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.seats = slices.DeleteFunc(a.seats, func(s chan Frame) bool { return s == seat }); len(a.seats) == 0 {
			a.end()
		}
	}
}

func (a *Audience) watch(ctx context.Context) {
	a.turn.Lock()
	defer a.turn.Unlock()
	current := func(do func()) {
		a.mu.Lock()
		defer a.mu.Unlock()
		if ctx.Err() == nil {
			do()
		}
	}
	_ = a.Screen.Watch(ctx, func(f Frame) { // those who look see it end, and try again
		current(func() {
			a.last = &f
			for _, seat := range a.seats {
				select {
				case <-seat:
				default:
				}
				seat <- f
			}
		})
	})
	current(a.end)
}

func (a *Audience) end() {
	if a.stop != nil {
		a.stop()
	}
	for _, seat := range a.seats {
		close(seat)
	}
	a.seats, a.last, a.stop = nil, nil, nil
}

// Close sends everybody away, and returns when the Watch has ended.
func (a *Audience) Close() {
	a.mu.Lock()
	a.end()
	a.mu.Unlock()
	a.turn.Lock()
	defer a.turn.Unlock()
}

// Check says what is wrong with an input, without repeating any of it.
func (in Input) Check() error {
	const mostText, mostKey, mostScroll = 64 << 10, 64, 1e5
	switch types := []string{PointerMove, PointerDown, PointerUp, Wheel, KeyPress, TextInput}; {
	case !slices.Contains(types, in.Type):
		return fmt.Errorf("the type of an input is one of %s", types)
	case !(Box{0, 0, 1, 1}).Has(Point{in.X, in.Y}):
		return errors.New("x and y run from 0 to 1")
	case !slices.Contains([]string{"", "left", "middle", "right"}, in.Button) || in.Clicks < 0 || in.Clicks > 3:
		return errors.New("the button is left, middle or right, and is clicked up to 3 times")
	case !(math.Abs(in.DX)+math.Abs(in.DY) <= mostScroll):
		return errors.New("the wheel turns too far")
	case in.Type == KeyPress && in.Key == "", len(in.Key) > mostKey:
		return errors.New("name one key, as in Enter or Control+a")
	case len(in.Text) > mostText:
		return fmt.Errorf("a text may have %d KiB at most", mostText>>10)
	}
	return nil
}
