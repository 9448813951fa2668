package belay

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/workspace"
)

// ErrNoFile says that a task has no such file or output, or must not see it.
var ErrNoFile = workspace.ErrNoFile

type (
	// FileEntry is one name in a folder of a task's project.
	FileEntry = workspace.Entry
	// Output is a deliverable that is no part of the project.
	Output = task.Output
)

// look is load for only the charter, the files and the outputs.
func (c *Local) look(ctx context.Context, id string) (string, *task.State, error) {
	id, err := c.journal.Find(ctx, id)
	if err != nil {
		return "", nil, err
	}
	state, err := c.journal.Look(ctx, id)
	return id, state, err
}

// Outputs lists a task's outputs, as of its last step.
func (c *Local) Outputs(ctx context.Context, id string) ([]Output, error) {
	_, state, err := c.look(ctx, id)
	if err != nil {
		return nil, err
	}
	return state.Outputs, nil
}

// OpenOutput opens one of them.
func (c *Local) OpenOutput(ctx context.Context, id string, name Path) (io.ReadSeekCloser, Output, error) {
	id, state, err := c.look(ctx, id)
	if err != nil {
		return nil, Output{}, err
	}
	i := slices.IndexFunc(state.Outputs, func(o Output) bool { return o.Name == name })
	if i < 0 {
		return nil, Output{}, fmt.Errorf("%w among its outputs: %q", ErrNoFile, name)
	}
	r, err := c.journal.Blobs(state.Store(id)).OpenSeeker(ctx, state.Outputs[i].Blob)
	return r, state.Outputs[i], err
}

// Files lists a folder of the project as a task has it, running or not. The root is "".
// What is withheld from the task is left out, and so are git's files and what the task made in ignored paths.
func (c *Local) Files(ctx context.Context, id string, dir Path) ([]FileEntry, error) {
	return viewing(ctx, c, id, func(v workspace.View) ([]FileEntry, error) { return v.List(ctx, dir) })
}

// OpenFile opens a file that Files lists.
func (c *Local) OpenFile(ctx context.Context, id string, name Path) (io.ReadSeekCloser, error) {
	return viewing(ctx, c, id, func(v workspace.View) (io.ReadSeekCloser, error) { return v.Open(ctx, name) })
}

func viewing[T any](ctx context.Context, c *Local, id string, do func(workspace.View) (T, error)) (none T, err error) {
	id, state, err := c.look(ctx, id)
	if err != nil {
		return none, err
	}
	ws, err := c.engine.Workspace(ctx, id, state)
	if err != nil {
		return none, invalid(err)
	}
	defer func() { _ = ws.Close() }()
	return do(workspace.View{Workspace: ws, Files: state.Files, Private: c.engine.Private()})
}
