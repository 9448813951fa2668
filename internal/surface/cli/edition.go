package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/belay/belay"
)

// Edition is a program that has this command line.
type Edition struct {
	Name string
	// Works says that it has the command worker.
	Works bool
	// Join is called before a command runs, and may give its options other back ends.
	Join func(context.Context, *belay.Options) (leave func() error, err error)
}

// Main runs the command that the process was started with, and returns its exit status.
func Main() int { return MainWith(Edition{Name: "belay", Join: alone}) }

// alone refuses to work on this machine's data when the user means a cluster's.
func alone(context.Context, *belay.Options) (func() error, error) {
	for _, name := range []string{"BELAY_DATABASE_URL", "BELAY_TEMPORAL_ADDRESS", "BELAY_BLOB_URL", "BELAY_KUBERNETES_NAMESPACE"} {
		if os.Getenv(name) != "" {
			return nil, fmt.Errorf("%w: %s is set, which only belay-cluster can use; run that, or unset it", belay.ErrInvalid, name)
		}
	}
	return func() error { return nil }, nil
}
