package files

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // registers its decoder
	"image/jpeg"
	"image/png"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers its decoder
)

const (
	// What is sent. A provider that rejects one image rejects every later request too.
	maxImageSide  = 2000
	maxImageBytes = 3_500_000 // under 5 MB in base64

	// What is decoded.
	maxImageFile   = 32 << 20
	maxImagePixels = 50_000_000
)

func isImage(head []byte) bool {
	at := func(i int, magic string) bool { return bytes.HasPrefix(head[min(i, len(head)):], []byte(magic)) }
	return at(0, "\x89PNG\r\n\x1a\n") || at(0, "\xff\xd8\xff") ||
		at(0, "RIFF") && at(8, "WEBPVP8") ||
		(at(0, "GIF87a") || at(0, "GIF89a")) && isBinary(head) // a text can start so too
}

// ReadPicture is Picture for a file.
func ReadPicture(path string) (Result, error) {
	data, err := load(path, maxImageFile)
	if err != nil {
		return Result{}, err
	}
	return Picture(data)
}

// Picture checks an image, and shrinks it to what every provider takes.
func Picture(data []byte) (Result, error) {
	data = withoutBadChunks(data)
	img, format, err := DecodeImage(data)
	if err != nil {
		return Result{}, err
	}
	size := img.Bounds().Size()
	text := fmt.Sprintf("%s image, %dx%d", format, size.X, size.Y)
	// Some providers reject a GIF that moves, so a GIF is always sent as its first frame.
	if side := max(size.X, size.Y); side > maxImageSide || len(data) > maxImageBytes || format == "gif" {
		for side = min(side, maxImageSide); ; side = side * 3 / 4 {
			img = Shrink(img, side)
			if data, format, err = encodeImage(img, format); err != nil {
				return Result{}, err
			}
			if len(data) <= maxImageBytes {
				break
			}
		}
	}
	if shown := img.Bounds().Size(); shown != size {
		text += fmt.Sprintf(", shown at %dx%d", shown.X, shown.Y)
	}
	return Result{Text: "[" + text + "]", Image: data, MediaType: "image/" + format}, nil
}

// DecodeImage decodes every pixel: a good header says nothing of the rest.
func DecodeImage(data []byte) (image.Image, string, error) {
	const convert = "Convert it to a small PNG with bash, and read that."
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err == nil && int64(config.Width)*int64(config.Height) > maxImagePixels {
		return nil, "", fail("too_large", convert, "an image of %dx%d is over the limit of %d megapixels",
			config.Width, config.Height, maxImagePixels/1_000_000)
	}
	img, format, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, "", fail("bad_image", convert, "the image cannot be decoded: %v", err)
	}
	if img.Bounds().Empty() {
		return nil, "", fail("bad_image", convert, "the image has no pixels")
	}
	return img, format, nil
}

// Shrink scales img until no side is longer than side. It halves at most in
// one step, so that every pixel counts and thin lines survive; x/image's kernels
// would do as well in one, but with hundreds of megabytes of scratch space.
func Shrink(img image.Image, side int) image.Image {
	size := img.Bounds().Size()
	longest := max(size.X, size.Y)
	for now := longest; now > side; {
		now = max(side, (now+1)/2)
		scale := func(n int) int { return max(1, int(int64(n)*int64(now)/int64(longest))) }
		smaller := image.NewRGBA(image.Rect(0, 0, scale(size.X), scale(size.Y)))
		draw.ApproxBiLinear.Scale(smaller, smaller.Rect, img, img.Bounds(), draw.Src, nil)
		img = smaller
	}
	return img
}

// encodeImage prefers PNG, which keeps text sharp, unless img was a JPEG or is too large so.
func encodeImage(img image.Image, was string) (data []byte, format string, err error) {
	var out bytes.Buffer
	if was != "jpeg" {
		if err := png.Encode(&out, img); err != nil || out.Len() <= maxImageBytes {
			return out.Bytes(), "png", err
		}
		out.Reset()
	}
	opaque := image.NewRGBA(img.Bounds())
	draw.Draw(opaque, opaque.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(opaque, opaque.Rect, img, opaque.Rect.Min, draw.Over)
	err = jpeg.Encode(&out, opaque, &jpeg.Options{Quality: 85})
	return out.Bytes(), "jpeg", err
}
