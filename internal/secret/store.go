package secret

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/belay/belay/internal/depot"
)

// InKeyring is what Set returns for a value that went to the system's keyring.
const InKeyring = "the system's keyring"

// ErrNotFound means that no secret has the name.
var ErrNotFound = errors.New("no such secret")

// Store is the secrets of one folder. Several processes may use it at once.
type Store struct {
	// NoKeyring makes Set write to the file even where there is a keyring.
	NoKeyring bool
	// Shared is the folder on other machines, which have no keyring in common with this one.
	Shared depot.Shared

	path    string
	keyring vault
}

// A record is a secret in the store's file, with its value or the way to it.
type record struct {
	Secret
	// Account is the keyring's entry. Each Set takes a new random one, so that stores
	// never collide, and value and hosts change together when the file is replaced.
	Account string `json:"account,omitempty"`
	Value   []byte `json:"value,omitempty"`
}

// File is the one that a store has in its folder.
const File = "secrets.json"

// Open returns the store in dir, which need not exist yet.
func Open(dir string) *Store {
	return &Store{path: filepath.Join(dir, File), keyring: systemKeyring{}}
}

// Set adds or replaces a secret. It returns where the value went: InKeyring or,
// if no keyring took it, the path of a file that only the user can read.
func (s *Store) Set(name, value string, hosts []string) (where string, err error) {
	if err := check(name, value, hosts); err != nil {
		return "", Refused{err}
	}
	return s.put(name, value, hosts)
}

// Refused is an error that lies with what was to be stored.
type Refused struct{ error }

func (s *Store) put(name, value string, hosts []string) (where string, err error) {
	r := record{Secret: Secret{name, hosts, newPlaceholder()}, Account: name + "." + rand.Text()}
	where = InKeyring
	if s.NoKeyring || s.Shared.On() || s.keyring.set(r.Account, value) != nil {
		r.Account, r.Value, where = "", []byte(value), s.path
	}
	var old record
	err = s.update(func(records map[string]record) error {
		if old = records[name]; old.Placeholder != "" {
			r.Placeholder = old.Placeholder
		}
		records[name] = r
		return nil
	})
	if err != nil {
		return "", errors.Join(err, s.forget(r))
	}
	_ = s.forget(old) // the new value is in force even if its keyring is gone
	return where, nil
}

// List returns the secrets by name. It never touches the keyring.
func (s *Store) List() ([]Secret, error) {
	records, err := s.read()
	var secrets []Secret
	for _, name := range slices.Sorted(maps.Keys(records)) {
		secrets = append(secrets, records[name].Secret)
	}
	return secrets, err
}

// Value returns a secret's value.
func (s *Store) Value(name string) (string, error) {
	var failed string // the account that could not be read
	var failure error
	for {
		records, err := s.read()
		if err != nil {
			return "", err
		}
		r, ok := records[name]
		switch {
		case !ok:
			return "", fmt.Errorf("%w: %s", ErrNotFound, name)
		case r.Account == "":
			return string(r.Value), nil
		case r.Account == failed:
			return "", fmt.Errorf("read %s from %s (unlock it, or set the secret again): %w", name, InKeyring, failure)
		}
		value, err := s.keyring.get(r.Account)
		if err == nil {
			return value, nil
		}
		failed, failure = r.Account, err // another process may just have replaced it
	}
}

// Remove deletes a secret and its value.
func (s *Store) Remove(name string) error {
	var old record
	err := s.update(func(records map[string]record) error {
		var ok bool
		if old, ok = records[name]; !ok {
			return fmt.Errorf("%w: %s", ErrNotFound, name)
		}
		delete(records, name)
		return nil
	})
	if err != nil {
		return err
	}
	return s.forget(old)
}

func (s *Store) forget(r record) error {
	if r.Account == "" {
		return nil
	}
	if err := s.keyring.remove(r.Account); err != nil {
		return fmt.Errorf("%s is no longer used, but its value is still in %s, as %s: %w", r.Name, InKeyring, r.Account, err)
	}
	return nil
}

func (s *Store) read() (map[string]record, error) {
	data, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]record{}, nil
	} else if err != nil {
		return nil, err
	}
	var records map[string]record
	if json.Unmarshal(data, &records) != nil || records == nil {
		return nil, fmt.Errorf("%s is damaged: delete it and set its secrets again", s.path)
	}
	return records, nil
}

func (s *Store) update(change func(map[string]record) error) error {
	return RewriteShared(s.Shared, s.path, func() ([]byte, error) {
		records, err := s.read()
		if err != nil {
			return nil, err
		}
		if err := change(records); err != nil {
			return nil, err
		}
		return json.MarshalIndent(records, "", "\t")
	})
}

// RewriteShared is Rewrite for a file that other machines may have too.
func RewriteShared(shared depot.Shared, path string, content func() ([]byte, error)) error {
	return shared.Edit(context.Background(), func() error { return Rewrite(path, content) })
}

// Rewrite replaces the file at path, which only its owner may read, with what content
// returns, unless that is nil. Processes take turns, and a crash leaves the old or the new.
func Rewrite(path string, content func() ([]byte, error)) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	data, err := content()
	if err != nil || data == nil {
		return err
	}
	// One fixed name, so that what a crash left is overwritten and not kept for ever.
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return os.Rename(f.Name(), path)
}
