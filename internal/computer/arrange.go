package computer

import (
	"image"
	"slices"
	"time"

	"github.com/belay/belay/internal/computer/x11"
)

// observe reads the scene, once the windows that are new have their places.
func (d *driver) observe() *scene {
	s := d.scene()
	for tries := 3; tries > 0 && !d.own && d.arrange(s); tries-- {
		d.settle(d.front(s))
		s = d.scene()
	}
	return s
}

// arrange does for the virtual display the little that it needs of a window manager: a main
// window fills the screen, a dialog lies amid it, and the topmost has the keyboard. It
// reports whether it changed anything.
func (d *driver) arrange(s *scene) (changed bool) {
	before := d.placed
	d.placed = map[x11.Window]bool{}
	for _, w := range s.listed() {
		if d.placed[w.id] = true; !before[w.id] || w.owner != nil && !w.box.In(s.screen) {
			if place := d.placeFor(s, w); place != w.box {
				d.x.Place(w.id, place)
				changed = true
			}
		}
	}
	front := d.front(s)
	if front != nil && d.blocker(s, front) != nil {
		front = d.blocker(s, front)
	}
	if front != nil && d.focused(s) != front && !d.x.KeyboardTaken() {
		d.activate(s, front)
		return true
	}
	return changed
}

func (d *driver) placeFor(s *scene, w *window) image.Rectangle {
	const hasMaxSize = 32
	hints, kinds := d.x.Numbers(w.id, "WM_NORMAL_HINTS"), d.x.Numbers(w.id, "_NET_WM_WINDOW_TYPE")
	fixed := len(hints) > 8 && hints[0]&hasMaxSize != 0 && (int(hints[7]) < s.screen.Dx() || int(hints[8]) < s.screen.Dy())
	if w.owner == nil && !fixed && (kinds == nil || kinds[0] == d.x.Atom("_NET_WM_WINDOW_TYPE_NORMAL")) {
		return s.screen
	}
	return w.box.Add(middle(s.screen).Sub(middle(w.box))).Intersect(s.screen)
}

// managed reports whether the desktop has a window manager.
func (d *driver) managed() bool {
	return d.own && d.x.Number(d.x.Root, "_NET_SUPPORTING_WM_CHECK") != 0
}

// activate brings a window forward, below its own dialogs, and gives it the keyboard.
func (d *driver) activate(s *scene, w *window) {
	if d.managed() {
		d.x.AskToActivate(w.id)
		return
	}
	d.x.Raise(w.frame)
	for _, dialog := range slices.Backward(s.windows) {
		if dialog != w && dialog.within(w) {
			d.x.Raise(dialog.frame)
		}
	}
	d.x.SetFocus(w.id)
}

// settle waits until a window's program has taken its input, and the screen has been still for more than a frame.
func (d *driver) settle(w *window) {
	const frame, longest = 35 * time.Millisecond, 500 * time.Millisecond
	d.x.Allow(3 * patience)
	if d.own { // whose window manager holds each click until it has seen to the focus
		d.x.DrainManager(patience)
	}
	if w != nil {
		d.x.Drain(w.main().id, patience/2) // if it hangs, the view says so
	}
	d.changes()
	for began, seen := time.Now(), -1; seen != d.redraws && time.Since(began) < longest; d.changes() {
		seen = d.redraws
		time.Sleep(frame)
	}
}

// changes returns a number that is another whenever something has been drawn.
func (d *driver) changes() int {
	if d.x.Drawn() {
		d.redraws++
	}
	return d.redraws
}
