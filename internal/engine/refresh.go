package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/workspace"
)

// Refresh discards a project's base snapshots and what skills have installed. It says how many snapshots this machine had.
func (e *Engine) Refresh(ctx context.Context, project string) (int, error) {
	if err := errors.Join(e.outdate(ctx, project), os.RemoveAll(e.Dependencies())); err != nil {
		return 0, err
	}
	return e.Bases(project).Discard()
}

// editionsFolder has a word for each project, and one for skills, that is part of their bases' keys.
// With a new word, the bases on other machines are no longer found.
func (e *Engine) editionsFolder() depot.Folder {
	return depot.Folder{Dir: filepath.Join(e.Home.Data, "editions")}
}

const ofSkills = "skills"

func (e *Engine) editionFile(of string) string {
	return filepath.Join(e.editionsFolder().Dir, workspace.Key(of))
}

func (e *Engine) outdate(ctx context.Context, project string) error {
	if e.Depot == nil {
		return nil
	}
	f, word := e.editionsFolder(), []byte(rand.Text())
	return e.Depot.Edit(ctx, f, func() error {
		return errors.Join(os.MkdirAll(f.Dir, 0o700), os.WriteFile(e.editionFile(project), word, 0o600), os.WriteFile(e.editionFile(ofSkills), word, 0o600))
	})
}

// withEdition adds the word to the parts of a key, if there is one.
func (e *Engine) withEdition(of string, parts ...string) []string {
	if word, err := os.ReadFile(e.editionFile(of)); err == nil {
		return append(parts, string(word))
	}
	return parts
}
