package belay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/mcp"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
)

type (
	// MCPServer is the settings of a Model Context Protocol server.
	MCPServer = config.Server
	// MCPTool is something that one offers.
	MCPTool = mcp.Tool
	// MCPLoginOptions say how a person logs in to one.
	MCPLoginOptions = mcp.LoginOptions
)

// MCPEntry is a server as the settings have it.
type MCPEntry struct {
	Name string `json:"name"`
	MCPServer
	// Project is set if the project names it, and not the user.
	Project  bool `json:"project"`
	LoggedIn bool `json:"logged_in"`
	// Problem says why tasks do without it.
	Problem string `json:"problem,omitempty"`
}

// MCPServers lists the user's servers, and those of the project that dir lies in. It connects to none.
func (c *Local) MCPServers(ctx context.Context, dir string) ([]MCPEntry, error) {
	trust, err := c.trustIfAny(ctx, dir)
	if err != nil {
		return nil, err
	}
	list := []MCPEntry{}
	add := func(servers config.Servers, theirs bool) {
		reach := c.engine.Reach(servers)
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			e := MCPEntry{Name: name, MCPServer: servers[name], Project: theirs, LoggedIn: reach.LoggedIn(name)}
			_, replaced := trust.Servers()[name]
			switch err := e.Check(name); {
			case err != nil:
				e.Problem = err.Error()
			case theirs && !trust.Trusted:
				e.Problem = "the project is not trusted; see `belay trust`"
			case !theirs && trust.Trusted && replaced:
				e.Problem = "the project's takes its place"
			}
			list = append(list, e)
		}
	}
	add(c.engine.Settings.MCP, false)
	add(trust.Servers(), true)
	return list, nil
}

// trustIfAny is Trust for commands that also work where no task could.
func (c *Local) trustIfAny(ctx context.Context, dir string) (Trust, error) {
	root, t, err := c.Trust(ctx, dir)
	if root == "" {
		return Trust{}, nil
	}
	return t, err
}

// inForce is the servers that a task in dir would have: all, or the named one.
func (c *Local) inForce(ctx context.Context, dir, name string) (mcp.Config, error) {
	trust, err := c.trustIfAny(ctx, dir)
	servers := c.engine.For(trust).Settings.MCP
	if err != nil || name == "" {
		return c.engine.Reach(servers), err
	} else if server, ok := servers[name]; ok {
		server.Disabled = false
		return c.engine.Reach(config.Servers{name: server}), nil
	} else if _, ok := trust.Servers()[name]; ok {
		return mcp.Config{}, invalid(fmt.Errorf("the MCP server %s is this project's, which is not trusted; see `belay trust`", name))
	}
	return mcp.Config{}, noServer(name)
}

func noServer(name string) error {
	return invalid(fmt.Errorf("%w: %s; `belay mcp list` shows them", config.ErrNoServer, name))
}

// MCPTools connects to one server, or to all if name is empty, as a task in dir would under
// the terms. It returns their tools, and names those that failed. Nothing is kept of the sandbox.
func (c *Local) MCPTools(ctx context.Context, dir, name string, terms Terms, w Watcher) (tools []MCPTool, problems []string, err error) {
	reach, err := c.inForce(ctx, dir, name)
	if err != nil {
		return nil, nil, err
	}
	list := func(spawn mcp.Spawn) {
		reach.Spawn = spawn
		hub := mcp.New(reach)
		defer hub.Close()
		tools, problems = hub.Await(ctx)
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(reach.Servers)), func(s MCPServer) bool { return s.Command != nil && !s.Disabled }) {
		list(nil)
		return tools, problems, ctx.Err()
	}
	root, rel, err := project.Locate(dir)
	if err != nil {
		return nil, nil, invalid(err)
	}
	charter := task.Charter{Project: Path(root), Dir: Path(rel)}
	e, usual, err := c.usualTerms(ctx, root, w)
	if err == nil {
		charter.Terms, err = terms.over(usual, charter.Project, charter.Dir)
	}
	if err != nil {
		return nil, nil, invalid(err)
	}
	wanted, err := e.Try(ctx, charter, list)
	for _, rule := range wanted {
		w.warn("a task would ask you before it connects; to let it, give --allow %s", rule)
	}
	return tools, problems, cmp.Or(ctx.Err(), err)
}

// MCPLogin logs in to a server by OAuth, and returns where the tokens are kept.
func (c *Local) MCPLogin(ctx context.Context, dir, name string, opts MCPLoginOptions) (where string, err error) {
	reach, err := c.inForce(ctx, dir, name)
	if err != nil {
		return "", err
	}
	return reach.Login(ctx, name, opts)
}

// MCPLogout forgets a server's tokens.
func (c *Local) MCPLogout(ctx context.Context, dir, name string) error {
	reach, err := c.inForce(ctx, dir, name)
	if err != nil {
		return err
	}
	return reach.Logout(ctx, name)
}

// MCPAdd adds a server to the user's settings or, if dir is not empty, to those of the project
// that it lies in. It returns the file. Clients that are open already keep the user's old settings.
func (c *Local) MCPAdd(ctx context.Context, dir, name string, server MCPServer) (file string, err error) {
	if err := server.Check(name); err != nil {
		return "", invalid(fmt.Errorf("MCP server %s: %w", name, err))
	} else if t := c.engine.Tenancy; t != nil && !t.Ceiling().AdmitsServer(server) {
		return "", invalid(fmt.Errorf("%w that MCP server", ErrPolicy))
	}
	return c.editSettings(ctx, dir, config.ProjectFile, func(text []byte) ([]byte, error) { return config.AddServer(text, name, server) })
}

// MCPRemove undoes MCPAdd, and forgets the server's tokens. It also takes a server out of a project's .mcp.json.
func (c *Local) MCPRemove(ctx context.Context, dir, name string) (file string, err error) {
	servers := c.engine.Settings.MCP
	if dir != "" {
		trust, _ := c.trustIfAny(ctx, dir) // the edit will say what is wrong
		if servers = trust.Servers(); !trust.Trusted {
			servers = nil
		}
	}
	file, err = c.editSettings(ctx, dir, config.ProjectFile, func(text []byte) ([]byte, error) { return config.RemoveServer(text, name) })
	if errors.Is(err, config.ErrNoServer) && dir != "" {
		file, err = c.editSettings(ctx, dir, config.ServersFile, func(text []byte) ([]byte, error) { return config.RemoveSharedServer(text, name) })
	}
	if reach := c.engine.Reach(servers); err == nil && reach.LoggedIn(name) {
		err = reach.Logout(ctx, name)
	} else if errors.Is(err, config.ErrNoServer) {
		err = noServer(name)
	}
	return file, err
}
