package config

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// Put returns a config.yaml with the setting at a path of keys changed or, if the
// value is a zero one, taken out. All other lines stay as they were.
func Put(file []byte, value any, path ...string) ([]byte, error) {
	if _, err := decode(bytes.NewReader(file), &Settings{}); err != nil {
		return nil, err
	}
	text, _ := ReadText(bytes.NewReader(file)) // decode has done both
	tree, _ := parser.ParseBytes([]byte(text), 0)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	var entries []*ast.MappingValueNode
	for _, doc := range tree.Docs {
		if top, ok := doc.Body.(*ast.MappingNode); ok {
			entries = top.Values
		}
	}
	if reflect.ValueOf(value).IsZero() {
		value = nil
	}
	lines := slices.Collect(strings.Lines(text))
	edited := strings.Join(put(lines, entries, len(lines), value, path), "")
	if _, err := decode(strings.NewReader(edited), &Settings{}); err != nil {
		return nil, err
	}
	if !reflect.DeepEqual(without(text, path), without(edited, path)) {
		return nil, errors.New("it is laid out in a way that cannot be changed safely; edit it by hand")
	}
	return withEndsOf(file, edited), nil
}

// put edits the lines of a mapping that has the given entries, and ends before a line.
func put(lines []string, entries []*ast.MappingValueNode, end int, value any, path []string) []string {
	first, indent := end, ""
	if len(entries) > 0 {
		indent = strings.Repeat(" ", entries[0].Key.GetToken().Position.Column-1)
	}
	if i := slices.IndexFunc(entries, func(e *ast.MappingValueNode) bool { return e.Key.GetToken().Value == path[0] }); i >= 0 {
		first, end = extent(lines, entries[i])
		if inner := entriesOf(entries[i]); len(path) > 1 && inner != nil {
			return put(lines, inner, end, value, path[1:])
		}
	}
	var added []string
	if value != nil {
		for _, key := range slices.Backward(path) {
			value = map[string]any{key: value}
		}
		text, _ := yaml.Marshal(value) // what comes of it is read again
		for line := range strings.Lines(string(text)) {
			added = append(added, indent+line)
		}
	}
	return slices.Replace(lines, first, end, added...)
}

// without returns all that a file says, but for what is at a path.
func without(text string, path []string) map[string]any {
	all := map[string]any{}
	_ = yaml.Unmarshal([]byte(text), &all) // decode has
	prune(all, path)
	if len(all) == 0 {
		return nil
	}
	return all
}

func prune(m map[string]any, path []string) {
	inner, _ := m[path[0]].(map[string]any)
	if len(path) > 1 {
		prune(inner, path[1:])
	}
	if len(path) == 1 || len(inner) == 0 {
		delete(m, path[0])
	}
}
