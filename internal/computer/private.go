package computer

import (
	"context"
	"image"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/belay/belay/internal/computer/atspi"
	"github.com/belay/belay/internal/computer/x11"
)

// secret is a field that a person has typed in, or that was a password's before the program unmasked it.
type secret struct {
	Window x11.Window
	Typed  bool
}

// maxSecrets bounds the passwords that a program can have remembered.
const maxSecrets = 1000

func (e *element) key() string { return e.Owner + e.Path }

func errPrivate() error {
	return refuse("private", "that may hold a password, or what a person has typed", "Leave it as it is, or replace it with computer/type.")
}

// conceal takes from a tree what the model must not learn.
func (d *driver) conceal(t *tree) {
	for _, e := range t.all {
		// They may have pasted or mended it, or typed it before this driver's time.
		if d.Secrets[e.key()].Typed && e.Value != "" && !e.State.Has(atspi.MultiLine) {
			d.typed["in "+e.key()] = e.Value
		}
	}
	for _, e := range t.all {
		s, known := d.Secrets[e.key()]
		if e.Role == atspi.Password && !known && len(d.Secrets) < maxSecrets {
			d.Secrets[e.key()] = secret{Window: t.window.id}
		}
		e.private = s.Typed || known && e.Role != atspi.Password || d.Veiled[t.window.id] && e.Value != "" || d.repeatsTyped(e.Value)
		if d.repeatsTyped(e.Name) {
			e.private, e.Name = true, ""
		}
		if e.private {
			e.Value, e.Cut = "", false
		}
	}
}

// repeatsTyped reports whether a text has something that a person has typed. A very short one would be found everywhere.
func (d *driver) repeatsTyped(text string) bool {
	for _, typed := range d.typed {
		for line := range strings.Lines(typed) {
			if line = strings.TrimSpace(line); utf8.RuneCountInString(line) >= 4 && strings.Contains(text, line) {
				return true
			}
		}
	}
	return false
}

// confide notes where a person is about to type, and what.
func (d *driver) confide(ctx context.Context, text string) error {
	a, err := d.caret(ctx, d.observe())
	switch e := a.element; {
	case err != nil:
	case e == nil || e.box.Empty():
		d.Veiled[a.tree.window.id] = true
		d.typed[""] += text
	case e.writable() || strings.TrimSpace(text) != "": // a space only presses a button
		d.Secrets[e.key()] = secret{a.tree.window.id, true}
		d.typed[e.key()] += text
	}
	return err
}

// privateParts lists those of the screen. A window whose secrets cannot be placed is private as a whole.
func (d *driver) privateParts(ctx context.Context, s *scene) (parts []image.Rectangle) {
	var keepers []x11.Window
	for _, secret := range d.Secrets {
		keepers = append(keepers, secret.Window)
	}
	for _, w := range s.listed() {
		keeps := slices.Contains(keepers, w.id)
		if !keeps && !d.Veiled[w.id] && len(d.typed) == 0 {
			continue
		}
		t := d.read(ctx, s, w)
		if d.Veiled[w.id] || keeps && t.trouble != "" {
			parts = append(parts, w.box)
		}
		for _, e := range t.all {
			if e.private {
				parts = append(parts, e.box)
			}
		}
	}
	return parts
}
