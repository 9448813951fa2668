//go:build computer

package computer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/config"
)

func onEachDesktop(t *testing.T, test func(*desk)) {
	t.Parallel()
	for _, manager := range []bool{false, true} {
		t.Run(fmt.Sprint("manager=", manager), func(t *testing.T) { test(users(t, manager)) })
	}
}

func TestGrantedWindowsWorkAndTheKeyboardIsLeftAsItWas(t *testing.T) {
	onEachDesktop(t, func(d *desk) {
		// The user writes German and Russian, is at the second, and has Caps Lock on.
		d.sh("setxkbmap -layout de,ru")
		x := d.Driver.(*driver).x
		locks := x.State()
		locks.Locked, locks.Layout = 2, 1
		x.Keymap()
		x.SetLocks(locks)
		x.Sync()
		before := d.sh("xkbcomp $DISPLAY -")
		d.do("view", "window", "Ledger")
		useWidgets(d)
		if now := d.Driver.(*driver).x.State(); now != locks || d.sh("xkbcomp $DISPLAY -") != before {
			d.Errorf("the keyboard has changed; its state was %v and is %v", locks, now)
		}
		d.lacks(d.log(), "Secret", "Journal")
	})
}

func TestNothingElseIsSeenOrActedOn(t *testing.T) {
	onEachDesktop(t, func(d *desk) {
		view := d.do("view", "window", "ledger")
		d.has(view, `window "Ledger"`, `also open: w`, `"Journal"`)
		greet, name, remove := d.ref(`button "Greet"`), d.ref(`textbox "Name"`), d.ref(`button "Delete"`)
		nameBox, removeBox := d.boxOf(`textbox "Name"`), d.boxOf(`button "Delete"`)
		for _, tool := range []string{"view", "focus", "close"} {
			d.refused("no_window", tool, "window", "Secret*")
		}
		d.refused("timed_out", "wait", "text", "Secret", "seconds", .01)
		d.refused("not_granted", "launch", "command", "true")

		for _, key := range []string{"alt+Tab", "Control+Alt+F2", "super+d", "Alt+F4", "Control+q"} {
			d.refused("not_granted", "key", "key", key)
		}
		if d.manager != 0 { // which has claimed this one
			d.refused("not_granted", "key", "key", "Alt+Shift+ArrowLeft")
			d.refused("not_granted", "key", "key", "Shift+Alt+Up")
		}
		d.users["SecretBank"]("copy")
		d.refused("not_granted", "key", "key", "Control+v")
		d.refused("not_granted", "click", "ref", greet, "button", "middle")

		// Another program holds the pointer and the keyboard.
		d.users["SecretBank"]("grab")
		d.refused("not_granted", "click", "ref", greet)
		d.refused("not_granted", "type", "text", "x")
		d.users["SecretBank"]("ungrab")

		// A window of the same program comes up between the plan and the act, in the very same place.
		click, errClick := d.plan("click", "ref", greet)
		key, errKey := d.plan("key", "key", "x")
		d.check(errors.Join(errClick, errKey))
		d.move("SecretSibling", 20, 20)
		for _, a := range []act.Action{click, key} {
			if _, err := d.Do(d.Context(), a); !errors.As(err, new(*act.Refusal)) {
				d.Errorf("got %v for a %s", err, a.Kind)
			}
		}
		view += d.do("view", "window", "ledger")
		d.has(d.view, "Ready in Ledger")

		d.move("SecretSibling", 700, 300)
		d.move("SecretBank", 330, 10)
		d.users["SecretSibling"]("banner 30 250")
		d.refused("covered", "click", "ref", remove)
		d.refused("not_granted", "click", "x", removeBox.Centre().X, "y", removeBox.Centre().Y)
		d.refused("not_granted", "scroll", "x", 60./1280, "y", 270./720, "direction", "down")
		d.refused("not_granted", "drag", "ref", greet, "to_x", .9, "to_y", .9)
		d.refused("not_focused", "type", "text", "x")
		if err := d.Input(d.Context(), act.Input{Type: act.PointerDown, X: .9, Y: .9}); err == nil {
			d.Error("a person could click in another window")
		}

		ctx, stop := context.WithCancel(d.Context())
		defer stop()
		var live act.Frame
		d.check(d.Watch(ctx, func(f act.Frame) {
			live = f
			stop()
		}))
		o, err := d.try("screenshot")
		d.check(err)
		for _, p := range []act.Picture{*o.Picture, live.Picture} {
			img := d.decode("covered", p)
			if share(img, act.Box{W: 1, H: 1}, 255, 0, 0) > 0 || !blanked(img, act.Box{X: .5, W: .5, H: 1}) || !blanked(img, removeBox) || blanked(img, nameBox) {
				d.Error("the picture is not of just the granted windows")
			}
		}

		d.do("type", "ref", name, "text", "mine")
		d.has(d.log(), `"text": "mine"`)
		d.lacks(view+d.view+live.Title+d.log(), "Secret", "copied elsewhere", `"pressed"`)
	})
}

func TestAClickWaitsForASlowWindowManager(t *testing.T) {
	d := users(t, true)
	d.move("SecretBank", 20, 20)
	d.move("Ledger", 20, 20)
	d.do("view", "window", "Ledger")
	click, err := d.plan("click", "ref", d.ref(`button "Greet"`))
	d.check(errors.Join(err, syscall.Kill(d.manager, syscall.SIGSTOP)))
	d.users["SecretBank"]("raise")
	// However long it is stopped for, the click has to be refused.
	time.AfterFunc(time.Second, func() { _ = syscall.Kill(d.manager, syscall.SIGCONT) })
	if _, err := d.Do(t.Context(), click); !errors.As(err, new(*act.Refusal)) {
		t.Errorf("got %v", err)
	}
	d.lacks(d.log(), "Secret")
}

func TestAHungProgramIsReported(t *testing.T) {
	d := users(t, false)
	d.users["Ledger"]("hang")
	d.has(d.do("view"), "The program is busy")
}

func TestADesktopThatCannotBeUsedSaysWhy(t *testing.T) {
	for why, env := range map[string]map[string]string{
		"Wayland":                 {"WAYLAND_DISPLAY": "wayland-0"},
		`DISPLAY is ""`:           {},
		"not one of this machine": {"DISPLAY": "elsewhere.invalid:0"},
	} {
		_, err := Kit(config.Display{}).Open(t.Context(), act.Place{Granted: []string{"a"}, Getenv: func(name string) string { return env[name] }})
		if r, ok := errors.AsType[*act.Refusal](err); !ok || !strings.Contains(r.Message, why) {
			t.Errorf("want %s, got %v", why, err)
		}
	}
}
