package computer

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/computer/atspi"
)

// element is a node that is in sight.
type element struct {
	*atspi.Node
	parent   *element
	children []*element
	// box is the part of the screen where it shows. A floating one shows in a popup.
	box      image.Rectangle
	floating bool
	// private is set if no picture may show it. Its Value is gone, and its Name if that had to go.
	private bool
	// mark stands for its role and its name as the program gave them.
	mark uint64
}

// tree is what a window and its popups show.
type tree struct {
	window *window
	// all has parents before their children, and so what is drawn later comes later.
	all []*element
	// trouble, if set, says why that is not everything.
	trouble string
}

// ask runs something on the bus, which it joins if need be. A bus that has failed is left.
func (d *driver) ask(ctx context.Context, do func(bus *atspi.Bus, deadline time.Time) error) error {
	deadline := time.Now().Add(patience)
	defer d.x.Allow(3 * patience)
	if d.bus == nil {
		conn, err := d.dialBus(ctx)
		if err != nil {
			return err
		}
		if d.bus, err = atspi.Connect(conn, deadline); err != nil {
			return err
		}
	}
	err := do(d.bus, deadline)
	if err != nil {
		d.dropBus()
	}
	return err
}

// read asks a window's program about that window alone.
func (d *driver) read(ctx context.Context, s *scene, w *window) *tree {
	var (
		t      = &tree{window: w}
		roots  []*atspi.Node
		shown  []*window
		whole  bool
		joined bool
	)
	err := d.ask(ctx, func(bus *atspi.Bus, deadline time.Time) error {
		joined = true
		nodes, err := bus.Windows(w.pid, deadline)
		if err != nil {
			return err
		}
		for _, part := range append([]*window{w}, s.popups(w)...) {
			if n := d.match(s, part, nodes); n != nil && (part == w || roots != nil) {
				roots, shown = append(roots, n), append(shown, part)
			}
		}
		whole, err = bus.Fill(roots, deadline)
		return err
	})
	for i, n := range roots {
		scale, shift := fit(n.Box, shown[i].box)
		l := layout{t, s.screen, scale, shift}
		l.add(n, nil, shown[i].box.Intersect(s.screen), i > 0)
	}
	switch {
	case err != nil && joined:
		t.trouble = "The program is busy, or its answer is too large."
	case err != nil:
		t.trouble = "The desktop's accessibility bus cannot be reached. Go by screenshots."
	case len(t.all) <= 1:
		t.trouble = "This window has no accessibility tree. Go by screenshots."
	case !whole:
		t.trouble = "This window has more elements than can be read."
	}
	d.conceal(t)
	return t
}

// popups returns a window's menus and tooltips, the lowest first.
func (s *scene) popups(of *window) (all []*window) {
	for _, w := range slices.Backward(s.windows) {
		if w != of && w.granted && w.main() == of {
			all = append(all, w)
		}
	}
	return all
}

// match finds a window among those that its program tells of, by its place and then by its title.
// In doubt it finds none, since the other might not be granted.
func (d *driver) match(s *scene, w *window, nodes []*atspi.Node) *atspi.Node {
	fits := func(w *window, n *atspi.Node) bool {
		scale, shift := fit(n.Box, w.box)
		box := scaled(n.Box, scale).Add(shift)
		return box.In(w.outer.Inset(-2*scale)) && 4*box.Dx()*box.Dy() >= w.box.Dx()*w.box.Dy()
	}
	titled := func(w *window, n *atspi.Node) bool { return !w.popup && n.Name == w.title }
	found := slices.DeleteFunc(slices.Clone(nodes), func(n *atspi.Node) bool { return !fits(w, n) })
	if slices.ContainsFunc(found, func(n *atspi.Node) bool { return titled(w, n) }) {
		found = slices.DeleteFunc(found, func(n *atspi.Node) bool { return !titled(w, n) })
	} else if its := slices.DeleteFunc(slices.Clone(s.windows), func(o *window) bool { return o.pid != w.pid }); d.own && len(nodes) > len(its) {
		return nil // it has windows on another workspace, which may have the same place
	}
	for _, n := range found {
		rival := s.find(func(other *window) bool {
			if other == w || other.pid != w.pid || !fits(other, n) {
				return false
			} else if titled(w, n) != titled(other, n) {
				return titled(other, n)
			}
			return !other.granted || distance(n.Box, other.box) < distance(n.Box, w.box)
		})
		if rival == nil {
			return n
		}
	}
	return nil
}

// fit works out how a program's units map to the screen's, from where each has one window.
// A program that scales tells of smaller boxes, and some count from the window's corner.
func fit(its, actual image.Rectangle) (scale int, shift image.Point) {
	scale = max(1, int(math.Round(float64(actual.Dx())/float64(max(1, its.Dx())))))
	if its.Min == (image.Point{}) && its.Dy()*scale <= actual.Dy() {
		shift = actual.Min.Add(actual.Size().Sub(its.Size().Mul(scale)).Div(2)) // the rest is its shadow
	}
	return scale, shift
}

