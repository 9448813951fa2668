package engine

import (
	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/computer"
)

// kits lists the drivers. Making one starts nothing.
func (e *Engine) kits() []act.Kit {
	return []act.Kit{computer.Kit(e.Settings.Display)}
}
