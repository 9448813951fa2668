package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/ghapi"
	"github.com/belay/belay/internal/surface/desk"
)

const (
	// rounds is how often deliveries are looked through, besides at the start.
	rounds = 5 * time.Minute
	// overlap is how far each look goes back before the last, for slow deliveries and clocks that differ.
	overlap = 5 * time.Minute
)

// keepUp fetches what GitHub has failed to deliver, as it never tries again by itself.
func (s *Surface) keepUp(ctx context.Context) error {
	hooks, err := s.hooks(ctx)
	for err == nil && len(hooks) > 0 {
		for _, hook := range hooks {
			err = errors.Join(err, s.catchUp(ctx, hook))
		}
		if err == nil {
			select {
			case <-time.After(rounds):
			case <-ctx.Done():
				return nil
			}
		}
	}
	return sort(err)
}

// hooks returns the paths of the webhooks whose deliveries can be read: the App's, or
// those that lead here from the repositories of which the token's user is an administrator.
func (s *Surface) hooks(ctx context.Context) (paths []string, err error) {
	if s.site.App != nil {
		return []string{"/app/hook"}, nil
	}
	api, err := s.site.Itself()
	if err != nil {
		return nil, err
	}
	type hook struct {
		ID     int64
		Config struct{ URL string }
	}
	for _, name := range s.settings.Repositories {
		before := len(paths)
		if repo, ok := ghapi.ParseRepo(name); ok {
			for h, err := range ghapi.List[hook](ctx, api, "/repos/"+string(repo)+"/hooks", nil) {
				if err != nil && !desk.IsRefusal(sort(err)) {
					return nil, err
				} else if strings.EqualFold(h.Config.URL, s.desk.URL+Path) {
					paths = append(paths, fmt.Sprintf("/repos/%s/hooks/%d", repo, h.ID))
				}
			}
		}
		if len(paths) == before {
			s.desk.Log.Warn("missed deliveries are not caught up, as the token sees no webhook that leads here", "repository", name, "webhook", s.desk.URL+Path)
		}
	}
	return paths, nil
}

type delivery struct {
	ID      int64
	Event   string
	Status  int       `json:"status_code"`
	At      time.Time `json:"delivered_at"`
	Request struct{ Payload json.RawMessage }
}

func (s *Surface) catchUp(ctx context.Context, hook string) error {
	now, checked := time.Now(), int64(0)
	// The first time, the past is left alone.
	err := s.desk.DB.QueryRowContext(ctx, `INSERT INTO github_hooks VALUES ($1, $2) ON CONFLICT (path) DO UPDATE SET path = $1 RETURNING checked`, hook, now.Unix()).Scan(&checked)
	if err != nil {
		return err
	}
	api, err := s.site.Itself()
	if err != nil {
		return err
	}
	var missed []delivery
	for d, err := range ghapi.List[delivery](ctx, api, hook+"/deliveries", nil) { // the newest first
		if err != nil {
			return err
		}
		if d.At.Before(time.Unix(checked, 0).Add(-overlap)) {
			break
		} else if d.Status/100 != 2 && slices.Contains(strings.Fields(events), d.Event) {
			missed = append(missed, d)
		}
	}
	for _, d := range slices.Backward(missed) {
		if api, err = s.site.Itself(); err == nil {
			err = api.Do(ctx, fmt.Sprintf("GET %s/deliveries/%d", hook, d.ID), nil, &d)
		}
		if err == nil {
			_, err = s.take(ctx, d.Event, d.Request.Payload)
		}
		if errors.Is(err, belay.ErrInvalid) || desk.IsRefusal(sort(err)) {
			s.desk.Log.Warn("a missed delivery cannot be read", "delivery", d.ID, "error", err)
		} else if err != nil {
			return err
		}
	}
	_, err = s.desk.DB.ExecContext(ctx, `UPDATE github_hooks SET checked = $2 WHERE path = $1`, hook, now.Unix())
	return err
}
