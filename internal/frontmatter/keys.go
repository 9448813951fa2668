package frontmatter

import (
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/ast"
)

// respell gives the keys of a mapping, and those of its metadata, their usual spelling.
func respell(node ast.Node) {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		return
	}
	for _, entry := range mapping.Values {
		if key, ok := entry.Key.(*ast.StringNode); ok {
			key.Value = usual(key.Value)
			if key.Token.Value = key.Value; key.Value == "metadata" {
				respell(entry.Value)
			}
		}
	}
}

// usual spells a key in small letters, with hyphens between its words.
func usual(key string) string {
	if !strings.ContainsFunc(key, func(r rune) bool { return unicode.IsUpper(r) || r == '_' || r == ' ' }) {
		return key
	}
	var out strings.Builder
	previous := ' '
	for _, r := range key {
		if r == '_' || r == ' ' {
			r = '-'
		} else if unicode.IsUpper(r) && unicode.IsLower(previous) {
			out.WriteByte('-')
		}
		out.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return out.String()
}
