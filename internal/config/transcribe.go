package config

import (
	"fmt"
	"slices"
)

// Transcribe is the part of the settings that says who turns speech into text.
type Transcribe struct {
	// Provider is `openai`, for any server that speaks its API, or `elevenlabs`.
	Provider string `yaml:"provider,omitempty" json:"provider,omitempty" enum:"openai,elevenlabs"`
	// URL stands in for the provider's own.
	URL string `yaml:"url,omitempty" json:"url,omitempty"`
	// Model stands in for the provider's usual one.
	Model string `yaml:"model,omitempty" json:"model,omitempty"`
}

// TranscribeKey is the variable that holds the service's key.
const TranscribeKey = "BELAY_TRANSCRIBE_KEY"

func (t Transcribe) check() error {
	if !slices.Contains([]string{"", "openai", "elevenlabs"}, t.Provider) {
		return fmt.Errorf("transcribe.provider is %q, and has to be openai or elevenlabs", t.Provider)
	}
	return CheckURL("transcribe.url", t.URL)
}
