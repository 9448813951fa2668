package belay

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
)

// Init saves the usual goal of the project that dir lies in, and returns it with
// the file's path. Checks and protected paths that the goal lacks are proposed
// from the project's files. Existing settings are kept unless replace is set.
func Init(dir string, goal Goal, replace bool) (saved Goal, file string, err error) {
	path, _, err := project.Locate(dir)
	if err != nil {
		return goal, "", invalid(err)
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return goal, "", err
	}
	defer func() { _ = root.Close() }()
	verify, protect := project.Propose(root)
	if goal.Verify == nil {
		goal.Verify = verify
	}
	if goal.Protect == nil {
		goal.Protect = protect
	}
	if _, err := termsOf(goal).over(task.Terms{}, "", ""); err != nil {
		return goal, "", invalid(err)
	} else if reflect.ValueOf(goal).IsZero() {
		return goal, "", invalid(errors.New("nothing here says how this project is tested; name the command with --verify"))
	}
	file = filepath.Join(path, config.ProjectFile)
	if err = config.SaveProject(root, goal, replace); errors.Is(err, fs.ErrExist) {
		err = invalid(fmt.Errorf("%s exists already; edit it, or replace it with --force", file))
	}
	return goal, file, err
}

// Proposed returns the checks and protected paths that tasks in dir have or, if
// they have no check, that Init would propose.
func (c *Local) Proposed(ctx context.Context, dir string) (verify, protect []string, inForce bool, err error) {
	path, _, err := project.Locate(dir)
	if err != nil {
		return nil, nil, false, invalid(err)
	}
	_, terms, err := c.usualTerms(ctx, path, Watcher{})
	if err != nil || len(terms.Goal.Verify) > 0 {
		return terms.Goal.Verify, terms.Goal.Protect, true, invalid(err)
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, nil, false, invalid(err)
	}
	defer func() { _ = root.Close() }()
	verify, protect = project.Propose(root)
	return verify, protect, false, nil
}
