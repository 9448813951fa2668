package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/config"
)

func (a *app) mcp() *cobra.Command {
	return withList(&cobra.Command{
		Use: "mcp", Short: "Give tasks the tools of MCP servers", Args: arguments(0, 0),
		RunE: a.with(func(ctx context.Context, c belay.Client, _ []string) error {
			servers, err := c.MCPServers(ctx, ".")
			if err != nil {
				return err
			}
			return a.result(servers, func() { a.out.servers(servers) })
		}),
	}, a.addServer(), a.removeServer(), a.serverTools(), a.loginServer(), &cobra.Command{
		Use: "logout NAME", Short: "Forget a server's login", Args: arguments(1, 1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			if err := c.MCPLogout(ctx, ".", args[0]); err != nil {
				return err
			}
			return a.result(map[string]string{"logged_out": args[0]}, func() { a.out.line("Logged out of %s.", args[0]) })
		}),
	})
}

func (s *screen) servers(list []belay.MCPEntry) {
	if len(list) == 0 {
		s.line("There are no MCP servers; `belay mcp add` adds one.")
		return
	}
	rows := [][]styled{{{dim, "NAME"}, {dim, "FROM"}, {dim, "SERVER"}, {dim, "NOTES"}}}
	for _, e := range list {
		notes := styled{yellow, e.Problem}
		if e.Problem == "" {
			notes = styled{"", strings.TrimSuffix(when(e.Disabled, "disabled, ")+when(e.Trusted, "trusted, ")+when(e.LoggedIn, "logged in, "), ", ")}
		}
		from := map[bool]string{false: "you", true: "project"}[e.Project]
		rows = append(rows, []styled{{"", e.Name}, {"", from}, {"", brief(e.URL+strings.Join(e.Command, " "), 60)}, notes})
	}
	s.table(rows)
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func (a *app) addServer() *cobra.Command {
	var (
		server       belay.MCPServer
		env, headers []string
		inProject    bool
		cmd          *cobra.Command
	)
	cmd = &cobra.Command{
		Use: "add NAME (URL | -- COMMAND...)", Short: "Add a server at a URL, or one that runs in each task's sandbox", Args: arguments(2, -1),
		Example: `  belay mcp add memory -- npx -y @modelcontextprotocol/server-memory
  belay mcp add tracker https://mcp.example.com/mcp --header 'Authorization: Bearer ${TRACKER_TOKEN}'`,
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) (err error) {
			if server.Command = args[1:]; len(args) == 2 && strings.Contains(args[1], "://") && !strings.Contains(args[1], " ") {
				server.URL, server.Command = args[1], nil
			} else if len(args) == 2 && cmd.ArgsLenAtDash() < 0 {
				return fmt.Errorf("%w: begin a URL with https://, and put -- before a command", belay.ErrInvalid)
			}
			if server.Env, server.Headers, err = serverTables(env, headers); err != nil {
				return err
			}
			file, err := c.MCPAdd(ctx, when(inProject, "."), args[0], server)
			if err != nil {
				return err
			}
			if len(env) > 0 && !strings.Contains(fmt.Sprint(server.Env), "${") {
				a.err.line("%s tasks can read the server's variables; keep a key out of their reach with `belay secret set`", style(yellow, "note:"))
			} else if inProject && len(headers) > 0 && !strings.Contains(fmt.Sprint(server.Headers), "${") {
				a.err.line("%s tasks can read that file, as can all who clone the project; write a key as '${NAME}'", style(yellow, "note:"))
			}
			if i := slices.IndexFunc(server.Command, outOfSight); i >= 0 {
				a.err.line("%s the server runs in the sandbox, which sees %s only if the setting `mounts` names its folder", style(yellow, "note:"), server.Command[i])
			}
			return a.result(map[string]string{"added": args[0], "file": file}, func() {
				a.out.line("Added %s to %s. `belay mcp tools %s` tries it.", args[0], file, args[0])
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&env, "env", "e", nil, "give the command the variable `NAME=VALUE`; repeatable")
	flags.StringArrayVarP(&headers, "header", "H", nil, "send `'NAME: VALUE'` to the URL, with each ${VARIABLE} filled in; repeatable")
	flags.BoolVar(&server.Trusted, "trusted", false, "let the tools that it marks as read-only run without approval")
	flags.DurationVar(&server.Timeout, "timeout", 0, "how long its start, or a call, may take (default 5m)")
	flags.StringVar(&server.OAuth.ClientID, "client-id", "", "log in as the OAuth client with this `ID`, and register no new one")
	flags.IntVar(&server.OAuth.CallbackPort, "callback-port", 0, "that client's redirect is http://localhost:`PORT`/callback")
	flags.BoolVar(&inProject, "project", false, "add it to this project's "+config.ProjectFile)
	return cmd
}

// outOfSight reports whether a word names a file of the user's home that is neither under this folder nor a program on the PATH.
func outOfSight(word string) bool {
	home, _ := os.UserHomeDir()
	here, _ := os.Getwd()
	under := func(dir string) bool { return strings.HasPrefix(word, dir+string(filepath.Separator)) }
	_, absent := os.Stat(word)
	return absent == nil && under(home) && (here == home || !under(here)) && !slices.Contains(filepath.SplitList(os.Getenv("PATH")), filepath.Dir(word))
}

// serverTables reads the flags --env and --header. A variable with no value is the sandbox's own.
func serverTables(env, headers []string) (variables, fields map[string]string, err error) {
	variables, fields = map[string]string{}, map[string]string{}
	for _, flag := range env {
		name, value, ok := strings.Cut(flag, "=")
		variables[name] = value + when(!ok, "${"+name+"}")
	}
	for _, flag := range headers {
		i := strings.IndexAny(flag, ":=")
		if i < 0 {
			return nil, nil, fmt.Errorf("%w: write a header as 'NAME: VALUE'", belay.ErrInvalid)
		}
		fields[strings.TrimSpace(flag[:i])] = strings.TrimSpace(flag[i+1:])
	}
	return variables, fields, nil
}

func (a *app) removeServer() *cobra.Command {
	var inProject bool
	cmd := &cobra.Command{
		Use: "remove NAME", Aliases: []string{"rm"}, Short: "Remove a server, and forget its login", Args: arguments(1, 1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			file, err := c.MCPRemove(ctx, when(inProject, "."), args[0])
			if errors.Is(err, config.ErrNoServer) && !inProject {
				err = fmt.Errorf("%w, and --project removes one of the project's", err)
			}
			if err != nil {
				return err
			}
			return a.result(map[string]string{"removed": args[0], "file": file}, func() { a.out.line("Removed %s from %s.", args[0], file) })
		}),
	}
	cmd.Flags().BoolVar(&inProject, "project", false, "remove it from this project's "+config.ProjectFile+" or "+config.ServersFile)
	return cmd
}

func (a *app) serverTools() *cobra.Command {
	var terms belay.Terms
	cmd := &cobra.Command{
		Use: "tools [NAME]", Short: "Connect to a server, or to all, and list the tools", Args: arguments(0, 1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			warn := func(text string) { a.err.line("%s %s", style(yellow, "warning:"), text) }
			tools, problems, err := c.MCPTools(ctx, ".", strings.Join(args, ""), terms, belay.Watcher{Warning: warn})
			if err != nil {
				return err
			}
			rows := [][]styled{{{dim, "TOOL"}, {dim, "ASKS"}, {dim, "DESCRIPTION"}}}
			for _, t := range tools {
				rows = append(rows, []styled{{"", t.Name}, {"", map[bool]string{false: "yes", true: "no"}[t.ReadOnly]}, {"", brief(t.Description, 70)}})
			}
			err = a.result(map[string]any{"tools": append([]belay.MCPTool{}, tools...), "problems": append([]string{}, problems...)}, func() {
				if len(tools) > 0 {
					a.out.table(rows)
				} else if problems == nil {
					a.out.line("There are no tools.")
				}
				a.err.block("", red, strings.Join(problems, "\n"))
			})
			if err == nil && problems != nil {
				return exitStatus(exitFailure)
			}
			return err
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&terms.Allow, "allow", nil, "allow what `RULE` covers, such as registries or host:pypi.org; repeatable")
	flags.StringArrayVar(&terms.Env, "env", nil, "pass the variable `NAME` into the sandbox; repeatable")
	flags.StringVar(&terms.Sandbox, "sandbox", "", "the `KIND` of sandbox")
	return cmd
}

func (a *app) loginServer() *cobra.Command {
	var (
		opts      belay.MCPLoginOptions
		noBrowser bool
	)
	opts.Visit = func(ctx context.Context, page string) string {
		a.err.line("Log in at this address:\n\n%s\n", page)
		if !a.attended() {
			return ""
		} else if !noBrowser {
			openBrowser(page)
		}
		return a.prompt(ctx, "if the browser ends on a page that does not load, paste its address")
	}
	cmd := &cobra.Command{
		Use: "login NAME", Short: "Log in to a server in your browser", Args: arguments(1, 1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			where, err := c.MCPLogin(ctx, ".", args[0], opts)
			if err != nil {
				return err
			}
			return a.result(map[string]string{"logged_in": args[0], "stored_in": where}, func() {
				a.out.line("Logged in to %s. The tokens are in %s.", args[0], where)
			})
		}),
	}
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address")
	cmd.Flags().BoolVar(&opts.NoKeyring, "no-keyring", false, "keep the tokens in a file that only you can read, even if there is a keyring")
	return cmd
}

// openBrowser does what it can. The address has been printed in any case.
func openBrowser(page string) {
	cmd := exec.Command("xdg-open", page)
	switch runtime.GOOS {
	case "darwin":
		cmd = exec.Command("open", page)
	case "windows":
		cmd = exec.Command("rundll32", "url.dll,FileProtocolHandler", page)
	}
	if cmd.Start() == nil {
		go func() { _ = cmd.Wait() }()
	}
}
