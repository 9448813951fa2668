package engine

import (
	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/browser"
	"github.com/belay/belay/internal/computer"
)

// kits lists the drivers. Making one starts nothing.
func (e *Engine) kits() []act.Kit {
	return []act.Kit{browser.Kit(), computer.Kit(e.Settings.Display)}
}
