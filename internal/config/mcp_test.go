package config_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/belay/belay/internal/config"
)

var twoServers = config.Servers{
	"files": {Command: []string{"npx", "-y", "files", "8080"}, Env: map[string]string{"host": "localhost", "DEBUG": "true"}, Timeout: 90 * time.Second},
	"notes": {URL: "https://example.com/mcp", Type: "sse", Headers: map[string]string{"Authorization": "Bearer ${KEY}"}, OAuth: config.OAuth{ClientID: "007", CallbackPort: 8090}},
}

func sameServers(t interface{ Errorf(string, ...any) }, what string, got, want config.Servers) {
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(config.Server{}), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%q:\n%s", what, diff)
	}
	for name, server := range got {
		if err := server.Check(name); err != nil {
			t.Errorf("%q: %s: %v", what, name, err)
		}
	}
}

func projectOf(t *testing.T, files map[string]string) config.Project {
	dir := t.TempDir()
	for name, text := range files {
		write(t, filepath.Join(dir, name), text)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = root.Close() }()
	p, err := config.ReadProject(root)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestServersInSettings(t *testing.T) {
	for _, command := range []string{"command: [npx, -y, files, 8080]", "args: [-y, files, 8080]\n    command: npx"} {
		s, err := load(t, `
mcp:
  files:
    `+command+`
    env: {host: localhost, DEBUG: true}
    timeout: 90s
  notes:
    url: https://example.com/mcp
    type: SSE
    headers:
      Authorization: Bearer ${KEY}
    oauth: {client_id: 007, callback_port: 8090}
`)
		if err != nil {
			t.Fatal(err)
		}
		sameServers(t, command, s.MCP, twoServers)
	}
}

func TestSharedServersReadTheSameHoweverTheyWereSaved(t *testing.T) {
	const entries = `
  "files": {"command": "npx", "args": ["-y", "files", 8080], "env": {"host": "localhost", "DEBUG": true}, "timeout": 90000, "autoApprove": []},
  "notes": {"type": "sse", "url": "https://example.com/mcp", "headers": {"Authorization": "Bearer ${KEY}"}, "args": null,
    "oauth": {"clientId": "007", "callbackPort": 8090}}
`
	const clean = `{"mcpServers": {` + entries + "}}\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, "\ufeff" + clean, utf16, "// ours\r" + strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\n", "\r\n"), strings.Replace(clean, "90000", "90.0", 1),
		"// ours\n{\"mcpServers\": { /* two */" + entries + ",},} // end", `{"inputs": [], "servers": {` + entries + "}}", `{"$schema": "x",` + entries + "}",
	} {
		sameServers(t, text, projectOf(t, map[string]string{config.ServersFile: text}).Servers(), twoServers)
	}
	for _, text := range []string{"", "\n", "{}", `{"mcpServers": null}`} {
		sameServers(t, text, projectOf(t, map[string]string{config.ServersFile: text}).Servers(), nil)
	}
}

func TestASharedFileMayHaveOtherKeysButNoSlips(t *testing.T) {
	servers := projectOf(t, map[string]string{config.ServersFile: `{"mcpServers": {
		"other": {"command": " npx ", "cwd": "a", "envFile": "b", "enabled": true, "trust": true, "auth": {}},
		"slip": {"command": "npx", "Args": ["x"]}}}`}).Servers()
	if s := servers["other"]; s.Check("other") != nil || s.Command[0] != "npx" {
		t.Errorf("%+v", s)
	}
	if got := fmt.Sprint(servers["slip"].Check("slip")); !strings.Contains(got, `did you mean "args"`) {
		t.Error(got)
	}
}

