package browser

import (
	"bytes"
	"context"
	"errors"
	"image/jpeg"
	"image/png"
	"path"
	"strings"

	"github.com/belay/belay/internal/act"
)

// tallest bounds a picture of a whole page, in pixels.
const tallest = 8000

func (d *driver) size() (width, height float64) {
	d.locked(func() { width, height = float64(d.Width), float64(d.Height) })
	return width, height
}

func (d *driver) resize(session string) *reply {
	return d.send(session, "Emulation.setDeviceMetricsOverride", params{"width": d.Width, "height": d.Height, "deviceScaleFactor": 1, "mobile": false})
}

func (d *driver) planResize(_ context.Context, a args) (act.Action, deed, error) {
	if min(a.Width, a.Height) < 200 || max(a.Width, a.Height) > 4000 {
		return act.Action{}, nil, invalid("width and height run from 200 to 4000")
	}
	return looking(func(ctx context.Context) (act.Outcome, error) {
		var resized *reply
		d.locked(func() {
			d.Width, d.Height = a.Width, a.Height
			for _, t := range d.Tabs {
				if r := d.resize(t.Session); t.ID == d.Current {
					resized = r
				}
			}
		})
		if resized != nil {
			_ = d.await(ctx, d.current(), resized, d.patience.answer, nil) // the view says what is wrong
		}
		return d.observe(ctx, query{})
	})
}

// covers lists the boxes in a document and its frames that a picture must not show.
func (d *driver) covers(ctx context.Context, t *tab, c *doc) ([]act.Box, error) {
	var found struct {
		Boxes  []act.Box
		Frames []struct {
			inner
			Box act.Box
		}
	}
	var wary bool
	d.locked(func() { wary = d.Wary })
	nodes, err := d.run(ctx, t, c, "covers", params{"wary": wary}, &found)
	for _, frame := range found.Frames {
		within := d.enter(c, frame.inner, nodes)
		if within == nil {
			continue
		}
		boxes, err := d.covers(ctx, t, within)
		if err != nil && wary {
			found.Boxes = append(found.Boxes, frame.Box)
		}
		for _, box := range boxes {
			found.Boxes = append(found.Boxes, frame.box(box))
		}
	}
	return found.Boxes, err
}

// picture is of the screen or, with full and nothing to cover, of the whole page.
func (d *driver) picture(ctx context.Context, t *tab, format string, full bool) (act.Picture, error) {
	c, err := d.top(ctx, t)
	if err != nil {
		return act.Picture{}, err
	}
	// Before and after, in case a field moves or goes as the picture is taken.
	boxes, err := d.covers(ctx, t, c)
	width, height := d.size()
	how := params{"format": format, "optimizeForSpeed": format == "jpeg"}
	if full && err == nil && len(boxes) == 0 {
		var extent float64
		_, err = d.run(ctx, t, c, "extent", nil, &extent)
		how["captureBeyondViewport"], how["clip"] = true, params{"x": 0, "y": 0, "width": width, "height": min(max(extent, height), tallest), "scale": 1}
	}
	var shot struct{ Data []byte }
	if err == nil {
		err = d.ask(ctx, t, "Page.captureScreenshot", how, &shot)
	}
	var wary bool
	if d.locked(func() { wary = d.Wary }); err == nil && (wary || len(boxes) > 0) {
		var after []act.Box
		if c, err = d.top(ctx, t); err == nil {
			after, err = d.covers(ctx, t, c)
		}
		boxes = append(boxes, after...)
	}
	if err != nil {
		return act.Picture{}, err
	}
	for i, b := range boxes {
		boxes[i] = act.Box{X: b.X / width, Y: b.Y / height, W: b.W / width, H: b.H / height}
	}
	return act.Picture{MediaType: "image/" + format, Data: shot.Data}.Cover(boxes...)
}

func (d *driver) Shot(ctx context.Context) (p act.Picture, err error) {
	t := d.current()
	if t == nil {
		return p, errors.New("the browser shows no page")
	}
	p, err = d.picture(ctx, t, "jpeg", false)
	d.mu.Lock()
	defer d.mu.Unlock()
	if err == nil {
		d.lastShot = p
	} else if t.Dialog != nil && d.lastShot.Data != nil {
		return d.lastShot, nil
	}
	return p, err
}

func (d *driver) planScreenshot(ctx context.Context, a args) (act.Action, deed, error) {
	format := "jpeg"
	switch strings.ToLower(path.Ext(a.Path)) {
	case ".png":
		format = "png"
	case ".jpg", ".jpeg":
	default:
		if a.Path != "" {
			return act.Action{}, nil, invalid("path must end in .png or .jpg")
		}
	}
	t, _, err := d.usable(ctx)
	if err != nil {
		return act.Action{}, nil, err
	}
	return looking(func(ctx context.Context) (act.Outcome, error) {
		p, err := d.picture(ctx, t, format, a.FullPage)
		if err == nil && format == "png" && p.MediaType != "image/png" {
			p, err = asPNG(p)
		}
		return act.Outcome{Site: d.site(), Picture: &p, SaveAs: a.Path}, d.miss(ctx, spot{}, err)
	})
}

func asPNG(p act.Picture) (act.Picture, error) {
	img, err := jpeg.Decode(bytes.NewReader(p.Data))
	if err != nil {
		return p, err
	}
	var out bytes.Buffer
	err = png.Encode(&out, img)
	return act.Picture{MediaType: "image/png", Data: out.Bytes()}, err
}
