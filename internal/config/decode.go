package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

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
			return at(n, `put the value in quotes, as in "*_test.go"`)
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

// openSettings opens a file of settings. If only one of almost its name is there, which would count for nothing, that is an error.
func openSettings(open func(string) (*os.File, error), name string) (*os.File, error) {
	f, err := open(name)
	if errors.Is(err, fs.ErrNotExist) {
		for _, other := range []string{strings.TrimSuffix(name, "aml") + "ml", name + ".txt"} { // the second is Notepad's
			if f, err := open(other); err == nil {
				return nil, errors.Join(fmt.Errorf("it is not there, but %s is; rename that", filepath.Base(other)), f.Close())
			}
		}
	}
	return f, err
}

// decode reads settings, and returns the keys at their top level.
func decode(r io.Reader, s *Settings) (keys []string, err error) {
	return decodeChecked(r, s, Settings.check)
}

// decodeChecked is Decode with a check of the values. A fault gets the line of the key that it is under.
func decodeChecked[T any](r io.Reader, into *T, check func(T) error) (keys []string, err error) {
	entries, err := decodeEntries(r, into)
	if err != nil {
		return nil, err
	} else if err = check(*into); err == nil {
		return keysOf(entries), nil
	}
	for _, entry := range entries {
		var alone T
		if yaml.NodeToValue(entry, &alone) == nil && check(alone) != nil {
			return nil, at(entry.Key, "%w", check(alone))
		}
	}
	return nil, err
}

// Decode reads any file of settings into a struct, and returns the keys at its top level.
func Decode(r io.Reader, into any) (keys []string, err error) {
	entries, err := decodeEntries(r, into)
	return keysOf(entries), err
}

func keysOf(entries []*ast.MappingValueNode) (keys []string) {
	for _, entry := range entries {
		keys = append(keys, entry.Key.GetToken().Value)
	}
	return keys
}

func decodeEntries(r io.Reader, into any) (entries []*ast.MappingValueNode, err error) {
	text, err := ReadText(r)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseBytes([]byte(text), 0)
	if err != nil {
		return nil, explain(err, text)
	}
	top := reflect.TypeOf(into).Elem()
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.NullType || doc.Body.Type() == ast.CommentType {
			continue
		}
		if err := checkQuotes(doc.Body); err != nil {
			return nil, err
		} else if err := (shape{top}).check(doc.Body, top, ""); err != nil {
			return nil, err
		} else if err := yaml.NodeToValue(doc.Body, into, yaml.DisallowUnknownField()); err != nil {
			return nil, explain(err, text)
		}
		if mapping, ok := doc.Body.(*ast.MappingNode); ok {
			entries = append(entries, mapping.Values...)
		}
	}
	return entries, nil
}

// checkQuotes finds the values that YAML would take for something else than was meant.
func checkQuotes(body ast.Node) error {
	// An alias can blow a small file up, and is what an unquoted *.go reads as.
	if aliases := ast.Filter(ast.AliasType, body); len(aliases) > 0 {
		return at(aliases[0], `put a value that begins with * in quotes, as in "*_test.go"`)
	}
	const curly = "“”„‘’"
	for _, node := range ast.Filter(ast.StringType, body) {
		t := node.GetToken()
		inner := strings.Trim(t.Value, curly)
		literal := t.Prev != nil && (t.Prev.Type == token.LiteralType || t.Prev.Type == token.FoldedType)
		if t.Type == token.StringType && !literal && !strings.HasPrefix(t.Value, inner) && !strings.HasSuffix(t.Value, inner) && !strings.ContainsAny(inner, curly) {
			return at(node, "%s has curly quotes, which would be part of the value; type straight ones", t.Value)
		}
	}
	return nil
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

// explain gives an error of the library the line that it is about and, for the usual ones, the cure.
func explain(err error, text string) error {
	e, ok := errors.AsType[yaml.Error](err)
	if !ok || e.GetToken() == nil {
		return err
	}
	lines, message := strings.Split(text, "\n"), e.GetMessage()
	n := min(max(e.GetToken().Position.Line, 1), len(lines))
	tabbed := slices.IndexFunc(lines, func(line string) bool {
		return strings.HasPrefix(strings.TrimLeft(line, " "), "\t") && strings.TrimSpace(line) != ""
	})
	_, syntax := errors.AsType[*yaml.SyntaxError](err)
	switch line := strings.TrimSpace(lines[n-1]); {
	case !syntax:
	case strings.HasPrefix(line, "```"):
		message = fenced
	case strings.Contains(message, "already defined"):
		message = e.GetToken().Value + " is set twice; keep one, and give it a list if it has several values"
	case tabbed >= 0 && tabbed <= n:
		n, message = tabbed+1, "indent with spaces, and not with tabs"
	case strings.Contains(message, "not allowed in this context"), strings.Contains(message, "non-map value"), strings.Contains(message, "unexpected key name"):
		message = "write KEY: VALUE with a space after the colon, give the keys of one level the same indent, and put a value that has a colon in quotes"
	}
	return fmt.Errorf("line %d: %s", n, message)
}

// fenced is the cure for what was pasted from a page or a chat.
const fenced = "take out the lines of ```, which are Markdown's"
