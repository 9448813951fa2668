package config

import (
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// Recall says what tasks remember.
type Recall string

// Tasks have no memory, or also search the past tasks of their own project, or those of all.
const (
	RecallOff     Recall = "off"
	RecallProject Recall = "project"
	RecallAll     Recall = "all"
)

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (r *Recall) UnmarshalYAML(node ast.Node) error {
	token := node.GetToken()
	switch word := Recall(strings.ToLower(token.Value)); word {
	case RecallOff, "false", "no":
		*r = RecallOff
	case RecallProject, "true", "yes", "on":
		*r = RecallProject
	case RecallAll:
		*r = RecallAll
	default:
		return at(node, "write off, project or all, and not %s", token.Value)
	}
	return nil
}
