package desk

import (
	"context"
	"errors"
	"io"

	"github.com/belay/belay"
)

// ErrStale says that a request no longer waits for an answer.
var ErrStale = errors.New("that request has been answered or withdrawn")

// Host is the server.
type Host interface {
	// As acts for a user, by their id. The audit log says that they came by way of via.
	As(user, via string) Actor
}

// Actor does what a user could do through the HTTP API, under the same checks, which
// each call makes anew. What that API would refuse is a refusal, in words fit to show them.
type Actor interface {
	Who(ctx context.Context) (User, error)
	// Folder returns a folder's true path, if they may work in it.
	Folder(ctx context.Context, dir string) (string, error)

	// Start returns the task that the key has made, if there is one.
	Start(ctx context.Context, key string, r Request) (belay.Task, error)
	// Send does nothing if the task has had a message with the key.
	Send(ctx context.Context, key, id, text string, files ...File) (belay.Task, error)
	// Decide answers one request, which has to be named, or fails with ErrStale.
	Decide(ctx context.Context, id, request string, answer belay.Answer) (belay.Task, error)
	Pause(ctx context.Context, id string) (belay.Task, error)
	Cancel(ctx context.Context, id string) (belay.Task, error)
	Resume(ctx context.Context, id string, terms belay.Terms) (belay.Task, error)

	Task(ctx context.Context, id string) (belay.Task, error)
	Outputs(ctx context.Context, id string) ([]belay.Output, error)
	OpenOutput(ctx context.Context, id string, name belay.Path) (io.ReadSeekCloser, belay.Output, error)

	// Look is for whatever else only reads.
	Look(ctx context.Context, look func(*belay.Local) error) error
	// Do is for whatever else changes something. The audit log gets the action and its subject.
	Do(ctx context.Context, action, subject string, do func(*belay.Local) error) error
}

// User is somebody who is welcome on the server.
type User struct {
	ID, Name        string
	CanWrite, Admin bool
}

// Request describes a new task. With no Dir it gets a folder of its own, filled from the Repository if there is one.
type Request struct {
	Prompt, Dir, Repository, Agent string
	// Space is as in belay.Request.
	Space string
	belay.Terms
	Files []File
}

// File is one that a person gives a task. It is opened only if it is needed.
type File struct {
	Name string
	Open func(context.Context) (io.ReadCloser, error)
}
