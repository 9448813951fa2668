package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/belay/belay/internal/config"
)

const settingsSource = "internal/config"

func settingsPage() (string, error) {
	defaults, err := config.Load(config.Home{}, func(string) string { return "" })
	defaults.Sandbox = "native" // the page is the same on every system
	k := keys{seen: map[reflect.Type]string{}, err: err}
	k.readComments()

	p := newPage("Keys of the settings", "the comments in "+settingsSource)
	p.block("[Settings](../settings.md) says where the files are, which of them wins, and how values are written.")
	p.block("## For any project\n\nA project that is not [trusted](../permissions.md#trust) can set these too, but only to add checks and to lower limits.")
	heads := []string{"key", "type", "default", "meaning"}
	p.table(k.rows(reflect.ValueOf(defaults.Goal), "", ""), heads...)
	p.block("## For you, and for trusted projects")
	p.table(k.rows(reflect.ValueOf(defaults), "", ""), heads...)
	p.block("## For a server's owner\n\nThese go in [`team.yaml`](../teams.md#signing-in).")
	p.table(k.rows(reflect.ValueOf(config.Team{}), "", ""), heads...)
	return p.String(), k.err
}

// keys turns the types of the settings into rows.
type keys struct {
	// comments are by TYPE.FIELD.
	comments map[string]string
	// seen has the key under which a type was described.
	seen map[reflect.Type]string
	err  error
}

func (k *keys) readComments() {
	k.comments = map[string]string{}
	var read func(owner string, of ast.Expr)
	read = func(owner string, of ast.Expr) {
		if s, ok := of.(*ast.StructType); ok {
			for _, field := range s.Fields.List {
				for _, name := range field.Names {
					k.comments[owner+"."+name.Name] = strings.Join(strings.Fields(field.Doc.Text()), " ")
					read(owner+"."+name.Name, field.Type)
				}
			}
		}
	}
	names, _ := filepath.Glob(settingsSource + "/*.go")
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if k.err = errors.Join(k.err, err); err != nil {
			continue
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				read(spec.Name.Name, spec.Type)
			}
		}
	}
}

// rows describes a struct's keys, with v's values as their defaults. A struct with no name has its comments under owner.
func (k *keys) rows(v reflect.Value, prefix, owner string) (rows [][]string) {
	owner = cmp.Or(v.Type().Name(), owner)
	for field, value := range v.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if options == "inline" && (prefix != "" || field.Type != reflect.TypeFor[config.Goal]()) { // the Goal has its own table
			rows = append(rows, k.rows(value, prefix, "")...)
		}
		if name == "" || name == "-" {
			continue
		}
		key, place := prefix+name, owner+"."+field.Name
		row := []string{code(key), kind(field.Type), usual(value), k.meaning(place, field.Name)}
		rows = append(rows, row)
		below, step := inside(value)
		if first, again := k.seen[field.Type]; again {
			row[3] += " Its keys are those of " + code(first) + "."
		} else if below.IsValid() {
			k.seen[field.Type] = key
			rows = append(rows, k.rows(below, key+step, place)...)
		}
	}
	return rows
}

// inside returns the struct that a value is or holds, if any, and how a key leads into that.
func inside(v reflect.Value) (reflect.Value, string) {
	step, holds := map[reflect.Kind]string{reflect.Map: ".NAME.", reflect.Slice: "[].", reflect.Pointer: "."}[v.Kind()]
	if holds {
		v = reflect.Zero(v.Type().Elem())
	}
	if v.Kind() != reflect.Struct {
		return reflect.Value{}, ""
	}
	return v, cmp.Or(step, ".")
}

var docsPage = regexp.MustCompile(`docs/([\w-]+)\.md(#[\w-]+)?`)

// meaning is a field's comment, less the name that it begins with.
func (k *keys) meaning(place, name string) string {
	text, ok := strings.CutPrefix(k.comments[place], name+" ")
	if !ok {
		k.err = errors.Join(k.err, fmt.Errorf("%s: give %s a comment for the reference, which begins with %q", settingsSource, place, name))
		return ""
	}
	text = strings.TrimPrefix(strings.TrimPrefix(text, "is "), "are ")
	return docsPage.ReplaceAllString(prose(strings.ToUpper(text[:1])+text[1:]), "[$1](../$1.md$2)")
}

func kind(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return "duration"
	case t == reflect.TypeFor[config.Size]():
		return "size"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return kind(t.Elem())
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "boolean"
	case reflect.Slice:
		return "list"
	case reflect.Map, reflect.Struct:
		return "map"
	}
	return "number"
}

var zeroUnits = regexp.MustCompile(`(?:(h)0m|(m))0s$`)

func usual(v reflect.Value) string {
	if v.IsZero() || v.Kind() == reflect.Struct {
		return ""
	}
	return code(zeroUnits.ReplaceAllString(fmt.Sprint(v), "$1$2"))
}
