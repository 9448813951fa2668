package config

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"github.com/belay/belay/internal/near"
)

// shape holds a file against the struct that it is for. It comes before the
// decoder, which rounds some wrong values and explains none.
type shape struct{ top reflect.Type }

func at(node ast.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", node.GetToken().Position.Line, fmt.Errorf(format, args...))
}

// check finds the first fault of a node, which is the value of key.
func (s shape) check(node ast.Node, t reflect.Type, key string) error {
	if anchor, ok := node.(*ast.AnchorNode); ok {
		node = anchor.Value
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch reflect.New(t).Interface().(type) {
	case *Size: // its text is tried below, where the line is known
	case *any, yaml.NodeUnmarshaler, yaml.BytesUnmarshaler, yaml.InterfaceUnmarshaler, encoding.TextUnmarshaler:
		return nil
	}
	mapping, isMapping := node.(*ast.MappingNode)
	sequence, isSequence := node.(*ast.SequenceNode)
	switch kind := t.Kind(); {
	case node == nil || node.Type() == ast.NullType:
	case node.Type() == ast.TagType:
		return at(node, "put a value that begins with ! in quotes")
	case kind == reflect.Slice && isSequence:
		for _, item := range sequence.Values {
			if err := s.check(item, t.Elem(), "each item of "+key); err != nil {
				return err
			}
		}
	case kind == reflect.Slice:
		return at(node, "%s is a list; begin each item with a dash, on a line of its own", key)
	case (kind == reflect.Map || kind == reflect.Struct) && isMapping:
		return s.entries(mapping, t, key)
	case t == s.top:
		return at(node, "write each setting as KEY: VALUE, with a space after the colon")
	case kind == reflect.Struct:
		return at(node, "%s has keys of its own, indented on the lines below it: %s", key, strings.Join(keyNames(t), ", "))
	case kind == reflect.Map:
		return at(node, "%s maps names to values; write each as NAME: VALUE, indented on the lines below it", key)
	case isMapping || isSequence:
		return at(node, "%s takes one value; if this is meant as text, put it in quotes", key)
	default:
		return checkScalar(node, t)
	}
	return nil
}

func (s shape) entries(mapping *ast.MappingNode, t reflect.Type, under string) error {
	fields := fieldsOf(t)
	for _, entry := range mapping.Values {
		key := entry.Key.GetToken().Value
		field := fields[key]
		if t.Kind() == reflect.Map {
			field = t.Elem()
		} else if field == nil {
			return at(entry.Key, "%s", s.unknown(key, t, under))
		}
		if err := s.check(entry.Value, field, key); err != nil {
			return err
		}
	}
	return nil
}

func checkScalar(node ast.Node, t reflect.Type) error {
	text, zero := node.GetToken().Value, reflect.Zero(t)
	_, notNumber := strconv.ParseFloat(text, 64)
	quoted := node.Type() == ast.StringType && strings.ContainsAny(node.GetToken().Origin, `"'`)
	switch {
	case t == reflect.TypeFor[Size]():
		if err := new(Size).Set(text); err != nil {
			return at(node, "%w", err)
		}
	case t == reflect.TypeFor[time.Duration]():
		if _, err := time.ParseDuration(text); err != nil {
			return at(node, "%s is no duration; write it with a unit, as in 90s, 30m or 720h", text)
		}
	case t.Kind() == reflect.String:
	case quoted && (notNumber == nil || text == "true" || text == "false"):
		return at(node, "write %s without quotes", text)
	case t.Kind() == reflect.Bool && node.Type() != ast.BoolType:
		return at(node, "write true or false, and not %s", text)
	case node.Type() == ast.IntegerType:
	case zero.CanInt(), zero.CanFloat() && node.Type() != ast.FloatType:
		return at(node, "write a plain number, such as %s, and not %s", map[bool]string{true: "1000", false: "2.5"}[zero.CanInt()], text)
	}
	return nil
}

// unknown says what to write for a key that a struct lacks: a key that it has, or the same key at its own level.
func (s shape) unknown(key string, t reflect.Type, under string) string {
	known := keyNames(t)
	nearest, likely := near.Word(key, known)
	if places := placesOf(key, s.top, ""); places == nil || likely && near.Slip(key, nearest) {
		return noSetting(key, known)
	} else if !slices.Contains(places, "") {
		return fmt.Sprintf("%q belongs under %s, indented on a line below it", key, strings.Join(places, " or "))
	} else if !likely {
		return fmt.Sprintf("%q is no key of %s; take its indent away", key, under)
	}
	return noSetting(key, known)
}

// noSetting names the nearest key or, if none is near and they are few, all.
func noSetting(key string, known []string) string {
	nearest, likely := near.Word(key, known)
	if likely {
		return fmt.Sprintf("there is no setting %q; did you mean %q?", key, nearest)
	} else if len(known) <= 12 {
		return fmt.Sprintf("there is no setting %q here, but only %s", key, strings.Join(known, ", "))
	}
	return fmt.Sprintf("there is no setting %q; the nearest is %q", key, nearest)
}

// placesOf lists the paths in a type under which a key may stand.
func placesOf(key string, t reflect.Type, path string) (places []string) {
	switch t.Kind() {
	case reflect.Map:
		return placesOf(key, t.Elem(), path+".NAME")
	case reflect.Pointer, reflect.Slice:
		return placesOf(key, t.Elem(), path)
	}
	fields := fieldsOf(t)
	if fields[key] != nil {
		places = []string{strings.TrimPrefix(path, ".")}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		places = append(places, placesOf(key, fields[name], path+"."+name)...)
	}
	return places
}

func keyNames(t reflect.Type) []string { return slices.Sorted(maps.Keys(fieldsOf(t))) }

// fieldsOf maps the keys of a struct to their types. Any other type has none.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if t.Kind() != reflect.Struct {
		return nil
	}
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		name, options, _ := strings.Cut(cmp.Or(field.Tag.Get("yaml"), field.Tag.Get("json")), ",")
		if strings.Contains(options, "inline") {
			maps.Copy(fields, fieldsOf(field.Type))
		} else if field.IsExported() && name != "-" {
			fields[cmp.Or(name, strings.ToLower(field.Name))] = field.Type
		}
	}
	return fields
}
