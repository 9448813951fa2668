package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/account"
)

func (s *Server) exportRoutes() {
	// Not for the scope read, as an archive has whole projects, with the files that no task is shown.
	rawRoute(s, ScopeWrite, "GET /export", "exportTasks", "Tasks as an archive that belay import takes", func(w http.ResponseWriter, r *http.Request, c *Caller, in *struct {
		Tasks []string `query:"tasks" doc:"Their ids. Without any, it has all."`
	}) error {
		return whole(w, "application/x-tar+gzip", func(body *begun) error { return c.Client.Export(r.Context(), in.Tasks, body) })
	}, produces("application/x-tar+gzip", nil))
}

// HomeOf returns the home of a user of the server that some options open.
func HomeOf(ctx context.Context, opts belay.Options, user string) (string, error) {
	home, err := opts.Locate()
	if err != nil {
		return "", err
	}
	t := team{dir: filepath.Join(home.Data, "team")}
	if t.Records, err = account.Open(ctx, cmp.Or[belay.Site](opts.Site, store.Local{}), filepath.Join(t.dir, "accounts.db")); err != nil {
		return "", fmt.Errorf("%w: no server with users has run here: %w", belay.ErrInvalid, err)
	}
	if _, err = t.User(ctx, user); errors.Is(err, account.ErrNotFound) {
		err = fmt.Errorf("%w: there is no user %q; GET /admin/users lists their ids", belay.ErrInvalid, user)
	}
	return t.folderOf(user), errors.Join(err, t.close())
}
