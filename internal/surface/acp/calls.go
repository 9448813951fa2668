package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// workspace is the project's other name in a sandbox.
const workspace = "/mnt/user-data/workspace"

// checks stands for the verifiers among the open calls. No provider's id has a space.
const checks = "the checks"

// calls is the part of a view that follows tool calls.
type calls struct {
	// project is the user's folder, and inSandbox its path there. dir is the working folder within.
	project, inSandbox, dir string
	// open has the editor's id of each call that has no result, by the model's.
	open map[string]string
	// changes are the events in which the running call has changed files.
	changes []int64
	// applying is the plan that the next Applied event completes.
	applying belay.Applying
}

func (v *view) place(ctx context.Context, f belay.Created) {
	v.inSandbox, v.dir, v.open = string(f.Project), string(f.Dir), map[string]string{}
	if v.project != "" {
		return
	}
	t, _ := v.client.Task(ctx, v.task) // which has this machine's path for a server's copy
	v.project = string(cmp.Or(t.Project, f.Project))
}

// relative returns a path from a folder, if it lies in that.
func relative(folder, name string) (rel string, inside bool) {
	rel, err := filepath.Rel(folder, name)
	return rel, err == nil && filepath.IsLocal(rel)
}

// locate turns a path that the model has written into one of the user's files, or "".
func (c *calls) locate(name string) string {
	if !path.IsAbs(name) {
		name = path.Join(workspace, c.dir, name)
	}
	for _, root := range []string{workspace, c.inSandbox} {
		if rel, inside := relative(root, name); inside {
			return filepath.Join(c.project, rel)
		}
	}
	return ""
}

func kindOf(tool string) string {
	switch tool {
	case "read", "search", "edit":
		return tool
	case "write":
		return "edit"
	case "find_tools":
		return "search"
	case "bash", "process":
		return "execute"
	case "web_fetch", "web_search":
		return "fetch"
	case task.Delegate:
		return "think"
	}
	return "other"
}

func (v *view) showCalls(ctx context.Context, e belay.Event) {
	switch f := e.Fact.(type) {
	case belay.Replied:
		for i, call := range f.Calls {
			if call.Name != "todo" && call.Name != "ask" { // those show as a plan, and as a question
				v.begin(call.ID, fmt.Sprintf("%d.%d", e.Seq, i), v.describe(call))
			}
		}
	case belay.Called:
		if id, ok := v.open[f.Call]; ok {
			v.emit("tool_call_update", object{"toolCallId": id, "status": "in_progress"})
		}
	case belay.Changed:
		if f.Own && !v.hidden {
			v.changes = append(v.changes, e.Seq)
		}
		for _, name := range f.Protected {
			v.paragraph(fromAgent, "Protected, so not delivered: "+plain(words.Name(name)))
		}
	case belay.Returned:
		v.returned(ctx, f)
	case belay.Checking:
		v.abandon()
		v.begin(checks, fmt.Sprint(e.Seq), object{"title": "Verify", "kind": "execute", "status": "in_progress"})
	case belay.Receipt:
		var content []object
		for _, c := range f.Checks {
			content = append(content, note(verbatim("", words.Outcome(c)+"\n"+c.Output)))
		}
		v.end(checks, f.Passed || f.Unsigned, content)
	case belay.Applying:
		v.applying = f
	case belay.Applied:
		if !v.applying.Live {
			v.paragraph(fromAgent, delivered(v.applying))
		}
	case belay.Rewound:
		v.abandon()
	case belay.Halted:
		if f.Status == belay.Cancelled {
			v.abandon()
		}
	case belay.Stopped:
		v.end(checks, false, nil)
	}
}

func (c *calls) describe(call task.Call) object {
	subject := words.Subject(call)
	if call.Name != "bash" || subject == "" {
		subject = call.Name + " " + subject
	}
	fields := object{"title": words.Brief(subject, 200), "name": call.Name, "kind": kindOf(call.Name), "status": "pending", "rawInput": call.Args}
	var args struct {
		Path   string
		Offset uint32
	}
	_ = json.Unmarshal(call.Args, &args) // whichever of them there are
	if file := c.locate(args.Path); args.Path != "" && file != "" {
		location := object{"path": file}
		if fields["locations"] = []object{location}; args.Offset > 0 {
			location["line"] = args.Offset
		}
	}
	return fields
}

func (v *view) begin(call, id string, fields object) {
	v.open[call], fields["toolCallId"] = id, id
	v.emit("tool_call", fields)
}

func (v *view) end(call string, well bool, content []object, locations ...object) {
	id, ok := v.open[call]
	if !ok {
		return
	}
	delete(v.open, call)
	fields := object{"toolCallId": id, "status": status(well), "content": append([]object{}, content...)}
	if locations != nil {
		fields["locations"] = locations
	}
	v.emit("tool_call_update", fields)
}

func status(well bool) string {
	if well {
		return "completed"
	}
	return "failed"
}

// abandon ends the calls that will get no result.
func (v *view) abandon() {
	for _, call := range slices.Sorted(maps.Keys(v.open)) {
		v.end(call, false, nil)
	}
	v.changes = nil
}

func (v *view) returned(ctx context.Context, f belay.Returned) {
	if f.Todos != nil {
		entries := []object{}
		for _, todo := range f.Todos {
			state := map[string]string{"done": "completed", "in_progress": "in_progress"}[todo.Status]
			entries = append(entries, object{"content": todo.Text, "priority": "medium", "status": cmp.Or(state, "pending")})
		}
		v.emit("plan", object{"entries": entries})
	}
	content, locations := v.diffs(ctx)
	printed, failure := words.Result(f)
	if text := strings.TrimSpace(failure.Step + "\n" + printed); text != "" {
		content = append(content, note(verbatim("", text)))
	}
	v.end(f.Call, !f.Failed, content, locations...)
}

// maxDiffs is how many files of one call are shown line by line.
const maxDiffs = 50

// diffs has what the running call did to files, whichever tool it is, and where.
func (v *view) diffs(ctx context.Context) (content, locations []object) {
	var others []belay.FileChange
	for _, seq := range v.changes {
		edits, err := v.client.Edits(ctx, v.task, seq, true)
		if err != nil {
			content = append(content, note("Its changes cannot be shown: "+plain(err.Error())))
		}
		for _, d := range edits {
			if d.After == nil || d.From != "" || len(locations) == maxDiffs {
				others = append(others, d.FileChange)
				continue
			}
			file := filepath.Join(v.project, filepath.FromSlash(string(d.Path)))
			diff, location := object{"type": "diff", "path": file, "newText": *d.After}, object{"path": file}
			if d.Kind != "added" {
				diff["oldText"] = d.Before
			}
			if len(d.Hunks) > 0 {
				location["line"] = d.Hunks[0].NewStart
			}
			content, locations = append(content, diff), append(locations, location)
		}
	}
	if v.changes = nil; others != nil {
		content = append(content, note(listing(words.ChangeLines(others, ""))))
	}
	return content, locations
}
