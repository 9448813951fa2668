package task

import "time"

// Summary is a task at a glance.
type Summary struct {
	ID       string    `json:"id"`
	State    Status    `json:"state"`
	Reason   string    `json:"reason"`
	Limit    string    `json:"limit,omitempty"`
	Verified bool      `json:"verified"`
	Prompt   string    `json:"prompt"`
	Answer   string    `json:"answer"`
	Project  Path      `json:"project"`
	Model    string    `json:"model"`
	Sandbox  string    `json:"sandbox"`
	Goal     Goal      `json:"goal"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`
	Seq      int64     `json:"seq"`
	Seconds  float64   `json:"seconds"`
	Steps    int       `json:"steps"`
	Usage    Usage     `json:"usage"`
	// Space is set if the task has a shared room's memory and skills, and not its user's.
	Space Path `json:"space,omitempty"`
	// Queued is set while the task waits for a server to go on with it or, if it is done, to apply it.
	Queued bool `json:"queued,omitempty"`
	// Wakes is set if it is not to go on before then.
	Wakes time.Time `json:"wakes,omitzero"`
	// Route is the model of the last request, and Context the size of the next.
	Route      Route     `json:"route,omitzero"`
	Context    int       `json:"context_tokens"`
	Warnings   []string  `json:"warnings,omitempty"`
	Todos      []Todo    `json:"todos"`
	Pending    []Request `json:"pending"`
	Grants     []Grant   `json:"grants,omitempty"`
	ForkedFrom string    `json:"forked_from,omitempty"`
	// Key is the idempotency key of the request that made the task.
	Key string `json:"key,omitempty"`
	// Parent is set on a subagent. Usage includes the children, and ChildSteps counts their steps.
	Parent     string   `json:"parent,omitempty"`
	Agent      string   `json:"agent,omitempty"`
	Children   []Child  `json:"children,omitempty"`
	ChildSteps int      `json:"child_steps,omitempty"`
	Skills     []string `json:"skills,omitempty"`
	Confines
	Manner
	Receipt *Receipt `json:"receipt"`
	// Unapplied is set while removing the task would lose changes or outputs.
	Unapplied bool `json:"unapplied"`
	// Changes wait for an apply; Applied are those of the last one.
	Changes []FileChange `json:"changes"`
	Applied []FileChange `json:"applied"`
	// Branch is the ref of the last apply, if that made one.
	Branch string `json:"branch,omitempty"`
	// Repository is what the task was given to clone, Push where its work is to go, and Upstream what has got there.
	Repository string   `json:"repository,omitempty"`
	Push       Push     `json:"push,omitzero"`
	Upstream   Upstream `json:"upstream,omitzero"`
	Protected  []Path   `json:"protected"`
	Ignored    []Path   `json:"ignored"`
	// Served has what a preview can start again.
	Served []Service `json:"served,omitempty"`
	// Screens lists the surfaces that it has acted on: browser or computer.
	Screens []string `json:"screens,omitempty"`
	// Outputs are the paths of the deliverables outside the project.
	Outputs []Path `json:"outputs"`
}

// FileChange says what happened to a path.
type FileChange struct {
	Path Path   `json:"path"`
	Kind string `json:"kind"` // added, modified or deleted
	// From is set on an added file that has the content of a deleted one.
	From Path `json:"from,omitempty"`
}

// Summary describes the task. Its outputs are names within their folder.
func (s *State) Summary(id string) Summary {
	sum := Summary{
		ID: id, State: s.Status, Reason: s.Reason, Limit: s.Limit, Verified: s.Verified(),
		Prompt: s.Prompt, Answer: s.Answer, Project: s.Project, Space: s.Space, Model: s.Model, Sandbox: s.Sandbox, Goal: s.Goal,
		Created: s.Started, Updated: s.Updated, Seq: s.Seq, Seconds: s.worked.Seconds(), Steps: s.Steps, Usage: s.Usage, Served: s.Served, Screens: s.Screens,
		Queued: (s.Due || s.Owed()) && s.Parent == "", Route: s.Route, Context: s.Context(), Warnings: s.Warnings,
		Todos: append([]Todo{}, s.Todos...), Pending: s.Requests(), Grants: s.Grants, Confines: s.Confines, Manner: s.Manner, Receipt: s.Receipt,
		ForkedFrom: s.ForkedFrom, Parent: s.Parent, Agent: s.Agent.Name, Children: s.children(), ChildSteps: s.ChildSteps,
		Unapplied: s.Unapplied(), Changes: Describe(s.Files.Changes()), Applied: []FileChange{},
		Repository: s.Repository, Push: s.Push, Upstream: s.Upstream,
		Protected: s.Protected.Sorted(), Ignored: s.Ignored.Sorted(), Outputs: []Path{},
	}
	if n := len(s.Applies); n > 0 && s.Applies[n-1].WritesFiles() {
		sum.Applied = Describe(net(s.lastApplies(), nil))
	} else if n > 0 {
		sum.Branch = s.Applies[n-1].Commit.Ref
	}
	if s.Due {
		sum.Wakes = s.Wakes
	}
	if s.ForkedFrom == "" {
		sum.Key = s.Order.Key
	}
	for _, o := range s.Outputs {
		sum.Outputs = append(sum.Outputs, o.Name)
	}
	for _, skill := range s.Skills {
		sum.Skills = append(sum.Skills, skill.Name)
	}
	return sum
}

// Describe names the kind of each change, and pairs up renames.
func Describe(changes []Change) []FileChange {
	deleted := map[string][]Path{}
	for _, c := range changes {
		if !c.New.Exists() {
			deleted[c.Base.Blob] = append(deleted[c.Base.Blob], c.Path)
		}
	}
	list := make([]FileChange, len(changes))
	for i, c := range changes {
		list[i] = FileChange{Path: c.Path, Kind: "modified"}
		switch from := deleted[c.New.Blob]; {
		case !c.New.Exists():
			list[i].Kind = "deleted"
		case !c.Base.Exists():
			list[i].Kind = "added"
			if len(from) > 0 {
				list[i].From, deleted[c.New.Blob] = from[0], from[1:]
			}
		}
	}
	return list
}
