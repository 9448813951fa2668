package computer

import (
	"context"
	"errors"

	"github.com/belay/belay/internal/act"
)

const badArguments = "invalid_arguments"

func refuse(code, message, suggestion string) error {
	return &act.Refusal{Code: code, Message: message, Suggestion: suggestion}
}

func invalid(message, suggestion string) error { return refuse(badArguments, message, suggestion) }

func stale(what string) error {
	return refuse("stale_ref", what+" is gone or has changed", "Choose again from this view.")
}

func covered(by string) error {
	return refuse("covered", by+" is in the way", "Deal with that first, or bring the window forward with computer/focus.")
}

func notGranted(message string) error {
	return refuse("not_granted", message, "Keep to the granted windows, or ask the user.")
}

// withView adds a fresh view to a refusal, unless the desktop had no part in it.
func (d *driver) withView(ctx context.Context, err error) error {
	if r, ok := errors.AsType[*act.Refusal](err); ok && r.Code != badArguments && r.View == "" {
		s := d.observe()
		r.View, _ = d.view(ctx, s, d.front(s))
	}
	return err
}
