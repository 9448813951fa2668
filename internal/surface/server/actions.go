package server

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/belay/belay"
)

func (s *Server) actionRoutes() {
	route(s, ScopeRead, "GET /tasks/{id}/actions", "listActions", "The receipts of what the task has done in its browser and on its desktop", func(ctx context.Context, c *Caller, in *TaskID) (ActionList, error) {
		list, err := c.Client.Actions(ctx, in.ID)
		return ActionList{list}, err
	})
	rawRoute(s, ScopeRead, "GET /tasks/{id}/screenshots/{blob}", "getScreenshot", "The picture that a receipt or a request names", getScreenshot,
		produces("image/*", &huma.Schema{Type: huma.TypeString, Format: "binary"}))
	route(s, ScopeRead, "GET /profiles", "listProfiles", "The browser profiles that are kept", func(ctx context.Context, c *Caller, _ *none) (ProfileList, error) {
		list, err := c.Client.Profiles(ctx)
		return ProfileList{list}, err
	})
	route(s, ScopeManage, "DELETE /profiles/{name}", "forgetProfile", "Forget a browser profile", func(ctx context.Context, c *Caller, in *Named) (none, error) {
		return none{}, c.Client.ForgetProfile(ctx, in.Name)
	})
	s.screenRoutes()
}

// ActionList has receipts, the oldest first.
type ActionList struct {
	Actions []belay.ActionReceipt `json:"actions" nullable:"false"`
}

// ProfileList has browser profiles.
type ProfileList struct {
	Profiles []belay.Profile `json:"profiles" nullable:"false"`
}

func getScreenshot(w http.ResponseWriter, r *http.Request, c *Caller, in *struct {
	TaskID
	Blob string `path:"blob" pattern:"^[0-9a-f]{64}$"`
}) error {
	data, err := c.Client.Screenshot(r.Context(), in.ID, in.Blob)
	if err == nil {
		w.Header().Set("Content-Type", http.DetectContentType(data))
		w.Header().Set("Cache-Control", "private, max-age=3600, immutable")
		_, _ = w.Write(data) // if this fails, the caller has left
	}
	return err
}
