package project

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/saved"
	"github.com/belay/belay/internal/tree"
)

// maxRules is how much of one file of instructions the model is given.
const maxRules = 64 << 10

// Rules returns a folder's AGENTS.md, or else its CLAUDE.md, under a heading
// that names it. It returns "" if there is neither.
func (p *Project) Rules(dir string) string {
	for _, base := range []string{"AGENTS.md", "agents.md", "Agents.md", "AGENTS.MD", "CLAUDE.md", "claude.md", "Claude.md"} {
		name := path.Join(dir, base)
		data, err := p.readVisible(name, maxRules+1)
		if err != nil {
			continue
		}
		cut := len(data) > maxRules
		data = saved.Text(data)
		text := strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
		if cut {
			text += "\n[Cut here. Read the file for the rest.]"
		}
		if text != "" {
			return fmt.Sprintf("# Instructions from %s\n\n%s", name, text)
		}
	}
	return ""
}

// readVisible reads a file for the model.
func (p *Project) readVisible(name string, limit int64) ([]byte, error) {
	if _, err := p.Root.Lstat(name); err != nil {
		return nil, err
	}
	rel, err := Visible(p.Path, name)
	if err != nil {
		return nil, err
	}
	return tree.ReadFile(p.Root, rel, limit)
}

// Visible resolves the name of a file that the model is to read. A symlink may lead
// elsewhere in the project, but not to what a task is kept from.
func Visible(root, name string) (string, error) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(filepath.Join(root, name))
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(root, resolved)
	if rel = filepath.ToSlash(rel); err != nil || !tree.Deliverable(rel) || isEnv(path.Base(rel)) {
		return "", fmt.Errorf("%s leads out of the project's files", name)
	}
	return rel, nil
}
