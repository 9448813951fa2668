package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/tailscale/hujson"
)

// ErrNoServer says that a file does not name a server.
var ErrNoServer = errors.New("there is no such MCP server")

var errLayout = errors.New("its `mcp` is laid out in a way that cannot be changed safely; edit it by hand")

// AddServer returns a config.yaml with one more server, and all its lines as they were.
func AddServer(file []byte, name string, server Server) ([]byte, error) {
	return editServers(file, func(servers Servers, lines []string, section *ast.MappingValueNode) ([]string, error) {
		if _, taken := servers[name]; taken {
			return nil, fmt.Errorf("it has a server named %s already; `belay mcp remove` takes that out", name)
		}
		servers[name] = server
		added, indent := linesOf(name, server), "  "
		if entries := entriesOf(section); entries != nil {
			indent = strings.Repeat(" ", entries[0].Key.GetToken().Position.Column-1)
		}
		for i := range added {
			added[i] = indent + added[i]
		}
		if section == nil {
			return slices.Concat(lines, []string{"mcp:\n"}, added), nil
		}
		first, end := extent(lines, section)
		if entriesOf(section) == nil { // {}, null or nothing
			head := strings.TrimRight(lines[first][:strings.IndexAny(lines[first], "#\n")], " ")
			lines[first] = "mcp:" + lines[first][len(head):]
		}
		return slices.Insert(lines, end, added...), nil
	})
}

// linesOf writes a server. Its texts are all in quotes, since YAML gives many a meaning.
func linesOf(name string, s Server) []string {
	key := func(name string) string {
		if first, _ := utf8.DecodeRuneInString(name); !unicode.IsLetter(first) || !isName(name, "_-") || strings.EqualFold(name, "null") {
			return strconv.Quote(name)
		}
		return name
	}
	lines := []string{key(name) + ":\n"}
	add := func(set bool, format string, args ...any) {
		if set {
			lines = append(lines, "  "+fmt.Sprintf(format, args...)+"\n")
		}
	}
	table := func(title string, values map[string]string) {
		add(len(values) > 0, "%s:", title)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			add(true, "  %s: %q", key(name), values[name])
		}
	}
	var words []string
	for _, word := range s.Command {
		words = append(words, strconv.Quote(word))
	}
	add(words != nil, "command: [%s]", strings.Join(words, ", "))
	table("env", s.Env)
	add(s.URL != "", "url: %q", s.URL)
	add(s.Type != "", "type: %s", s.Type)
	table("headers", s.Headers)
	add(s.OAuth.ClientID+s.OAuth.ClientSecret != "" || s.OAuth.CallbackPort != 0 || s.OAuth.Scopes != nil, "oauth:")
	add(s.OAuth.ClientID != "", "  client_id: %q", s.OAuth.ClientID)
	add(s.OAuth.ClientSecret != "", "  client_secret: %q", s.OAuth.ClientSecret)
	add(s.OAuth.CallbackPort != 0, "  callback_port: %d", s.OAuth.CallbackPort)
	add(s.OAuth.Scopes != nil, "  scopes: %q", strings.Join(s.OAuth.Scopes, " "))
	add(s.Timeout != 0, "timeout: %s", s.Timeout)
	add(s.Trusted, "trusted: true")
	add(s.Disabled, "disabled: true")
	return lines
}

// RemoveServer returns a config.yaml without a server, and all other lines as they were.
func RemoveServer(file []byte, name string) ([]byte, error) {
	return editServers(file, func(servers Servers, lines []string, section *ast.MappingValueNode) ([]string, error) {
		entries := entriesOf(section)
		i := slices.IndexFunc(entries, func(e *ast.MappingValueNode) bool { return e.Key.GetToken().Value == name })
		if i < 0 {
			return nil, ErrNoServer
		}
		delete(servers, name)
		first, end := extent(lines, entries[i])
		lines = slices.Delete(lines, first, end)
		if head, _ := extent(lines, section); len(entries) == 1 && head < first && lines[head] == "mcp:\n" {
			lines = slices.Delete(lines, head, head+1)
		}
		return lines, nil
	})
}

// editServers has change edit a file's lines, and its servers to match. What comes of
// that is read again, and must have those servers and the same other settings.
func editServers(file []byte, change func(Servers, []string, *ast.MappingValueNode) ([]string, error)) ([]byte, error) {
	var want, got Settings
	if _, err := decode(bytes.NewReader(file), &want); err != nil {
		return nil, err
	}
	text, _ := ReadText(bytes.NewReader(file)) // decode has done both
	tree, _ := parser.ParseBytes([]byte(text), 0)
	var section *ast.MappingValueNode
	for _, doc := range tree.Docs {
		if top, ok := doc.Body.(*ast.MappingNode); ok {
			if i := slices.IndexFunc(top.Values, func(e *ast.MappingValueNode) bool { return e.Key.GetToken().Value == "mcp" }); i >= 0 {
				section = top.Values[i]
			}
		}
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	servers := Servers{}
	maps.Copy(servers, want.MCP)
	lines, err := change(servers, slices.Collect(strings.Lines(text)), section)
	if err != nil {
		return nil, err
	}
	text = strings.Join(lines, "")
	_, err = decode(strings.NewReader(text), &got)
	same := maps.EqualFunc(servers, got.MCP, func(a, b Server) bool { return fmt.Sprint(a) == fmt.Sprint(b) })
	if want.MCP, got.MCP = nil, nil; err != nil || !same || !reflect.DeepEqual(want, got) {
		return nil, errLayout
	}
	return withEndsOf(file, text), nil
}

// withEndsOf gives a text the line ends that a file had.
func withEndsOf(file []byte, text string) []byte {
	if bytes.ContainsRune(file, '\r') {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text)
}

func entriesOf(section *ast.MappingValueNode) []*ast.MappingValueNode {
	if section != nil {
		if mapping, ok := section.Value.(*ast.MappingNode); ok && len(mapping.Values) > 0 {
			return mapping.Values
		}
	}
	return nil
}

// extent finds an entry's lines: that of its key, and those below that are indented further.
func extent(lines []string, entry *ast.MappingValueNode) (first, end int) {
	at := entry.Key.GetToken().Position
	first = min(at.Line, len(lines)) - 1
	end = first + 1
	for i := end; i < len(lines); i++ {
		text := strings.TrimLeft(lines[i], " ")
		if text != "\n" && len(lines[i])-len(text) >= at.Column {
			end = i + 1
		} else if text != "\n" && text[0] != '#' {
			break
		}
	}
	return first, end
}

// RemoveSharedServer is RemoveServer for a ServersFile.
func RemoveSharedServer(file []byte, name string) ([]byte, error) {
	text, err := ReadText(bytes.NewReader(file))
	entries, pointer, errParse := parseServers(text)
	if _, ok := entries[name]; !ok {
		return nil, cmp.Or(err, errParse, ErrNoServer)
	}
	tree, _ := hujson.Parse([]byte(text)) // as parseServers has
	patch, _ := json.Marshal([]map[string]string{{"op": "remove", "path": pointer + "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(name)}})
	err = tree.Patch(patch)
	return withEndsOf(file, tree.String()), err
}
