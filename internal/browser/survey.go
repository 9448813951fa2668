package browser

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// mostFrames bounds the documents of one view.
const mostFrames = 30

// query says what to look for. The zero value is a view.
type query struct {
	// part, counted from 1, is of the whole text, or of its lines around those that contain find.
	part int
	find string
}

// sight is what the script's look returns.
type sight struct {
	Title, URL string
	Lines      []string
	// Refs has the script's own number for each line's element, of which Last is the highest so far.
	Refs        []int
	Last, Floor int
	Frames      []lineOfFrame
	// Near is set if only what is near the screen is there, and Cut if there is more than was asked for.
	Near, Cut       bool
	Screen, Screens int
}

type lineOfFrame struct {
	inner
	Line int
}

// glance is a look at one document that is under way.
type glance struct {
	sight
	nodes []node
	err   error
	done  chan struct{}
}

// survey is one look at a tab. Its documents are asked side by side, and put together in order.
type survey struct {
	*driver
	tab     *tab
	query   query
	glances map[*doc]*glance
}

// look returns a tab's lines, with those of its frames put in.
func (d *driver) look(ctx context.Context, t *tab, q query) (sight, error) {
	top, err := d.top(ctx, t)
	if err != nil {
		return sight{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	v, likely := survey{d, t, q, map[*doc]*glance{}}, []*doc{top}
	d.locked(func() {
		for _, c := range d.Docs {
			if c.Shown && c != top && d.Sessions[c.Session] == t.ID {
				likely, c.Shown = append(likely, c), false
			}
		}
	})
	for _, c := range likely {
		v.glance(ctx, c)
	}
	return v.assemble(ctx, top)
}

func (v survey) glance(ctx context.Context, c *doc) {
	if v.glances[c] != nil || len(v.glances) == mostFrames {
		return
	}
	g, args := &glance{done: make(chan struct{})}, params{"limit": partSize * max(v.query.part, 1), "whole": v.query.part > 0, "find": v.query.find}
	v.glances[c] = g
	v.locked(func() { args["next"], args["wary"] = v.NextRef, v.Wary })
	go func() {
		defer close(g.done)
		g.nodes, g.err = v.pierce(ctx, v.tab, c, func() ([]node, error) { return v.run(ctx, v.tab, c, "look", args, &g.sight) })
	}()
}

func (v survey) assemble(ctx context.Context, c *doc) (sight, error) {
	g := v.glances[c]
	if <-g.done; g.err != nil {
		return sight{}, g.err
	}
	s := g.sight
	if err := v.number(c, &s); err != nil {
		return sight{}, err
	}
	docs := make([]*doc, len(s.Frames))
	for i, frame := range s.Frames {
		if within := v.enter(c, frame.inner, g.nodes); within != nil && !slices.Contains(docs, within) {
			docs[i] = within
			v.glance(ctx, within)
		}
	}
	added := 0
	for i, frame := range s.Frames {
		inside, why, err := v.frame(ctx, docs[i])
		if err != nil {
			return sight{}, err
		}
		s.Lines[frame.Line+added] += why
		s.Lines = slices.Insert(s.Lines, frame.Line+added+1, inside.Lines...)
		added, s.Near, s.Cut = added+len(inside.Lines), s.Near || inside.Near, s.Cut || inside.Cut
	}
	return s, nil
}

// frame returns a frame's lines, indented, or else says why there are none.
func (v survey) frame(ctx context.Context, c *doc) (s sight, why string, err error) {
	if c == nil {
		return s, " (not loaded)", nil
	} else if v.glances[c] == nil {
		return s, " (left out)", nil
	}
	s, err = v.assemble(ctx, c)
	if errors.Is(err, errSilent) {
		return s, " (does not answer)", nil
	} else if errors.Is(err, errMoved) || isErrorPage(s.URL) {
		return sight{}, " (not loaded)", nil
	}
	for i, line := range s.Lines {
		s.Lines[i] = " " + line
	}
	return s, "", err
}

// number puts refs before the lines. The script runs beside the page, so what it says is checked.
func (d *driver) number(c *doc, s *sight) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(s.Refs) != len(s.Lines) || slices.ContainsFunc(s.Frames, func(f lineOfFrame) bool { return f.Line < 0 || f.Line >= len(s.Lines) }) {
		return errors.New("the page's view is malformed")
	}
	if count := s.Last - c.Named; count > 0 {
		d.NextRef = max(d.NextRef, s.Floor)
		c.Spans = append(c.Spans, span{d.NextRef, c.Named + 1, count})
		c.Named, d.NextRef = s.Last, d.NextRef+count
	}
	for i, own := range s.Refs {
		if own > 0 && own <= c.Named {
			s.Lines[i] = "e" + strconv.Itoa(c.ref(own)) + " " + s.Lines[i]
		}
	}
	c.Shown = true
	return nil
}

func isErrorPage(url string) bool { return strings.HasPrefix(url, "chrome-error:") }
