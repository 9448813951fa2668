package belay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/archive"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

// Export writes tasks to an archive that Import takes, or all if none is named. Each has its
// events, subagents, snapshots, uploads and outputs, and its project if that is Belay's own.
// One that is running is written as it was at some instant.
func (c *Local) Export(ctx context.Context, ids []string, to io.Writer) (err error) {
	if ids = slices.Clone(ids); len(ids) == 0 {
		tasks, err := c.journal.Summaries(ctx)
		if err != nil { // a backup must not pass for a whole one
			return fmt.Errorf("%w; remove that task, or name the others", err)
		}
		for _, t := range slices.Backward(tasks) {
			ids = append(ids, t.ID)
		}
	}
	for i, id := range ids {
		if ids[i], err = c.journal.Find(ctx, id); err != nil {
			return err
		}
	}
	w, err := archive.NewWriter(to)
	for written := map[string]bool{}; len(ids) > 0 && err == nil; ids = ids[1:] {
		err = c.export(ctx, w, ids[0], written)
	}
	if err != nil {
		return err
	}
	return w.Close()
}

// kept returns the folder in which Belay keeps a project, from its data folder, or "" if that is the user's own.
func (c *Local) kept(project string) string {
	if c.copies().Holds(project) {
		return path.Join("copies", filepath.Base(filepath.Dir(project)))
	} else if c.isOwn(project) {
		return path.Join("folders", filepath.Base(project))
	}
	return ""
}

func (c *Local) export(ctx context.Context, w *archive.Writer, id string, written map[string]bool) error {
	state, err := c.exportEvents(ctx, w, id)
	if err != nil {
		return err
	} else if err := errors.Join(engine.Independent(id, state), c.engine.Pull(ctx, id, state)); err != nil {
		return err
	}
	// Read in this order, each part has all that those before it name.
	children, err := c.journal.Descendants(ctx, id)
	for i := 0; i < len(children) && err == nil; i++ {
		_, err = c.exportEvents(ctx, w, children[i])
	}
	blobs := c.journal.Blobs(id)
	digests, listErr := blobs.Digests(ctx)
	if err := errors.Join(err, listErr, w.Folder("uploads", workspace.UploadsIn(c.journal.Dir(id)))); err != nil {
		return err
	}
	for _, digest := range digests {
		r, size, err := blobs.Open(ctx, digest)
		if err != nil {
			return err
		} else if err := errors.Join(w.File("blobs/"+digest, size, r), r.Close()); err != nil {
			return err
		}
	}
	if kept := c.kept(string(state.Project)); kept != "" {
		rel, _ := filepath.Rel(filepath.Dir(c.OwnFolders()), string(state.Project))
		if err = w.Text(projectPlace, filepath.ToSlash(rel)); err == nil && !written[kept] {
			written[kept], err = true, w.Folder("project", filepath.Join(c.engine.Home.Data, kept))
		}
	}
	return errors.Join(err, w.Task(id))
}

// projectPlace is the entry that says where in the data folder a task's project lies.
const projectPlace = "project-path"

func (c *Local) exportEvents(ctx context.Context, w *archive.Writer, id string) (*task.State, error) {
	events, err := c.journal.Read(ctx, id, 0)
	var lines strings.Builder
	for _, e := range events {
		line, encodeErr := e.MarshalJSON()
		err = errors.Join(err, encodeErr)
		lines.Write(append(line, '\n'))
	}
	if err != nil {
		return nil, err
	}
	return task.Replay(events), w.Text("events/"+id, lines.String())
}

// Export implements Client.
func (r *Remote) Export(ctx context.Context, ids []string, to io.Writer) error {
	return r.link.Copy(ctx, to, "GET /export?"+url.Values{"tasks": {strings.Join(ids, ",")}}.Encode())
}
