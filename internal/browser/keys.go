package browser

import (
	"context"
	"maps"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/belay/belay/internal/act"
)

// The protocol's bits for modifiers.
const (
	alt = 1 << iota
	control
	meta
	shift
)

// key is a stroke, in the terms of KeyboardEvent.
type key struct {
	name, code, text  string
	number, modifiers int
}

// parseKey reads a name such as "Enter", "a" or "Control+Shift+k", in any letter case.
func parseKey(name string) (k key, err error) {
	modifiers := map[string]int{"alt": alt, "option": alt, "control": control, "ctrl": control, "meta": meta, "cmd": meta, "command": meta, "shift": shift}
	for {
		first, rest, _ := strings.Cut(name, "+")
		bit := modifiers[strings.ToLower(strings.TrimSpace(first))]
		if bit == 0 || rest == "" {
			break
		}
		k.modifiers, name = k.modifiers|bit, rest
	}
	lower := strings.ToLower(strings.TrimSpace(name))
	function, _ := strconv.Atoi(strings.TrimPrefix(lower, "f"))
	switch r, size := utf8.DecodeRuneInString(name); {
	case name == " " || lower == "space":
		k.name, k.code, k.text, k.number = " ", "Space", " ", ' '
	case size > 0 && size == len(name) && unicode.IsGraphic(r):
		if k.modifiers&shift != 0 {
			name = strings.ToUpper(name)
		}
		k.name, k.text = name, name
		if upper := unicode.ToUpper(r); upper >= 'A' && upper <= 'Z' {
			k.code, k.number = "Key"+string(upper), int(upper)
		} else if r >= '0' && r <= '9' {
			k.code, k.number = "Digit"+string(r), int(r)
		}
	case strings.HasPrefix(lower, "f") && function >= 1 && function <= 12:
		k.name, k.code, k.number = strings.ToUpper(lower), strings.ToUpper(lower), 111+function
	default:
		short := map[string]string{"return": "enter", "esc": "escape", "del": "delete", "up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright"}
		for known, number := range map[string]int{
			"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
			"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46,
		} {
			if strings.EqualFold(known, lower) || strings.EqualFold(known, short[lower]) {
				k.name, k.code, k.number = known, known, number
			}
		}
		switch k.name {
		case "":
			return k, invalid("there is no key %q: name one such as Enter, Tab, ArrowDown or Control+a, and use browser/type for text", clip(name, 40))
		case "Enter":
			k.text = "\r"
		}
	}
	if k.modifiers&^shift != 0 {
		k.text = ""
	}
	return k, nil
}

// String is the one spelling that the limits see.
func (k key) String() string {
	name := ""
	for i, modifier := range []string{"Alt+", "Control+", "Meta+", "Shift+"} {
		if k.modifiers&(1<<i) != 0 {
			name += modifier
		}
	}
	return name + strings.Replace(k.name, " ", "Space", 1)
}

func (d *driver) keyEvent(t *tab, k key, more params) *reply {
	event := params{"key": k.name, "code": k.code, "windowsVirtualKeyCode": k.number, "modifiers": k.modifiers}
	maps.Copy(event, more)
	return d.send(t.Session, "Input.dispatchKeyEvent", event)
}

func (d *driver) stroke(t *tab, k key) []*reply {
	return []*reply{d.keyEvent(t, k, params{"type": "keyDown", "text": k.text}), d.keyEvent(t, k, params{"type": "keyUp"})}
}

// insert writes a text as an input method does: all at once, between the two halves of a nameless key.
func (d *driver) insert(t *tab, text string) []*reply {
	if text == "" {
		return d.stroke(t, key{name: "Delete", code: "Delete", number: 46})
	}
	k := key{name: "Unidentified", number: 229}
	return []*reply{
		d.keyEvent(t, k, params{"type": "rawKeyDown"}), d.send(t.Session, "Input.insertText", params{"text": text}), d.keyEvent(t, k, params{"type": "keyUp"}),
	}
}

// prepare has the script ready a spot's element for keys.
func (d *driver) prepare(ctx context.Context, s *spot, args params) error {
	_, err := d.run(ctx, s.tab, s.doc, "focus", args, s)
	return d.miss(ctx, *s, err)
}

// work has the script change a spot's element, and asks for the view without waiting in between.
func (d *driver) work(ctx context.Context, s spot, function string, args params) (act.Outcome, error) {
	r := d.call(s.doc, function, args)
	o, err := d.finish(ctx, s)
	if err == nil && closed(r.done) {
		if _, _ = d.collect(ctx, s.tab, s.doc, r, &s); s.Refused != "" { // after an error, the view says where the page has gone
			return act.Outcome{}, d.retract(ctx, o, s)
		}
	}
	return o, err
}

func (d *driver) planType(ctx context.Context, a args) (act.Action, deed, error) {
	s, err := d.aim(ctx, a.Ref, act.Type, a.Submit)
	if err == nil && !s.Multiline && strings.ContainsAny(a.Text, "\r\n") {
		err = invalid("that field takes one line: to press Enter after it, set submit")
	}
	action := d.action(act.Type, s)
	action.Text, action.Submits = a.Text, a.Submit
	return action, func(ctx context.Context, _ act.Action) (act.Outcome, error) {
		if !s.Rich && !a.Submit {
			return d.work(ctx, s, "focus", params{"text": a.Text})
		}
		if err := d.prepare(ctx, &s, params{"text": a.Text}); err != nil {
			return act.Outcome{}, err
		}
		var sent []*reply
		if s.Rich { // whose editor may heed only the browser's own events
			sent = d.insert(s.tab, a.Text)
		}
		if a.Submit {
			sent = append(sent, d.stroke(s.tab, key{name: "Enter", code: "Enter", text: "\r", number: 13})...)
		}
		return d.finish(ctx, s, sent...)
	}, err
}

func (d *driver) planSelect(ctx context.Context, a args) (act.Action, deed, error) {
	s, err := d.aim(ctx, a.Ref, act.Select, false)
	action := d.action(act.Select, s)
	action.Text = strings.Join(a.Option, ", ")
	return action, func(ctx context.Context, _ act.Action) (act.Outcome, error) {
		return d.work(ctx, s, "choose", params{"options": append(list{}, a.Option...)})
	}, err
}

func (d *driver) planPress(ctx context.Context, a args) (act.Action, deed, error) {
	k, err := parseKey(a.Key)
	if err != nil {
		return act.Action{}, nil, err
	}
	var s spot
	if a.Ref != "" {
		s, err = d.aim(ctx, a.Ref, act.Key, k.name == "Enter")
	} else {
		s, err = d.aimAt(ctx, nil, k.name == "Enter")
	}
	if err == nil && s.Secret && k.modifiers != 0 && k.name != "Tab" && k.name != "Enter" {
		err = &act.Refusal{Code: "private_field", Message: "what that field holds cannot be selected or copied", Suggestion: "browser/type replaces it."}
	}
	action := d.action(act.Key, s)
	if action.Text, action.URL, action.Submits = k.String(), "", false; k.name == "Enter" || k.name == " " {
		action.URL, action.Submits = s.URL, s.Submits
	}
	return action, func(ctx context.Context, _ act.Action) (act.Outcome, error) {
		if a.Ref != "" {
			if err := d.prepare(ctx, &s, params{}); err != nil {
				return act.Outcome{}, err
			}
		}
		return d.finish(ctx, s, d.stroke(s.tab, k)...)
	}, err
}
