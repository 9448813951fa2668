package belay

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay/belay/internal/command"
	"github.com/belay/belay/internal/frontmatter"
	"github.com/belay/belay/internal/project"
)

// Command is a prompt that a user can call up as /NAME: one that they have saved, or a skill.
type Command = command.Command

// Expand returns the prompt that "/NAME ARGUMENTS" stands for. Any other text is returned as it is, with false.
func Expand(commands []Command, text string) (prompt string, ok bool) {
	return command.Expand(commands, text)
}

// Commands lists those that can be used in a folder, by name.
func (c *Local) Commands(ctx context.Context, dir string) ([]Command, []string, error) {
	return commands(ctx, c, dir, c.engine.Getenv("HOME"), c.engine.Home.Config)
}

// Commands implements Client. The saved ones are this machine's.
func (r *Remote) Commands(ctx context.Context, dir string) ([]Command, []string, error) {
	options := r.options
	_, getenv, _ := options.settle() // Connect has seen that it works
	return commands(ctx, r, dir, getenv("HOME"), r.home.Config)
}

func commands(ctx context.Context, c SkillKeeper, dir, home, settings string) ([]Command, []string, error) {
	skills, warnings, err := c.Skills(ctx, dir)
	byName := map[string]Command{}
	for _, s := range skills {
		byName[s.Name] = Command{Name: s.Name, Description: s.Description, Skill: true, Template: fmt.Sprintf("Use the skill /%s. $ARGUMENTS", s.Name)}
	}
	top, _, _ := project.Locate(cmp.Or(dir, "."))
	root, absent := os.OpenRoot(top) // outside any project, there are still the user's own
	if absent == nil {
		defer func() { _ = root.Close() }()
	}
	warnings = append(warnings, frontmatter.Walk(frontmatter.Places("commands", home, filepath.Dir(settings), root), "command", func(name string, data []byte) error {
		saved, err := command.Read(name, data)
		if err == nil {
			byName[saved.Name] = saved
		}
		return err
	})...)
	return slices.SortedFunc(maps.Values(byName), func(a, b Command) int { return cmp.Compare(a.Name, b.Name) }), warnings, err
}
