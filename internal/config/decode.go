package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/belay/belay/internal/saved"
)

// Real settings are far below these limits.
const (
	maxSize    = 256 << 10
	maxNesting = 200
)

// List is a list of strings, which a person may also write as just one.
type List []string

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (l *List) UnmarshalYAML(node ast.Node) error {
	nodes := []ast.Node{node}
	if seq, ok := node.(*ast.SequenceNode); ok {
		nodes = seq.Values
	}
	*l = nil
	for _, n := range nodes {
		switch n := n.(type) {
		case *ast.NullNode:
		case *ast.LiteralNode:
			*l = append(*l, strings.TrimSpace(n.Value.Value))
		case *ast.StringNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode:
			*l = append(*l, n.GetToken().Value) // `true` is a command here
		default:
			return fmt.Errorf(`line %d: put the value in quotes, as in "*_test.go"`, n.GetToken().Position.Line)
		}
	}
	return nil
}

// ReadText reads a file of settings, within the limits.
func ReadText(r io.Reader) (string, error) {
	data, err := io.ReadAll(saved.Reader(io.LimitReader(r, maxSize+1)))
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", ":\u00a0", ": ").Replace(string(data))
	switch {
	case err != nil:
		return "", err
	case len(data) > maxSize:
		return "", fmt.Errorf("settings may have %d KiB at most", maxSize>>10)
	case nesting(text) > maxNesting:
		return "", fmt.Errorf("settings may nest %d deep at most", maxNesting)
	}
	return text, nil
}

// decode reads settings, and returns the keys at their top level.
func decode(r io.Reader, s *Settings) (keys []string, err error) {
	if keys, err = Decode(r, s); err != nil {
		return nil, err
	}
	return keys, s.check()
}

// Decode reads any file of settings into a struct, and returns the keys at its top level.
func Decode(r io.Reader, into any) (keys []string, err error) {
	known := keysOf(reflect.TypeOf(into))
	text, err := ReadText(r)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseBytes([]byte(text), 0)
	if err != nil {
		return nil, explain(err, known)
	}
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.NullType || doc.Body.Type() == ast.CommentType {
			continue
		}
		// An alias can blow a small file up, and is what an unquoted *.go reads as.
		if aliases := ast.Filter(ast.AliasType, doc.Body); len(aliases) > 0 {
			return nil, fmt.Errorf(`line %d: put a value that begins with * in quotes, as in "*_test.go"`, aliases[0].GetToken().Position.Line)
		}
		if err := checkUnits(doc.Body, known); err != nil {
			return nil, err
		}
		if err := yaml.NodeToValue(doc.Body, into, yaml.DisallowUnknownField()); err != nil {
			return nil, explain(err, known)
		}
		if mapping, ok := doc.Body.(*ast.MappingNode); ok {
			for _, entry := range mapping.Values {
				keys = append(keys, entry.Key.GetToken().Value)
			}
		}
	}
	return keys, nil
}

// checkUnits comes first, since the decoder rounds some wrong values and explains none.
func checkUnits(body ast.Node, known map[string]reflect.Type) error {
	var entries ownEntries
	ast.Walk(&entries, body)
	for _, entry := range entries {
		value, err := entry.Value.GetToken(), error(nil)
		switch kind := known[entry.Key.GetToken().Value]; {
		case entry.Value.Type() == ast.NullType, entry.Value.Type() == ast.MappingType:
		case kind == nil:
		case kind.Kind() == reflect.Bool && entry.Value.Type() != ast.BoolType:
			err = fmt.Errorf("write true or false, and not %s", value.Value)
		case kind == reflect.TypeFor[Size]():
			err = new(Size).Set(value.Value)
		case kind == reflect.TypeFor[time.Duration]():
			if _, bad := time.ParseDuration(value.Value); bad != nil {
				err = fmt.Errorf("%s is no duration; write it with a unit, as in 90s, 30m or 720h", value.Value)
			}
		case entry.Value.Type() == ast.IntegerType:
		case kind.Kind() == reflect.Int, kind.Kind() == reflect.Int64, kind.Kind() == reflect.Float64 && entry.Value.Type() != ast.FloatType:
			err = fmt.Errorf("write a plain number, such as 1000, and not %s", value.Value)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", value.Position.Line, err)
		}
	}
	return nil
}

// ownEntries gathers the entries whose keys are Belay's. Those of servers and scripts are largely the user's.
type ownEntries []*ast.MappingValueNode

func (o *ownEntries) Visit(node ast.Node) ast.Visitor {
	if entry, ok := node.(*ast.MappingValueNode); ok {
		if key := entry.Key.GetToken().Value; key == "mcp" || key == "tools" {
			return nil
		}
		*o = append(*o, entry)
	}
	return o
}

func nesting(text string) (deepest int) {
	depth := 0
	for _, c := range text {
		switch c {
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth--
		}
	}
	return deepest
}

// explain gives an error the line that it is about, and an unknown key the nearest known one.
func explain(err error, known map[string]reflect.Type) error {
	e, ok := errors.AsType[yaml.Error](err)
	if !ok || e.GetToken() == nil {
		return err
	}
	message := e.GetMessage()
	if _, unknown := errors.AsType[*yaml.UnknownFieldError](err); unknown {
		key := e.GetToken().Value
		message = fmt.Sprintf("there is no setting %q; did you mean %q?", key, nearest(key, slices.Sorted(maps.Keys(known))))
	}
	return fmt.Errorf("line %d: %s", e.GetToken().Position.Line, message)
}

// keysOf maps the keys at any depth of a type to their own types.
func keysOf(t reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	if t == reflect.TypeFor[Servers]() { // they know their own keys
		return keys
	}
	switch t.Kind() {
	case reflect.Map, reflect.Pointer, reflect.Slice:
		return keysOf(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" {
				keys[name] = field.Type
			}
			maps.Copy(keys, keysOf(field.Type))
		}
	}
	return keys
}

func nearest(word string, known []string) string {
	distance := func(to string) int { return levenshtein.ComputeDistance(strings.ToLower(word), to) }
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}
