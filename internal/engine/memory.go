package engine

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/history"
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/tool"
)

// Memory is what is remembered, as it is seen from a project.
func (e *Engine) Memory(project string) memory.Store { return e.memoryIn(e.Home.Data, project) }

func (e *Engine) memoryIn(data, project string) memory.Store {
	f := memoryFolder(data)
	return memory.Store{Dir: f.Dir, Shared: e.shared(f), Project: project, Redact: e.Redactor()}
}

// History searches past tasks.
func (e *Engine) History() history.Index {
	return history.Index{File: filepath.Join(e.Home.Data, "history.db"), Journal: e.Journal, Mask: e.Memory("").Mask}
}

// Forget deletes what is kept of a task outside its journal, but for the entries that it has stored.
func (e *Engine) Forget(ctx context.Context, id string) error {
	return errors.Join(e.History().Forget(ctx, id), e.Memory("").Withdraw(id))
}

// remembers reports whether the task has a memory. A subagent sees only its brief.
func (s *Session) remembers() bool {
	return s.parent == nil && s.engine.Settings.Recall != config.RecallOff
}

// store is the memory that the task has. That of a space is one list, whatever the project.
func (s *Session) store() memory.Store {
	if s.State.Space != "" {
		return s.engine.memoryIn(string(s.State.Space), "")
	}
	return s.engine.Memory(string(s.State.Project))
}

// recall returns memory's share of the system prompt.
func (s *Session) recall() (text string) {
	store := s.store()
	store.Redact = s.redact // which has read the secrets already
	text, s.misread = store.Resident()
	return text
}

// memory is the tool's view of it, for use while the session is waiting.
func (s *Session) memory() tool.Memory {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := tool.Memory{Off: !s.remembers(), Store: s.store(), Space: string(s.State.Space), Task: s.ID, Tainted: s.State.Tainted, Past: s.engine.History()}
	if s.engine.Settings.Recall != config.RecallAll {
		m.Project = m.Store.Project
	}
	return m
}
