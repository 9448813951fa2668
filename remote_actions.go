package belay

import (
	"bytes"
	"context"

	"github.com/belay/belay/internal/remote"
)

// Actions implements Client.
func (r *Remote) Actions(ctx context.Context, id string) ([]ActionReceipt, error) {
	list, err := call[struct{ Actions []ActionReceipt }](ctx, r, nil, "GET /tasks/%s/actions", id)
	return list.Actions, err
}

// Screenshot implements Client.
func (r *Remote) Screenshot(ctx context.Context, id, blob string) ([]byte, error) {
	var data bytes.Buffer
	err := r.link.Copy(ctx, &data, remote.Path("GET /tasks/%s/screenshots/%s", id, blob))
	return data.Bytes(), err
}

// Profiles implements Client.
func (r *Remote) Profiles(ctx context.Context) ([]Profile, error) {
	list, err := call[struct{ Profiles []Profile }](ctx, r, nil, "GET /profiles")
	return list.Profiles, err
}

// ForgetProfile implements Client.
func (r *Remote) ForgetProfile(ctx context.Context, name string) error {
	return r.link.Do(ctx, remote.Path("DELETE /profiles/%s", name), nil)
}
