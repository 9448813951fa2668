package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/surface/server"
)

// document is as much of OpenAPI as the pages show.
type document struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	Summary, Description string
	Security             []map[string][]string
	Parameters           []struct {
		Name, In, Description string
		Required              bool
		Schema                *schema
	}
	RequestBody body
	Responses   map[string]body
}

type body struct {
	Content map[string]struct{ Schema *schema }
}

type schema struct {
	Ref                  string `json:"$ref"`
	Type, Default        any
	Format, Description  string
	Enum                 []any
	Items                *schema
	OneOf, AnyOf         []*schema
	Properties           map[string]*schema
	AdditionalProperties json.RawMessage
	Required             []string
}

const (
	apiPrefix = "/api/v1"
	typesFile = "api-types.md"
)

func apiPages() (routes, types string, err error) {
	var d document
	data, err := server.OpenAPI("1")
	if err == nil {
		err = json.Unmarshal(data, &d)
	}
	return routesPage(d), typesPage(d), err
}

func sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func routesPage(d document) string {
	p := newPage("Routes of the HTTP API", "the OpenAPI document")
	p.block("All lie under `%s`, and take `Authorization: Bearer TOKEN`. An error is a %s. [The server](../server.md) explains how to\n"+
		"use them, and `belay serve --openapi` prints the whole document.", apiPrefix, section(typesFile, "Problem"))
	areas := map[string][]string{}
	for _, route := range sorted(d.Paths) {
		area, _, _ := strings.Cut(strings.TrimPrefix(route, apiPrefix+"/"), "/")
		areas[area] = append(areas[area], route)
	}
	var contents []string
	for _, area := range sorted(areas) {
		contents = append(contents, section("", area))
	}
	p.block("%s", strings.Join(contents, ", "))
	for _, area := range sorted(areas) {
		p.block("## %s", area)
		for _, route := range areas[area] {
			for _, method := range sorted(d.Paths[route]) {
				p.block("### `%s %s`", strings.ToUpper(method), strings.TrimPrefix(route, apiPrefix))
				d.Paths[route][method].describe(p)
			}
		}
	}
	return p.String()
}

func (op operation) describe(p *page) {
	p.block("%s. %s", prose(op.Summary), prose(op.Description))
	var facts []string
	for _, scheme := range op.Security {
		facts = append(facts, "Scope: "+codes(scheme["token"])+".")
	}
	if text := op.RequestBody.name(); text != "" {
		facts = append(facts, "Body: "+text+".")
	}
	for _, status := range sorted(op.Responses) {
		if status != "default" {
			facts = append(facts, strings.TrimSuffix("Answer: "+status+", "+op.Responses[status].name(), ", ")+".")
		}
	}
	p.block("%s", strings.Join(facts, " "))
	var rows [][]string
	for _, param := range op.Parameters {
		if param.In != "path" { // the heading has those
			rows = append(rows, []string{code(param.Name), param.In, param.Schema.name(typesFile) + param.Schema.terms(param.Required), prose(param.Description)})
		}
	}
	p.table(rows, "parameter", "in", "type", "meaning")
}

func (b body) name() string {
	var forms []string
	for _, media := range sorted(b.Content) {
		switch s := b.Content[media].Schema; {
		case media == "application/json":
			forms = append(forms, s.name(typesFile))
		case s != nil && s.Type == nil:
			forms = append(forms, code(media)+" of "+s.name(typesFile))
		default:
			forms = append(forms, code(media))
		}
	}
	return strings.Join(forms, " or ")
}

func typesPage(d document) string {
	p := newPage("Types of the HTTP API", "the OpenAPI document")
	p.block("These are the bodies of the [routes](api.md). `--json` prints a %s and an %s in the same way.", section("", "Task"), section("", "Event"))
	for _, name := range sorted(d.Components.Schemas) {
		s := d.Components.Schemas[name]
		p.block("## %s", name)
		if p.block("%s", prose(s.Description)); s.Type != "object" {
			p.block("It is %s.", s.name(""))
		}
		var rows [][]string
		for _, key := range sorted(s.Properties) {
			field := s.Properties[key]
			rows = append(rows, []string{code(key), field.name("") + field.terms(slices.Contains(s.Required, key)), prose(field.Description)})
		}
		p.table(rows, "field", "type", "meaning")
	}
	return p.String()
}

// name says in a few words what a schema admits. The named ones are described in file.
func (s *schema) name(file string) string {
	if s == nil {
		return "any"
	} else if s.Ref != "" {
		return section(file, path.Base(s.Ref))
	}
	var forms []string
	for _, value := range s.Enum {
		forms = append(forms, code(fmt.Sprintf("%#v", value)))
	}
	for _, form := range slices.Concat(s.OneOf, s.AnyOf) {
		forms = append(forms, form.name(file))
	}
	types, several := s.Type.([]any)
	if !several {
		types = []any{s.Type}
	}
	if forms != nil {
		types = nil
	}
	for _, t := range types {
		var values *schema
		switch {
		case t == nil:
			forms = append(forms, "any")
		case t == "array":
			forms = append(forms, "list of "+s.Items.name(file))
		case t == "object" && json.Unmarshal(s.AdditionalProperties, &values) == nil:
			forms = append(forms, "map of "+values.name(file))
		case t == "string" && s.Format != "":
			forms = append(forms, s.Format)
		default:
			forms = append(forms, fmt.Sprint(t))
		}
	}
	return strings.Join(forms, " or ")
}

func (s *schema) terms(required bool) string {
	if required {
		return "; required"
	} else if s != nil && s.Default != nil {
		return "; by default " + code(fmt.Sprint(s.Default))
	}
	return ""
}
