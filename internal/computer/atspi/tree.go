package atspi

import (
	"image"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	prefix = "org.a11y.atspi."

	// MaxText is the most characters that Text reads, and maxValue the most that a node has.
	MaxText  = 20_000
	maxValue = 600
	maxNodes = 4000
	maxDepth = 60
	// Of more children than many, only those in sight are asked for.
	many    = 150
	inSight = 800
	// maxNames is how many of a bus's clients are looked at, and maxWindows how many windows of each.
	maxNames   = 500
	maxWindows = 50

	onScreen, inWindow = uint32(0), uint32(1)
)

// Windows returns those that a process shows, without their children. No other process is asked anything.
func (b *Bus) Windows(pid uint32, deadline time.Time) (windows []*Node, err error) {
	w := b.walk()
	known := b.pids
	b.pids = map[string]uint32{}
	found := func(name string, its uint32) {
		if b.pids[name] = its; its != pid || pid == 0 {
			return
		}
		b.ask(Object{name, "/org/a11y/atspi/accessible/root"}, prefix+"Accessible.GetChildren", "a(so)", func(d *decoder) {
			d.each(8, func() {
				if o := d.object(); len(windows) < maxWindows && o.Owner == name {
					n := &Node{Object: o}
					windows = append(windows, n)
					w.describe(n, func() {})
				}
			})
		})
	}
	b.ask(daemon(), "org.freedesktop.DBus.ListNames", "as", func(d *decoder) {
		var names []string
		d.each(4, func() { names = append(names, d.text()) })
		names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, ":") })
		for _, name := range names[:min(len(names), maxNames)] {
			if its, ok := known[name]; ok {
				found(name, its)
			} else {
				b.ask(daemon(), "org.freedesktop.DBus.GetConnectionUnixProcessID", "u", func(d *decoder) { found(name, d.number()) }, name)
			}
		}
	})
	err = b.run(deadline)
	return slices.DeleteFunc(windows, hidden), err
}

// Fill reads all that is shown in some windows. An element that two have goes to the first.
// It reports whether that was all. After an error the windows have what was read until then.
func (b *Bus) Fill(windows []*Node, deadline time.Time) (whole bool, err error) {
	w := b.walk()
	for _, n := range windows {
		if err == nil {
			w.children(n, 0)
			err = b.run(deadline)
		}
		prune(n)
	}
	return err == nil && !w.cut, err
}

// Again reads an element anew, without its children. One that has gone has no state.
func (b *Bus) Again(o Object, deadline time.Time) (*Node, error) {
	n := &Node{Object: o}
	b.walk().describe(n, func() {})
	return n, b.run(deadline)
}

// Text reads up to MaxText characters of a node, from an offset, and says how many it has.
func (b *Bus) Text(n *Node, offset int, deadline time.Time) (text string, length int, err error) {
	if !n.Unread {
		b.get(n.Object, "Text", "CharacterCount", "i", func(d *decoder) {
			length = d.integer()
			from := min(offset, length)
			b.ask(n.Object, prefix+"Text.GetText", "s", func(d *decoder) { text = d.text() }, int32(from), int32(min(length, from+MaxText)))
		})
	}
	err = b.run(deadline)
	return text, length, err
}

func hidden(n *Node) bool { return !n.State.Has(Showing) }

func prune(n *Node) {
	n.Children = slices.DeleteFunc(n.Children, hidden)
	for _, child := range n.Children {
		prune(child)
	}
}

// walk is one reading of a tree, which may be endless or have loops.
type walk struct {
	*Bus
	seen map[Object]bool
	cut  bool
}

func (b *Bus) walk() *walk { return &walk{Bus: b, seen: map[Object]bool{}} }

// describe reads a node if it is shown, and then goes on.
func (w *walk) describe(n *Node, then func()) {
	w.ask(n.Object, prefix+"Accessible.GetState", "au", func(d *decoder) {
		d.number()
		coordinates := onScreen
		if n.State = State(d.number()) | State(d.number())<<32; n.ofGTK4() {
			if coordinates = inWindow; n.State.Has(visible) {
				n.State |= Showing
			}
		}
		if hidden(n) {
			return
		}
		w.ask(n.Object, prefix+"Accessible.GetRole", "u", func(d *decoder) {
			n.Role = roleOf(d.number())
			w.name(n)
			w.value(n)
		})
		w.ask(n.Object, prefix+"Component.GetExtents", "(iiii)", func(d *decoder) {
			const far = 1 << 20 // what is scrolled away may be at the end of the numbers
			corner, size := image.Pt(d.integer(), d.integer()), image.Pt(d.integer(), d.integer())
			if corner.In(image.Rect(-far, -far, far, far)) && size.In(image.Rect(0, 0, far, far)) {
				n.Box = image.Rectangle{corner, corner.Add(size)}
			}
			then()
		}, coordinates)
	})
}

// ofGTK4 tells that toolkit by its paths. It has no places on the screen, and at first called only windows showing.
func (o Object) ofGTK4() bool { return !strings.HasPrefix(o.Path, "/org/a11y/atspi/") }

