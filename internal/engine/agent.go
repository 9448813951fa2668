package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/agent"
	"github.com/belay/belay/internal/frontmatter"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/prompt"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
)

// maxHandoffs ends agents that only pass a task around.
const maxHandoffs = 50

// roster has the named agents, which a tree reads once.
func (s *Session) roster() agent.Roster {
	s.family.readRoster.Do(func() { s.family.roster = s.engine.Roster(s.ws.Root) })
	return s.family.roster
}

// Roster reads the user's named agents, and those of a project unless that is nil.
func (e *Engine) Roster(project *os.Root) agent.Roster {
	return agent.Read(frontmatter.Places("agents", e.Getenv("HOME"), filepath.Dir(e.Home.Config), project)...)
}

// cast gives the task's model a role, which may be the zero one.
func (s *Session) cast(role agent.Definition) task.Agent {
	a := task.Agent{Name: role.Name, May: role.Tools, Barred: role.Barred, Commands: role.Commands}
	for _, spec := range tool.Specs() {
		// A child has nobody to ask but its parent, which it does by ending.
		alone := s.parent != nil && spec.Name == "ask"
		if !alone && (spec.Name != "memory" || s.remembers()) && s.mayAs(a, spec.Name) {
			a.Tools = append(a.Tools, spec)
		}
	}
	parts := startingRules(s.ws.Project, s.ws.WorkDir)
	if a.Has("skill") {
		parts = append(parts, prompt.Skills(s.shelf().Catalog))
	}
	if a.Has("memory") {
		parts = append(parts, s.recall())
	}
	parts = append(parts, prompt.Servers(s.engine.serverNames()))
	if a.Has(task.Delegate) || s.parent == nil {
		parts = append(parts, prompt.Agents(s.roster().All()))
	}
	a.System = s.redact(prompt.System(s.setting(), append(parts, prompt.Role(role.Instructions, s.parent != nil))))
	return a
}

// may reports whether the task's agent may call a tool.
func (s *Session) may(name string) bool { return s.mayAs(s.State.Agent, name) }

// mayAs holds an agent to its own list of tools, and to those of all above it.
func (s *Session) mayAs(a task.Agent, name string) bool {
	if strings.HasPrefix(name, tool.Setup) {
		name = "skill"
	}
	action := policy.Action{Kind: policy.Tool, Subject: name}
	// These only lead to other tools, which are judged by themselves.
	within := func(list []string) bool {
		return list == nil || action.Among(list) || slices.Contains([]string{"find_tools", "call_tool", tool.Handoff.Name}, name)
	}
	for above := range s.lineage() {
		if above != s {
			a = above.State.Agent
		}
		if !within(above.State.Ceiling) || !within(a.May) || action.Among(a.Barred) {
			return false
		}
	}
	return true
}

// outOfBounds returns the patterns that a call of bash does not keep to: those of the task's agent, or of one above it.
func (s *Session) outOfBounds(call task.Act) []string {
	for above := range s.lineage() {
		if patterns := above.State.Agent.Commands; patterns != nil && !runsOnly(call, patterns) {
			return patterns
		}
	}
	return nil
}

// handOff returns the fact that passes the task on, or makes the result say why it cannot be.
func (s *Session) handOff(call task.Call, r *tool.Result) task.Fact {
	role, err := s.roster().Get(r.Handover.To)
	if err == nil && s.State.Handoffs >= maxHandoffs {
		err = fmt.Errorf("the task has been handed off %d times, which is the limit", maxHandoffs)
	} else if err == nil && role.Model != "" {
		_, _, err = s.engine.Models.Open(role.Model)
	}
	if err != nil {
		r.Returned = task.Failure{Code: "handoff_refused", Step: err.Error(), Suggestion: "Name another agent, or go on yourself."}.Of(call, "")
		return nil
	}
	f := task.HandedOff{Handover: *r.Handover, Standing: s.State.Standing(time.Now()), Agent: s.cast(role), Model: role.Model}
	f.Text = prompt.Handover(s.State, f)
	return f
}
