// Package eval measures models: it gives each a folder of tasks, and counts what passes.
package eval

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/surface/words"
)

// What a task's folder may hold.
const (
	manifestFile = "task.yaml"
	filesDir     = "files"
	historyFile  = "history.fast-import"
	hiddenDir    = "hidden"
	solutionFile = "solution.sh"
)

// The budget of a task that names none.
const (
	usualSteps = 50
	usualTime  = 10 * time.Minute
)

type manifest struct {
	Prompt string      `yaml:"prompt"`
	Tags   config.List `yaml:"tags"`
	// Verify has the commands that the model is told of, and Grade those that it never sees.
	Verify    config.List   `yaml:"verify"`
	Grade     config.List   `yaml:"grade"`
	Protect   config.List   `yaml:"protect"`
	MaxSteps  int           `yaml:"max_steps"`
	MaxTime   time.Duration `yaml:"max_time"`
	MaxTokens int64         `yaml:"max_tokens"`
	MaxCost   float64       `yaml:"max_cost"`
}

// Task is a problem for a model, with the commands that judge its work.
type Task struct {
	Name   string   `json:"name"`
	Tags   []string `json:"tags"`
	Prompt string   `json:"prompt"`
	// Feedback says that the model hears how a check failed, and Hidden that there is one that it does not see.
	Feedback bool `json:"feedback"`
	Hidden   bool `json:"hidden"`
	// Digest changes with anything that could change a result.
	Digest string `json:"digest"`
	// Dir is its folder, unless it is built in.
	Dir string `json:"-"`

	terms    belay.Terms
	grade    []string
	solution string
	folder   fs.FS
}

// Open reads the tasks in a folder, or the one task that the folder is.
func Open(dir string) ([]*Task, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(abs); err != nil {
		return nil, fmt.Errorf("there is no folder %s", dir)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name the folder of a task, or a folder of those", dir)
	}
	folder := os.DirFS(abs)
	if has(folder, manifestFile) {
		t, err := read(folder, filepath.Base(abs), dir)
		return []*Task{t}, err
	}
	return Read(folder, dir)
}

// Read reads each folder that is a task, and reports all that are faulty. dir is where they lie, if on a disk.
func Read(from fs.FS, dir string) (tasks []*Task, err error) {
	entries, err := fs.ReadDir(from, ".")
	for _, entry := range entries {
		name := entry.Name()
		folder, subErr := fs.Sub(from, name)
		switch at := filepath.Join(dir, name); {
		case subErr != nil || strings.HasPrefix(name, "."):
		case has(folder, manifestFile):
			t, fault := read(folder, name, at)
			if tasks, err = append(tasks, t), errors.Join(err, fault); dir == "" {
				t.Dir = ""
			}
		case slices.ContainsFunc([]string{filesDir, hiddenDir, solutionFile, "task.yml", "task.yaml.txt"}, func(part string) bool { return has(folder, part) }):
			err = errors.Join(err, fmt.Errorf("%s looks like a task, but has no file named %s", at, manifestFile))
		}
	}
	if err == nil && tasks == nil {
		err = fmt.Errorf("%s has no tasks; each is a folder with a %s, as in those that `belay eval --copy-to DIR` writes", dir, manifestFile)
	}
	return tasks, err
}

func has(folder fs.FS, name string) bool {
	_, err := fs.Stat(folder, name)
	return err == nil
}

func read(folder fs.FS, name, dir string) (*Task, error) {
	t := &Task{Name: name, Dir: dir, folder: folder}
	if err := t.readManifest(); err != nil {
		return t, fmt.Errorf("%s: %w", filepath.Join(dir, manifestFile), err)
	} else if err := t.readRest(); err != nil {
		return t, fmt.Errorf("%s: %w", dir, err)
	}
	return t, nil
}

