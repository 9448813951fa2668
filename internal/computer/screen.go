package computer

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"time"

	"github.com/belay/belay/internal/act"
)

func blank(img *image.RGBA, part image.Rectangle) {
	draw.Draw(img, part, image.NewUniform(color.Gray{Y: 96}), image.Point{}, draw.Src)
}

// capture takes the screen. Of the user's own it takes only the granted windows, and of those only what nothing lies over.
func (d *driver) capture() (img *image.RGBA, s *scene) {
	d.x.Alone(func() {
		s = d.scene()
		img = image.NewRGBA(s.screen)
		if blank(img, s.screen); !d.own {
			d.x.Copy(img, d.x.Root, image.Point{}, s.screen)
			return
		}
		for _, w := range slices.Backward(s.windows) {
			if !w.invisible {
				blank(img, w.outer)
			}
			if w.granted {
				d.x.Copy(img, w.id, w.box.Min, w.box.Intersect(w.outer))
			}
		}
	})
	return img, s
}

// picture is the screen as the model may see it.
func (d *driver) picture(ctx context.Context) *image.RGBA {
	// What is private may move meanwhile, so it is covered both where it was and where it is.
	parts := d.privateParts(ctx, d.scene())
	drawn := d.changes()
	img, s := d.capture()
	if d.changes() != drawn || len(d.typed) > 0 {
		parts = append(parts, d.privateParts(ctx, s)...)
	}
	for _, part := range parts {
		blank(img, part)
	}
	return img
}

func (d *driver) Shot(ctx context.Context) (act.Picture, error) {
	var img *image.RGBA
	if err := d.locked(func() error {
		img = d.picture(ctx)
		return nil
	}); err != nil {
		return act.Picture{}, err
	}
	return act.Encode(img), nil
}

func (d *driver) Watch(ctx context.Context, show func(act.Frame)) error {
	const frame = 100 * time.Millisecond
	var last *image.RGBA
	for seen := -1; ; {
		var (
			img   *image.RGBA
			title string
		)
		err := d.locked(func() error {
			if d.changes() != seen {
				if w := d.front(d.observe()); w != nil {
					title = w.title
				}
				seen = d.changes()
				img, _ = d.capture()
			}
			return nil
		})
		if err != nil {
			return err
		} else if img != nil && (last == nil || !slices.Equal(img.Pix, last.Pix)) { // the user's other windows draw too
			last = img
			show(act.Frame{Picture: act.Encode(img), Title: title})
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(frame):
		}
	}
}

// Input keeps a person to the granted windows too, as they may be far from the user's desktop.
func (d *driver) Input(ctx context.Context, in act.Input) error {
	return d.locked(func() error {
		if in.Type == act.KeyPress || in.Type == act.TextInput {
			return d.personTypes(ctx, in)
		}
		p := d.scene().pixel(in.X, in.Y)
		switch in.Type {
		case act.PointerDown:
			d.release()
			return d.point(p, nil, func(s *scene, w *window) error {
				d.press(s, w, button(in.Button))
				return nil
			})
		case act.Wheel:
			return d.personScrolls(p, in)
		case act.PointerUp:
			defer d.release()
		}
		_ = d.point(p, nil, nil) // to stray from the windows is no fault
		return nil
	})
}

func (d *driver) personScrolls(p image.Point, in act.Input) error {
	const notch = 100 // pixels, as browsers count
	by, wheel := in.DY, byte(wheelUp)
	if math.Abs(in.DX) > math.Abs(in.DY) {
		by, wheel = in.DX, wheelLeft
	}
	if by > 0 {
		wheel++
	}
	return d.turn(p, nil, wheel, int(math.Ceil(min(math.Abs(by)/notch, 100))))
}

func (d *driver) personTypes(ctx context.Context, in act.Input) error {
	chords, err := spell(in.Text)
	if in.Type == act.KeyPress {
		var c chord
		if c, err = parseChord(in.Key); c.moves() {
			for field := range d.typed {
				d.typed[field] += "\n"
			}
		} else if c.writes() {
			in.Text = in.Key
		}
		chords = []chord{c}
	}
	if err == nil && in.Text != "" {
		err = d.confide(ctx, in.Text)
	}
	for sent := 0; err == nil && len(chords) > 0; chords = chords[sent:] {
		if sent, err = d.strike(nil, chords); err == nil && sent < len(chords) && chords[sent-1].moves() {
			err = d.confide(ctx, in.Text) // the rest may go to another field
		}
	}
	return err
}