// name takes a node's own, or else its label's, or else its description.
func (w *walk) name(n *Node) {
	read := func(of Object, property string, otherwise func()) {
		w.get(of, "Accessible", property, "s", func(d *decoder) {
			if n.Name = clip(d.text()); n.Name == "" {
				otherwise()
			}
		})
	}
	described := func() { read(n.Object, "Description", func() {}) }
	labelled := func() {
		w.ask(n.Object, prefix+"Accessible.GetRelationSet", "a(ua(so))", func(d *decoder) {
			const labelledBy = 2
			var label Object
			d.each(8, func() {
				relation := d.number()
				d.each(8, func() {
					if o := d.object(); relation == labelledBy && o.Owner == n.Owner {
						label = o
					}
				})
			})
			if label == (Object{}) {
				described()
			} else {
				read(label, "Name", described)
			}
		})
	}
	read(n.Object, "Name", func() {
		if !slices.Contains([]string{"", Viewport, Scrollbar, Text, "cell"}, n.Role) {
			labelled()
		}
	})
}

func clip(text string) string {
	if runes := []rune(text); len(runes) > maxValue {
		return string(runes[:maxValue]) + "…"
	}
	return text
}

func (w *walk) value(n *Node) {
	// GTK 4 can pass a masked field off as a plain one, and tell its text.
	if n.Unread = n.Role == Password || n.Role == Textbox && n.ofGTK4() && !n.State.Has(MultiLine); n.Unread && n.Role != Password {
		return
	}
	switch n.Role {
	case Password:
		w.get(n.Object, "Text", "CharacterCount", "i", func(d *decoder) { n.Filled = d.integer() > 0 })
	case Textbox, Terminal, "spinbutton", "paragraph":
		w.get(n.Object, "Text", "CharacterCount", "i", func(d *decoder) {
			from, to := 0, d.integer()
			if n.Cut = to > maxValue; n.Cut && n.Role == Terminal {
				from = to - maxValue
			}
			if to > 0 {
				w.ask(n.Object, prefix+"Text.GetText", "s", func(d *decoder) { n.Value = clip(d.text()) }, int32(from), int32(min(to, from+maxValue)))
			}
		})
	case "slider", "progressbar", Scrollbar:
		w.get(n.Object, "Value", "CurrentValue", "d", func(d *decoder) {
			now := d.float()
			w.get(n.Object, "Value", "MaximumValue", "d", func(d *decoder) {
				n.Value = strconv.FormatFloat(now, 'g', 6, 64) + " of " + strconv.FormatFloat(d.float(), 'g', 6, 64)
			})
		})
	}
}

func (w *walk) children(n *Node, depth int) {
	w.get(n.Object, "Accessible", "ChildCount", "i", func(d *decoder) {
		switch count := d.integer(); {
		case count <= 0:
		case depth == maxDepth:
			w.cut = true
		case count > many:
			w.sample(n, count, depth)
		default:
			w.ask(n.Object, prefix+"Accessible.GetChildren", "a(so)", func(d *decoder) {
				d.each(8, func() { w.adopt(n, d.object(), depth) })
			})
		}
	})
}

// adopt never follows a tree into another program.
func (w *walk) adopt(parent *Node, o Object, depth int) {
	if w.cut = w.cut || len(w.seen) == maxNodes; len(w.seen) == maxNodes || w.seen[o] || o.Owner != parent.Owner {
		return
	}
	n := &Node{Object: o}
	w.seen[o], parent.Children = true, append(parent.Children, n)
	w.describe(n, func() { w.children(n, depth+1) })
}

// sample finds which children of a long list are in sight, by asking what is at some
// points down its box. It takes those, their neighbours, and the first, which are the headings.
func (w *walk) sample(n *Node, count, depth int) {
	const points, margin, headings = 16, 40, 20
	var found []int
	left := points
	probed := func() {
		if left--; left > 0 {
			return
		} else if len(w.queue) > 4*maxNodes {
			w.cut = true
			return
		}
		from, to := 0, many
		if len(found) > 0 {
			from, to = slices.Min(found)-margin, slices.Max(found)+margin
		}
		from = max(from, headings)
		to = min(to, count, from+inSight)
		n.Omitted = count - headings - max(0, to-from)
		for _, span := range [][2]int{{0, headings}, {from, to}} {
			for i := span[0]; i < span[1]; i++ {
				w.ask(n.Object, prefix+"Accessible.GetChildAtIndex", "(so)", func(d *decoder) { w.adopt(n, d.object(), depth) }, int32(i))
			}
		}
	}
	for i := range points {
		x, y := n.Box.Min.X+min(8, n.Box.Dx()/2), n.Box.Min.Y+(n.Box.Dy()-3)*i/(points-1)+1
		w.ask(n.Object, prefix+"Component.GetAccessibleAtPoint", "(so)", func(d *decoder) {
			o := d.object()
			if o.Owner != n.Owner || strings.HasSuffix(o.Path, "/null") {
				probed()
				return
			}
			w.ask(o, prefix+"Accessible.GetIndexInParent", "i", func(d *decoder) {
				if index := d.integer(); index >= headings {
					found = append(found, index)
				}
				probed()
			})
		}, int32(x), int32(y), onScreen)
	}
}
