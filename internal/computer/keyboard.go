package computer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/belay/belay/internal/computer/x11"
)

// errHung says that keys were sent which a program may yet misread.
var errHung = errors.New("the program has stopped taking keys")

// strike sends a window as many of some chords as can go at once, and returns how many that were.
//
// A character that the keyboard lacks borrows a spare key. A program looks a key up only
// when it comes to read it, so the key is given back once the program has caught up.
func (d *driver) strike(expected *window, chords []chord) (sent int, err error) {
	var (
		w     *window
		bound = map[uint32]byte{}
	)
	d.x.Allow(3 * patience)
	d.x.Alone(func() {
		if w, err = d.keyboardWindow(d.scene()); err != nil {
			return
		} else if expected != nil && w.main().id != expected.main().id {
			err = stale("the window with the keyboard")
			return
		}
		keymap, state := d.x.Keymap(), d.x.State()
		// The keys are chosen for the first layout, without Caps Lock.
		plain := x11.State{Locked: state.Locked &^ x11.Lock}
		strokes := assign(keymap, chords, bound)
		if err = cmp.Or(d.handsOff(), d.staysIn(w, chords[:len(strokes)], strokes, plain.Locked)); err != nil || len(strokes) == 0 {
			clear(bound)
			err = cmp.Or(err, refuse("cannot_type", "the keyboard map has no spare key for that character", "Tell the user."))
			return
		}
		for sym, code := range bound {
			d.x.Bind(code, sym)
		}
		d.x.SetLocks(plain)
		for _, s := range strokes {
			d.holdingOn(keymap, s.Modifiers, func() {
				d.x.Key(s.Code, true)
				d.x.Key(s.Code, false)
			})
		}
		d.x.SetLocks(state)
		sent = len(strokes)
	})
	if sent > 0 && !d.x.Drain(w.main().id, patience) && len(bound) > 0 {
		err = errHung
	}
	for _, code := range bound {
		d.x.Bind(code, 0)
	}
	d.x.Sync()
	return sent, err
}

// assign finds keys for the first of some chords, and notes in bound the spare ones that it takes.
// It stops after one that may move the focus.
func assign(keymap x11.Keymap, chords []chord, bound map[uint32]byte) (strokes []x11.Stroke) {
	const most = 500
	for _, c := range chords[:min(len(chords), most)] {
		s, known := keymap.Keys[c.sym]
		if !known {
			if s.Code = bound[c.sym]; s.Code == 0 && len(bound) == len(keymap.Spare) {
				break
			} else if s.Code == 0 {
				s.Code = keymap.Spare[len(bound)]
				bound[c.sym] = s.Code
			}
		}
		if strokes = append(strokes, x11.Stroke{Code: s.Code, Modifiers: s.Modifiers | c.modifiers}); c.moves() {
			break
		}
	}
	return strokes
}

// staysIn refuses keys that the user's desktop would take for itself, or that would bring in what they have copied elsewhere.
func (d *driver) staysIn(w *window, chords []chord, strokes []x11.Stroke, locked byte) error {
	for i, c := range chords {
		s := strokes[i]
		if !d.own || slices.Contains(strokes[:i], s) {
			continue
		}
		claimed := func(on x11.Window) bool { return d.x.Shortcut(on, s.Code, s.Modifiers|locked) }
		if c.leaves() || claimed(d.x.Root) || w.frame != w.id && claimed(w.frame) {
			return notGranted(fmt.Sprintf("%s is a shortcut that would leave the window", c))
		} else if c.pastes() && !d.x.SameClient(d.x.SelectionOwner("CLIPBOARD"), w.id) {
			return notGranted("what is on the clipboard was not copied in this program")
		}
	}
	return nil
}

// handsOff refuses to act while the user holds a key that would change what the action means.
func (d *driver) handsOff() error {
	if d.own && d.x.State().Held != 0 {
		return refuse("user_busy", "the user is holding a key down", "Wait a moment, and try again.")
	}
	return nil
}

// holding runs do with some modifiers down.
func (d *driver) holding(mask byte, do func()) {
	var keymap x11.Keymap
	if mask != 0 {
		keymap = d.x.Keymap()
	}
	d.holdingOn(keymap, mask, do)
}

func (d *driver) holdingOn(keymap x11.Keymap, mask byte, do func()) {
	for _, m := range modifiers {
		if mask&m.mask != 0 {
			d.x.Key(keymap.Keys[m.sym].Code, true)
			defer d.x.Key(keymap.Keys[m.sym].Code, false)
		}
	}
	do()
}