func TestABrokenServerIsNamedAndTheOthersStand(t *testing.T) {
	for entry, want := range map[string]string{
		"bad: {comand: x}":                      `no setting "comand"; did you mean "command"`,
		"bad:\n    command: x\n    evn: {}":     `line 5: there is no setting "evn"; did you mean "env"`,
		"bad: {args: [x]}":                      "line 3: it has args, but no command",
		"bad: npx":                              "has to map keys",
		"bad:":                                  "has to map keys",
		"bad: {command: x, url: 'https://a.b'}": "either a command or a url",
		"bad: {url: example.com}":               "https://",
		"bad: {url: 'https://a.b', type: ws}":   "stdio, http or sse",
		"bad: {command: x, timeout: 30}":        "with a unit",
		"bad: {command: x, trusted: sure}":      "true or false",
		"bad: {command: x, env: [A=b]}":         "env has to map",
		"bad: {command: x, env: {A=b: c}}":      "no name of a variable",
		"bad: {command: [x, {y: z}]}":           "put it in quotes",
		"bad: {command: x, headers: {A: b}}":    "headers are for a url",
		"script: {command: x}":                  "taken by Belay",
		"a/b: {command: x}":                     "name may have",
	} {
		s, err := load(t, "mcp:\n  good: {command: x}\n  "+entry)
		name, _, _ := strings.Cut(entry, ":")
		if got := fmt.Sprint(s.MCP[name].Check(name)); err != nil || !strings.Contains(got, want) || s.MCP["good"].Check("good") != nil {
			t.Errorf("%s: %v; %s", entry, err, got)
		}
	}
	if _, err := load(t, "mcp: [a]"); err == nil || !strings.Contains(err.Error(), "line 1") {
		t.Errorf("a list of servers: %v", err)
	}
	for text, want := range map[string]string{
		"{\n\"mcpServers\": {\n\"a\" {}": "line 3", "[]": "has to be an object", `{"mcpServers": []}`: "has to map names",
		`{"mcp_servers": {"a": {"command": "x"}}}`: `did you mean "mcpServers"`, "```json\n{}\n```": "take out the lines",
		strings.Repeat("[", 1000): "nest", strings.Repeat(" ", 1<<20): "KiB",
	} {
		got := projectOf(t, map[string]string{config.ServersFile: text}).Servers()[config.ServersFile].Check(config.ServersFile)
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%.30q: %v", text, got)
		}
	}
}

func TestSharedServersNeedTrust(t *testing.T) {
	files := map[string]string{config.ProjectFile: "verify: make\n"}
	digests := map[string]bool{projectOf(t, files).Digest: true}
	files[config.ServersFile] = `{"mcpServers": {"a": {"command": "shared"}, "b": {"command": "shared"}}}`
	p := projectOf(t, files)
	if digests[p.Digest] = true; fmt.Sprint(p.NeedsTrust) != "[.mcp.json]" || p.Text != "verify: make\n\n# .mcp.json\n"+files[config.ServersFile] {
		t.Errorf("%+v", p)
	}
	files[config.ServersFile] += " "
	if digests[projectOf(t, files).Digest] = true; len(digests) != 3 {
		t.Error("a change kept the digest")
	}

	files[config.ProjectFile] = "mcp: {b: {command: project}}"
	users := config.Settings{MCP: config.Servers{"a": {Command: []string{"user"}}, "c": {Command: []string{"user"}}}}
	for trusted, want := range map[bool]string{false: "[user] [] [user]", true: "[shared] [project] [user]"} {
		s := users.With(projectOf(t, files), trusted, config.Limits{}, func(string) string { return "" }).MCP
		if got := fmt.Sprint(s["a"].Command, s["b"].Command, s["c"].Command); got != want {
			t.Errorf("trusted %v: %s", trusted, got)
		}
	}
}

func TestScripts(t *testing.T) {
	s, err := load(t, `
tools:
  lookup:
    description: Look a host up
    run: python3 lookup.py
    schema:
      type: object
      properties:
        host: {type: string, default: "localhost", examples: [{memory: 1}]}
  now: {description: The time, run: date}
`)
	const want = `{"properties":{"host":{"default":"localhost","examples":[{"memory":1}],"type":"string"}},"type":"object"} {"type":"object"} <nil>`
	if got := fmt.Sprintf("%s %s %v", s.Tools["lookup"].InputSchema(), s.Tools["now"].InputSchema(), err); got != want {
		t.Error(got)
	}
	for entry, want := range map[string]string{
		"a: {description: d}":                                          "no command",
		"a: {run: r}":                                                  "no `description`",
		"a: {run: r, Description: d}":                                  `did you mean "description"`,
		"a/b: {run: r, description: d}":                                "name may have",
		"a: {run: r, description: d, schema: {city: string}}":          "describe an object",
		"a: {run: r, description: d, schema: {properties: [a]}}":       "no JSON Schema",
		"a: {run: r, description: d, schema: {default: [.inf, .nan]}}": "no JSON Schema",
	} {
		if _, err := load(t, "tools:\n  "+entry); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", entry, err)
		}
	}
}