func (t *Task) readManifest() error {
	f, err := t.folder.Open(manifestFile)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	var m manifest
	if _, err := config.Decode(f, &m); err != nil {
		return err
	}
	t.Prompt, t.Tags, t.grade = strings.TrimSpace(m.Prompt), append([]string{}, m.Tags...), m.Grade
	t.Feedback, t.Hidden = len(m.Verify) > 0, len(m.Grade) > 0
	t.terms = belay.Terms{
		Verify: append([]string{}, m.Verify...), Protect: m.Protect,
		MaxSteps: cmp.Or(m.MaxSteps, usualSteps), MaxTime: cmp.Or(m.MaxTime, usualTime), MaxTokens: m.MaxTokens, MaxCost: m.MaxCost,
	}
	switch {
	case t.Prompt == "":
		return errors.New("it has no prompt")
	case !t.Feedback && !t.Hidden:
		return errors.New("nothing would judge the work; give a command under `grade`, which the model does not see, or under `verify`, which it does")
	case !t.Hidden && has(t.folder, hiddenDir):
		return fmt.Errorf("only commands under `grade` get the folder %s, and there are none", hiddenDir)
	case slices.ContainsFunc(m.Verify, usesHidden):
		return errors.New("$HIDDEN is set only for commands under `grade`, as the model sees those under `verify`")
	case slices.ContainsFunc(m.Grade, usesHidden) && !has(t.folder, hiddenDir):
		return fmt.Errorf("`grade` uses $HIDDEN, but there is no folder %s beside this file", hiddenDir)
	}
	return cmp.Or(t.terms.Check(), belay.Terms{Verify: m.Grade}.Check())
}

func usesHidden(command string) bool {
	return strings.Contains(command, "$HIDDEN") || strings.Contains(command, "${HIDDEN")
}

func (t *Task) readRest() error {
	for _, dir := range []string{filesDir, hiddenDir} {
		if info, err := fs.Stat(t.folder, dir); err == nil && !info.IsDir() {
			return fmt.Errorf("%s has to be a folder", dir)
		}
	}
	if info, err := fs.Stat(t.folder, filesDir+"/.git"); err == nil && (!info.IsDir() || has(t.folder, historyFile)) {
		return fmt.Errorf("%s/.git has to be a whole repository's folder, with no %s beside it", filesDir, historyFile)
	}
	if f, err := t.folder.Open(solutionFile); err == nil {
		t.solution, err = config.ReadText(f) // bash takes neither a byte-order mark nor Windows' line ends
		if err := errors.Join(err, f.Close()); err != nil {
			return fmt.Errorf("%s: %w", solutionFile, err)
		}
	}
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q %q %q %q\n", t.Prompt, t.terms.Verify, t.grade, t.terms.Protect)
	for _, part := range []string{filesDir, hiddenDir, historyFile} {
		if !has(t.folder, part) {
			continue
		}
		if err := fs.WalkDir(t.folder, part, func(name string, entry fs.DirEntry, err error) error {
			return cmp.Or(err, t.describe(sum, name, entry))
		}); err != nil {
			return err
		}
	}
	t.Digest = hex.EncodeToString(sum.Sum(nil)[:8])
	return nil
}

// describe writes all that counts of a file.
func (t *Task) describe(to io.Writer, name string, entry fs.DirEntry) error {
	if entry == nil || entry.IsDir() {
		return nil
	}
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case entry.Type() == fs.ModeSymlink:
		target, err := fs.ReadLink(t.folder, name)
		_, _ = fmt.Fprintf(to, "%q %q\n", name, target)
		return err
	case !entry.Type().IsRegular():
		return fmt.Errorf("%s is neither a file, a folder nor a symlink", name)
	}
	f, err := t.folder.Open(name)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(to, "%q %d %t\n", name, info.Size(), info.Mode()&0o100 != 0)
	_, err = io.Copy(to, f)
	return errors.Join(err, f.Close())
}

// Select keeps the tasks whose name or tag matches any of the patterns, or all if there are none.
func Select(tasks []*Task, patterns []string) ([]*Task, error) {
	chosen := map[*Task]bool{}
	for _, pattern := range patterns {
		found := false
		for _, t := range tasks {
			if slices.ContainsFunc(append([]string{t.Name}, t.Tags...), func(word string) bool {
				matches, _ := path.Match(pattern, word) // a malformed one matches nothing
				return matches || word == pattern
			}) {
				chosen[t], found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("no name or tag of the %s matches %q; --list shows them", words.Count(len(tasks), "task"), pattern)
		}
	}
	return slices.DeleteFunc(slices.Clone(tasks), func(t *Task) bool { return len(patterns) > 0 && !chosen[t] }), nil
}

// Judging says how the task is judged, in a few words.
func (t *Task) Judging() string {
	switch {
	case !t.Hidden:
		return "feedback"
	case t.Feedback:
		return "feedback, then hidden"
	}
	return "hidden"
}