func distance(its, actual image.Rectangle) float64 {
	scale, shift := fit(its, actual)
	box := scaled(its, scale).Add(shift)
	a, b := box.Min.Sub(actual.Min), box.Max.Sub(actual.Max)
	return math.Hypot(float64(a.X), float64(a.Y)) + math.Hypot(float64(b.X), float64(b.Y))
}

func scaled(r image.Rectangle, by int) image.Rectangle {
	return image.Rectangle{r.Min.Mul(by), r.Max.Mul(by)}
}

// layout puts one window's nodes on the screen.
type layout struct {
	*tree
	screen image.Rectangle
	scale  int
	shift  image.Point
}

func (l layout) add(n *atspi.Node, parent *element, sight image.Rectangle, floating bool) {
	e := &element{Node: n, parent: parent, box: scaled(n.Box, l.scale).Add(l.shift).Intersect(sight), floating: floating, mark: markOf(n)}
	if l.all = append(l.all, e); parent != nil {
		parent.children = append(parent.children, e)
	}
	if n.Role == atspi.Viewport || n.Role == "table" {
		sight = e.box
	}
	rows := sight // which scroll beneath their headings
	for _, child := range n.Children {
		switch {
		case n.Role == atspi.Menu, n.Role == atspi.Combobox && (child.Role == atspi.Menu || child.Role == "list"):
			l.add(child, e, l.screen, true)
		case child.Role == "columnheader":
			l.add(child, e, sight, floating)
			rows.Min.Y = max(rows.Min.Y, e.children[len(e.children)-1].box.Max.Y)
		default:
			l.add(child, e, rows, floating)
		}
	}
}

func (t *tree) last(is func(*element) bool) *element {
	for _, e := range slices.Backward(t.all) {
		if is(e) {
			return e
		}
	}
	return nil
}

func (e *element) within(other *element) bool {
	return e != nil && (e == other || e.parent.within(other))
}

// popover returns the part of a window that has taken all its input, or nil.
func (t *tree) popover() *element {
	return t.last(func(e *element) bool { return e.parent != nil && e.State.Has(atspi.Modal) && !e.box.Empty() })
}

// at returns the element that gets a click at a point of the window or of a popup, or nil.
func (t *tree) at(p image.Point, inPopup bool) *element {
	over := t.popover()
	e := t.last(func(e *element) bool {
		return e.Role != "" && e.Role != atspi.Viewport && e.floating == inPopup && p.In(e.box) && (inPopup || over == nil || e.within(over))
	})
	// A button's label or icon is a part of it.
	for whole := e; whole != nil && e.passive(); whole = whole.parent {
		if !whole.passive() && whole.Role != "tab" && p.In(whole.box) {
			return whole
		}
	}
	return e
}

// passive reports whether an element is only there to be read, or to hold others.
func (e *element) passive() bool {
	return slices.Contains([]string{"", atspi.Viewport, atspi.Text, "heading", "image", "status", "alert", "tooltip", "progressbar"}, e.Role)
}

// writable reports whether what is typed in an element is text, and not its shortcuts.
func (e *element) writable() bool { return e.State.Has(atspi.Editable) || e.Role == atspi.Terminal }

// focus returns the element that gets keys, or nil.
func (t *tree) focus() *element {
	return cmp.Or(
		t.last(func(e *element) bool {
			return e.floating && e.parent != nil && e.parent.Role == atspi.Menu && e.State.Has(atspi.Selected)
		}),
		t.last(func(e *element) bool { return e.Role == atspi.Menu && len(e.children) > 0 }),
		t.last(func(e *element) bool { return e.writable() && e.State.Has(atspi.Focused) }), // Qt says it of the current tab too
		t.last(func(e *element) bool { return e.parent != nil && e.State.Has(atspi.Focused) }),
	)
}

// target describes an element, which may be nil, to the harness.
func (s *scene) target(e *element) (t act.Target) {
	if e == nil {
		return t
	}
	t = act.Target{Role: e.Role, Label: e.Name, Value: e.Value, Box: s.box(e.box)}
	if e.Role == atspi.Password {
		t.Role, t.Input = atspi.Textbox, "password"
	} else if e.writable() && e.Role != "spinbutton" {
		t.Role = atspi.Textbox
	}
	return t
}

// action begins the description of one in a tree's window.
func (s *scene) action(kind act.Kind, t *tree, e *element) act.Action {
	const maxForm = 40
	a := act.Action{Kind: kind, Target: s.target(e), Window: t.window.title, Program: t.window.class}
	// A dialog is a form. A main window is many things, so there only a password that was entered counts.
	for _, field := range t.all {
		if len(a.Form) < maxForm && (field.Filled || t.window.owner != nil && (field.writable() || field.Role == "button")) {
			a.Form = append(a.Form, s.target(field))
		}
	}
	return a
}