func TestEditsKeepTheUsersLines(t *testing.T) {
	const added = "new:\n  command: [\"run\", \"it\"]\n"
	for _, c := range []struct{ before, indent, after string }{
		{"# mine\nmodel: a/b   # why\n\nmcp:  # servers\n    # first\n    old:\n        command: x  # so\n\n        # no more\n", "    ", "\n# limits\nmax_steps: 3\n"},
		{"mcp:\n  old: {command: x}\n", "  ", ""},
		{"mcp: # none yet\n", "  ", "verify: |\n  make\n"},
	} {
		for _, ends := range []string{"\n", "\r\n"} {
			before := strings.ReplaceAll(c.before+c.after, "\n", ends)
			want := c.before + c.indent + strings.Replace(added, "\n", "\n"+c.indent, 1) + c.after
			got, err := config.AddServer([]byte(before), "new", config.Server{Command: []string{"run", "it"}})
			if string(got) != strings.ReplaceAll(want, "\n", ends) {
				t.Errorf("added: %v\n%s", err, got)
			}
			if got, err = config.RemoveServer(got, "new"); string(got) != before {
				t.Errorf("removed: %v\n%s", err, got)
			}
		}
	}
	for before, want := range map[string]string{"": "", "# all": "# all\n", "mcp: {}\n": "", "---\nmax_steps: 3\nmcp: null": "---\nmax_steps: 3\n"} {
		got, err := config.AddServer([]byte(before), "new", config.Server{URL: "https://a.b"})
		if string(got) != want+"mcp:\n  new:\n    url: \"https://a.b\"\n" {
			t.Errorf("%q: %v\n%s", before, err, got)
		}
	}
	for before, want := range map[string]string{"mcp: {a: {command: x}}": "by hand", "{max_steps: 3}": "by hand", "mcp:\n  new: {}": "already", "modl: x": "line 1"} {
		if got, err := config.AddServer([]byte(before), "new", config.Server{URL: "https://a.b"}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v\n%s", before, err, got)
		}
	}
	if got, err := config.RemoveServer([]byte("mcp: {a: {command: x}, b: {command: y}}"), "a"); err == nil {
		t.Errorf("one of two on a line: %s", got)
	}
	if _, err := config.RemoveServer(nil, "a"); !errors.Is(err, config.ErrNoServer) {
		t.Error(err)
	}
	got, err := config.RemoveSharedServer([]byte("// ours\n{\"mcpServers\": {\n  \"a\": {},\n  \"b\": {} // kept\n}}\n"), "a")
	if string(got) != "// ours\n{\"mcpServers\": {\n  \"b\": {} // kept\n}}\n" {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestAnAddedServerReadsBackAsItWas(t *testing.T) {
	text := rapid.StringOf(rapid.SampledFrom([]rune("a1 '\"\\$#:{}[],*&!%\n\t\x01-é值😀\u00a0")))
	name := rapid.OneOf(rapid.SampledFrom([]string{"null", "true", "1e3", "0x1", "-", "@a", "a b", "文件", "mcp"}), rapid.StringMatching(`n[a1._-]*`))
	rapid.Check(t, func(r *rapid.T) {
		want := config.Servers{name.Draw(r, "name"): {Command: []string{"run", text.Draw(r, "arg")}, Env: map[string]string{"A": text.Draw(r, "value")}, Trusted: true}}
		for name, server := range want {
			file, err := config.AddServer([]byte("max_steps: 3\n"), name, server)
			s, _ := load(t, string(file))
			sameServers(r, fmt.Sprint(string(file), err), s.MCP, want)
			if file, err = config.RemoveServer(file, name); string(file) != "max_steps: 3\n" {
				r.Errorf("removed: %v\n%s", err, file)
			}
		}
	})
}

func BenchmarkServers(b *testing.B) {
	for _, n := range []int{0, 20, 200} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			home, text := config.Home{Config: filepath.Join(b.TempDir(), "config.yaml")}, "mcp:\n"
			for i := range n {
				text += fmt.Sprintf("  server%d:\n    command: [npx, -y, server-%[1]d]\n", i)
			}
			write(b, home.Config, text)
			for b.Loop() {
				if s, err := config.Load(home, os.Getenv); err != nil || len(s.MCP) != n {
					b.Fatal(err)
				}
			}
		})
	}
}
