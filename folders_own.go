package belay

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/internal/clone"
	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/ghapi"
	"github.com/belay/belay/internal/tree"
)

// OwnFolders is where the projects of tasks lie that were given none of the user's.
func (c *Local) OwnFolders() string {
	data, _ := filepath.EvalSymlinks(c.engine.Home.Data)
	return filepath.Join(data, "folders")
}

func (c *Local) isOwn(project string) bool { return filepath.Dir(project) == c.OwnFolders() }

// cloneTime is how long OwnFolder may take.
const cloneTime = 10 * time.Minute

// OwnFolder makes a project for a task, which is deleted with it. It is empty, or
// has the latest commits of a repository, written as for Request.Repository.
// With public set, that has to be one that anyone can fetch by HTTPS.
func (c *Local) OwnFolder(ctx context.Context, repository string, public bool) (string, error) {
	address, ref, err := c.engine.Locate(repository)
	if err == nil && public {
		err = clone.Check(address, ref, true)
	}
	if err != nil && repository != "" {
		return "", invalid(err)
	}
	dir := filepath.Join(c.OwnFolders(), folderName(address)+"-"+strings.ToLower(rand.Text()[:10]))
	if err := os.MkdirAll(dir, 0o755); err != nil || repository == "" {
		return dir, engine.Explain(err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, cloneTime, errors.New("it takes too long"))
	defer cancel()
	repo, err := c.engine.Source(ctx, address, ref, "read")
	if public {
		var done func()
		repo.Through, done = c.engine.Public()
		defer done()
	}
	if err == nil {
		_, err = repo.Into(ctx, dir)
	}
	if err == nil {
		return dir, nil
	} else if refusal, _ := errors.AsType[*ghapi.Error](err); errors.Is(err, clone.ErrUnreached) || refusal != nil && refusal.Passing {
		err = unreachedError{err}
	}
	return "", errors.Join(invalid(fmt.Errorf("cannot fetch %s: %w", address, err)), tree.RemoveAll(dir))
}

// ErrNotFetched marks a repository that could not be fetched now, and may be later.
var ErrNotFetched = errors.New("the repository cannot be reached")

type unreachedError struct{ error }

func (e unreachedError) Unwrap() []error { return []error{e.error, ErrNotFetched} }

// folderName is what a person knows an own folder by: its repository's name, if that is a plain one.
func folderName(repository string) string {
	name := strings.ToLower(strings.TrimSuffix(path.Base(repository), ".git"))
	if name == "" || len(name) > 60 || name[0] == '.' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
		return "scratch"
	}
	return name
}

// DropFolder deletes a folder that OwnFolder has made, or a copy, unless some task works in it.
func (c *Local) DropFolder(ctx context.Context, dir string) error {
	users, _, err := c.Page(ctx, Filter{Project: Path(dir)}, 0, maxListed)
	scheduled, unknown := c.timetable().Uses(ctx, dir)
	d, shared := c.engine.Shared(dir)
	switch {
	case err != nil || unknown != nil || len(users) > 0 || scheduled:
		return nil //nolint:nilerr // a task that cannot be read may be one of them
	case c.copies().Holds(dir):
		return errors.Join(d.Forget(ctx, shared.Dir), c.copies().Drop(ctx, dir))
	case !c.isOwn(dir):
		return nil
	}
	return errors.Join(d.Forget(ctx, shared.Dir), tree.RemoveAll(dir))
}
