package server

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/belay/belay"
)

func (s *Server) changeRoutes() {
	rawRoute(s, ScopeRead, "GET /tasks/{id}/diff", "getPatch", "The unapplied changes, as a patch that git apply takes", patch, produces("text/x-diff", &huma.Schema{Type: huma.TypeString}))
	route(s, ScopeRead, "GET /tasks/{id}/changes", "listChanges", "The unapplied changes, as files with hunks", changes)
	route(s, ScopeRead, "GET /tasks/{id}/edits/{seq}", "listEdits", "What one changed event did to the task's files", edits)
	route(s, ScopeWrite, "POST /tasks/{id}/apply", "applyTask", "Merge the changes into the project, wholly or not at all", s.apply,
		explained("If it changes nothing, the problem's code is conflicts, needs_consent or check_failed, and its delivery has the details."))
	route(s, ScopeWrite, "POST /tasks/{id}/unapply", "unapplyTask", "Take the last apply back out", func(ctx context.Context, c *Caller, in *TaskID) (belay.Delivery, error) {
		return delivered(c.Client.Unapply(ctx, in.ID))
	})
}

func patch(w http.ResponseWriter, r *http.Request, c *Caller, in *TaskID) error {
	return whole(w, "text/x-diff", func(body *begun) error { return c.Client.Diff(r.Context(), in.ID, body) })
}

// whole answers with what write gives, and breaks the connection if that fails midway: half must not pass for all.
func whole(w http.ResponseWriter, mediaType string, write func(*begun) error) error {
	w.Header().Set("Content-Type", mediaType)
	body := &begun{ResponseWriter: w}
	err := write(body)
	if err != nil && body.written {
		panic(http.ErrAbortHandler)
	}
	return err
}

// begun notes whether an answer has been.
type begun struct {
	http.ResponseWriter
	written bool
}

func (b *begun) Write(p []byte) (int, error) {
	b.written = true
	return b.ResponseWriter.Write(p)
}

// Changes are a task's, file by file.
type Changes struct {
	Files []belay.FileDiff `json:"files" nullable:"false"`
}

func changes(ctx context.Context, c *Caller, in *struct {
	TaskID
	Path belay.Path `query:"path" doc:"Only this file, with its hunks even if they are large."`
}) (Changes, error) {
	files, err := c.Client.FileDiffs(ctx, in.ID, in.Path)
	return Changes{files}, err
}

func edits(ctx context.Context, c *Caller, in *struct {
	TaskID
	Seq   int64 `path:"seq" minimum:"1"`
	Whole bool  `query:"whole" doc:"Add each file's text, before and after."`
}) (Changes, error) {
	files, err := c.Client.Edits(ctx, in.ID, in.Seq, in.Whole)
	return Changes{files}, err
}

func (s *Server) apply(ctx context.Context, c *Caller, in *struct {
	TaskID
	Body *belay.ApplyOptions
}) (belay.Delivery, error) {
	note(ctx, "", in.Body)
	return delivered(c.Client.Apply(ctx, in.ID, orZero(in.Body)))
}

// delivered gives a refusal its details.
func delivered(d belay.Delivery, err error) (belay.Delivery, error) {
	if p := classify(err); p != nil && p.Status == http.StatusConflict {
		p.Delivery = &d
		return d, p
	}
	return d, err
}
