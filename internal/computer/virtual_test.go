//go:build computer

package computer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"strings"
	"testing"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/act/acttest"
	"github.com/belay/belay/internal/config"
)

// useWidgets goes through what must work on any desktop.
func useWidgets(d *desk) {
	const name = "Zoë 张伟 👩‍🚀 <A&b>"
	d.has(d.do("type", "ref", d.ref(`textbox "Name"`), "text", "to be replaced"), `= "to be replaced" focused`)
	d.do("type", "ref", d.ref(`textbox "Name"`), "text", name)
	d.has(d.click(`button "Greet"`), "Hello, "+name)

	greet := d.ref(`button "Greet"`)
	d.click(`menu "File"`)
	d.shot("menu")
	d.click(`menuitem "Export"`)
	d.click(`combobox`)
	d.click(`menuitem "Yuan"`)
	d.has(d.log(), `"chose", "name": "Export"`, `"chose", "name": "Yuan"`)

	d.click(`button "More"`)
	d.refused("covered", "click", "ref", greet)
	d.click(`button "Archive"`)

	d.click(`button "Ask"`)
	d.has(d.do("wait", "text", "Answer"), `dialog "Question"`)
	d.shot("dialog")
	d.refused("covered", "click", "ref", greet)
	d.do("type", "ref", d.ref(`textbox "Answer"`), "text", "是", "submit", true)
	d.has(d.log(), `"pressed", "name": "Archive"`, `"answered", "name": "1", "text": "是"`)
	d.click(`button "Ask"`)
	d.do("wait", "text", "Answer")
	d.click(`textbox "Answer"`) // with no window manager, a dialog does not get the keyboard
	d.do("key", "key", "Alt+c")
	d.has(d.log(), `"answered", "name": "0"`)
	d.do("wait", "text", "Question", "gone", true)

	start := d.ref(`button "Start"`)
	d.do("click", "ref", start)
	d.refused("stale_ref", "click", "ref", start)
	d.refused("stale_ref", "click", "ref", "e9999")
	d.lacks(d.log(), `"pressed", "name": "Stop"`)
	d.do("key", "key", "space")
	d.has(d.log(), `"pressed", "name": "Stop"`)

	d.open()
	d.do("click", "ref", greet)
}

func TestWidgetsWorkAtAnyScale(t *testing.T) {
	for _, display := range []config.Display{{}, {Resolution: "2560x1440"}} {
		t.Run(fmt.Sprint(display), func(t *testing.T) {
			d := virtual(t, display)
			d.launch("Ledger")
			useWidgets(d)
			if width, height, _ := display.Size(); d.shot("end").Bounds() != image.Rect(0, 0, width, height) {
				t.Error("the picture is not of the display's size")
			}
		})
	}
}

func TestLongTextArrivesWhole(t *testing.T) {
	d := virtual(t, config.Display{})
	d.launch("Ledger")
	var text strings.Builder
	for i := range 300 {
		text.WriteString(string(rune(0x4e00+i*37)) + []string{"a", "Z", "é", "😀", "~", " ", "Ж", "ß"}[i%8])
	}
	text.WriteString("\n\tend")
	d.has(d.do("type", "ref", d.ref(`textbox "Notes"`), "text", text.String()), "(cut short)")
	d.has(d.do("read", "ref", d.ref(`textbox "Notes"`)), "0 to 605 of 605.\n"+text.String())
	d.refused(badArguments, "type", "ref", d.ref(`textbox "Name"`), "text", "a\tb")
	d.refused(badArguments, "type", "text", strings.Repeat("a", maxTyped+1))
	d.refused("not_editable", "type", "ref", d.ref(`button "Greet"`), "text", " ")
}

func TestALongListShowsWhatIsInSight(t *testing.T) {
	d := virtual(t, config.Display{})
	view := d.launch("Ledger", "ROWS=20000")
	d.has(view, `cell "Row 0"`, `cell "Row 15"`, "more are out of sight")
	d.lacks(view, `"Row 60"`)
	first := d.ref(`cell "Row 0"`)
	d.do("scroll", "ref", first, "direction", "down", "amount", 30)
	d.refused("stale_ref", "click", "ref", first)
	d.click(`cell`)
	d.do("key", "key", "ctrl+End")
	d.do("wait", "text", "Row 19990")
	d.click(`cell "Row 19990"`)
	d.has(d.log(), `"chose", "name": "Row 19990"`)
}

func TestWindowsAreListedFocusedAndClosed(t *testing.T) {
	d := virtual(t, config.Display{})
	d.has(d.do("view"), "No window is open.")
	d.launch("Ledger")
	greet := d.ref(`button "Greet"`)
	d.has(d.launch("Journal"), `w2 window "Journal"`, `also open: w1 window "Ledger"`)
	d.refused("covered", "click", "ref", greet)
	d.do("focus", "window", "w1")
	d.do("type", "text", "here")
	d.has(d.log(), `"Ledger", "what": "changed", "name": "Name", "text": "here"`)
	d.do("close", "window", "led*")
	d.do("wait", "text", "Ledger", "gone", true)
	d.refused("no_window", "focus", "window", "w1")
	d.refused("timed_out", "wait", "text", "never", "seconds", .01)
	d.has(d.do("launch", "command", "no-such-program"), "exit status 127", "not found")

	d.do("launch", "command", "NO_AT_BRIDGE=1 "+python+" ~/ledger.py ~/log Blind &")
	if o, err := d.try("type", "text", "unseen"); err != nil || o.Picture == nil || !strings.Contains(o.View, "no accessibility tree") {
		t.Errorf("want a picture in place of a tree, got %q, %v", o.View, err)
	}
	d.has(d.log(), `"Blind", "what": "changed", "name": "Name", "text": "unseen"`)

	_, err := d.place.End(t.Context(), "display")
	d.check(err)
	if _, err := d.try("view"); !errors.Is(err, act.ErrGone) {
		t.Fatalf("got %v from a display that has ended", err)
	}
	d.open()
	d.launch("Ledger")
	d.refused("stale_ref", "click", "ref", greet)
}

