package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/belay/belay/internal/act"
)

// args are those of all the tools.
type args struct {
	Ref, URL, Text, Key, Direction, Find, Name, Path, Button string
	X, Y                                                     *float64
	Screens, Seconds                                         float64
	Part, Tab, Width, Height                                 int
	Submit, Double, Accept, Gone, Errors                     bool
	NewTab                                                   bool `json:"new_tab"`
	FullPage                                                 bool `json:"full_page"`
	Option                                                   list
	Paths                                                    list
	Arguments                                                json.RawMessage
}

// list is a JSON array of strings, or one string.
type list []string

func (l *list) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	return json.Unmarshal(data, (*[]string)(l))
}

// deed does what was planned.
type deed func(context.Context, act.Action) (act.Outcome, error)

type tool struct {
	name, description string
	// properties is that part of the JSON Schema.
	properties string
	required   []string
	plan       func(*driver, context.Context, args) (act.Action, deed, error)
}

func (t tool) spec() act.Tool {
	required, _ := json.Marshal(append([]string{}, t.required...)) // strings
	return act.Tool{Name: t.name, Description: t.description,
		Schema: fmt.Sprintf(`{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`, t.properties, required)}
}

func tools() []tool {
	const (
		text, flag, whole, number = `{"type":"string"}`, `{"type":"boolean"}`, `{"type":"integer","minimum":1}`, `{"type":"number","minimum":0}`
		texts                     = `{"type":["string","array"],"items":{"type":"string"}}`
		ref                       = `"ref":` + text
		pointer                   = `"double":` + flag + `,"button":{"enum":["left","middle","right"]}`
	)
	needs := func(names ...string) []string { return names }
	return []tool{
		{"open", "Open a web page in the browser, or load it again. localhost has the task's own servers.",
			`"url":` + text + `,"new_tab":` + flag, needs("url"), (*driver).planOpen},
		{"click", "Click an element of the web page.", ref + "," + pointer, needs("ref"), (*driver).planClick},
		{"type", "Fill in a form field, replacing its text. submit presses Enter afterwards.",
			ref + `,"text":` + text + `,"submit":` + flag, needs("ref", "text"), (*driver).planType},
		{"select", "Choose an option of a drop-down list by its label, or several.", ref + `,"option":` + texts, needs("ref", "option"), (*driver).planSelect},
		{"press", "Press a key, such as Enter, Escape, ArrowDown or Control+a, in an element or where the focus is.",
			`"key":` + text + "," + ref, needs("key"), (*driver).planPress},
		{"hover", "Move the pointer over an element.", ref, needs("ref"), (*driver).planHover},
		{"scroll", "Scroll the page, or the part of it that holds ref, by one screen or more.",
			`"direction":{"enum":["down","up","left","right"]},"screens":` + number + "," + ref, nil, (*driver).planScroll},
		{"view", "Look at the web page again.", "", nil, (*driver).planView},
		{"read", "Read all the text of the web page, in parts, or find the lines that contain some words.",
			`"part":` + whole + `,"find":` + text, nil, (*driver).planRead},
		{"wait", "Wait until the page shows a text, or until that is gone, for at most so many seconds (10, up to 60). With no text, just wait.",
			`"text":` + text + `,"gone":` + flag + `,"seconds":` + number, nil, (*driver).planWait},
		{"back", "Go back to the page before.", "", nil, (*driver).planBack},
		{"switch_tab", "Switch to another tab or popup, by its number.", `"tab":` + whole, needs("tab"), (*driver).planSwitch},
		{"close_tab", "Close a tab, or the current one.", `"tab":` + whole, nil, (*driver).planClose},
		{"dialog", "Accept or dismiss the page's confirm or prompt dialog. text answers a prompt.",
			`"accept":` + flag + `,"text":` + text, needs("accept"), (*driver).planDialog},
		{"upload", "Upload files of yours through the element that opens the file chooser.", ref + `,"paths":` + texts, needs("ref", "paths"), (*driver).planUpload},
		{"download", "Click an element and wait for the file that it downloads.", ref, needs("ref"), (*driver).planDownload},
		{"screenshot", "Take a screenshot of the web page. With a path, such as /mnt/user-data/outputs/page.png, it is saved there too.",
			`"path":` + text + `,"full_page":` + flag, nil, (*driver).planScreenshot},
		{"click_at", "Click at a point of a screenshot, from 0 to 1 across and down. Only for what has no ref, as in a canvas.",
			`"x":` + number + `,"y":` + number + "," + pointer, needs("x", "y"), (*driver).planClickAt},
		{"resize", "Set the size of the browser's window in pixels, as to try a phone's layout.",
			`"width":` + whole + `,"height":` + whole, needs("width", "height"), (*driver).planResize},
		{"console", "Read the page's console: its messages and uncaught errors since it was loaded.", `"errors":` + flag + `,"find":` + text, nil, (*driver).planConsole},
		{"network", "List the page's network requests, with their statuses.", `"errors":` + flag + `,"find":` + text, nil, (*driver).planNetwork},
		{"call", "Call a tool that the page offers by WebMCP, as listed at the top of a view.",
			`"name":` + text + `,"arguments":{"type":"object"}`, needs("name"), (*driver).planCall},
	}
}

// plan is an Action's Handle.
type plan struct {
	tool string
	args json.RawMessage
	deed deed
	made time.Time
}

func invalid(format string, args ...any) error {
	return &act.Refusal{Code: "invalid_arguments", Message: fmt.Sprintf(format, args...), Suggestion: "Call it again with that mended."}
}

func (d *driver) Plan(ctx context.Context, name string, raw json.RawMessage) (act.Action, error) {
	all := tools()
	i := slices.IndexFunc(all, func(t tool) bool { return t.name == name })
	if i < 0 {
		return act.Action{}, invalid("the browser has no tool %q", name)
	}
	var a args
	if err := json.Unmarshal(raw, &a); err != nil && len(raw) > 0 {
		return act.Action{}, invalid("%v", err)
	}
	if closed(d.ended) {
		return act.Action{}, gone()
	}
	d.locked(func() { d.private = false })
	action, do, err := all[i].plan(d, ctx, a)
	if action.Site == "" && action.URL == "" {
		action.Site = d.site()
	}
	action.Handle = plan{name, raw, do, time.Now()}
	return action, err
}

func (d *driver) Do(ctx context.Context, a act.Action) (act.Outcome, error) {
	// The guard checks the element as input reaches it. After a longer wait, the frames and the form are checked too.
	const fresh = 100 * time.Millisecond
	p, ok := a.Handle.(plan)
	if !ok {
		return act.Outcome{}, errors.New("the action was not planned by the browser")
	}
	if a.Kind != act.Look && time.Since(p.made) > fresh {
		now, err := d.Plan(ctx, p.tool, p.args)
		if err != nil {
			return act.Outcome{}, err
		} else if !same(a, now) {
			return act.Outcome{}, d.miss(ctx, spot{Refused: "blocked"}, nil)
		}
		p, _ = now.Handle.(plan)
	}
	d.begin()
	return p.deed(ctx, a)
}

// same reports whether an action is still what it was, but for having moved a little.
func same(was, now act.Action) bool {
	alike := func(a, b act.Target) bool { a.Box = b.Box; return a == b }
	return was.Kind == now.Kind && was.Site == now.Site && was.URL == now.URL && was.Submits == now.Submits &&
		alike(was.Target, now.Target) && slices.EqualFunc(was.Form, now.Form, alike) &&
		(was.Point == nil || *was.Point == *now.Point || now.Target.Box.Has(*was.Point))
}
