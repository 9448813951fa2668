package acp

import (
	"fmt"
	"maps"

	"github.com/belay/belay/internal/config"
)

// server is an MCP server as an editor describes it.
type server struct {
	Name, Type, Command, URL string
	Args                     []string
	Env, Headers             pairs
}

type pairs []struct{ Name, Value string }

func (list pairs) table() map[string]string {
	table := map[string]string{}
	for _, p := range list {
		table[p.Name] = p.Value
	}
	return table
}

// settingsOf turns an editor's servers into settings, which are never stored. It names those that cannot be used.
func settingsOf(list []server) (servers config.Servers, problems []string) {
	servers = config.Servers{}
	for _, s := range list {
		entry := config.Server{Type: s.Type, URL: s.URL, Env: s.Env.table(), Headers: s.Headers.table()}
		if s.Command != "" {
			entry.Command = append([]string{s.Command}, s.Args...)
		}
		if err := entry.Check(s.Name); err != nil {
			problems = append(problems, fmt.Sprintf("The editor's MCP server %.100q is left out: %v.", s.Name, err))
		} else {
			servers[s.Name] = entry
		}
	}
	return servers, problems
}

// merged has the servers of both. Of two with one name, the user's own counts.
func merged(editors, own config.Servers) config.Servers {
	all := maps.Clone(editors)
	maps.Copy(all, own)
	return all
}
