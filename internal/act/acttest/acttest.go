// Package acttest gives a driver's tests a real sandbox.
package acttest

import (
	"os"
	"testing"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/native"
	"github.com/belay/belay/internal/sandbox/none"
	"github.com/belay/belay/internal/sandbox/sandboxtest"
)

// Place starts a native sandbox, which has no network, and marks the test as parallel.
func Place(t *testing.T) act.Place { return on(t, native.Backend{}) }

// Unconfined is Place on the back end that confines nothing, so that the test's own servers can be reached.
func Unconfined(t *testing.T) act.Place { return on(t, none.Backend{}) }

func on(t *testing.T, backend sandbox.Backend) act.Place {
	f := sandboxtest.New(t, backend)
	f.Start()
	place, err := act.NewPlace(t.Context(), f.Box.Guest())
	f.Check(err)
	place.Getenv = os.Getenv
	return place
}
