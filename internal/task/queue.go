package task

import "time"

// Order names the request that made a task, so that a repeat of it makes no second one.
type Order struct {
	Key    string `json:"key"`
	Digest string `json:"digest"`
}

// Queued leaves the task to a server, which goes on with it as soon as it has room.
type Queued struct{}

// Type implements Fact.
func (Queued) Type() string { return "queued" }

func (Queued) fold(s *State) {
	s.unblock()
	s.Status, s.Reason, s.Limit, s.Due, s.held = Paused, "it waits for its turn", "", true, false
	s.Wakes = time.Time{}
}

// Owed reports whether the task is done, and a server has yet to apply it.
func (s *State) Owed() bool {
	return s.toApply && s.Status == Done && s.Mode != Plan && len(s.Files.Changes()) > 0
}
