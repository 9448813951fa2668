package belay

import (
	"context"
	"errors"

	"github.com/belay/belay/internal/speech"
)

// Recording is speech.
type Recording = speech.Recording

// Transcribe has the service that the settings name turn speech into text.
func (c *Local) Transcribe(ctx context.Context, r Recording) (string, error) {
	text, err := speech.Transcribe(ctx, c.engine.Models.HTTP(), c.engine.Settings.Transcribe, c.engine.Key, r)
	if !errors.Is(err, ErrService) {
		err = invalid(err)
	}
	return text, err
}
