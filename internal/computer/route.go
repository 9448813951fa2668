package computer

import (
	"image"
	"slices"
)

// This file says which window would get an event. Only while the display is held
// by Alone does the answer stay true until the event is sent.

// under returns the window that is at a point, or nil for the background, a frame or a panel.
func (d *driver) under(s *scene, p image.Point) *window {
	at := d.x.ChildAt(d.x.Root, p)
	w := s.find(func(w *window) bool { return w.frame == at })
	if w == nil {
		return nil
	}
	for depth := 0; at != w.id; depth++ {
		if at = d.x.ChildAt(at, p); at == 0 || depth == maxNesting {
			return nil
		}
	}
	return w
}

// focused returns the window that has the focus, or nil.
func (d *driver) focused(s *scene) *window {
	at := d.x.Focus()
	for depth := 0; at > 1 && depth < maxNesting; depth++ {
		if w := s.byID(at); w != nil {
			return w
		}
		at = d.x.Parent(at)
	}
	return nil
}

// menu returns the popup that is taken to hold any grab, or nil. X does not say who has one,
// so it has to be the topmost of all, and of the program that has the focus.
func (d *driver) menu(s *scene) *window {
	w, focused := s.find(func(w *window) bool { return w.popup && !w.hint && w.outer.Overlaps(s.screen) }), d.focused(s)
	if w == nil || !w.granted || d.own && (focused == nil || !d.x.SameClient(w.id, focused.id)) {
		return nil
	}
	return w
}

// blocker returns the dialog to which a window's program would turn its input, or nil.
func (d *driver) blocker(s *scene, w *window) *window {
	modals := slices.DeleteFunc(slices.Clone(s.windows), func(m *window) bool { return !m.modal || !d.x.SameClient(m.id, w.id) })
	for _, m := range modals {
		innermost := !slices.ContainsFunc(modals, func(other *window) bool { return other != m && other.within(m) })
		if innermost && w.within(m) {
			return nil
		} else if innermost {
			return m
		}
	}
	return nil
}

// pointerWindow returns the window that would get the pointer's events at a point, if that is a granted one.
func (d *driver) pointerWindow(s *scene, p image.Point) (*window, error) {
	w := d.under(s, p)
	switch {
	case w == nil && !d.own:
		return nil, refuse("no_window", "there is no window at that point", "Take a screenshot, or launch a program.")
	case w == nil || !w.granted:
		return nil, notGranted("no granted window is uppermost at that point")
	case w.hint && w.owner != nil && p.In(w.owner.box): // it goes as the pointer comes
		w = w.owner
	}
	if d.blocker(s, w) != nil {
		return nil, covered("a dialog")
	} else if d.held != 0 || !d.x.PointerTaken() {
		return w, nil
	}
	if menu := d.menu(s); menu != nil && menu.main() != w.main() {
		return nil, covered("an open menu")
	} else if menu == nil && d.own {
		return nil, notGranted("another program, or the user, holds the pointer")
	}
	return w, nil
}

// keyboardWindow returns the window that would get keys, if that is a granted one.
func (d *driver) keyboardWindow(s *scene) (*window, error) {
	w := d.focused(s)
	if d.x.KeyboardTaken() {
		if menu := d.menu(s); menu != nil {
			w = menu
		} else if d.own {
			return nil, notGranted("another program holds the keyboard")
		}
	}
	switch {
	case w == nil || !w.granted:
		return nil, refuse("not_focused", "no window of yours has the keyboard", "Click in one, or use computer/focus.")
	case d.blocker(s, w) != nil:
		return nil, covered("a dialog")
	}
	return w, nil
}
