package config

import "testing"

func FuzzServersFile(f *testing.F) {
	f.Add(`{"mcpServers": {"a": {"command": "b", "args": ["c", 1], "env": {"D": true}}, "e": {"url": "https://example.org", "headers": {}},} /* f */}`)
	f.Fuzz(func(t *testing.T, text string) {
		entries, _, err := parseServers(text)
		if err != nil {
			return
		}
		for name, s := range serversFrom(entries, true) {
			if s.fault == nil && len(s.Command) > 0 && s.URL != "" {
				t.Fatalf("%q is both a program and an address: %+v", name, s)
			}
		}
	})
}
