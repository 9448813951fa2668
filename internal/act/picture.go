package act

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	_ "image/png" // registers its decoder
	"math"

	"golang.org/x/image/draw"

	"github.com/belay/belay/internal/guest/files"
)

// Picture is a JPEG or a PNG.
type Picture struct {
	MediaType string
	Data      []byte
}

// Encode makes a picture of an image.
func Encode(img image.Image) Picture {
	var out bytes.Buffer
	_ = jpeg.Encode(&out, img, &jpeg.Options{Quality: 80}) // only a side of over 65,535 pixels fails
	return Picture{"image/jpeg", out.Bytes()}
}

// Fit scales a picture down until it has no longer side and no more pixels than these.
func (p Picture) Fit(side, pixels int) (Picture, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(p.Data))
	if err != nil {
		return p, fmt.Errorf("the screenshot cannot be decoded: %w", err)
	}
	longest := max(size.Width, size.Height)
	side = min(side, int(float64(longest)*math.Sqrt(float64(pixels)/float64(size.Width*size.Height))))
	img, _, err := files.DecodeImage(p.Data) // all of it, as a provider that rejects one image rejects every later request
	if err != nil || longest <= side {
		return p, err
	}
	return Encode(files.Shrink(img, side)), nil
}

// Cover paints boxes over, so that nothing in them can be read.
func (p Picture) Cover(boxes ...Box) (Picture, error) {
	if len(boxes) == 0 {
		return p, nil
	}
	return p.paint(func(canvas *image.RGBA) {
		for _, b := range boxes {
			draw.Draw(canvas, b.in(canvas.Rect), image.NewUniform(color.Gray{Y: 96}), image.Point{}, draw.Src)
		}
	})
}

// Mark draws a frame around a box, or around a point if the box is empty.
func (p Picture) Mark(b Box) (Picture, error) {
	const gap, width = 4, 3
	return p.paint(func(canvas *image.RGBA) {
		inner := b.in(canvas.Rect).Inset(-gap)
		outer := inner.Inset(-width)
		for _, edge := range []image.Rectangle{
			image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, inner.Min.Y), image.Rect(outer.Min.X, inner.Max.Y, outer.Max.X, outer.Max.Y),
			image.Rect(outer.Min.X, outer.Min.Y, inner.Min.X, outer.Max.Y), image.Rect(inner.Max.X, outer.Min.Y, outer.Max.X, outer.Max.Y),
		} {
			draw.Draw(canvas, edge, image.NewUniform(color.RGBA{R: 230, A: 255}), image.Point{}, draw.Src)
		}
	})
}

func (p Picture) paint(on func(*image.RGBA)) (Picture, error) {
	img, _, err := files.DecodeImage(p.Data)
	if err != nil {
		return Picture{}, err
	}
	canvas := image.NewRGBA(img.Bounds())
	draw.Draw(canvas, canvas.Rect, img, canvas.Rect.Min, draw.Src)
	on(canvas)
	return Encode(canvas), nil
}

// in returns the pixels that a box touches.
func (b Box) in(r image.Rectangle) image.Rectangle {
	w, h := float64(r.Dx()), float64(r.Dy())
	return image.Rect(int(b.X*w), int(b.Y*h), int(math.Ceil((b.X+b.W)*w)), int(math.Ceil((b.Y+b.H)*h)))
}
