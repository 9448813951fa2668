package belay

import (
	"context"
	"fmt"
	"net/http"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/task"
)

type (
	// ActionReceipt is all that is known of one action in a browser or on a desktop.
	ActionReceipt = task.ActionReceipt
	// Profile is a browser's, which a person has asked to keep.
	Profile = engine.Profile
	// Screen is a person's live view of a task's browser or desktop.
	Screen = engine.Screen
	// Frame is what it shows.
	Frame = act.Frame
	// Input is one thing that a person does on a Screen.
	Input = act.Input
)

// ErrNoProfile says that no browser profile is kept under a name.
var ErrNoProfile = engine.ErrNoProfile

// Onlooker looks at what tasks have done in browsers and on desktops, and keeps the browser's profiles.
type Onlooker interface {
	Actions(ctx context.Context, id string) ([]ActionReceipt, error)
	Screenshot(ctx context.Context, id, blob string) ([]byte, error)
	Profiles(ctx context.Context) ([]Profile, error)
	ForgetProfile(ctx context.Context, name string) error
}

// Actions lists the receipts of a task's actions, the oldest first.
func (c *Local) Actions(ctx context.Context, id string) ([]ActionReceipt, error) {
	t, err := c.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	actions := task.Actions{Receipts: []ActionReceipt{}}
	for e, err := range c.Events(ctx, t.ID, 0, false) {
		if err != nil {
			return nil, err
		}
		actions.Fold(e)
	}
	if t.State != Running { // its owner may have died, which is journaled only when the next one comes
		actions.Fold(Event{Fact: Orphaned{}})
	}
	return actions.Receipts, nil
}

// Screenshot returns the JPEG or PNG that a receipt, a request or a result names by its blob.
func (c *Local) Screenshot(ctx context.Context, id, blob string) ([]byte, error) {
	const largest = 32 << 20
	t, err := c.Task(ctx, id)
	for err == nil && t.Parent != "" { // a root has the blobs of its tree
		t, err = c.Task(ctx, t.Parent)
	}
	if err != nil {
		return nil, err
	}
	data, _ := c.journal.Blobs(t.ID).GetUpTo(ctx, blob, largest)
	if kind := http.DetectContentType(data); kind != "image/jpeg" && kind != "image/png" {
		return nil, fmt.Errorf("%w among its screenshots: %.80q", ErrNoFile, blob)
	}
	return data, nil
}

// Screen opens a live view of a task's "browser" or "computer", whichever process advances
// the task. While that waits for a person, the view itself serves its browser.
func (c *Local) Screen(ctx context.Context, id, surface string) (*Screen, error) {
	id, err := c.journal.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	screen, err := c.engine.Screen(ctx, id, surface)
	return screen, invalid(err)
}

// Profiles lists the browser profiles that are kept.
func (c *Local) Profiles(context.Context) ([]Profile, error) { return c.engine.Profiles() }

// ForgetProfile deletes one. Tasks that have begun with it keep their copies until they are removed.
func (c *Local) ForgetProfile(_ context.Context, name string) error {
	return c.engine.ForgetProfile(name)
}
