package config

import "time"

// Models is the part of the settings that says how to reach models.
type Models struct {
	// Providers adds providers, or changes the built-in one of the same name. See docs/models.md#settings.
	Providers map[string]Provider `yaml:"providers,omitempty"`
	// Overrides corrects or extends the catalogue. Its keys are `PROVIDER/NAME`.
	Overrides map[string]ModelOverride `yaml:"models,omitempty"`
	// Auto names the two models that the model `auto` routes between. See docs/models.md#two-tiers.
	Auto Tiers `yaml:"auto,omitempty"`
	// Retry bounds the attempts at one request. See docs/models.md#failures.
	Retry Retry `yaml:"retry,omitempty"`
}

// Provider is a server that offers models.
type Provider struct {
	// API is the protocol: `chat` (the default), `responses`, `anthropic`, `gemini`, `bedrock` or `vertex`.
	API string `yaml:"api,omitempty"`
	// BaseURL is where the API is.
	BaseURL string `yaml:"base_url,omitempty"`
	// KeyEnv names the variable that holds the key, so that settings hold no secret.
	KeyEnv string `yaml:"key_env,omitempty"`
	// Headers are sent with each request.
	Headers map[string]string `yaml:"headers,omitempty"`
}

// ModelOverride is what the user knows of a model. Zero values change nothing.
type ModelOverride struct {
	// ContextWindow is the model's window, in tokens.
	ContextWindow int `yaml:"context_window,omitempty"`
	// MaxOutput is the most tokens of one reply.
	MaxOutput int `yaml:"max_output,omitempty"`
	// Price is in US dollars for a million tokens.
	Price *Price `yaml:"price,omitempty"`
	// Images says whether the model can see pictures.
	Images *bool `yaml:"images,omitempty"`
	// Extra is merged into each request's body. A null removes a field.
	Extra map[string]any `yaml:"extra,omitempty"`
}

// Price is in US dollars for a million tokens. A cache rate of zero means the input rate.
type Price struct {
	// Input is the rate for what the model reads.
	Input float64 `yaml:"input" json:"input"`
	// Output is the rate for what it writes.
	Output float64 `yaml:"output" json:"output"`
	// CachedInput is the rate for what it reads from a cache, if not that of `input`.
	CachedInput float64 `yaml:"cached_input,omitempty" json:"cached_input,omitempty"`
	// CacheWrite is the rate for what is written to a cache, if not that of `input`.
	CacheWrite float64 `yaml:"cache_write,omitempty" json:"cache_write,omitempty"`
}

// Tiers names the two models, as PROVIDER/NAME, that the model "auto" routes between.
type Tiers struct {
	// Standard is the model for most work, as `PROVIDER/NAME`.
	Standard string `yaml:"standard,omitempty"`
	// Flagship is the one for hard work, and after a failure.
	Flagship string `yaml:"flagship,omitempty"`
}

// Retry bounds the attempts at one request. Zero values mean the defaults.
type Retry struct {
	// Attempts counts the first one too, so 1 turns retries off.
	Attempts int `yaml:"attempts,omitempty"`
	// Backoff is the first wait between attempts. It doubles each time.
	Backoff time.Duration `yaml:"backoff,omitempty"`
	// IdleTimeout is how long a server may stay silent. It doubles after each stall.
	IdleTimeout time.Duration `yaml:"idle_timeout,omitempty"`
}
