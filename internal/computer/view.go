package computer

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/computer/atspi"
	"github.com/belay/belay/internal/computer/x11"
)

// ref is an element as a view showed it.
type ref struct {
	atspi.Object
	Window x11.Window
	Mark   uint64
}

func markOf(n *atspi.Node) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(n.Role + "\x00" + n.Name))
	return h.Sum64()
}

// report ends an action with a view of a window, and with a picture if that has no tree.
func (d *driver) report(ctx context.Context, s *scene, w *window, note string) (act.Outcome, error) {
	view, blind := d.view(ctx, s, w)
	o := act.Outcome{Note: note, View: view}
	if w != nil {
		o.Window = w.title
	}
	if blind {
		o.Picture = new(act.Encode(d.picture(ctx)))
	}
	return o, nil
}

// after reports once the input to a window has had its effect.
func (d *driver) after(ctx context.Context, w *window, note string) (act.Outcome, error) {
	d.last = w.main().id
	for again := true; ; again = false {
		d.settle(w)
		s := d.observe()
		drawn := d.changes()
		// If the program was still at it, the view may be half of one state and half of another.
		if o, err := d.report(ctx, s, d.front(s), note); !again || d.changes() == drawn {
			return o, err
		}
	}
}

// view describes a window, which may be nil, and names the others. Its refs take the place of that window's last.
func (d *driver) view(ctx context.Context, s *scene, w *window) (text string, blind bool) {
	maps.DeleteFunc(d.Windows, func(id x11.Window, _ int) bool { return s.byID(id) == nil })
	maps.DeleteFunc(d.Refs, func(_ string, r ref) bool { return s.byID(r.Window) == nil })
	if w == nil && d.own {
		return fmt.Sprintf("None of the granted windows, %q, is on the screen.", d.place.Granted), false
	} else if w == nil {
		return "No window is open.", false
	}
	t := d.read(ctx, s, w)
	v := viewer{driver: d, scene: s, window: w.id, known: map[ref]string{}}
	for name, r := range d.Refs {
		if r.Window == w.id {
			v.known[r] = name
			delete(d.Refs, name)
		}
	}
	v.WriteString(d.title(w))
	for _, other := range s.listed() {
		if other != w {
			v.WriteString("\nalso open: " + d.title(other))
		}
	}
	for _, e := range t.all {
		if e.parent == nil {
			v.children(e, "", "")
		}
	}
	if d.Veiled[w.id] {
		v.WriteString("\nA person has typed in this window, so pictures leave it out.")
	}
	if t.trouble != "" {
		v.WriteString("\n" + t.trouble)
	}
	return v.String(), len(t.all) <= 1
}

func (d *driver) title(w *window) string {
	if d.Windows[w.id] == 0 {
		d.LastWindow++
		d.Windows[w.id] = d.LastWindow
	}
	kind := "window"
	if w.owner != nil {
		kind = "dialog"
	}
	return fmt.Sprintf("w%d %s %s", d.Windows[w.id], kind, quote(cmp.Or(w.title, w.class)))
}

// quote keeps a text on one line, and its emoji whole.
func quote(text string) string {
	return strings.NewReplacer(`\u200d`, "\u200d", `\u3000`, "\u3000", `\u00a0`, " ").Replace(fmt.Sprintf("%q", text))
}

type viewer struct {
	strings.Builder
	driver *driver
	scene  *scene
	window x11.Window
	// known has the names that the last view gave.
	known map[ref]string
}

// children writes an element's in reading order. said is the name on the line above them.
func (v *viewer) children(e *element, indent, said string) {
	children := slices.Clone(e.children)
	slices.SortStableFunc(children, func(a, b *element) int {
		if a.box.Min.Y < b.box.Max.Y && b.box.Min.Y < a.box.Max.Y {
			return a.box.Min.X - b.box.Min.X
		}
		return a.box.Min.Y - b.box.Min.Y
	})
	for i, child := range children {
		labels := i+1 < len(children) && children[i+1].Name == child.Name && !children[i+1].passive()
		switch repeats := child.Name == "" || child.Name == said || labels; {
		case child.box.Empty(), child.Role == "cell" && len(child.children) > 0, repeats && child.passive() && child.Value == "" && !child.private:
			v.children(child, indent, said)
		default:
			v.WriteString("\n" + indent + v.line(child))
			v.children(child, indent+" ", child.Name)
		}
	}
	if e.Omitted > 0 {
		_, _ = fmt.Fprintf(v, "\n%s(at least %d more are out of sight)", indent, e.Omitted)
	}
}

func (v *viewer) line(e *element) string {
	words := []string{cmp.Or(e.Role, "group")}
	add := func(word string, holds bool) {
		if holds {
			words = append(words, word)
		}
	}
	if e.Role != "" && e.Role != atspi.Viewport {
		words = slices.Insert(words, 0, v.name(e))
	}
	add(quote(e.Name), e.Name != "")
	add("= "+quote(e.Value), e.Value != "")
	add("(cut short)", e.Cut)
	add("(hidden)", e.private)
	add("(its text shows in a screenshot)", e.Unread && e.Role != atspi.Password && !e.private)
	add("horizontal", e.Role == atspi.Scrollbar && e.State.Has(atspi.Horizontal))
	add("checked", e.State.Has(atspi.Checked|atspi.Pressed))
	add("selected", e.State.Has(atspi.Selected))
	add("expanded", e.State.Has(atspi.Expanded))
	add("collapsed", e.State.Has(atspi.Expandable) && !e.State.Has(atspi.Expanded))
	add("disabled", !e.passive() && !e.State.Has(atspi.Sensitive))
	add("focused", e.State.Has(atspi.Focused))
	if b := v.scene.box(e.box); e.Role == atspi.Canvas || e.Role == "slider" {
		add(fmt.Sprintf("x %.3f to %.3f, y %.3f to %.3f", b.X, b.X+b.W, b.Y, b.Y+b.H), true)
	}
	return strings.Join(words, " ")
}

// name gives an element the ref that it had, if it is still what it was.
func (v *viewer) name(e *element) string {
	r := ref{e.Object, v.window, e.mark}
	if v.known[r] == "" {
		v.driver.LastRef++
		v.known[r] = fmt.Sprint("e", v.driver.LastRef)
	}
	v.driver.Refs[v.known[r]] = r
	return v.known[r]
}

// resolve finds the element of a ref as it is now.
func (d *driver) resolve(ctx context.Context, s *scene, name string) (*tree, *element, error) {
	r, known := d.Refs[name]
	if w := s.byID(r.Window); known && w != nil && w.granted {
		t := d.read(ctx, s, w)
		if e := t.last(func(e *element) bool { return e.Object == r.Object && e.mark == r.Mark && !e.box.Empty() }); e != nil {
			return t, e, nil
		}
	}
	return nil, nil, stale(fmt.Sprintf("%.20q", name))
}

// named finds a window by its id, its title or its class.
func (d *driver) named(s *scene, name string) (*window, error) {
	for _, w := range s.listed() {
		if name == fmt.Sprint("w", d.Windows[w.id]) && name != "w0" || act.Matches([]string{name}, w.title, w.class) {
			return w, nil
		}
	}
	return nil, refuse("no_window", fmt.Sprintf("there is no window %.80q", name), "Name one of those in this view.")
}
