package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay/belay/internal/agent"
	"github.com/belay/belay/internal/prompt"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// reserve makes a task that begin is to give its first events. If that fails, nothing is left behind.
func (e *Engine) reserve(ctx context.Context, parent *Session, begin func(*Session) error) (*Session, error) {
	owner, err := e.Journal.Reserve(ctx)
	if err != nil {
		return nil, Explain(err)
	}
	s := e.session(owner, parent)
	if err := begin(s); err != nil {
		s.Close()
		ctx = context.WithoutCancel(ctx)
		return nil, errors.Join(Explain(err), e.Journal.Delete(ctx, s.ID, func() error { return e.Depot.Forget(ctx, e.Journal.Dir(s.ID)) }))
	}
	return s, nil
}

// Create makes a task, and owns it. role names its agent, if that is not the usual one.
func (e *Engine) Create(ctx context.Context, charter task.Charter, role string, uploads []string, observe func(id string, event task.Event)) (*Session, error) {
	data, _ := filepath.EvalSymlinks(e.Home.Data)
	if tree.Within(data, string(charter.Project)) {
		return nil, fmt.Errorf("Belay's data, %s, lies inside the project; set BELAY_HOME to a folder outside it", e.Home.Data) //nolint:staticcheck // a name
	}
	if err := cmp.Or(e.CheckTerms(charter.Terms), e.checkProfile(charter.Profile, "")); err != nil {
		return nil, err
	}
	return e.reserve(ctx, nil, func(s *Session) error {
		charter.Prompt, charter.Terms = s.redact(charter.Prompt), s.redactTerms(charter.Terms)
		s.State.Charter = charter
		if err := s.openWorkspace(ctx); err != nil {
			return err
		}
		if err := s.aim(ctx, &charter.Terms); err != nil {
			return err
		}
		names, err := e.upload(ctx, s.ID, s.ws, uploads)
		var definition agent.Definition
		if role != "" && err == nil {
			definition, err = s.roster().Get(role)
		}
		if err = cmp.Or(err, s.checkCheckers(charter.Goal)); err != nil {
			return err
		}
		charter.Model = cmp.Or(definition.Model, charter.Model)
		facts := append([]task.Fact{task.Created{Charter: charter, Agent: s.cast(definition)}}, s.briefing(task.Terms{Sandbox: charter.Sandbox}, names)...)
		s.Observe = func(event task.Event) { observe(s.ID, event) }
		if err := s.Append(ctx, append(facts, s.warnings(slices.Concat(s.shelf().Warnings, s.roster().Warnings, s.misread))...)...); err != nil {
			return err
		}
		return s.showPictures(ctx, names) // only a task that exists can have blobs
	})
}

// Amend changes the task's terms, and adds uploads.
func (s *Session) Amend(ctx context.Context, terms task.Terms, uploads []string) error {
	before, terms := s.State.Terms, s.redactTerms(terms)
	if err := cmp.Or(s.engine.CheckTerms(terms), s.engine.checkProfile(terms.Profile, before.Profile), s.checkCheckers(terms.Goal), s.aim(ctx, &terms)); err != nil {
		return err
	}
	names, err := s.engine.upload(ctx, s.ID, s.ws, uploads)
	if err == nil && terms.Sandbox != before.Sandbox {
		err = s.Collect(ctx)
	}
	if err == nil && !terms.Equal(before) {
		s.outdated = s.State.Crashed && !(task.Terms{Confines: terms.Confines}).Equal(task.Terms{Confines: before.Confines})
		facts := []task.Fact{task.Amended{Terms: terms}}
		for _, r := range s.State.Approvals { // a call asks again if the new rules do not do as well
			if r.Act.Detail != "" && !slices.Equal(terms.Allow, before.Allow) {
				facts = append(facts, task.Withdrawn{Request: r.ID})
			}
		}
		err = s.Append(ctx, facts...)
	}
	if err == nil {
		err = s.Append(ctx, s.briefing(before, names)...)
	}
	if err == nil {
		err = s.showPictures(ctx, names)
	}
	return Explain(err)
}

// warnings returns the facts for those that the user has not been given yet.
func (s *Session) warnings(texts []string) (facts []task.Fact) {
	for _, text := range texts {
		if text = s.redact(text); !slices.Contains(s.State.Warnings, text) {
			facts = append(facts, task.Warned{Text: text})
		}
	}
	return facts
}

// briefing tells the model how the terms differ from those before, and of uploads.
func (s *Session) briefing(before task.Terms, uploads []string) (notes []task.Fact) {
	if s.State.Sandbox != before.Sandbox {
		notes = append(notes, task.Noted{Text: prompt.Moved(s.setting())})
	}
	if goal := prompt.Goal(s.State.Goal); goal != prompt.Goal(before.Goal) {
		// To a model that has finished, the checks will say whether it matters.
		notes = append(notes, task.Noted{Text: cmp.Or(goal, "The task no longer has checks or protected paths."), Aside: s.State.Answered()})
	}
	if before.Mode == task.Plan && s.State.Mode != task.Plan && s.State.Answered() {
		notes = append(notes, task.Noted{Text: prompt.GoAhead})
	}
	if len(uploads) > 0 {
		notes = append(notes, task.Noted{Text: prompt.Uploaded(s.setting(), uploads), Untrusted: true})
	}
	return notes
}

func (s *Session) setting() prompt.Setting {
	var paths sandbox.Paths
	if backend, err := s.engine.Backend(s.State.Sandbox); err == nil {
		paths = backend.Paths(s.spec())
	}
	return prompt.Setting{
		Project: paths.Project, Dir: path.Join(paths.Project, s.ws.WorkDir), Uploads: paths.Uploads, Outputs: paths.Outputs, Skills: paths.Skills,
		Sandboxed: s.State.Sandbox != Unsandboxed, Date: time.Now(),
	}
}
