package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay/internal/policy"
)

// ErrPolicy marks what a server's users may not have.
var ErrPolicy = errors.New("this server's policy does not allow")

// Patterns are exact texts, or beginnings with a * after them. Nil admits anything, and an empty list nothing.
type Patterns []string

// Admit reports whether a text is among them.
func (p Patterns) Admit(text string) bool {
	return p == nil || slices.ContainsFunc(p, func(pattern string) bool {
		start, open := strings.CutSuffix(pattern, "*")
		return text == pattern || open && strings.HasPrefix(text, start)
	})
}

// Ceiling is the administrators' policy: the most that a server's users may have.
type Ceiling struct {
	Sandboxes Patterns     `json:"sandboxes,omitzero" doc:"native, docker or kubernetes."`
	Models    Patterns     `json:"models,omitzero" doc:"PROVIDER/NAME, as in anthropic/*."`
	Hosts     []string     `json:"hosts,omitzero" doc:"As in rules: example.org, *.example.org or registries."`
	Skills    Patterns     `json:"skills,omitzero" doc:"SCOPE/NAME, where the scope is built-in, shared, user or project."`
	MCP       Patterns     `json:"mcp,omitzero" doc:"A server's URL, or its command line."`
	Only      []string     `json:"only,omitzero" doc:"Limits on actions in a browser or on a desktop, as in domain:example.org or kind:click."`
	Hooks     CeilingHooks `json:"hooks,omitzero" doc:"The hooks of every user's tasks, which have no others."`
}

// confining lists the sandboxes that a server's users can have.
func confining() []string { return []string{"native", "docker", "kubernetes"} }

// CeilingHooks run in the sandbox.
type CeilingHooks struct {
	BeforeTool []CeilingHook `json:"before_tool,omitempty"`
	AfterTool  []CeilingHook `json:"after_tool,omitempty"`
}

// CeilingHook is a Hook that cannot be the host's.
type CeilingHook struct {
	Run  string   `json:"run"`
	Tool []string `json:"tool,omitempty"`
}

// Hooks spells them as settings.
func (h CeilingHooks) Hooks() Hooks {
	convert := func(list []CeilingHook) (hooks []Hook) {
		for _, hook := range list {
			hooks = append(hooks, Hook{Run: hook.Run, Tool: hook.Tool})
		}
		return hooks
	}
	return Hooks{BeforeTool: convert(h.BeforeTool), AfterTool: convert(h.AfterTool)}
}

// Check finds the entries that could not mean what they seem to.
func (c Ceiling) Check() error {
	err := Settings{Goal: Goal{Only: c.Only}, Access: Access{Hooks: c.Hooks.Hooks()}}.check()
	expect := func(patterns Patterns, form string, fits func(string) bool) {
		for _, p := range patterns {
			if p != "*" && (p != strings.TrimSpace(p) || strings.Contains(strings.TrimSuffix(p, "*"), "*") || !fits(p)) {
				err = errors.Join(err, fmt.Errorf("%.80q is not %s; a * may stand only at the end", p, form))
			}
		}
	}
	expect(c.Sandboxes, "native, docker or kubernetes", func(p string) bool { return slices.Contains(confining(), p) })
	expect(c.Models, "PROVIDER/NAME", func(p string) bool { return strings.Contains(p, "/") })
	expect(c.MCP, "a URL or a command line", func(p string) bool { return p != "" })
	expect(c.Skills, "built-in/NAME, shared/NAME, user/NAME or project/NAME", func(p string) bool {
		scope, name, _ := strings.Cut(p, "/")
		return name != "" && slices.Contains([]string{"built-in", "shared", "user", "project"}, scope)
	})
	for _, host := range c.Hosts {
		err = errors.Join(err, policy.Check("host:"+host))
	}
	return err
}

// AdmitsServer reports whether users may have an MCP server, which goes by what it is and not by its name.
func (c Ceiling) AdmitsServer(s Server) bool {
	return c.MCP.Admit(s.URL + strings.Join(s.Command, " "))
}

// ForTenant returns what counts of a user's own settings, with what the server's owner
// and the ceiling decide. It lists what it takes, so a new setting is the owner's alone.
func (s Settings) ForTenant(owner Settings, c Ceiling) Settings {
	t := Settings{
		Goal: s.Goal, Model: s.Model, Fallback: s.Fallback, Recall: s.Recall, MCP: Servers{},
		Transcribe: Transcribe{Provider: s.Transcribe.Provider, Model: s.Transcribe.Model},

		Image: owner.Image, Runtime: owner.Runtime, Search: owner.Search, Subagents: owner.Subagents, Retention: owner.Retention, Display: owner.Display,
		BackgroundAfter: owner.BackgroundAfter, VerifyTimeout: owner.VerifyTimeout, Lease: owner.Lease, BrowserLease: owner.BrowserLease,
		Access: Access{Hooks: c.Hooks.Hooks()}, GitHub: Hub{URL: owner.GitHub.URL},
	}
	t.Limits = owner.Limits
	for _, name := range append([]string{owner.Sandbox, s.Sandbox}, confining()...) {
		if t.Sandbox = name; name != "none" && c.Sandboxes.Admit(name) {
			break
		}
	}
	for name, server := range s.MCP {
		if server.OAuth.CallbackPort = 0; !c.AdmitsServer(server) {
			server.fault = fmt.Errorf("%w it", ErrPolicy)
		}
		t.MCP[name] = server
	}
	return t
}
