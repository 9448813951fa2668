package task

// Imported says that the task has come from an archive, without its sandbox. It then waits for a person to resume it.
type Imported struct {
	// Project is where its project lies now.
	Project Path `json:"project"`
}

// Type implements Fact.
func (Imported) Type() string { return "imported" }
func (Imported) input()       {} // no time has been worked since the event before

func (f Imported) fold(s *State) {
	s.Relocated, s.Project = s.Relocated || f.Project != s.Project, f.Project
	if s.Status == Running || s.Due {
		s.Status, s.Reason, s.held = Paused, "it was imported", s.Parent == ""
	}
	s.Due, s.toApply, s.Tentative, s.halt = false, false, false, ""
	s.Crashed, s.attached, s.OutputsStale, s.Ignored = false, false, true, PathSet{}
}
