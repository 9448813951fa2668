// Package agent reads named agents: Markdown files that give a model a role,
// and may name its tools and its model.
package agent

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/frontmatter"
	"github.com/belay/belay/internal/near"
	"github.com/belay/belay/internal/skill"
)

// Definition is a named agent.
type Definition struct {
	Name, Description string
	// Instructions are added to the system prompt.
	Instructions string
	// Tools, unless it is nil, lists all that it may call, and Barred those that it may not.
	Tools, Barred []string
	// Commands narrow bash, if it is among the Tools only as in Bash(git:*).
	Commands []string
	// Model is empty if it runs on that of its parent.
	Model string
}

// Roster is the agents that a task can call on.
type Roster struct {
	byName map[string]Definition
	// Warnings name the files that could not be read.
	Warnings []string
}

// Read finds the definitions. Of two with one name, the later folder's counts.
func Read(folders ...frontmatter.Folder) Roster {
	r := Roster{byName: map[string]Definition{}}
	r.Warnings = frontmatter.Walk(folders, "agent", func(name string, data []byte) error {
		d, err := read(path.Base(name), data)
		if err == nil {
			r.byName[strings.ToLower(d.Name)] = d
		}
		return err
	})
	return r
}

func read(name string, data []byte) (Definition, error) {
	var head map[string]any
	body, err := frontmatter.Parse(data, &head)
	if err != nil {
		return Definition{}, err
	} else if strings.TrimSpace(body) == "" {
		return Definition{}, errors.New("it has no instructions; write them below the front matter")
	}
	for _, key := range slices.Sorted(maps.Keys(head)) { // passed over, a slip in one of these would give it every tool
		if meant, _ := near.Word(key, []string{"tools", "allowed-tools", "disallowed-tools"}); key != meant && near.Slip(key, meant) {
			return Definition{}, fmt.Errorf("there is no field %q; did you mean %q?", key, meant)
		}
	}
	text := func(key string) string { return strings.TrimSpace(frontmatter.Text(head[key])) }
	tools := head["tools"]
	if skill.ToolsIn(tools) == nil { // as a skill has it
		tools = head["allowed-tools"]
	}
	d := Definition{
		Name:        strings.Join(strings.Fields(cmp.Or(text("name"), name)), "-"),
		Description: strings.Join(strings.Fields(text("description")), " "), Instructions: strings.TrimSpace(body),
		Tools: skill.ToolsIn(tools), Commands: skill.CommandsIn(tools), Barred: skill.ToolsIn(head["disallowed-tools"]),
	}
	if strings.Contains(text("model"), "/") { // a bare word, such as sonnet or inherit, is another harness's
		d.Model = text("model")
	}
	return d, nil
}

// Get returns the agent of a name. The error lists the others.
func (r Roster) Get(name string) (Definition, error) {
	if d, ok := r.byName[strings.ToLower(name)]; ok {
		return d, nil
	} else if len(r.byName) == 0 {
		return d, fmt.Errorf("there is no agent %q, nor any other; they are Markdown files in .claude/agents", name)
	}
	return Definition{}, fmt.Errorf("there is no agent %q; there are %s", name, strings.Join(slices.Sorted(maps.Keys(r.byName)), ", "))
}

// All lists the agents by name.
func (r Roster) All() []Definition {
	return slices.SortedFunc(maps.Values(r.byName), func(a, b Definition) int { return cmp.Compare(a.Name, b.Name) })
}
