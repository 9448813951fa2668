package acp

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
)

// command is one of Belay's own slash commands, which goes to no model.
type command struct {
	name, description, hint string
	do                      func(t *turn, ctx context.Context, argument string) error
}

func ownCommands() []command {
	return []command{
		{"apply", "Merge the task's changes into your files", "commit, branch NAME or unverified", (*turn).applyAs},
		{"undo", "Take the last apply back out of your files", "", (*turn).undo},
		{"diff", "Show the changes that are not applied", "", (*turn).diff},
		{"verify", "Have the task done only if a command passes", "COMMAND", (*turn).verifyBy},
		{"continue", "Go on with the task, or answer what it waits for", "", (*turn).goOn},
		{"compact", "Summarise the conversation, to make room", "what to keep", (*turn).compact},
		{"status", "Say how the task stands, and what it has used", "", (*turn).status},
	}
}

// announce lists the commands: Belay's own, the user's and the skills.
func (s *session) announce(ctx context.Context) {
	var list []object
	add := func(name, description, hint string) {
		if slices.ContainsFunc(list, func(c object) bool { return c["name"] == name }) {
			return
		}
		c := object{"name": name, "description": description}
		if list = append(list, c); hint != "" {
			c["input"] = object{"hint": hint}
		}
	}
	for _, c := range ownCommands() {
		add(c.name, c.description, c.hint)
	}
	theirs, warnings, err := s.client.Commands(ctx, s.cwd)
	if s.unsaid = append(s.unsaid, warnings...); err != nil && ctx.Err() == nil {
		s.unsaid = append(s.unsaid, "Your commands cannot be listed: "+err.Error())
	}
	for _, c := range theirs {
		add(c.Name, c.Description, c.Hint)
	}
	s.update("available_commands_update", object{"availableCommands": list})
}

// obey carries out a prompt. Only what the user has typed can be a command, and nothing that they attach.
func (t *turn) obey(ctx context.Context, d *draft) error {
	typed := d.typed.String()
	line, slash := strings.CutPrefix(strings.TrimSpace(typed), "/")
	if !slash {
		return t.send(ctx, d.message(typed))
	}
	end := strings.IndexFunc(line+" ", unicode.IsSpace)
	for _, c := range ownCommands() {
		if !strings.EqualFold(c.name, line[:end]) {
			continue
		} else if t.taskID() == "" && c.name != "verify" {
			t.say("There is no task yet. Say what you want done.")
			return nil
		}
		err := c.do(t, ctx, strings.TrimSpace(line[end:]))
		if err != nil && !errors.Is(err, context.Canceled) {
			t.say("%s", verbatim("", err.Error()))
			return nil
		}
		return err
	}
	theirs, _, err := t.client.Commands(ctx, t.cwd)
	if err != nil {
		return err
	}
	typed, _ = belay.Expand(theirs, typed) // or it is a path, say
	return t.send(ctx, d.message(typed))
}

func (t *turn) applyAs(ctx context.Context, how string) error {
	var opts belay.ApplyOptions
	for list := strings.Fields(how); len(list) > 0; list = list[1:] {
		switch word := strings.ToLower(strings.TrimLeft(list[0], "-")); {
		case word == "unverified":
			opts.NoVerify = true
		case word == "commit" && opts.Branch == "":
			opts.Commit = true
		case word == "branch" && len(list) > 1 && !opts.Commit:
			opts.Branch, list = list[1], list[1:]
		default:
			return errors.New("write /apply, /apply commit or /apply branch NAME; add unverified to skip the checks")
		}
	}
	return t.apply(ctx, opts)
}

func (t *turn) diff(ctx context.Context, _ string) error {
	patch, err := t.patch(ctx)
	if err == nil {
		t.say("%s", patch)
	}
	return err
}

func (t *turn) verifyBy(ctx context.Context, command string) error {
	if command == "" {
		return errors.New("name the command, as in /verify go test ./pkg")
	} else if t.taskID() != "" {
		return t.resume(ctx, belay.Terms{Verify: []string{command}})
	}
	t.verify = []string{command}
	t.say("The task will be done only if this passes:\n%s", verbatim("", command))
	return nil
}

func (t *turn) goOn(ctx context.Context, _ string) error {
	now, err := t.client.Task(ctx, t.taskID())
	if err != nil || now.State == belay.NeedsInput {
		return t.attend(ctx, now, err)
	}
	var raised belay.Terms
	switch b := now.Goal.Budget; now.Limit {
	case "steps":
		raised.MaxSteps = 2 * (now.Steps + now.ChildSteps)
	case "time":
		raised.MaxTime = 2 * b.Time
	case "tokens":
		raised.MaxTokens = 2 * max(b.Tokens, now.Usage.Tokens())
	case "cost":
		raised.MaxCost = 2 * b.Cost
	}
	return t.resume(ctx, raised)
}

func (t *turn) compact(ctx context.Context, focus string) error {
	before, err := t.client.Task(ctx, t.taskID())
	if err == nil {
		_, err = t.client.Tune(ctx, before.ID, belay.Tuning{Compact: true, Focus: focus})
	}
	if err != nil {
		return err
	} else if before.State != belay.Done && before.State != belay.Running { // a run would take its work up again too
		t.say(words.CompactsLater)
		return nil
	}
	t.idle = before.State == belay.Done
	return t.resume(ctx, belay.Terms{})
}

func (t *turn) status(ctx context.Context, _ string) error {
	now, err := t.client.Task(ctx, t.taskID())
	if err == nil {
		t.say("%s", report(now))
	}
	return err
}
