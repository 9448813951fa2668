package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"
	"golang.org/x/net/http/httpguts"

	"github.com/belay/belay/internal/near"
)

// Servers are MCP servers by name.
type Servers map[string]Server

// Server is an MCP server: a command for the sandbox, or a URL.
type Server struct {
	// Command is the program with its arguments, which may also stand under `args`.
	Command []string `yaml:"command,omitempty,flow" json:"command,omitempty"`
	// Env has more variables for the command.
	Env map[string]string `yaml:"env,omitempty" json:"-"`

	// URL is where a server that is no command is reached.
	URL string `yaml:"url,omitempty" json:"url,omitempty"`
	// Headers are sent with each request to it.
	Headers map[string]string `yaml:"headers,omitempty" json:"-"`
	// Type is `sse` for a server that speaks only the old HTTP transport, which is otherwise tried second.
	Type string `yaml:"type,omitempty" json:"type,omitempty"`
	// OAuth is for an authorization server that registers no clients by itself.
	OAuth OAuth `yaml:"oauth,omitempty" json:"-"`

	// Timeout bounds a call, and the server's start, by default to five minutes.
	Timeout time.Duration `yaml:"timeout,omitempty" json:"-"`
	// Trusted says that the tools which it marks as read-only are so.
	Trusted bool `yaml:"trusted,omitempty" json:"trusted"`
	// Disabled has tasks do without it.
	Disabled bool `yaml:"disabled,omitempty" json:"disabled,omitempty"`

	// fault says why the entry could not be read.
	fault error
}

// OAuth is what an authorization server that registers no clients by itself has been told of Belay.
type OAuth struct {
	// ClientID is what that server knows Belay as.
	ClientID string `yaml:"client_id,omitempty"`
	// ClientSecret goes with it.
	ClientSecret string `yaml:"client_secret,omitempty"`
	// CallbackPort is the port of loopback that a login returns to.
	CallbackPort int `yaml:"callback_port,omitempty"`
	// Scopes are those to ask for.
	Scopes []string `yaml:"scopes,omitempty,flow"`
}

// reserved are the names under which Belay offers tools of its own.
var reserved = []string{"agent", "browser", "computer", "script", "skills"}

// Check says why a server cannot be used under a name. Such a server is
// skipped, and is no reason to refuse the other settings.
func (s Server) Check(name string) error {
	local := len(s.Command) > 0
	scheme, _, _ := strings.Cut(strings.ToLower(s.URL), "://")
	switch {
	case s.fault != nil:
		return s.fault
	case slices.Contains(reserved, name):
		return fmt.Errorf("the name %s is taken by Belay's own tools; choose another", name)
	case !isName(name, " ._-@"):
		return errors.New("a server's name may have up to 64 letters, digits, spaces and . _ - @")
	case local == (s.URL != ""):
		return errors.New("give it either a command or a url")
	case local && (strings.TrimSpace(s.Command[0]) == "" || strings.ContainsRune(strings.Join(s.Command, ""), 0)):
		return errors.New("its command names no program")
	case local && len(s.Headers) > 0:
		return errors.New("headers are for a url; a command takes env")
	case !local && len(s.Env) > 0:
		return errors.New("env is for a command; a url takes headers")
	case !local && scheme != "http" && scheme != "https" && !strings.HasPrefix(s.URL, "${"):
		return errors.New("its url has to begin with https:// or http://")
	case !slices.Contains([]string{"", "stdio", "http", "streamable-http", "streamablehttp", "streamable_http", "sse"}, s.Type):
		return fmt.Errorf("its type is %q, and may be stdio, http or sse", s.Type)
	case s.Timeout < 0:
		return errors.New("its timeout cannot be negative")
	}
	for key := range s.Env {
		if !isName(key, "._-") || key[0] == '-' {
			return errors.New("a key of its env is no name of a variable") // it may well be NAME=value
		}
	}
	for key := range s.Headers {
		if !httpguts.ValidHeaderFieldName(key) {
			return errors.New("a key of its headers is no name of a header")
		}
	}
	return nil
}

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (s *Servers) UnmarshalYAML(node ast.Node) error {
	entries, ok := plain(node).(map[string]any)
	if !ok && node.Type() != ast.NullType {
		return at(node, "mcp maps names to servers")
	}
	*s = serversFrom(entries, false)
	if mapping, ok := node.(*ast.MappingNode); ok {
		for _, entry := range mapping.Values {
			if name := entry.Key.GetToken().Value; (*s)[name].fault != nil {
				(*s)[name] = (*s)[name].placed(entry)
			}
		}
	}
	return nil
}

// placed gives the server's fault a line: that of the key which is unknown, or else its name's.
func (s Server) placed(entry *ast.MappingValueNode) Server {
	where := entry.Key
	if unknown, ok := errors.AsType[*unknownKey](s.fault); ok {
		for _, node := range slices.Backward(ast.Filter(ast.MappingValueType, entry.Value)) {
			if key := node.(*ast.MappingValueNode).Key; key.GetToken().Value == unknown.key {
				where = key
			}
		}
	}
	s.fault = at(where, "%w", s.fault)
	return s
}

type unknownKey struct {
	key   string
	known []string
}

func (u *unknownKey) Error() string { return noSetting(u.key, u.known) }

