// Package frontmatter reads Markdown with YAML front matter, as people save it.
package frontmatter

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/belay/belay/internal/saved"
)

// Real front matter is far below these limits.
const (
	maxSize  = 32 << 10
	maxParts = 2000
)

// Parse decodes the front matter into a struct or a map, and returns the Markdown after it.
// Unknown keys are passed over. With no front matter, all is body and into stays as it is.
func Parse(data []byte, into any) (body string, err error) {
	head, body, err := Split(data)
	if err != nil {
		return "", err
	}
	return body, Decode(head, into)
}

// Split returns the front matter and the body, in UTF-8 and with plain newlines.
// The front matter keeps the numbers of its lines.
func Split(data []byte) (head, body string, err error) {
	text, err := plainText(data)
	if err != nil {
		return "", "", err
	}
	start, at := -1, 0
	for line := range strings.Lines(text) {
		switch bare := strings.TrimRight(line, " \t\n\u00a0"); {
		case start >= 0 && (bare == "---" || bare == "..."):
			return strings.Repeat("\n", strings.Count(text[:start], "\n")) + text[start:at], strings.TrimLeft(text[at+len(line):], "\n"), nil
		case start < 0 && bare == "---":
			start = at + len(line)
		case start < 0 && bare != "":
			return "", text, nil
		}
		at += len(line)
	}
	if start >= 0 {
		return "", "", errors.New("the front matter has no end; close it with a line of ---")
	}
	return "", text, nil
}

func plainText(data []byte) (string, error) {
	if data = saved.Text(data); slices.Contains(data, 0) {
		return "", errors.New("this is not text; save it as UTF-8")
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"), nil
}

// DecodeFile is DecodeVerbatim for a file that is all YAML.
func DecodeFile(data []byte, into any) error {
	text, err := plainText(data)
	if err != nil {
		return err
	}
	return DecodeVerbatim(text, into)
}

// Decode reads YAML. A value that YAML would refuse, such as one with an unquoted colon, is taken as text.
// Keys are read as the specification spells them, so Allowed_Tools and allowedTools are allowed-tools.
func Decode(text string, into any) error { return decode(text, into, true) }

// DecodeVerbatim is Decode with the keys as they were written.
func DecodeVerbatim(text string, into any) error { return decode(text, into, false) }

func decode(text string, into any, respelt bool) error {
	if len(text) > maxSize {
		return fmt.Errorf("front matter may have %d KiB at most", maxSize>>10)
	} else if strings.Count(text, "[")+strings.Count(text, "{")+strings.Count(text, "- ")+strings.Count(text, "\n") > maxParts {
		return fmt.Errorf("front matter may have %d lines, items and brackets at most", maxParts)
	}
	text = strings.ReplaceAll(text, ":\u00a0", ": ")
	node, err := parse(text)
	if err != nil {
		node, err = parse(mend(text))
	}
	if err == nil && node != nil {
		if respelt {
			respell(node)
		}
		err = yaml.NodeToValue(node, into, yaml.AllowDuplicateMapKey())
	}
	if e, ok := errors.AsType[*yaml.TypeError](err); ok && e.Token != nil {
		return fmt.Errorf("line %d: the value is of the wrong kind; if it is text, put it in quotes", e.Token.Position.Line)
	} else if e, ok := errors.AsType[yaml.Error](err); ok && e.GetToken() != nil {
		return fmt.Errorf("line %d: %s", e.GetToken().Position.Line, e.GetMessage())
	}
	return err
}

// Strict reports whether a text is YAML as it stands, which other programs may insist on.
func Strict(text string) bool {
	_, err := parse(text)
	return err == nil
}

func parse(text string) (ast.Node, error) {
	file, err := parser.ParseBytes([]byte(text), 0, parser.AllowDuplicateMapKey())
	if err != nil || len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return nil, err
	}
	node := file.Docs[0].Body
	// An alias can blow a small file up, and is what *emphasis* reads as. An empty tag crashes the decoder.
	if marks := append(ast.Filter(ast.AliasType, node), ast.Filter(ast.TagType, node)...); len(marks) > 0 {
		return nil, fmt.Errorf("line %d: put a value that begins with * or ! in quotes", marks[0].GetToken().Position.Line)
	}
	return node, nil
}

// Text spells a decoded value that was meant as text, whatever YAML took it for. A list's items are joined by commas.
func Text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case map[string]any: // a sentence with a colon, on a line of its own
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(value)) {
			lines = append(lines, key+": "+Text(value[key]))
		}
		return strings.Join(lines, "\n")
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = Text(item)
		}
		return strings.Join(items, ", ")
	}
	return fmt.Sprint(value)
}
