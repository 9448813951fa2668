package server

import (
	"context"
	"net/http"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/desk"
	"github.com/belay/belay/internal/surface/schedule"
)

func (s *Server) openSchedules(context.Context) error {
	schedule.Staff(s.desk, s.chat, func(user string) schedule.Timer { return s.schedule(user, belay.Schedule{}).Remind })
	return nil
}

func (s *Server) scheduleRoutes() {
	one := func(do func(*belay.Local, context.Context, string) (belay.Scheduled, error)) func(context.Context, *Caller, *Named) (belay.Scheduled, error) {
		return func(ctx context.Context, c *Caller, in *Named) (belay.Scheduled, error) {
			return do(c.Client, ctx, in.Name)
		}
	}
	route(s, ScopeWrite, "POST /schedules", "addSchedule", "Have a task started by a cron expression", s.addSchedule, status(http.StatusCreated))
	route(s, ScopeRead, "GET /schedules", "listSchedules", "The schedules, each with its latest run", func(ctx context.Context, c *Caller, _ *none) (l ScheduleList, err error) {
		l.Schedules, err = c.Client.Schedules(ctx)
		return l, err
	})
	route(s, ScopeRead, "GET /schedules/{name}", "getSchedule", "A schedule, with its last runs", one((*belay.Local).Scheduled))
	route(s, ScopeWrite, "POST /schedules/{name}/run", "runSchedule", "Start a run now, unless the last is not over", one((*belay.Local).RunSchedule),
		explained("The new run is the first of runs. It gets its task, or an error, a moment later."))
	route(s, ScopeWrite, "POST /schedules/{name}/pause", "pauseSchedule", "Keep a schedule from coming due", one((*belay.Local).PauseSchedule))
	route(s, ScopeWrite, "POST /schedules/{name}/resume", "resumeSchedule", "Let it come due again, from now on", one((*belay.Local).ResumeSchedule))
	route(s, ScopeWrite, "DELETE /schedules/{name}", "removeSchedule", "Delete a schedule, and leave its tasks", one((*belay.Local).RemoveSchedule))
}

// ScheduleList has a user's schedules.
type ScheduleList struct {
	Schedules []belay.Scheduled `json:"schedules" nullable:"false"`
}

// NewSchedule is a request for a task, and when to make it.
type NewSchedule struct {
	Name    string `json:"name"`
	Cron    string `json:"cron" example:"30 9 * * mon-fri"`
	Zone    string `json:"zone,omitempty" example:"Europe/Berlin" doc:"Without it, UTC."`
	To      string `json:"to,omitempty" example:"slack:C0123" doc:"The chat channel that gets the results. A service's name alone means your direct messages."`
	Replace bool   `json:"replace,omitempty" doc:"Replace the schedule of that name, and keep its runs."`
	NewTask
}

func (s *Server) addSchedule(ctx context.Context, c *Caller, in *struct{ Body NewSchedule }) (added belay.Scheduled, err error) {
	b := in.Body
	req := belay.ScheduleRequest{
		Name: b.Name, Cron: b.Cron, Zone: b.Zone, To: strings.TrimSpace(b.To), Repository: b.Repository, Replace: b.Replace,
		Request: belay.Request{Prompt: b.Prompt, Agent: b.Agent},
	}
	req.Terms, err = c.terms(b.TermsBody)
	if err == nil && b.Dir != "" {
		req.Dir, err = c.project(b.Dir)
	}
	if err == nil && req.To != "" {
		if err = s.chat.MayPost(ctx, c.User, req.To); desk.IsRefusal(err) {
			err = refuse(http.StatusForbidden, "policy", "%v", err)
		}
	}
	if err == nil {
		added, err = c.Client.AddSchedule(ctx, req, belay.Watcher{})
	}
	c.spend(b.Batch, err)
	note(ctx, added.Name, strings.Join([]string{added.Cron, added.Zone, added.To}, " "))
	return added, err
}
