package computer

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/computer/x11"
	"github.com/belay/belay/internal/config"
)

const (
	// maxWindows is how many are looked at, from the top. What lies below them is never seen or acted on.
	maxWindows = 100
	// maxNesting is how deep a window is looked for in another.
	maxNesting = 12
)

// window is one that is on the screen.
type window struct {
	// id is the program's own, and frame the child of the root that holds it. box and outer are their places.
	id, frame  x11.Window
	box, outer image.Rectangle
	// A popup has the title and class of its owner.
	title, class string
	pid          uint32
	// A popup is a menu or a tooltip. A hint is one that takes no input.
	popup, hint, modal, invisible bool
	// owner is the window that this is a dialog or a popup of.
	owner *window
	// granted is set if the agent may see it and act on it.
	granted bool
}

// scene is the screen at one instant.
type scene struct {
	screen image.Rectangle
	// windows has the topmost first.
	windows []*window
}

func (d *driver) scene() *scene {
	x, s := d.x, &scene{}
	s.screen, _ = x.Bounds(x.Root)
	if !d.own { // the sandbox's display could claim any size
		s.screen = image.Rect(0, 0, max(1, min(s.screen.Dx(), config.MaxSide)), max(1, min(s.screen.Dy(), config.MaxSide)))
	}
	owners := map[*window]x11.Window{}
	for _, frame := range slices.Backward(x.Children(x.Root)) {
		if len(s.windows) == maxWindows || x.Err() != nil {
			break
		} else if a := x.Attributes(frame); a.Viewable {
			w := d.describe(frame, a)
			s.windows, owners[w] = append(s.windows, w), x11.Window(x.Number(w.id, "WM_TRANSIENT_FOR"))
		}
	}
	for _, w := range s.windows {
		// Any program can say that its window belongs to another's.
		if owner := s.byID(owners[w]); owner != nil && x.SameClient(w.id, owner.id) && !owner.within(w) {
			w.owner = owner
		}
	}
	for _, w := range s.windows {
		if w.popup && w.owner == nil && !d.own {
			w.owner = s.find(func(o *window) bool { return !o.popup && x.SameClient(w.id, o.id) && !o.within(w) })
		}
	}
	for _, w := range s.windows {
		for o := w; o != nil && !w.invisible; o = o.owner {
			w.granted = w.granted || !d.own || !o.popup && act.Matches(d.place.Granted, o.title, o.class)
		}
		w.title, w.class = w.main().title, w.main().class
	}
	return s
}

func (d *driver) describe(frame x11.Window, a x11.Attributes) *window {
	x, w := d.x, &window{id: frame, frame: frame, invisible: a.InputOnly}
	box, border := x.Bounds(frame)
	w.box, w.outer = box, box.Inset(-border)
	if d.own {
		if w.id = cmp.Or(d.framed(frame, 3), frame); w.id != frame {
			w.box, _ = x.Bounds(w.id)
		}
	}
	w.pid = x.Number(w.id, "_NET_WM_PID")
	if w.popup = a.Unmanaged && w.id == frame; w.popup {
		kinds := x.Numbers(w.id, "_NET_WM_WINDOW_TYPE")
		w.hint = slices.ContainsFunc([]string{"TOOLTIP", "NOTIFICATION", "DND"}, func(kind string) bool {
			return slices.Contains(kinds, x.Atom("_NET_WM_WINDOW_TYPE_"+kind))
		})
		return w
	}
	if w.title = x.Text(w.id, "_NET_WM_NAME"); w.title == "" {
		w.title = x.Text(w.id, "WM_NAME")
	}
	_, class, _ := strings.Cut(x.Text(w.id, "WM_CLASS"), "\x00")
	w.title, w.class = strings.ToValidUTF8(w.title, ""), strings.ToValidUTF8(strings.TrimRight(class, "\x00"), "")
	w.modal = x.Lists(w.id, "_NET_WM_STATE", "_NET_WM_STATE_MODAL")
	return w
}

// framed finds the program's window in a window manager's frame, or returns 0.
func (d *driver) framed(w x11.Window, depth int) x11.Window {
	if d.x.Numbers(w, "WM_STATE") != nil {
		return w
	} else if depth == 0 {
		return 0
	}
	// The program's is the one that another client has made, and that spares asking about each decoration.
	children := d.x.Children(w)
	if i := slices.IndexFunc(children, func(c x11.Window) bool { return !d.x.SameClient(c, w) && d.x.Attributes(c).Viewable }); i >= 0 {
		return d.framed(children[i], 0)
	}
	for _, child := range children {
		if found := d.framed(child, depth-1); found != 0 && d.x.Attributes(found).Viewable {
			return found
		}
	}
	return 0
}

func (s *scene) find(is func(*window) bool) *window {
	if i := slices.IndexFunc(s.windows, is); i >= 0 {
		return s.windows[i]
	}
	return nil
}

func (s *scene) byID(id x11.Window) *window {
	return s.find(func(w *window) bool { return w.id == id })
}

// listed returns the windows that the agent is told of.
func (s *scene) listed() []*window {
	return slices.DeleteFunc(slices.Clone(s.windows), func(w *window) bool { return !w.granted || w.popup })
}

// within reports whether a window is another, or belongs to it.
func (w *window) within(other *window) bool {
	return w != nil && (w == other || w.owner.within(other))
}

// main is the window itself, or the one whose popup it is.
func (w *window) main() *window {
	if w.popup && w.owner != nil {
		return w.owner.main()
	}
	return w
}

// front is the window that a view is of, or nil. The user's stacking is their own business,
// so on their desktop it is the one that was last acted on, or its dialog.
func (d *driver) front(s *scene) *window {
	last := s.byID(d.last)
	return cmp.Or(
		s.find(func(w *window) bool { return d.own && w.granted && !w.popup && w.within(last) }),
		s.find(func(w *window) bool { return w.granted && !w.popup }),
	)
}

// point gives the middle of a pixel in the harness's units.
func (s *scene) point(p image.Point) *act.Point {
	return &act.Point{X: (float64(p.X) + .5) / float64(s.screen.Dx()), Y: (float64(p.Y) + .5) / float64(s.screen.Dy())}
}

func (s *scene) pixel(x, y float64) image.Point {
	along := func(share float64, size int) int { return max(0, min(int(share*float64(size)), size-1)) }
	return image.Pt(along(x, s.screen.Dx()), along(y, s.screen.Dy()))
}

func (s *scene) box(r image.Rectangle) act.Box {
	w, h := float64(max(1, s.screen.Dx())), float64(max(1, s.screen.Dy()))
	return act.Box{X: float64(r.Min.X) / w, Y: float64(r.Min.Y) / h, W: float64(r.Dx()) / w, H: float64(r.Dy()) / h}
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }
