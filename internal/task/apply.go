package task

// Applying is the plan of an apply, or of its undoing. It is journaled, with
// the old contents, before the first of the user's files is touched.
type Applying struct {
	// Steps take each file from what the user has (Base) to what they get (New).
	Steps []Change `json:"steps"`
	// Undo is set when the plan takes the last apply back out.
	Undo   bool    `json:"undo,omitempty"`
	Commit *Commit `json:"commit,omitempty"`
	// Unverified is set when the user's files are not those that the checks ran on.
	Unverified bool `json:"unverified,omitempty"`
	// Live is set if the task made it by itself, after a step.
	Live bool `json:"live,omitempty"`

	seq  int64
	turn int
	// abandoned is set once a rewind has left the steps that it delivered.
	abandoned bool
}

// Commit is a git commit that delivers changes.
type Commit struct {
	ID     string `json:"id"`
	Parent string `json:"parent,omitempty"`
	Ref    string `json:"ref"`
	// Branch is set when Ref is a new branch, and the user's files stay as they are.
	Branch bool `json:"branch,omitempty"`
}

// Type implements Fact.
func (Applying) Type() string { return "applying" }

func (f Applying) fold(s *State) {
	f.seq, f.turn = s.Seq, s.turn
	s.Applying, s.Crashed = &f, false
}

// WritesFiles reports whether the plan changes the user's files.
func (f Applying) WritesFiles() bool { return f.Commit == nil || !f.Commit.Branch }

// Applied says that the plan was carried out.
type Applied struct{}

// Type implements Fact.
func (Applied) Type() string { return "applied" }

func (Applied) fold(s *State) {
	plan, verified := *s.Applying, s.Verified()
	s.Applying, s.toApply = nil, s.toApply && plan.Live
	if plan.Undo {
		s.reclaim(s.Applies[len(s.Applies)-1])
		s.Applies = s.Applies[:len(s.Applies)-1]
	} else {
		s.Applies = append(s.Applies, plan)
		if plan.Live {
			s.settle(plan)
		} else if plan.WritesFiles() {
			clear(s.Files) // what was delivered is the new base
		}
	}
	if s.vouched = ""; verified && !plan.Unverified { // the same result, on the other side of the boundary
		s.vouched = s.Digest()
	}
}

// reclaim makes an apply's changes the task's own again.
func (s *State) reclaim(a Applying) {
	if !a.WritesFiles() || a.abandoned {
		return
	}
	for _, step := range a.Steps {
		if later, ok := s.Files[step.Path]; ok {
			step.New, step.Unsure = later.New, later.Unsure
		}
		s.Files[step.Path] = step
	}
}

// Unapplied reports whether the task holds work that the user has nowhere else,
// or may do in a child that has not been merged.
func (s *State) Unapplied() bool {
	n := len(s.Applies)
	onBranch := n > 0 && !s.Applies[n-1].WritesFiles() && !s.Applies[n-1].abandoned && s.Applies[n-1].seq > s.LastChange
	return len(s.Outputs)+len(s.atWork) > 0 || len(s.Files.Changes()) > 0 && !onBranch && !s.allPushed()
}

// RolledBack says that an unfinished plan's writes were taken out again.
type RolledBack struct{}

// Type implements Fact.
func (RolledBack) Type() string { return "rolled_back" }

func (RolledBack) fold(s *State) { s.Applying = nil }
