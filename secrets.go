package belay

import "github.com/belay/belay/internal/secret"

// Secrets is where values are kept that sandboxes may use but never see.
type Secrets interface {
	// Set adds or replaces a secret for some hosts, and says where its value went.
	Set(name, value string, hosts []string) (where string, err error)
	// SetInFile is Set, but passes over the keyring.
	SetInFile(name, value string, hosts []string) (where string, err error)
	// List returns the secrets by name.
	List() ([]Secret, error)
	// Remove deletes a secret and its value.
	Remove(name string) error
}

// Secrets returns the user's secrets.
func (c *Local) Secrets() Secrets { return localSecrets{c.engine.Secrets()} }

// Redact takes the user's secrets and the providers' keys out of a text, as the journal does.
func (c *Local) Redact(text string) string { return c.engine.Redactor()(text) }

type localSecrets struct{ *secret.Store }

func (s localSecrets) SetInFile(name, value string, hosts []string) (string, error) {
	s.NoKeyring = true
	defer func() { s.NoKeyring = false }()
	return s.Set(name, value, hosts)
}
