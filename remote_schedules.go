package belay

import (
	"cmp"
	"context"
)

// AddSchedule implements Client. Runs work in the server's copy of the folder, as it was last sent.
func (r *Remote) AddSchedule(ctx context.Context, req ScheduleRequest, w Watcher) (Scheduled, error) {
	body := struct {
		Name       string `json:"name"`
		Cron       string `json:"cron"`
		Zone       string `json:"zone,omitempty"`
		To         string `json:"to,omitempty"`
		Repository string `json:"repository,omitempty"`
		Replace    bool   `json:"replace,omitempty"`
		wireRequest
	}{req.Name, req.Cron, req.Zone, req.To, req.Repository, req.Replace, wireRequest{Prompt: req.Prompt, Agent: req.Agent}}
	var err error
	if req.Dir != "" {
		body.wireRequest, err = r.prepare(ctx, req.Request, w)
	} else {
		body.wireTerms, err = r.wire(ctx, req.Terms, sent{}, w)
	}
	if err = cmp.Or(checkText("prompt", req.Prompt), err); err != nil {
		return Scheduled{}, err
	}
	return r.schedule(ctx, body, "POST /schedules")
}

func (r *Remote) schedule(ctx context.Context, in any, route string, texts ...string) (Scheduled, error) {
	s, err := named[Scheduled](ctx, r, in, route, texts...)
	return r.homely(s), err
}

// homely gives a schedule's folder its path on this machine, if it was sent from here.
func (r *Remote) homely(s Scheduled) Scheduled {
	if s.Dir != "" {
		s.Dir = Path(r.origin(string(s.Dir)))
	}
	return s
}

// Schedules implements Client.
func (r *Remote) Schedules(ctx context.Context) ([]Scheduled, error) {
	list, err := call[struct{ Schedules []Scheduled }](ctx, r, nil, "GET /schedules")
	for i, s := range list.Schedules {
		list.Schedules[i] = r.homely(s)
	}
	return list.Schedules, err
}

// Scheduled implements Client.
func (r *Remote) Scheduled(ctx context.Context, name string) (Scheduled, error) {
	return r.schedule(ctx, nil, "GET /schedules/%s", name)
}

// RunSchedule implements Client.
func (r *Remote) RunSchedule(ctx context.Context, name string) (Scheduled, error) {
	return r.schedule(ctx, nil, "POST /schedules/%s/run", name)
}

// PauseSchedule implements Client.
func (r *Remote) PauseSchedule(ctx context.Context, name string) (Scheduled, error) {
	return r.schedule(ctx, nil, "POST /schedules/%s/pause", name)
}

// ResumeSchedule implements Client.
func (r *Remote) ResumeSchedule(ctx context.Context, name string) (Scheduled, error) {
	return r.schedule(ctx, nil, "POST /schedules/%s/resume", name)
}

// RemoveSchedule implements Client.
func (r *Remote) RemoveSchedule(ctx context.Context, name string) (Scheduled, error) {
	return r.schedule(ctx, nil, "DELETE /schedules/%s", name)
}
