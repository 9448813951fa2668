package secret

import (
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
)

// Keys are those of providers, by the name of the variable that they stand in for.
// They are kept as secrets are, but apart, since no sandbox gets even a placeholder of one.
type Keys struct {
	store  *Store
	values func() map[string]func() string
}

// OpenKeys returns the keys of a store. Each is read once, when it is first asked for.
func OpenKeys(store *Store) *Keys {
	return &Keys{store, sync.OnceValue(func() map[string]func() string {
		values := map[string]func() string{}
		list, _ := store.List() // a key that cannot be read is reported as missing, and can be set again
		for _, key := range list {
			values[key.Name] = sync.OnceValue(func() string {
				value, _ := store.Value(key.Name)
				return value
			})
		}
		return values
	})}
}

// Has reports whether a key is stored. It leaves the keyring alone.
func (k *Keys) Has(name string) bool { return k.values()[name] != nil }

// Names lists the variables that have one.
func (k *Keys) Names() []string { return slices.Sorted(maps.Keys(k.values())) }

// Get returns a key, or "".
func (k *Keys) Get(name string) string {
	if !k.Has(name) {
		return ""
	}
	return k.values()[name]()
}

// Set stores a key or, if it is "", deletes it. Only Keys that are opened later know of that.
func (k *Keys) Set(name, value string) (err error) {
	if value != "" {
		_, err = k.store.put(name, value, nil)
	} else if err = k.store.Remove(name); errors.Is(err, ErrNotFound) {
		err = nil
	}
	return err
}

// Stamp changes whenever a key does.
func (k *Keys) Stamp() string {
	data, _ := os.ReadFile(k.store.path)
	return string(data)
}
