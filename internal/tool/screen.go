package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/web"
)

// Providers scale down what is larger, so more would only cost time. A small window gets half the pixels.
const (
	pictureSide   = 1568
	picturePixels = 1_150_000
	smallLimit    = 4000
)

// Seen is the result for what a driver has done and seen. It changes none of the project's files.
func (env Env) Seen(ctx context.Context, o act.Outcome) (r Result, err error) {
	if o.View != "" {
		source := cmp.Or(o.Window, "the screen")
		if host, ok := act.HostOf(o.Site); ok {
			source = strings.TrimSuffix(host.Subject, ":443")
		}
		r = env.outside(ctx, source, o.View)
	}
	if r.Harmless = o.SaveAs == ""; o.Note != "" {
		r.Output = strings.TrimSpace(web.Defuse(o.Note) + "\n" + r.Output)
	}
	if o.Picture == nil || env.Script {
		return r, nil
	}
	pixels := picturePixels
	if env.Limit < smallLimit {
		pixels /= 2
	}
	if fit, bad := o.Picture.Fit(pictureSide, pixels); bad != nil {
		r.Output += "\n[Belay] " + bad.Error()
	} else {
		r.Untrusted, err = true, r.show(ctx, env, fit.MediaType, fit.Data)
	}
	return r, err
}

// Refused is the failure of an action that a driver has not done.
func (env Env) Refused(ctx context.Context, why act.Refusal) error {
	f := fail(cmp.Or(why.Code, "refused"), web.Defuse(why.Message), why.Suggestion)
	if why.View != "" {
		f.printed, f.untrusted = env.outside(ctx, "the screen", why.View).Output, true
	}
	return f
}

// HandOver is the tool by which the model asks a person to take control of a surface.
func HandOver(surface string) Deferred {
	return Deferred{
		Name: surface + "/hand_over", Schema: json.RawMessage(`{"type":"object","properties":{"reason":{"type":"string","minLength":1}},"required":["reason"]}`),
		Description: "Ask the user to take over the " + surface + ", to log in, solve a CAPTCHA or enter a card, and wait until they hand it back. " +
			"Go to the right place first. Never ask for a password instead.",
		Run: typed(func(_ context.Context, env Env, args struct{ Reason string }) (Result, error) {
			if !env.Agent.Has("ask") || env.Script {
				return Result{}, fail("unavailable", "only an agent that may ask the user can hand over", "End, and say what the user has to do.")
			}
			return Result{Harmless: true, Question: &task.Asked{Question: "Please take over the " + surface + ": " + args.Reason, Screen: surface}}, nil
		}),
	}
}
