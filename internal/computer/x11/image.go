package x11

import "image"

// Copy draws a part of the screen, as a window has it, to the same place in a picture.
// The window has its corner at origin. What cannot be read is left as it was.
func (c *Conn) Copy(to *image.RGBA, w Window, origin image.Point, part image.Rectangle) {
	const zPixmap, strip = 2, 1 << 20
	if part = part.Intersect(to.Rect); part.Empty() {
		return
	}
	width := 4 * part.Dx()
	rows := max(1, strip/width)
	for top := part.Min.Y; top < part.Max.Y; top += rows {
		height := min(rows, part.Max.Y-top)
		data := c.ask(73, zPixmap, w, int16(part.Min.X-origin.X), int16(top-origin.Y), uint16(part.Dx()), uint16(height), ^uint32(0)).bytes(32, maxReply)
		if len(data) != width*height {
			return
		}
		for y := range height {
			from, row := data[y*width:][:width], to.Pix[to.PixOffset(part.Min.X, top+y):][:width]
			for i := 0; i < width; i += 4 {
				row[i], row[i+1], row[i+2], row[i+3] = from[i+2], from[i+1], from[i], 255
			}
		}
	}
}

// Drawn reports whether anything was drawn on the screen since it was last asked.
func (c *Conn) Drawn() bool {
	c.Sync()
	if !c.damaged {
		return false
	}
	c.damaged = false
	c.send(c.extensions[damage].opcode, 3, c.base+2, uint32(0), uint32(0))
	c.Sync()
	return true
}
