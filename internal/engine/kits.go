package engine

import "github.com/belay/belay/internal/act"

// kits lists the drivers. Making one starts nothing.
func (e *Engine) kits() []act.Kit {
	return []act.Kit{}
}
