package task

// Created is a task's first event.
type Created struct {
	Charter
	Agent
}

// Charter is what a task is to do, and where.
type Charter struct {
	Prompt string `json:"prompt"`
	// Project is the user's folder; Dir is the working folder, relative to it.
	Project Path `json:"project"`
	Dir     Path `json:"dir"`
	// Space, if set, is a data folder whose memory and skills stand in for the user's own.
	Space Path `json:"space,omitempty"`
	// Repository is what the project is a clone of, if that was made for the task: a git URL, and #REF.
	Repository string `json:"repository,omitempty"`
	Terms
	Lineage `json:"lineage,omitzero"`
	// Ceiling, unless it is nil, lists all the tools that any agent of the task may call, as rules name them.
	Ceiling []string `json:"ceiling,omitzero"`
	// Script, if set, lists calls to make one after the other, with no model.
	Script []Call `json:"script,omitempty"`
	Order  Order  `json:"order,omitzero"`
}

// Terms are what the user may change between runs.
type Terms struct {
	Goal    Goal   `json:"goal"`
	Model   string `json:"model"`
	Sandbox string `json:"sandbox"`
	// Fallback takes over when Model stays down.
	Fallback string `json:"fallback,omitempty"`
	// Window, if set, stands in for the model's context window.
	Window int `json:"window,omitempty"`
	// Apply, if set, says in place of the settings whether a server applies the task when it ends done.
	Apply *bool `json:"apply,omitempty"`
	Push  Push  `json:"push,omitzero"`
	Confines
	Manner
}

// Equal reports whether two terms say the same.
func (t Terms) Equal(u Terms) bool { return digest(t) == digest(u) }

// Type implements Fact.
func (Created) Type() string { return "created" }

func (f Created) fold(s *State) {
	s.Charter, s.chosen, s.Started, s.Status = f.Charter, f.Terms, s.Updated, Running
	s.Files, s.Protected, s.Ignored, s.RulesRead = Snapshot{}, PathSet{}, PathSet{}, map[string]bool{}
	s.windows, s.words, s.hard = map[string]int{}, []word{{text: f.Prompt}}, firstTier(f.Prompt)
	s.background, s.stepEnds, s.keys = map[string]string{}, []int64{s.Seq}, map[string]bool{}
	s.links, s.childByID, s.atWork, s.invoked = map[Link]bool{}, map[string]*Child{}, map[string]string{}, map[string]*Returned{}
	s.become(f.Agent, f.Prompt)
	s.reroute()
}