func TestAPasswordStaysHiddenWhenItIsRevealed(t *testing.T) {
	d := virtual(t, config.Display{})
	d.launch("Ledger")
	box := d.boxOf(`password`)
	d.lacks(d.do("type", "ref", d.ref(`password`), "text", "hunter2"), "hunter2")
	d.refused("private", "read", "ref", d.ref(`password`))
	d.lacks(d.click(`checkbox "Reveal"`), "hunter2")
	d.refused("private", "read", "ref", d.ref(`textbox "Password" (hidden)`))
	if !blanked(d.shot("revealed"), box) {
		t.Error("the picture shows it")
	}
	d.has(d.log(), `"text": "hunter2"`)
}

func TestWhatAPersonTypesStaysTheirs(t *testing.T) {
	d := virtual(t, config.Display{})
	d.launch("Ledger")
	notes, name := d.boxOf(`textbox "Notes"`), d.boxOf(`textbox "Name"`)
	ctx, stop := context.WithCancel(t.Context())
	frames, watched := make(chan act.Frame, 1000), make(chan error)
	go func() { watched <- d.Watch(ctx, func(f act.Frame) { frames <- f }) }()
	if f := <-frames; f.Title != "Ledger" {
		t.Errorf("the frame is of %q", f.Title)
	}
	person := func(at act.Box, inputs ...act.Input) {
		p := at.Centre()
		for _, in := range append([]act.Input{{Type: act.PointerMove}, {Type: act.PointerDown}, {Type: act.PointerUp}}, inputs...) {
			in.X, in.Y = p.X, p.Y
			d.check(d.Input(ctx, in))
		}
	}
	person(notes, act.Input{Type: act.KeyPress, Key: "7"}, act.Input{Type: act.Wheel, DY: 120})
	person(name, act.Input{Type: act.TextInput, Text: "私密"}, act.Input{Type: act.TextInput, Text: "code"})
	if blanked(d.decode("live", (<-frames).Picture), name) {
		t.Error("the person cannot see what they type")
	}
	stop()
	d.check(<-watched)
	d.has(d.log(), `"Notes", "text": "7"`, `"Name", "text": "私密code"`, `"scroll"`)

	d.refused("private", "key", "key", "Control+c")
	view := d.click(`button "Greet"`)
	d.has(view, `textbox "Name" (hidden)`, `textbox "Notes" (hidden)`, "text (hidden)")
	d.lacks(view+fmt.Sprint(d.Driver.(*driver).memory), "私密", `"7"`)
	greeting := d.boxOf("text (hidden)")
	if img := d.shot("after"); !blanked(img, name) || !blanked(img, notes) || !blanked(img, greeting) {
		t.Error("the picture shows it")
	}
	d.open()
	d.has(d.do("view"), `textbox "Name" (hidden)`)
	d.lacks(d.view, "私密")

	// A command is not told of the display, and is not admitted without its cookie.
	number := strings.TrimPrefix(d.Driver.(*driver).session, "belay-desktop-")
	said, exit, err := d.place.Run(t.Context(), `test -z "$DISPLAY" && DISPLAY=:`+number+" timeout 60 "+python+" ~/ledger.py ~/log Uninvited")
	if d.check(err); exit == 0 || !strings.Contains(said, "Authorization required") {
		t.Errorf("got %d, %s", exit, said)
	}
}

func TestGTK4WorksAndItsMaskedFieldsAreNotRead(t *testing.T) {
	d := virtual(t, config.Display{Resolution: "1280x960", Scale: 2})
	program, err := os.ReadFile("testdata/four.py")
	d.check(errors.Join(err, d.place.Put(t.Context(), "~/four.py", bytes.NewReader(program))))
	d.do("launch", "command", "GSK_RENDERER=cairo "+python+" ~/four.py")
	d.lacks(d.do("wait", "text", "Greet", "seconds", 60), "hunter2")
	d.refused("private", "read", "ref", d.ref("textbox"))
	d.do("type", "ref", d.ref("textbox"), "text", "世界")
	d.click(`button "Greet"`)
	d.do("wait", "text", "Hello, 世界")
}

// without is a sandbox in which commands find no programs.
type without struct{ act.Sandbox }

func (w without) Run(ctx context.Context, line string) (string, int, error) {
	return w.Sandbox.Run(ctx, "PATH=/nowhere; "+line)
}

func TestAMissingProgramIsNamed(t *testing.T) {
	place := acttest.Place(t)
	place.Sandbox = without{place.Sandbox}
	_, err := Kit(config.Display{}).Open(t.Context(), place)
	if r, ok := errors.AsType[*act.Refusal](err); !ok || r.Message != "the sandbox has no Xvfb" || !strings.Contains(r.Suggestion, "apt-get install xvfb") {
		t.Errorf("got %#v", err)
	}
}
