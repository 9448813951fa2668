package engine

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/task"
)

const fragment = "[part of a secret]"

// standIns maps the secrets and the providers' keys to what is shown instead.
func (e *Engine) standIns() map[string]string {
	standIns := map[string]string{}
	add := func(value, standIn string) {
		standIns[value] = standIn
		// Long output is cut before it gets here, maybe through a value. Wherever
		// that cut falls, one of these thirds is whole. The first is often a mere prefix.
		if third := len(value) / 3; third >= 8 {
			standIns[value[third:2*third]], standIns[value[2*third:]] = fragment, fragment
		}
	}
	for _, name := range append(e.Models.KeyVariables(), config.GitHubSecrets()...) {
		// Local servers take a word for a key, and that word may be anywhere.
		if key := e.Key(name); len(key) >= 20 || len(key) >= 12 && strings.ContainsAny(key, "0123456789") {
			add(key, "["+name+"]")
		}
	}
	store := e.Secrets()
	secrets, _ := store.List() // what cannot be read here reaches no sandbox either
	for _, s := range secrets {
		if value, err := store.Value(s.Name); err == nil {
			add(value, s.Placeholder)
		}
	}
	return standIns
}

// Redactor returns a function that takes the secrets and the providers' keys
// out of a text. It reads them at its first call.
func (e *Engine) Redactor() func(string) string {
	load := sync.OnceValue(func() *secret.Redactor { return secret.NewRedactor(e.standIns()) })
	return func(text string) string { return load().String(text) }
}

// RedactAll is redact for each of some texts. A list that is nil stays so, as does an empty one.
func RedactAll(redact func(string) string, texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = redact(text)
	}
	return texts
}

func (s *Session) redactTerms(terms task.Terms) task.Terms {
	terms.Goal.Verify, terms.Goal.Review = RedactAll(s.redact, terms.Goal.Verify), RedactAll(s.redact, terms.Goal.Review)
	return terms
}

// blanked lists the steps that put a stand-in where the user has the real value,
// as a model does that rewrites a file from what it was shown.
func (s *Session) blanked(ctx context.Context, steps []task.Change) (paths []task.Path) {
	const largest = 4 << 20 // far more than a model can write
	blobs, standIns := s.blobs(), s.engine.standIns()
	for _, step := range steps {
		if len(standIns) == 0 || !step.Base.Exists() || !step.New.Exists() {
			continue
		}
		before, _ := blobs.GetUpTo(ctx, step.Base.Blob, largest)
		for value, standIn := range standIns {
			if !bytes.Contains(before, []byte(value)) {
				continue
			}
			if after, _ := blobs.GetUpTo(ctx, step.New.Blob, largest); bytes.Count(after, []byte(standIn)) > bytes.Count(before, []byte(standIn)) {
				paths = append(paths, step.Path)
				break
			}
		}
	}
	return paths
}
