package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay/internal/act"
)

const mostPageTools = 50

// pageTool is one that a page has registered with document.modelContext, or declared on a form.
type pageTool struct {
	Name, Description, FrameID, Session string
	InputSchema                         json.RawMessage `json:",omitempty"`
	Annotations                         struct{ ReadOnly bool }
}

type toolResponse struct {
	InvocationID, Status, ErrorText string
	Output                          json.RawMessage
	Exception                       remote
}

func (t *tab) addTools(session string, tools []pageTool) {
	for _, tool := range tools {
		t.dropTools(tool.FrameID, tool.Name)
		if tool.Session, tool.Description = session, clip(tool.Description, 300); len(tool.InputSchema) > 2000 {
			tool.InputSchema = nil
		}
		if len(t.Tools) < mostPageTools {
			t.Tools = append(t.Tools, tool)
		}
	}
}

// dropTools forgets one of a frame's tools or, with no name, all.
func (t *tab) dropTools(frame, name string) {
	t.Tools = slices.DeleteFunc(t.Tools, func(tool pageTool) bool { return tool.FrameID == frame && (name == "" || tool.Name == name) })
}

// toolLines has only the names of those that there is no room for.
func (t *tab) toolLines() (lines []string) {
	room := partSize / 2
	for _, tool := range t.Tools {
		line := "tool " + quoted(tool.Name, 128)
		if room > 0 {
			line = strings.TrimSpace(fmt.Sprint(line, " ", quoted(tool.Description, 300), " ", clip(string(tool.InputSchema), 2000)))
		}
		lines, room = append(lines, line), room-len(line)
	}
	return lines
}

func (d *driver) planCall(ctx context.Context, a args) (act.Action, deed, error) {
	t, _, err := d.usable(ctx)
	if err != nil {
		return act.Action{}, nil, err
	}
	var tool pageTool
	var c *doc
	d.locked(func() {
		for _, offered := range t.Tools { // the page's own goes before a frame's
			if offered.Name == a.Name && (c == nil || offered.FrameID == t.ID) {
				tool, c = offered, d.Docs[offered.FrameID]
			}
		}
	})
	if c == nil {
		return act.Action{}, nil, d.refuse(ctx, act.Refusal{Code: "unknown_tool", Message: "the page offers no such tool", Suggestion: "Those that it has are at the top of this view."}, "")
	}
	if len(a.Arguments) == 0 {
		a.Arguments = json.RawMessage("{}")
	}
	action := act.Action{Kind: act.Call, Target: act.Target{Role: "tool", Label: tool.Name}, Text: string(a.Arguments), ReadOnly: tool.Annotations.ReadOnly}
	if _, err := d.run(ctx, t, c, "site", nil, &action.Site); err != nil {
		return action, nil, d.miss(ctx, spot{}, err)
	}
	return action, func(ctx context.Context, _ act.Action) (act.Outcome, error) {
		var call struct{ InvocationID string }
		err := d.await(ctx, t, d.send(tool.Session, "WebMCP.invokeTool", params{"frameId": tool.FrameID, "toolName": tool.Name, "input": a.Arguments}), d.patience.answer, &call)
		if refused(err) {
			return act.Outcome{}, d.refuse(ctx, act.Refusal{Code: "invalid_arguments", Message: "the page's tool did not take the call"}, clip(err.Error(), 300))
		}
		if err == nil {
			err = d.within(ctx, d.patience.load, func() bool { return d.responded(call.InvocationID) || t.halted() || d.Docs[c.Frame] != c })
		}
		if errors.Is(err, errSilent) {
			d.locked(func() {
				d.news.note("The tool has not answered in %v. If it has filled in a form, that waits to be sent.", d.patience.load)
			})
		}
		return d.observe(ctx, query{})
	}, nil
}

// responded tells the result of a call, if it has come.
func (d *driver) responded(id string) bool {
	i := slices.IndexFunc(d.cause.responses, func(r toolResponse) bool { return r.InvocationID == id })
	if i < 0 {
		return false
	}
	if r := d.cause.responses[i]; r.Status == "Completed" {
		d.news.say("result: %s", cmp.Or(clip(string(r.Output), partSize/2), "none"))
	} else {
		d.news.say("the tool failed: %s", quoted(cmp.Or(r.Exception.String(), r.ErrorText, r.Status), 600))
	}
	return true
}
