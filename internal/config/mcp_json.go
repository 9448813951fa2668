package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/tailscale/hujson"

	"github.com/belay/belay/internal/near"
)

// ServersFile is where a project names MCP servers, for any harness.
const ServersFile = ".mcp.json"

// readServers reads a project's ServersFile. If the file cannot be read,
// it stands as one broken server of that name.
func readServers(root *os.Root) (text string, servers Servers, found bool) {
	f, err := root.OpenFile(ServersFile, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, false
	} else if err == nil {
		text, err = ReadText(f)
		err = errors.Join(err, f.Close())
	}
	var entries map[string]any
	if err == nil {
		entries, _, err = parseServers(text)
	}
	if err != nil {
		return text, Servers{ServersFile: {fault: err}}, true
	}
	return text, serversFrom(entries, true), true
}

// parseServers returns the entries of a ServersFile, and the JSON pointer to them.
func parseServers(text string) (entries map[string]any, pointer string, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, "", nil
	} else if strings.HasPrefix(strings.TrimSpace(text), "```") {
		return nil, "", errors.New(fenced)
	}
	data, err := hujson.Standardize([]byte(text + "\n")) // editors allow comments and trailing commas
	if err != nil {
		return nil, "", errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if dec.Decode(&entries) != nil {
		return nil, "", errors.New(`it has to be an object, as in {"mcpServers": {"NAME": {"command": "..."}}}`)
	}
	for _, key := range []string{"mcpServers", "servers"} {
		if under, ok := entries[key]; ok {
			if entries, ok = under.(map[string]any); !ok && under != nil {
				return nil, "", fmt.Errorf("%s has to map names to servers", key)
			}
			return entries, "/" + key, nil
		}
	}
	for key := range entries {
		if near.Slip(key, "mcpServers") && !isServer(entries[key]) {
			return nil, "", errors.New(noSetting(key, []string{"mcpServers"}))
		}
	}
	delete(entries, "$schema")
	return entries, "", nil // as plugins write it
}

func isServer(entry any) bool {
	fields, _ := entry.(map[string]any)
	return fields["command"] != nil || fields["url"] != nil
}
