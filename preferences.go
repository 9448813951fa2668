package belay

import (
	"context"
	"errors"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/task"
)

// Preferences are the settings that a page offers. In a change, nil leaves one as it is, and a zero value resets it.
type Preferences struct {
	Model      *string            `json:"model,omitempty"`
	Fallback   *string            `json:"fallback,omitempty"`
	MaxCost    *float64           `json:"max_cost,omitempty" minimum:"0"`
	Recall     *config.Recall     `json:"recall,omitempty" enum:"off,project,all"`
	Transcribe *config.Transcribe `json:"transcribe,omitempty"`
	// TranscribeKey is kept as secrets are, and never returned.
	TranscribeKey *string `json:"transcribe_key,omitempty" writeOnly:"true"`
}

// Preferences returns those that are in force.
func (c *Local) Preferences() Preferences {
	s := c.engine.Settings
	if s.Recall == "" {
		s.Recall = config.RecallProject
	}
	return Preferences{Model: &s.Model, Fallback: &s.Fallback, MaxCost: &s.MaxCost, Recall: &s.Recall, Transcribe: &s.Transcribe}
}

// Prefer changes the user's settings. Clients that are open already do not know of it.
func (c *Local) Prefer(ctx context.Context, p Preferences) (err error) {
	for _, ref := range []*string{p.Model, p.Fallback} {
		if ref == nil || *ref == "" || *ref == task.Auto && ref == p.Model {
			continue
		}
		_, _, err := c.engine.Models.Open(*ref)
		if failure, ok := errors.AsType[*model.Error](err); err != nil && (!ok || failure.Kind != model.Auth) { // the key may follow
			return invalid(err)
		}
	}
	if p.Model != nil && c.engine.Getenv("BELAY_MODEL") != "" && *p.Model != c.engine.Settings.Model {
		return invalid(errors.New("BELAY_MODEL is set where Belay was started, and outranks the settings; change or unset it there"))
	}
	var key string
	if p.TranscribeKey != nil {
		if key, err = cleanKey(*p.TranscribeKey); err != nil {
			return invalid(err)
		}
	}
	changes := given(given(nil, "model", p.Model), "fallback", p.Fallback)
	changes = given(given(given(changes, "max_cost", p.MaxCost), "recall", p.Recall), "transcribe", p.Transcribe)
	if err := c.change(ctx, changes); err != nil || p.TranscribeKey == nil {
		return err
	}
	return c.engine.Keys.Set(config.TranscribeKey, key)
}

// setting is a value for a path of keys in config.yaml.
type setting struct {
	value any
	path  []string
}

func given[T any](changes []setting, key string, value *T) []setting {
	if value == nil {
		return changes
	}
	return append(changes, setting{*value, []string{key}})
}

// change makes all the changes to the user's settings, or none.
func (c *Local) change(ctx context.Context, changes []setting) error {
	if len(changes) == 0 {
		return nil
	}
	_, err := c.editSettings(ctx, "", "", func(text []byte) (_ []byte, err error) {
		for _, s := range changes {
			if text, err = config.Put(text, s.value, s.path...); err != nil {
				break
			}
		}
		return text, err
	})
	return err
}
