// Package docs holds the manual to the program: its examples run, what it names exists, and its links lead somewhere.
package docs

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/belay/belay/test/rig"
)

// Examples use the usual port, and none may reach the services that it names.
func TestMain(m *testing.M) { rig.MainApart(m) }

var source = os.DirFS("../..")

type page struct {
	name                  string
	blocks                []block
	spans, links, anchors []string
}

// block is a block of code. One that is indented has the language sh, or json if it begins so.
type block struct{ language, text string }

var pages = sync.OnceValue(func() (list []*page) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		names, _ := fs.Glob(source, pattern)
		for _, name := range names {
			data, err := fs.ReadFile(source, name)
			if err != nil {
				panic(err)
			}
			list = append(list, parse(name, data))
		}
	}
	return list
})

func parse(name string, data []byte) *page {
	p, seen := &page{name: name}, map[string]int{}
	var visit func(ast.Node) (text string)
	visit = func(n ast.Node) (text string) {
		for child := range n.Children() {
			text += visit(child)
		}
		switch n := n.(type) {
		case *ast.Text:
			return n.Value.Value(data)
		case *ast.CodeSpan:
			text = n.Value.Value(data)
			p.spans = append(p.spans, text)
		case *ast.Link:
			p.links = append(p.links, n.Destination.Value(data))
		case *ast.Image:
			p.links = append(p.links, n.Destination.Value(data))
		case *ast.Heading:
			id := anchor(text)
			if seen[id]++; seen[id] > 1 {
				id += fmt.Sprint("-", seen[id]-1)
			}
			p.anchors = append(p.anchors, id)
		case *ast.CodeBlock:
			b := block{text: n.Value.Str(data)}
			if b.language, _ = n.Language(data); n.CodeBlockKind == ast.CodeBlockKindIndented {
				b.language = map[bool]string{false: "sh", true: "json"}[strings.HasPrefix(b.text, "{")]
			}
			p.blocks = append(p.blocks, b)
		}
		return text
	}
	visit(parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(data))
	return p
}

// anchor is the one that GitHub gives a heading.
func anchor(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case unicode.IsLetter(r), unicode.IsDigit(r), r == '-', r == '_':
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// follow returns the page that a link leads to, or "" for one to another site.
func follow(from *page, link string) (string, error) {
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "" {
		return "", err
	}
	name := from.name
	if u.Path != "" {
		name = path.Join(path.Dir(name), u.Path)
	}
	if u.Fragment == "" {
		_, err = fs.Stat(source, name)
	} else if !slices.ContainsFunc(pages(), func(p *page) bool { return p.name == name && slices.Contains(p.anchors, u.Fragment) }) {
		err = fmt.Errorf("%s has no such heading", name)
	}
	return name, err
}

func TestLinksLeadSomewhere(t *testing.T) {
	reached := map[string]bool{"README.md": true}
	for _, p := range pages() {
		for _, link := range p.links {
			if name, err := follow(p, link); err != nil {
				t.Errorf("%s: %s: %v", p.name, link, err)
			} else if name != p.name {
				reached[name] = true
			}
		}
	}
	for _, p := range pages() {
		if !reached[p.name] {
			t.Errorf("no page links to %s", p.name)
		}
	}
}

func TestFaultsAreFound(t *testing.T) {
	p := parse("docs/new.md", []byte("[a](absent.md) [b](tasks.md#absent)\n\n| c |\n|---|\n| ![d](../absent.png) |\n\n"+
		"`belay skills ad` `belay run --verifi X` `--verifi` `make absent` `POST /tasks/{id}/absent` `BELAY_"+"ABSENT`\n\n"+
		"    belay diff\n\n```sh\nbelay run x --max-time 30\n```\n\n```sh\nid=$(belay frok last)\n```\n\n```sh\nmake absent\n```\n"))
	rig.Equal(t, [3]int{len(p.links), len(p.spans), len(p.blocks)}, [3]int{3, 6, 4})
	for _, link := range p.links {
		if _, err := follow(p, link); err == nil {
			t.Errorf("the link %s passes", link)
		}
	}
	for _, span := range p.spans {
		if checkName(span) == nil {
			t.Errorf("the name %s passes", span)
		}
	}
	for _, b := range p.blocks {
		if _, err := readShell(b.text); err == nil {
			t.Errorf("the example %s passes", b.text)
		}
	}
}
