package computer

import (
	"context"
	"image"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/computer/atspi"
)

// aim is where an action is to land.
type aim struct {
	at     image.Point
	window *window // or its popup
	tree   *tree
	// element is nil if the tree does not know what is there.
	element *element
}

// locate finds what a ref or a point stands for.
func (d *driver) locate(ctx context.Context, s *scene, ref string, x, y *float64) (a aim, err error) {
	if (ref == "") == (x == nil) || (x == nil) != (y == nil) || x != nil && !(min(*x, *y) >= 0 && max(*x, *y) <= 1) {
		return a, invalid("a place is either a ref, or both x and y from 0 to 1", "Give one of the two.")
	} else if ref == "" {
		a.at = s.pixel(*x, *y)
		if a.window, err = d.pointerWindow(s, a.at); err == nil {
			a.tree = d.read(ctx, s, a.window.main())
			a.element = a.tree.at(a.at, a.window.popup)
		}
		return a, err
	}
	var wanted *element
	if a.tree, wanted, err = d.resolve(ctx, s, ref); err != nil {
		return a, err
	}
	if a.at = middle(wanted.box); wanted.Role == "spinbutton" { // its middle may be one of its buttons
		a.at.X = wanted.box.Min.X + min(wanted.box.Dx(), wanted.box.Dy())/3
	}
	if w := d.under(s, a.at); w == nil || w.main() != a.tree.window {
		return a, covered("another window")
	} else if a.window, err = d.pointerWindow(s, a.at); err != nil {
		return a, err
	}
	if a.element = a.tree.at(a.at, a.window.popup); a.element == nil || !a.element.within(wanted) && (!wanted.passive() || !wanted.within(a.element)) {
		return a, covered("another element, or a menu,")
	}
	return a, nil
}

func (s *scene) pointing(kind act.Kind, a aim) act.Action {
	action := s.action(kind, a.tree, a.element)
	action.Point = s.point(a.at)
	return action
}

// unchanged checks that an element, which may be nil, is still what and where it was.
func (d *driver) unchanged(ctx context.Context, e *element) error {
	if e != nil {
		if now := d.again(ctx, e); markOf(now) != e.mark || now.Box != e.Box {
			return stale("the target")
		}
	}
	return nil
}

// again reads an element anew. One that cannot be read has no state.
func (d *driver) again(ctx context.Context, e *element) (now *atspi.Node) {
	err := d.ask(ctx, func(bus *atspi.Bus, deadline time.Time) (err error) {
		now, err = bus.Again(e.Object, deadline)
		return err
	})
	if err != nil {
		return &atspi.Node{}
	}
	return now
}
