package config

import "cmp"

// Subagents bounds the tree of a task's children.
type Subagents struct {
	// Depth is how many levels may lie below a task.
	Depth int `yaml:"depth,omitempty"`
	// Total counts the children on all of them.
	Total int `yaml:"total,omitempty"`
	// Parallel counts those that work at once on each.
	Parallel int `yaml:"parallel,omitempty"`
}

func (s Subagents) orDefault() Subagents {
	return Subagents{Depth: cmp.Or(s.Depth, 3), Total: cmp.Or(s.Total, 2000), Parallel: cmp.Or(s.Parallel, 32)}
}
