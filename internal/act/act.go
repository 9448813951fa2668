// Package act is the seam between the harness and the drivers that give the
// agent eyes and hands: the browser's and the desktop's.
//
// A driver turns a call into an Action without doing it. The harness holds that
// to the limits, asks a person if it is sensitive, has the driver do exactly that,
// and journals a receipt. So a driver decides nothing about what is allowed.
package act

import (
	"context"
	"encoding/json"
	"errors"
)

// The surfaces. Each is the first part of its tools' names.
const (
	Browser  = "browser"
	Computer = "computer"
)

// Kit is what a driver's package offers. Making one starts nothing.
type Kit struct {
	Surface string
	// Guide is what the model reads of all its tools.
	Guide string
	Tools []Tool
	// Apart is set if the driver needs a sandbox of its own, which outlasts the
	// task's waits. Otherwise it works in the task's.
	Apart bool
	// Open is called at the first call, and again after a wait, a crash or ErrGone.
	// The context is for opening only.
	Open func(context.Context, Place) (Driver, error)
}

// Tool is one of a driver's. The harness holds arguments to the schema.
type Tool struct {
	// Name is without the surface, as in "click".
	Name, Description, Schema string
}

// Driver works one browser or desktop. Plan and Do are called one at a time;
// Shot, Save and the methods of Screen may be called beside them.
type Driver interface {
	// Plan says what a call would do, and changes nothing that a page or a program could notice
	// but for scrolling the target into view. It may be called again for the same call.
	Plan(ctx context.Context, tool string, args json.RawMessage) (Action, error)
	// Do does what the last Plan returned. If the target is no longer as described, it
	// returns a Refusal. After any other error, the action may or may not have happened.
	Do(context.Context, Action) (Outcome, error)
	// Shot is a quick picture of all that Points refer to, with what a person has typed covered.
	Shot(context.Context) (Picture, error)
	Screen
	// Save returns what the next Open needs to go on from here, such as refs and tabs.
	// It is written to disk, so it holds nothing that a person has typed.
	Save() []byte
	// Close lets go. With keep, the programs run on for the next Open. Without,
	// they are asked to end, so that a profile is whole.
	Close(keep bool) error
}

// Outcome is what has come of an action.
type Outcome struct {
	// Note is the driver's own words. View is all that a page or a program has
	// had a say in, which the harness marks as untrusted.
	Note, View string
	// Site or Window is where the view is from.
	Site, Window string
	// Picture, if set, is for the model. The harness scales it.
	Picture *Picture
	// SaveAs, if set, is a path in the task's sandbox for the whole Picture.
	SaveAs string
	// Downloads are finished files in the driver's sandbox, which the harness moves to the task's.
	Downloads []string
}

// Refusal is an error that the model can act on. Nothing was done.
type Refusal struct {
	// Code is a word such as stale_ref, covered or not_installed.
	Code, Message, Suggestion string
	// View, if set, is a fresh one.
	View string
}

func (r *Refusal) Error() string { return r.Message }

// ErrGone may be wrapped in any error, and says that the driver is of no more use. The next call opens another.
var ErrGone = errors.New("it has ended unexpectedly")
