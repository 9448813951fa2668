package config

import (
	"fmt"
	"strings"
	"time"
)

// Previews says how the server shows the ports of sandboxes.
type Previews struct {
	// Domain has a wildcard record that leads to the server, for a team's previews.
	Domain string `yaml:"domain,omitempty"`
	// Idle is how long a stopped task's sandbox stays awake for a preview that is not used.
	Idle time.Duration `yaml:"idle,omitempty"`
}

func (p Previews) check() error {
	if p.Domain != "" && (strings.Trim(p.Domain, "abcdefghijklmnopqrstuvwxyz0123456789-.") != "" || strings.Contains("."+p.Domain+".", "..")) {
		return fmt.Errorf("write previews.domain in small letters, with no scheme, port or *, as in previews.example.net; %q is not", p.Domain)
	}
	return nil
}
