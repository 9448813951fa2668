package engine

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/mcp"
	"github.com/belay/belay/internal/tool"
)

// servers returns the MCP servers, if there are any. They last as long as the sandbox, in which some run.
func (s *Session) servers(b *box) []tool.Source {
	e := s.engine
	if len(e.Settings.MCP) == 0 {
		return nil
	} else if b.servers == nil {
		reach := e.Reach(e.Settings.MCP)
		reach.Spawn = b.spawn
		b.servers = mcp.New(reach)
	}
	return []tool.Source{tool.MCP{Hub: b.servers}}
}

// Reach is how the user reaches servers. Those that run in a sandbox also need its Spawn.
func (e *Engine) Reach(servers config.Servers) mcp.Config {
	logins := e.loginsFolder()
	reach := mcp.Config{Servers: servers, Getenv: e.Getenv, Logins: logins.Dir, Shared: e.shared(logins)}
	if e.Tenancy != nil {
		reach.Getenv, reach.HTTP = func(string) string { return "" }, e.Tenancy.Outward
	}
	return reach
}

func (b *box) spawn(ctx context.Context, line string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	return b.Guest().Terminal(ctx, guest.Terminal{Line: &line}, guest.Console{Stdin: stdin, Stdout: stdout, Stderr: stderr})
}

// serverNames lists the first parts of the names of the user's deferred tools.
func (e *Engine) serverNames() []string {
	names := slices.Collect(maps.Keys(e.Settings.MCP))
	for _, t := range slices.Concat(e.Tools, tool.Scripts(e.Settings.Tools)) {
		names = append(names, t.Server())
	}
	slices.Sort(names)
	return slices.Compact(names)
}
