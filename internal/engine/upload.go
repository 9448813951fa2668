package engine

import (
	"context"

	"github.com/belay/belay/internal/prompt"
	"github.com/belay/belay/internal/task"
)

// Upload gives files to a task, whoever owns it.
func (e *Engine) Upload(ctx context.Context, id string, state *task.State, paths []string) error {
	backend, err := e.Backend(state.Sandbox)
	if err != nil {
		return err
	}
	ws, err := e.Workspace(ctx, id, state)
	if err != nil {
		return err
	}
	defer func() { _ = ws.Close() }()
	names, err := e.upload(ctx, id, ws, paths)
	var images []task.Image
	if err == nil {
		images, err = ws.Pictures(ctx, names)
	}
	if err == nil {
		where := prompt.Setting{Uploads: backend.Paths(e.spec(id, state)).Uploads}
		err = e.Journal.Send(ctx, id, task.Uploaded{Names: names, Note: prompt.Uploaded(where, names), Images: images})
	}
	return Explain(err)
}

func (s *Session) showPictures(ctx context.Context, uploads []string) error {
	images, err := s.ws.Pictures(ctx, uploads)
	if err != nil || images == nil {
		return err
	}
	return s.Append(ctx, task.Noted{Text: "The uploaded images are shown here.", Images: images, Aside: true})
}

// noticeUploads has a sandbox start again that began before the last upload, since no back end is sure to show it.
func (s *Session) noticeUploads(ctx context.Context) error {
	if s.uploaded == s.State.LastUpload {
		return nil
	}
	s.uploaded, s.outdated = s.State.LastUpload, s.outdated || s.box != nil || s.State.Crashed
	return s.engine.Depot.Pull(ctx, s.engine.belongings(s.ID))
}
