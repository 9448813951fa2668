package server

import (
	"context"
	"net/http"
	"os"
	"time"

	"github.com/belay/belay"
)

func (s *Server) mcpRoutes() {
	route(s, ScopeRead, "GET /mcp", "listMCPServers", "The MCP servers, without their variables and headers", func(ctx context.Context, c *Caller, in *InDir) (l MCPList, err error) {
		dir, err := c.place(in.Dir)
		if err == nil {
			l.Servers, err = c.Client.MCPServers(ctx, dir)
		}
		return l, err
	})
	route(s, ScopeManage, "PUT /mcp/{name}", "addMCPServer", "Add a server to the user's settings or, with a dir, to a project's", addServer)
	route(s, ScopeManage, "DELETE /mcp/{name}", "removeMCPServer", "Take a server out of them", func(ctx context.Context, c *Caller, in *NamedInDir) (stored Stored, err error) {
		dir, err := c.settingsDir(in.Dir)
		if err == nil {
			stored.In, err = c.Client.MCPRemove(ctx, dir, in.Name)
		}
		return stored, err
	})
	route(s, ScopeManage, "POST /mcp/{name}/tools", "listMCPTools", "Connect to a server as a task would, and list its tools", listTools)
	route(s, ScopeManage, "POST /mcp-tools", "listAllMCPTools", "The same for all servers", func(ctx context.Context, c *Caller, in *struct {
		InDir
		Body *TermsBody
	}) (ToolList, error) {
		return listTools(ctx, c, &toolsInput{NamedInDir{InDir: in.InDir}, in.Body})
	})
	route(s, ScopeManage, "POST /mcp/{name}/login", "beginMCPLogin", "Begin to log in to a server by OAuth", s.beginLogin)
	route(s, ScopeManage, "POST /mcp-logins/{name}", "finishMCPLogin", "Wait for a login to end", finishLogin)
	route(s, ScopeManage, "DELETE /mcp/{name}/login", "logOutOfMCP", "Forget a server's tokens", func(ctx context.Context, c *Caller, in *NamedInDir) (none, error) {
		dir, err := c.place(in.Dir)
		if err == nil {
			err = c.Client.MCPLogout(ctx, dir, in.Name)
		}
		return none{}, blameRequest(err)
	})
}

// MCPList has servers.
type MCPList struct {
	Servers []belay.MCPEntry `json:"servers" nullable:"false"`
}

// NamedInDir is the parameters of a route about one server.
type NamedInDir struct {
	Named
	InDir
}

// settingsDir is the project whose settings are to be changed, or "" for the user's own.
func (c *Caller) settingsDir(dir string) (string, error) {
	if dir == "" {
		return "", nil
	} else if err := c.mustOwnMachine("change a project's servers"); err != nil { // that keeps the project trusted
		return "", err
	}
	return c.project(dir)
}

// NewMCPServer has either a command, which runs in the sandbox, or a URL.
type NewMCPServer struct {
	Command      []string          `json:"command,omitempty"`
	Env          map[string]string `json:"env,omitempty"`
	URL          string            `json:"url,omitempty"`
	Type         string            `json:"type,omitempty"`
	Headers      map[string]string `json:"headers,omitempty"`
	ClientID     string            `json:"client_id,omitempty"`
	ClientSecret string            `json:"client_secret,omitempty"`
	CallbackPort int               `json:"callback_port,omitempty" minimum:"0" maximum:"65535"`
	Scopes       []string          `json:"scopes,omitempty"`
	Timeout      Duration          `json:"timeout,omitempty"`
	Trusted      bool              `json:"trusted,omitempty" doc:"The tools that it marks as read-only need no approval."`
}

func addServer(ctx context.Context, c *Caller, in *struct {
	NamedInDir
	Body NewMCPServer
}) (stored Stored, err error) {
	b := in.Body
	server := belay.MCPServer{Command: b.Command, Env: b.Env, URL: b.URL, Type: b.Type, Headers: b.Headers, Timeout: time.Duration(b.Timeout), Trusted: b.Trusted}
	server.OAuth.ClientID, server.OAuth.ClientSecret, server.OAuth.CallbackPort, server.OAuth.Scopes = b.ClientID, b.ClientSecret, b.CallbackPort, b.Scopes
	dir, err := c.settingsDir(in.Dir)
	if err == nil {
		stored.In, err = c.Client.MCPAdd(ctx, dir, in.Name, server)
	}
	return stored, err
}

// ToolList has a server's tools.
type ToolList struct {
	Tools    []belay.MCPTool `json:"tools" nullable:"false"`
	Problems []string        `json:"problems,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
}

type toolsInput struct {
	NamedInDir
	Body *TermsBody
}

func listTools(ctx context.Context, c *Caller, in *toolsInput) (l ToolList, err error) {
	terms, err := c.terms(orZero(in.Body))
	if err != nil {
		return l, err
	}
	var dir string
	if in.Dir != "" {
		dir, err = c.project(in.Dir)
	} else if dir, err = c.Client.OwnFolder(ctx, "", true); err == nil { // a command needs some project to run in
		defer func() { _ = os.Remove(dir) }()
	}
	if err == nil {
		l.Tools, l.Problems, err = c.Client.MCPTools(ctx, dir, in.Name, terms, belay.Watcher{Warning: func(text string) { l.Warnings = append(l.Warnings, text) }})
	}
	l.Tools = append([]belay.MCPTool{}, l.Tools...)
	return l, err
}

// login is one that waits for a person.
type login struct {
	ledTo  chan string
	done   chan struct{}
	stored Stored
	err    error
}

// BegunLogin says where to send the person, and the name to finish the login by.
type BegunLogin struct {
	Name string `json:"name"`
	Page string `json:"page,omitempty" doc:"It is left out if the login has needed none."`
}

func (s *Server) beginLogin(ctx context.Context, c *Caller, in *NamedInDir) (BegunLogin, error) {
	dir, err := c.place(in.Dir)
	if err != nil {
		return BegunLogin{}, err
	}
	l, page := &login{ledTo: make(chan string, 1), done: make(chan struct{})}, make(chan string, 1)
	go func() {
		defer close(l.done)
		ctx, cancel := context.WithTimeout(s.stopping, parkedFor)
		defer cancel()
		l.stored.In, l.err = c.Client.MCPLogin(ctx, dir, in.Name, belay.MCPLoginOptions{Visit: func(ctx context.Context, address string) (ledTo string) {
			select {
			case page <- address:
			default:
			}
			select {
			case ledTo = <-l.ledTo:
			case <-ctx.Done():
			}
			return ledTo
		}})
	}()
	var begun BegunLogin
	select {
	case begun.Page = <-page:
	case <-l.done:
		err = blameRequest(l.err)
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err == nil {
		begun.Name, err = c.Home.logins.park(ctx, l.finish)
	}
	return begun, err
}

// LoginEnd is how a person's visit has ended.
type LoginEnd struct {
	LedTo string `json:"led_to,omitempty" doc:"The address that their browser was led to, if it is on another machine than the server."`
}

func finishLogin(ctx context.Context, c *Caller, in *struct {
	Named
	Body *LoginEnd
}) (Stored, error) {
	return c.Home.logins.finish(ctx, in.Name, orZero(in.Body).LedTo)
}

func (l *login) finish(ctx context.Context, ledTo string) (Stored, error) {
	if ledTo != "" {
		l.ledTo <- ledTo
	}
	select {
	case <-l.done:
		return l.stored, blameRequest(l.err)
	case <-ctx.Done():
		return Stored{}, refuse(http.StatusRequestTimeout, "abandoned", "the login has not ended")
	}
}
