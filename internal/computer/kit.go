// Package computer drives a desktop: a virtual one in the task's sandbox, or the
// windows that a user has granted on their own. The host speaks X11 and AT-SPI to either.
package computer

import (
	"context"
	_ "embed"
	"strings"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/config"
)

//go:embed guide.md
var guide string

// arguments are those of all the tools.
type arguments struct {
	Command, Window, Ref, Text, Key, Button, Hold, Direction string
	Clicks, Amount, Offset                                   int
	Submit, Gone                                             bool
	Seconds                                                  float64
	X, Y                                                     *float64
	ToRef                                                    string   `json:"to_ref"`
	ToX                                                      *float64 `json:"to_x"`
	ToY                                                      *float64 `json:"to_y"`
	Path                                                     string
}

type tool struct {
	name, description, properties, required string
	plan                                    func(*driver, context.Context, arguments) (act.Action, error)
}

func tools() []tool {
	const (
		text   = `{"type":"string"}`
		unit   = `{"type":"number","minimum":0,"maximum":1}`
		place  = `"ref":` + text + `,"x":` + unit + `,"y":` + unit
		window = `"window":{"type":"string","description":"an id such as w2, or a title with * for any text"}`
	)
	return []tool{
		{"launch", "Start a GUI program on the desktop by a shell command, and wait for its window.", `"command":` + text, `"command"`, (*driver).planLaunch},
		{"view", "Read the desktop's front window, or another, and list the other windows.", window, ``, (*driver).planView},
		{"read", "Read all the text of an element that a view of the desktop has cut short.",
			`"ref":` + text + `,"offset":{"type":"integer","minimum":0}`, `"ref"`, (*driver).planRead},
		{"screenshot", "Take a picture of the desktop, and with path save it as a JPEG. Not for what a view tells.", `"path":` + text, ``, (*driver).planScreenshot},
		{"focus", "Bring a desktop window to the front and give it the keyboard.", window, `"window"`, (*driver).planFocus},
		{"close", "Ask a desktop window to close.", window, `"window"`, (*driver).planClose},
		{"click", "Click an element of a desktop program by ref, or else a point.",
			place + `,"button":{"enum":["left","middle","right"]},"clicks":{"type":"integer","minimum":1,"maximum":3},"hold":{"enum":["Control","Shift"]}`,
			``, (*driver).planClick},
		{"hover", "Move the desktop's pointer to an element or a point.", place, ``, (*driver).planHover},
		{"drag", "Drag on the desktop from an element or a point to another.",
			place + `,"to_ref":` + text + `,"to_x":` + unit + `,"to_y":` + unit, ``, (*driver).planDrag},
		{"scroll", "Turn the wheel over an element or a point of the desktop, or else amid the front window.",
			place + `,"direction":{"enum":["up","down","left","right"]},"amount":{"type":"integer","minimum":1,"maximum":100,"description":"notches; 5 if not given"}`,
			`"direction"`, (*driver).planScroll},
		{"type", "Type any text into a desktop program. With ref it replaces what that field holds; without, it goes in at the caret. submit presses Enter after it.",
			`"ref":` + text + `,"text":` + text + `,"submit":{"type":"boolean"}`, `"text"`, (*driver).planType},
		{"key", "Press a key or shortcut on the desktop, such as Enter, ArrowDown, F5 or Control+s. Not for text.", `"key":` + text, `"key"`, (*driver).planKey},
		{"wait", "Wait until the desktop's view has a text, or with gone has it no more. With no text, wait for the seconds.",
			`"text":` + text + `,"gone":{"type":"boolean"},"seconds":{"type":"number","minimum":0,"maximum":120}`, ``, (*driver).planWait},
	}
}

// Kit offers the desktop's tools. The display is that of the sandbox, if no windows are granted.
func Kit(display config.Display) act.Kit {
	kit := act.Kit{Surface: act.Computer, Guide: strings.TrimSpace(guide)}
	for _, t := range tools() {
		schema := `{"type":"object","properties":{` + t.properties + `},"required":[` + t.required + `],"additionalProperties":false}`
		kit.Tools = append(kit.Tools, act.Tool{Name: t.name, Description: t.description, Schema: strings.Replace(schema, `"required":[],`, "", 1)})
	}
	kit.Open = func(ctx context.Context, place act.Place) (act.Driver, error) {
		d := &driver{place: place, own: len(place.Granted) > 0}
		var err error
		if d.own {
			d.link, err = ownDesktop(ctx, place.Getenv)
		} else {
			d.link, err = virtualDesktop(ctx, place, display)
		}
		if err != nil {
			return nil, err
		}
		d.recall(place.Saved)
		return d, nil
	}
	return kit
}
