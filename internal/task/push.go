package task

import (
	"cmp"
	"strings"
	"time"
)

// Push says where a task's work goes each time that it is done. Having it among
// the terms is the user's consent to that.
type Push struct {
	// Repository is a git URL. Base is the branch that the work is for, if not its default one.
	Repository string `json:"repository,omitempty"`
	Base       string `json:"base,omitempty"`
	// Branch is empty for one of the task's own.
	Branch      string `json:"branch,omitempty"`
	PullRequest bool   `json:"pull_request,omitempty"`
}

// Wanted reports whether there is to be a push.
func (p Push) Wanted() bool { return p.PullRequest || p.Branch != "" }

// Upstream is what is known to be on a task's branch.
type Upstream struct {
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	// Exact is set if that has just the files that the task had.
	Exact bool `json:"exact,omitempty"`
	// PullRequest is the address of the pull request with that Number.
	PullRequest string `json:"pull_request,omitempty"`
	Number      int    `json:"number,omitempty"`
}

// pushes is a task's dealings with its branch. No rewind takes those back.
type pushes struct {
	Upstream Upstream
	// Pushing is a push that has no receipt.
	Pushing *Pushing
	// Sent has the changes that the branch has been given since the project was at the commit SentOn.
	Sent   Snapshot
	SentOn string

	pulledAt  int64
	published string // the digest of what the last Published stood for
	delays    int    // in a row
	delayed   time.Time
}

// Publish pushes the work, and opens or updates its pull request, not before a time.
type Publish struct{ After time.Time }

func (Publish) action() {}

func (s *State) pushDigest() string { return digest([]any{s.Digest(), s.Goal.Digest(), s.Push}) }

// pushDue reports whether the branch may lack something of the task's.
func (s *State) pushDue() bool {
	return s.Push.Wanted() && s.Parent == "" && !s.planning && s.published != s.pushDigest()
}

// allPushed reports whether the branch is known to have all the task's changes.
func (s *State) allPushed() bool { return s.Upstream.Commit != "" && s.published == s.pushDigest() }

// BranchName is the one that the task pushes to.
func (s *State) BranchName(id string) string {
	words := strings.FieldsFunc(strings.ToLower(Subject(s.Prompt)), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return cmp.Or(s.Push.Branch, "belay/"+strings.Join(append(words[:min(len(words), 5)], id), "-"))
}

// Subject is a text's first line, cut to the width of a commit's.
func Subject(text string) string {
	const width = 72
	subject, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(subject); len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return subject
}

// LastRequest is the last thing that the user has asked for, and not just answered.
func (s *State) LastRequest() (text string) {
	for _, w := range s.words {
		if w.asked == "" {
			text = w.text
		}
	}
	return cmp.Or(text, s.Prompt)
}

// AllChanges is the snapshot, together with what has been applied of it.
func (s *State) AllChanges() Snapshot {
	all := Snapshot{}
	for _, a := range s.Applies {
		if a.WritesFiles() && !a.abandoned && a.seq > s.pulledAt {
			all.follow(a.Steps...)
		}
	}
	for _, c := range s.Files {
		all.follow(c)
	}
	return all
}

// follow adds later changes. Each file keeps its first base.
func (s Snapshot) follow(changes ...Change) {
	for _, c := range changes {
		if first, ok := s[c.Path]; ok {
			c.Base = first.Base
		}
		s[c.Path] = c
	}
}

// Pushing is the intent to move a branch to a commit, and to see to its pull request.
type Pushing struct {
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	// Anew is set if there is no such branch yet.
	Anew bool `json:"anew,omitempty"`
	// Changes are what the commit adds.
	Changes []Change `json:"changes,omitempty"`
	// On is set if the commit has just the task's files: it is the project's own commit.
	On string `json:"on,omitempty"`
}

// Type implements Fact.
func (Pushing) Type() string { return "pushing" }

func (f Pushing) fold(s *State) {
	s.Pushing, s.published = &f, ""
	s.affect("pushed %.10s to the branch %s", f.Commit, f.Branch)
}

// Pushed says that the branch has that commit.
type Pushed struct{}

// Type implements Fact.
func (Pushed) Type() string { return "pushed" }

func (Pushed) fold(s *State) {
	p := s.Pushing
	if s.onBranch(p.Branch); p.Anew || s.Sent == nil {
		s.Sent = Snapshot{}
	}
	s.Sent.follow(p.Changes...)
	s.Upstream.Commit, s.Upstream.Exact, s.SentOn, s.Pushing = p.Commit, p.On != "", p.On, nil
}

func (s *State) onBranch(name string) {
	if s.Upstream.Branch != name {
		s.Upstream, s.Sent = Upstream{Branch: name}, nil
	}
}

// Pulled says that the project, a clone of the task's own, now has the commits that others have put on the branch.
type Pulled struct {
	Branch string `json:"branch"`
	Commit string `json:"commit"`
}

// Type implements Fact.
func (Pulled) Type() string { return "pulled" }

func (f Pulled) fold(s *State) {
	s.onBranch(f.Branch)
	s.Upstream.Commit, s.Upstream.Exact = f.Commit, false
	s.Pushing, s.Sent, s.SentOn, s.pulledAt, s.published, s.vouched = nil, nil, f.Commit, s.Seq, "", ""
	s.asides = append(s.asides, note("The project now has the branch "+f.Branch+" as others have left it. Read a file again before you change it."))
}

// Published says that nothing is left to push, and names the pull request if there is one.
type Published struct {
	PullRequest string `json:"pull_request,omitempty"`
	Number      int    `json:"number,omitempty"`
}

// Type implements Fact.
func (Published) Type() string { return "published" }

func (f Published) fold(s *State) {
	s.Upstream.PullRequest, s.Upstream.Number = f.PullRequest, f.Number
	s.published, s.delays, s.delayed = s.pushDigest(), 0, time.Time{}
}

// Delayed says that a push has met a failure that may pass.
type Delayed struct {
	Reason string `json:"reason"`
	// Until is set if the other side has said when to try again.
	Until time.Time `json:"until,omitzero"`
}

// Type implements Fact.
func (Delayed) Type() string { return "delayed" }

func (f Delayed) fold(s *State) {
	s.delayed = s.Updated.Add(min(time.Second/2<<min(s.delays, 10), 5*time.Minute))
	if s.delays++; f.Until.After(s.delayed) {
		s.delayed = f.Until
	}
}

// Between reports whether no call is open, and no sandbox is left from a crash.
func (s *State) Between() bool { return len(s.open) == 0 && !s.Crashed }
