package filelock

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
)

func TestOneHoldsItAtATime(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new", "lock")
	release, err := Take(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	brief, cancel := context.WithTimeout(t.Context(), 3*poll)
	defer cancel()
	if _, err := Take(brief, file); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("while it is held: %v", err)
	}
	release()
	if release, err = Take(t.Context(), file); err != nil {
		t.Fatal(err)
	}
	release()
}
