package belay

import (
	"os"

	"github.com/belay/belay/internal/project"
)

// NamedAgent is one that a task can be given to.
type NamedAgent struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Model       string `json:"model,omitempty"`
}

// Agents lists the named agents of tasks that start in dir. The warnings name the files that cannot be read.
func (c *Local) Agents(dir string) (list []NamedAgent, warnings []string) {
	path, _, _ := project.Locate(dir)
	root, err := os.OpenRoot(path) // outside of a project there are still the user's
	if err == nil {
		defer func() { _ = root.Close() }()
	}
	roster := c.engine.Roster(root)
	list = []NamedAgent{}
	for _, d := range roster.All() {
		list = append(list, NamedAgent{d.Name, d.Description, d.Model})
	}
	return list, roster.Warnings
}