// plain makes maps, slices and strings of a node. A number stays as it was written.
func plain(node ast.Node) any {
	switch n := node.(type) {
	case *ast.MappingNode:
		fields := make(map[string]any, len(n.Values))
		for _, entry := range n.Values {
			fields[entry.Key.GetToken().Value] = plain(entry.Value)
		}
		return fields
	case *ast.SequenceNode:
		items := make([]any, len(n.Values))
		for i, item := range n.Values {
			items[i] = plain(item)
		}
		return items
	case *ast.AnchorNode:
		return plain(n.Value)
	case *ast.TagNode:
		return plain(n.Value)
	case *ast.LiteralNode:
		return strings.TrimSpace(n.Value.Value)
	case *ast.NullNode, nil:
		return nil
	}
	return node.GetToken().Value
}

// serversFrom reads entries of YAML or JSON. A shared file is for other
// programs too, so it may have their keys, and counts time as they do.
func serversFrom(entries map[string]any, shared bool) Servers {
	servers := make(Servers, len(entries))
	for name, entry := range entries {
		var (
			s       Server
			program []string
		)
		f := &form{shared: shared}
		f.fields("the entry", entry, map[string]func(any){
			"command":  func(v any) { program = f.list("command", v) },
			"args":     func(v any) { s.Command = f.list("args", v) },
			"env":      func(v any) { s.Env = f.table("env", v) },
			"url":      func(v any) { s.URL = strings.TrimSpace(f.text("url", v)) },
			"headers":  func(v any) { s.Headers = f.table("headers", v) },
			"type":     func(v any) { s.Type = strings.ToLower(f.text("type", v)) },
			"oauth":    func(v any) { s.OAuth = f.oauth(v) },
			"timeout":  func(v any) { s.Timeout = f.duration(v) },
			"trusted":  func(v any) { s.Trusted = f.flag("trusted", v) },
			"disabled": func(v any) { s.Disabled = f.flag("disabled", v) },
		})
		if len(program) > 0 {
			program[0] = strings.TrimSpace(program[0])
		} else if len(s.Command) > 0 {
			f.fail("it has args, but no command")
		}
		s.Command, s.fault = append(program, s.Command...), f.fault
		servers[name] = s
	}
	return servers
}

// form reads the values of one entry, and keeps the first fault. It quotes no value, as that may be a key.
type form struct {
	shared bool
	fault  error
}

func (f *form) fail(format string, args ...any) {
	if f.fault == nil {
		f.fault = fmt.Errorf(format, args...)
	}
}

func (f *form) mapping(what string, v any) map[string]any {
	fields, ok := v.(map[string]any)
	if !ok {
		f.fail("%s has to map keys to values", what)
	}
	return fields
}

func (f *form) fields(what string, v any, known map[string]func(any)) {
	fields := f.mapping(what, v)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		// Another program's key is passed over, but not a slip for one without which the server would be another.
		slip := func(meant string) bool { return known[meant] != nil && fields[meant] == nil && near.Slip(key, meant) }
		if set := known[key]; set == nil && (!f.shared || slices.ContainsFunc([]string{"command", "args", "env", "url", "headers", "disabled"}, slip)) {
			f.fail("%w", &unknownKey{key, slices.Sorted(maps.Keys(known))})
		} else if set != nil && fields[key] != nil {
			set(fields[key])
		}
	}
}

func (f *form) text(what string, v any) string {
	switch v.(type) {
	case map[string]any, []any:
		f.fail("%s has to be text; put it in quotes", what)
	case nil:
		return ""
	}
	return fmt.Sprint(v)
}

func (f *form) list(what string, v any) (list []string) {
	items, ok := v.([]any)
	if !ok {
		items = []any{v}
	}
	for _, item := range items {
		list = append(list, f.text("each item of "+what, item))
	}
	return list
}

func (f *form) table(what string, v any) map[string]string {
	table := map[string]string{}
	for key, value := range f.mapping(what, v) {
		table[key] = f.text("each value of "+what, value)
	}
	return table
}

func (f *form) flag(what string, v any) bool {
	text := strings.ToLower(f.text(what, v))
	if text != "true" && text != "false" {
		f.fail("%s has to be true or false", what)
	}
	return text == "true"
}

func (f *form) duration(v any) time.Duration {
	text := f.text("timeout", v)
	if n, err := strconv.ParseFloat(text, 64); err == nil && f.shared {
		// Programs differ on the unit, but nobody means under a second, or over a quarter of an hour in seconds.
		text += map[bool]string{true: "s", false: "ms"}[n < 1000]
	}
	d, err := time.ParseDuration(text)
	if err != nil {
		f.fail("write its timeout with a unit, as in 90s or 10m")
	}
	return d
}

func (f *form) oauth(v any) (o OAuth) {
	known := map[string]func(any){
		"client_id":     func(v any) { o.ClientID = f.text("client_id", v) },
		"client_secret": func(v any) { o.ClientSecret = f.text("client_secret", v) },
		"scopes":        func(v any) { o.Scopes = strings.Fields(strings.Join(f.list("scopes", v), " ")) },
		"callback_port": func(v any) {
			port, err := strconv.ParseUint(f.text("callback_port", v), 10, 16)
			if o.CallbackPort = int(port); err != nil {
				f.fail("callback_port has to be the number of a port")
			}
		},
	}
	known["clientId"], known["clientSecret"], known["callbackPort"] = known["client_id"], known["client_secret"], known["callback_port"]
	f.fields("oauth", v, known)
	return o
}
