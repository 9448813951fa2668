package config

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// MaxSide is the most pixels that a side of a Display may have.
const MaxSide = 4096

// Display describes the virtual one of a sandbox.
type Display struct {
	// Resolution is written as in `1280x720`, which is the default.
	Resolution string `yaml:"resolution,omitempty"`
	// Scale is how many pixels programs draw for each of theirs. By default it goes by the resolution.
	Scale int `yaml:"scale,omitempty"`
}

// Size fills in the defaults. The usual scale leaves programs about the room that they have at 1280x720.
func (d Display) Size() (width, height, scale int) {
	across, down, _ := strings.Cut(strings.NewReplacer("X", "x", "×", "x", "*", "x").Replace(cmp.Or(d.Resolution, "1280x720")), "x")
	width, _ = strconv.Atoi(strings.TrimSpace(across))
	height, _ = strconv.Atoi(strings.TrimSpace(down))
	return width, height, cmp.Or(d.Scale, max(1, min(width/1280, height/720)))
}

func (d Display) check() error {
	switch width, height, scale := d.Size(); {
	case min(width, height) < 480 || max(width, height) > MaxSide:
		return fmt.Errorf("write display.resolution as in 1280x720, with each side from 480 to %d; %.40q is not", MaxSide, d.Resolution)
	case scale < 1 || scale > 4:
		return fmt.Errorf("display.scale has to be 1, 2, 3 or 4, and not %d", scale)
	}
	return nil
}
