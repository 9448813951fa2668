package learn

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/history"
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/task"
)

// idea is a proposal as the model has put it.
type idea struct {
	Type, Why string
	Evidence  []struct {
		Step  json.Number
		Quote string
	}

	Kind           memory.Kind
	Scope          memory.Scope
	Text, Replaces string

	Name, Description, Body string
	Old, New                string
}

// parse reads a reply, which may have words or a fence around its object.
func parse(reply task.Reply) ([]idea, error) {
	if reply.Cut {
		return nil, errors.New("it was cut off at the output limit, so it has to be shorter")
	}
	const name = `"proposals"`
	key := strings.LastIndex(reply.Text, name)
	for key >= 0 && !strings.HasPrefix(strings.TrimSpace(reply.Text[key+len(name):]), ":") { // a value, or a word
		key = strings.LastIndex(reply.Text[:key], name)
	}
	start := strings.LastIndex(reply.Text[:max(key, 0)], "{")
	if start < 0 {
		return nil, errors.New(`it has no JSON object with "proposals"`)
	}
	var object struct{ Proposals []idea }
	if err := json.NewDecoder(strings.NewReader(reply.Text[start:])).Decode(&object); err != nil {
		if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("%s cannot be a JSON %s", strings.ToLower(e.Field), e.Value)
		}
		return nil, fmt.Errorf("its JSON is not valid (%w)", err)
	}
	for i, idea := range object.Proposals {
		needs, known := map[string][]string{
			"memory": {"text", idea.Text}, "skill": {"name", idea.Name, "description", idea.Description, "body", idea.Body},
			"correction": {"name", idea.Name, "old", idea.Old},
		}[idea.Type]
		if !known {
			return nil, fmt.Errorf("the type of proposal %d is not memory, skill or correction", i+1)
		} else if at := slices.Index(needs, ""); at > 0 {
			return nil, fmt.Errorf("proposal %d has no %s", i+1, needs[at-1])
		}
	}
	return object.Proposals, nil
}

// check makes a proposal of an idea, with only the evidence that is true.
func (s Study) check(idea idea) (memory.Proposal, error) {
	const longest, most, shortest = 150, 5, 10 // tokens, quotations, bytes
	p := memory.Proposal{Task: s.Task, Tainted: s.Tainted, Why: memory.Flat(task.Clip(s.Memory.Mask(idea.Why), longest))}
	for _, claim := range idea.Evidence {
		step, err := strconv.Atoi(claim.Step.String())
		e := memory.Evidence{Step: step, Quote: memory.Flat(claim.Quote)}
		if err == nil && len(p.Evidence) < most && len(e.Quote) >= shortest && !slices.Contains(p.Evidence, e) && s.shows(e) {
			p.Evidence = append(p.Evidence, memory.Evidence{Step: step, Quote: memory.Flat(task.Clip(e.Quote, longest))})
		}
	}
	if len(p.Evidence) == 0 {
		return p, errors.New("none of its evidence is in the journal")
	}
	k, scope := s.Skills.Get(idea.Name), memory.User
	switch before, readable := manifest(k); {
	case idea.Type == "memory":
		p.Old, p.New = idea.Replaces, &memory.Entry{Scope: idea.Scope, Kind: idea.Kind, Text: idea.Text, Source: memory.FromTask(s.Task)}
		return p, nil
	case idea.Type == "skill":
		if idea.Scope == memory.Project {
			scope = memory.Project
		}
		p.Skill = &memory.Skill{Name: idea.Name, Scope: scope, Text: fmt.Sprintf("---\nname: %q\ndescription: %q\n---\n\n%s\n",
			idea.Name, memory.Flat(idea.Description), strings.TrimSpace(memory.Visible(idea.Body)))}
	case !readable || !slices.Contains(s.Loaded, k.Name):
		return p, fmt.Errorf("the task has loaded no skill %.64q", idea.Name)
	default:
		old, mended := idea.Old, memory.Visible(idea.New)
		if strings.Contains(before, "\r\n") {
			endings := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
			old, mended = endings.Replace(old), endings.Replace(mended)
		}
		if n := strings.Count(before, old); n != 1 {
			return p, fmt.Errorf("the text to correct stands %d times in %s, and not once", n, idea.Name)
		} else if old == mended {
			return p, errors.New("it changes nothing")
		}
		if k.Scope == skill.Project {
			scope = memory.Project
		}
		p.Skill = &memory.Skill{Name: k.Name, Scope: scope, Before: before, Text: strings.Replace(before, old, mended, 1)}
	}
	return p, stage(s.Skills, *p.Skill, func(skill.Files) error { return nil })
}

func (s Study) shows(e memory.Evidence) bool {
	return slices.ContainsFunc(s.Story, func(p history.Passage) bool {
		return p.Step == e.Step && strings.Contains(memory.Flat(p.Text), e.Quote)
	})
}
